// Package kmeans groups rows around their nearest centers, by Lloyd's iteration
// from greedy k-means++ seeds.
//
// Its arrays are centers and sizes (the total weight of each cluster). Its
// operations are predict, transform (the distance to each center) and score
// (the distance to the nearest).
package kmeans

import (
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/moments"
	"github.com/basis/basis/engine/internal/pairwise"
	"github.com/basis/basis/engine/internal/simd"
)

func init() { gob.Register(Params{}) }

// Metric is a measure of nearness.
type Metric string

// The metrics.
const (
	Euclidean Metric = "euclidean"
	Cosine    Metric = "cosine" // 1 - cos; the centers have length 1
)

// Params are the parameters of k-means.
type Params struct {
	Clusters      int           // by default the rows of Init, or 8
	Init          engine.Matrix // the centers to start from; optional
	Restarts      int           // starts, of which the best is kept; by default 1
	Refine        bool          // move centers out of poor local optima
	Metric        Metric        // by default Euclidean
	MaxIterations int           // of each start; by default 300
	// Tolerance ends the iteration when the centers' squared moves sum to no
	// more than this share of a column's mean variance; by default 1e-4.
	Tolerance *float64
	Seed      uint64
}

// MapPoints implements [engine.Initialized].
func (p Params) MapPoints(through func(engine.Matrix) (engine.Matrix, error)) (_ engine.Algorithm, err error) {
	if p.Init.Rows() > 0 {
		p.Init, err = through(p.Init)
	}
	return p, err
}

// Fit finds the centers that the rows of data lie closest to.
func (p Params) Fit(ctx context.Context, data engine.Dataset) (*engine.Model, error) {
	p, shape := p.withDefaults(), data.Shape()
	if err := p.check(shape); err != nil {
		return nil, err
	}
	what := fmt.Sprintf("%d clusters of %d columns", p.Clusters, shape.Columns)
	if err := engine.Reserve(ctx, p.Memory(ctx, shape), what, "ask for fewer clusters, or reduce the columns with through"); err != nil {
		return nil, err
	}
	var err error
	if p.Metric == Cosine {
		if data, p.Init, err = directions(ctx, data, p.Init); err != nil {
			return nil, err
		}
	}
	stats, err := moments.OfColumns(ctx, data)
	if err != nil {
		return nil, err
	}
	solver := p.newSolver(ctx, data, stats)
	var best solution
	for start := range p.Restarts {
		found, err := p.start(ctx, solver, stats, rand.New(rand.NewPCG(p.Seed, uint64(start))))
		if err != nil {
			return nil, err
		}
		if start == 0 || found.inertia() < best.inertia() {
			best = found
		}
	}

	p.Init = engine.Matrix{}
	model, err := p.Load(engine.State{Arrays: []engine.Array{
		engine.Grid("centers", shape.Columns, best.centers.Cells()),
		engine.Vector("sizes", best.Sizes),
	}})
	if err != nil {
		return nil, err
	}
	model.Report = p.report(best, stats, shape)
	return model, nil
}

// start is one attempt.
func (p Params) start(ctx context.Context, s solver, stats *moments.Moments, random *rand.Rand) (found solution, err error) {
	centers := linalg.Of[float64](p.Init).Clone()
	if centers.Rows == 0 {
		if centers, err = s.seed(engine.Phase(ctx, "seeding"), stats, random); err != nil {
			return found, err
		}
	}
	if found, err = s.lloyd(ctx, centers); err != nil || !p.Refine {
		return found, err
	}
	return s.refine(ctx, found, math.MaxInt, random)
}

func (p Params) withDefaults() Params {
	p.Clusters, p.Restarts = cmp.Or(p.Clusters, p.Init.Rows(), 8), cmp.Or(p.Restarts, 1)
	p.Metric, p.MaxIterations, p.Tolerance = cmp.Or(p.Metric, Euclidean), cmp.Or(p.MaxIterations, 300), cmp.Or(p.Tolerance, new(1e-4))
	return p
}

func (p Params) check(shape engine.Shape) error {
	switch given := p.Init.Rows(); {
	case p.Clusters < 1 || p.Clusters > shape.Rows:
		return engine.BadParameter("clusters", "is %d, and must be from 1 to the %d rows", p.Clusters, shape.Rows)
	case given > 0 && given != p.Clusters:
		return engine.BadParameter("clusters", "is %d, and init has %d rows; leave clusters unset", p.Clusters, given)
	case given > 0 && p.Restarts > 1:
		return engine.BadParameter("restarts", "cannot go with init, since every start would be the same")
	case p.Restarts < 1:
		return engine.BadParameter("restarts", "is %d, and must be at least 1", p.Restarts)
	case p.Metric != Euclidean && p.Metric != Cosine:
		return engine.BadParameter("metric", "is %q, and must be euclidean or cosine", p.Metric)
	case p.MaxIterations < 1:
		return engine.BadParameter("max_iterations", "is %d, and must be at least 1", p.MaxIterations)
	case !(*p.Tolerance >= 0) || math.IsInf(*p.Tolerance, 0):
		return engine.BadParameter("tolerance", "is %g, and must be a finite number, not negative", *p.Tolerance)
	}
	return shape.CheckPoints("init", p.Init)
}

// Memory returns what a fit needs. It takes more, for bounds, only if there is plenty.
func (p Params) Memory(ctx context.Context, shape engine.Shape) engine.Bytes {
	p, threads := p.withDefaults(), engine.Threads(ctx)
	waitingPartials := int(math.Log2(float64(shape.Rows/shape.BlockRows() + 1)))
	need := engine.Float64s(9+3*threads+waitingPartials, p.Clusters, shape.Columns+4) +
		engine.Float64s(threads, min(shape.Rows, 120), 2*shape.Columns+p.Clusters)
	if p.Init.Rows() == 0 {
		need += engine.Float64s(min(shape.Rows, 2*sampleSize(p.Clusters)), 3*shape.Columns+poolSize+4) +
			engine.Float64s(secondSampleSize(shape, p.Clusters), 2*shape.Columns+4)
	}
	return need
}

func (p Params) report(best solution, stats *moments.Moments, shape engine.Shape) engine.Report {
	total := simd.Sum(stats.Squares)
	report := engine.Report{
		Rows:       stats.Rows,
		Converged:  best.converged,
		Iterations: best.iterations,
		Figures:    map[string]float64{"inertia": best.inertia()},
		Series:     map[string][]float64{"inertia": best.Inertia},
	}
	if !best.converged {
		report.Warn(engine.NotConverged, "the centers were still moving after %d iterations; raise max_iterations", best.iterations)
	}
	if p.Metric == Cosine {
		simd.Scale(best.Inertia, pairwise.CosinePerSquare)
		report.Figures["inertia"] = best.inertia()
		return report
	}
	if total > 0 {
		report.Figures["explained_variance_ratio"] = max(0, 1-best.inertia()/total)
	}
	stats.WarnOfScale(&report, shape)
	return report
}

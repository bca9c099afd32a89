package kmeans

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/moments"
	"github.com/basis/basis/engine/internal/simd"
)

// solver is a dataset and the settings for iterating on it.
type solver struct {
	data          engine.Dataset
	clusters      int
	spherical     bool
	maxIterations int
	settled       float64 // a sum of squared moves that ends the iteration
	bounds        boundsKind
	hasty         bool // whether centers may overshoot; from given ones, the steps are Lloyd's own
}

func (p Params) newSolver(ctx context.Context, data engine.Dataset, stats *moments.Moments) solver {
	return solver{
		data:          data,
		clusters:      p.Clusters,
		spherical:     p.Metric == Cosine,
		maxIterations: p.MaxIterations,
		settled:       *p.Tolerance * simd.Sum(stats.Variances(0)) / float64(len(stats.Mean)),
		bounds:        affordableBounds(ctx, data.Shape(), p.Clusters),
		hasty:         p.Init.Rows() == 0,
	}
}

// solution is centers, and the clusters around those very centers.
type solution struct {
	*census
	centers    linalg.Matrix
	converged  bool
	iterations int
}

func (s solution) inertia() float64 { return simd.Sum(s.Inertia) }

// lloyd moves each center to the mean of its rows until the centers settle.
func (s solver) lloyd(ctx context.Context, centers linalg.Matrix) (found solution, err error) {
	step, lastSteps := newStep(centers, s.bounds), linalg.New(centers.Rows, centers.Columns)
	for !found.converged && found.iterations < s.maxIterations {
		found.iterations++
		totals, err := engine.Run[*totals](engine.Phase(ctx, fmt.Sprint("iteration ", found.iterations)), s.data, step)
		if err != nil {
			return found, err
		}
		next, empty := s.means(totals, centers)
		if len(empty) > 0 {
			if err := s.relocate(ctx, centers, next, empty); err != nil {
				return found, err
			}
		}
		found.converged = len(empty) == 0 && simd.SquaredDistance(centers.Cells(), next.Data) <= s.settled
		if s.hasty && !found.converged && found.iterations < s.maxIterations && len(empty) == 0 {
			s.overshoot(centers, next, lastSteps, s.momentum(found.iterations))
		}
		centers, step = next, step.then(next, s.data.Shape().Precision)
	}
	found.centers = centers
	found.census, err = takeCensus(engine.Phase(ctx, "measuring"), s.data, centers)
	return found, err
}

// momentum is the share of its last step that a creeping center takes again
// (Polyak's heavy ball). It pays only on a long dataset, whose means move
// smoothly. It can raise the inertia and so cycle, and therefore it ends.
func (s solver) momentum(iteration int) float64 {
	if iteration > 100 || !s.long() {
		return 0
	}
	return 0.5
}

// overshoot carries past its mean each center that is creeping one way, and
// notes the step that each took. Without momentum the inertia still falls, as
// it does for any step short of twice the way to the mean.
func (s solver) overshoot(centers, means, steps linalg.Matrix, momentum float64) {
	const extra, steady = 0.9, 0.3
	move := make([]float64, centers.Columns)
	for j := range centers.Rows {
		next, last := means.Row(j), steps.Row(j)
		simd.Sub(move, next, centers.Row(j))
		if simd.Dot(move, last) > steady*linalg.Norm(move)*linalg.Norm(last) {
			simd.Axpy(next, extra, move)
			if simd.Axpy(next, momentum, last); s.spherical {
				simd.Scale(next, 1/linalg.Norm(next))
			}
		}
		simd.Sub(last, next, centers.Row(j))
	}
}

// means returns the next centers, and lists the clusters that have no rows.
func (s solver) means(totals *totals, centers linalg.Matrix) (next linalg.Matrix, empty []int) {
	defer simd.Return(totals.Sums)
	next = centers.Clone()
	for j, size := range totals.Sizes {
		sum := linalg.View(totals.Sums, centers.Columns).Row(j)
		if size == 0 {
			empty = append(empty, j)
			continue
		}
		if s.spherical {
			size = linalg.Norm(sum) // 0 only if the rows cancel, when any center is as good
		}
		for c := 0; c < len(sum) && size > 0; c++ {
			next.Set(j, c, sum[c]/size)
		}
	}
	return next, empty
}

// relocate puts empty clusters on the rows that are farthest from their centers.
func (s solver) relocate(ctx context.Context, centers, next linalg.Matrix, empty []int) error {
	census, err := takeCensus(ctx, s.data, centers)
	if err != nil {
		return err
	}
	for j, radius := range census.Radii {
		if math.Sqrt(radius) <= 0x1p-44*linalg.Norm(centers.Row(j)) {
			census.Radii[j] = 0 // equal rows, whose mean is rounded
		}
	}
	widest := descending(census.Radii)
	if census.Radii[widest[0]] == 0 {
		return tooFewRows(centers.Rows-len(empty), centers.Rows)
	}
	widest = slices.DeleteFunc(widest[:len(empty)], func(j int) bool { return census.Radii[j] == 0 })
	outliers, err := census.farthestRows(ctx, s.data, widest)
	for i := range outliers.Rows {
		copy(next.Row(empty[i]), outliers.Row(i))
	}
	return err
}

func tooFewRows(distinct, clusters int) error {
	return engine.BadParameter("clusters", "is %d, but only %d distinct rows exist; ask for no more than that", clusters, distinct)
}

func isTooFewRows(err error) bool {
	refusal, ok := errors.AsType[*engine.Error](err)
	return ok && refusal.Field == "clusters"
}

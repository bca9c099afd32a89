package kmeans

import (
	"context"
	"encoding/gob"
	"math/rand/v2"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/gather"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/moments"
	"github.com/basis/basis/engine/internal/simd"
)

func init() {
	gob.Register(&drawPass{})
	gob.Register(&drawn{})
}

// sampleSize is the expected number of rows among which seeds are chosen.
func sampleSize(clusters int) int { return max(16384, 24*clusters) }

// secondSampleSize is that of a larger sample, or 0 unless it is still small beside the dataset and in memory.
func secondSampleSize(shape engine.Shape, clusters int) int {
	const mostCells = 1 << 23
	if size := 8 * sampleSize(clusters); 4*size <= shape.Rows && size*shape.Columns <= mostCells {
		return size
	}
	return 0
}

// long reports whether the dataset is worth sampling.
func (s solver) long() bool { return s.data.Shape().Rows > 2*sampleSize(s.clusters) }

// seed chooses the first centers. A long dataset is seeded from samples, so as
// not to take a pass for each center: half the seeds from one that favours rows
// far from the mean, and the rest from one that favours rows far from those
// seeds. A small, distant cluster is thus as sure to be seen as in all the rows.
func (s solver) seed(ctx context.Context, stats *moments.Moments, random *rand.Rand) (linalg.Matrix, error) {
	shape, size := s.data.Shape(), sampleSize(s.clusters)
	seeds := linalg.New(0, shape.Columns)
	if !s.long() {
		rows, err := gather.All(ctx, s.data, shape.Precision)
		if err != nil {
			return seeds, err
		}
		if seeds, err = addSeeds(ctx, rows, seeds, s.clusters, random); err == nil && seeds.Rows < s.clusters {
			err = tooFewRows(seeds.Rows, s.clusters)
		}
		return seeds, err
	}

	from, inertia := linalg.View(stats.Mean, shape.Columns), simd.Sum(stats.Squares)
	for goal := (s.clusters + 1) / 2; ; goal = s.clusters {
		pass := &drawPass{From: newCenterSet(from), Seed: random.Uint64(), PerWeight: float64(size) / 2 / stats.Weight}
		if inertia > 0 {
			pass.PerInertia = float64(size) / 2 / inertia
		}
		sample, err := pass.run(ctx, s.data)
		if err != nil {
			return seeds, err
		}
		if seeds, err = addSeeds(ctx, sample, seeds, goal, random); err != nil {
			return seeds, err
		}
		if seeds.Rows == s.clusters {
			return s.rehearse(ctx, pass, sample, seeds, random)
		}
		census, err := takeCensus(ctx, s.data, seeds)
		if err != nil {
			return seeds, err
		}
		if from, inertia = seeds, simd.Sum(census.Inertia); inertia == 0 {
			return seeds, tooFewRows(seeds.Rows, s.clusters)
		}
	}
}

// rehearse improves the seeds on the sample that pass drew, and then on a larger one, if that is
// cheap beside iterating on the dataset. Poor seeds cost the most iterations, as centers creep apart.
func (s solver) rehearse(ctx context.Context, pass *drawPass, sample engine.Rows, seeds linalg.Matrix, random *rand.Rand) (linalg.Matrix, error) {
	shape, size := s.data.Shape(), sampleSize(s.clusters)
	rounds := shape.Rows / size / 2
	if rounds < 2 {
		return seeds, nil
	}
	small := s.on(ctx, sample)
	found, err := small.lloyd(ctx, seeds)
	if err == nil {
		found, err = small.refine(ctx, found, rounds, random)
	}
	if times := float64(secondSampleSize(shape, s.clusters) / size); err == nil && times > 0 {
		larger := &drawPass{From: pass.From, Seed: random.Uint64(), PerWeight: times * pass.PerWeight, PerInertia: times * pass.PerInertia}
		if sample, err = larger.run(ctx, s.data); err == nil {
			found, err = s.on(ctx, sample).lloyd(ctx, found.centers)
		}
	}
	if isTooFewRows(err) {
		return seeds, nil
	}
	return found.centers, err
}

// on returns the solver with other rows.
func (s solver) on(ctx context.Context, rows engine.Rows) solver {
	s.data, s.bounds = engine.NewTable(rows.Shape(), rows), affordableBounds(ctx, rows.Shape(), s.clusters)
	return s
}

// drawPass takes each row with a chance that grows with its weight and its
// distance, and weights it by the inverse of that chance, so that sums over the
// sample estimate sums over the dataset (Bachem, Lucic and Krause, 2018).
type drawPass struct {
	From                  *centerSet
	PerWeight, PerInertia float64
	Seed                  uint64
}

type drawn struct {
	Numbers []int
	Weights []float64
}

func (d *drawn) Merge(next engine.Partial) {
	d.Numbers, d.Weights = append(d.Numbers, next.(*drawn).Numbers...), append(d.Weights, next.(*drawn).Weights...)
}

func (p *drawPass) Map(ctx context.Context, block engine.Block) (engine.Partial, error) {
	found, err := p.From.match(ctx, block.Features)
	if err != nil {
		return nil, err
	}
	defer found.Return()
	d := new(drawn)
	for i := range found.Rows {
		w := block.Weight(i)
		if chance := w * (p.PerWeight + p.PerInertia*found.At(i, nearestSquared)); gather.Uniform(p.Seed, block.First+i) < chance {
			d.Numbers, d.Weights = append(d.Numbers, block.First+i), append(d.Weights, w/min(chance, 1))
		}
	}
	return d, nil
}

func (p *drawPass) run(ctx context.Context, data engine.Dataset) (engine.Rows, error) {
	d, err := engine.Run[*drawn](ctx, data, p)
	if err != nil {
		return engine.Rows{}, err
	}
	rows, err := gather.Take(ctx, data, d.Numbers, data.Shape().Precision)
	return engine.Rows{Features: rows.Features, Weights: d.Weights}, err
}

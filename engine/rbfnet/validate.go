package rbfnet

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/lsq"
	"github.com/basis/basis/engine/internal/simd"
)

// marks are weighted totals over rows that a model has been tried on.
type marks struct{ weight, absoluteError, squaredError, right float64 }

func (m *marks) add(weight float64, got, wanted []float64) {
	m.weight += weight
	squared := simd.SquaredDistance(got, wanted)
	m.absoluteError += weight * math.Sqrt(squared)
	m.squaredError += weight * squared
	if wanted[argMax(got)] == 1 {
		m.right += weight
	}
}

func argMax(x []float64) int { return max(0, slices.Index(x, slices.Max(x))) }

// outputs returns a design's wanted outputs, and those that the weights give.
func outputs(design, weights linalg.Matrix) (got, wanted linalg.Matrix) {
	got = linalg.New(design.Rows, weights.Columns)
	linalg.Mul(got, 1, design.ColumnRange(0, weights.Rows), weights)
	return got, design.ColumnRange(weights.Rows, design.Columns)
}

func mark(design, weights linalg.Matrix, rows engine.Rows, total *marks) {
	got, wanted := outputs(design, weights)
	for i := range got.Rows {
		total.add(rows.Weight(i), got.Row(i), wanted.Row(i))
	}
}

// designOf returns the design of some rows, in scratch memory.
func (t *task) designOf(ctx context.Context, hidden *layer, rows engine.Rows) (linalg.Matrix, error) {
	design := linalg.Borrow[float64](rows.Len(), 1+len(hidden.Widths)+t.Outputs)
	return design, hidden.design(ctx, design, rows, &t.coding)
}

// crowded reports whether so few rows fix the weights that leverages are 1 to
// within rounding, and say nothing.
func (t *task) crowded(hidden *layer) bool { return t.sample.Len() < 3*(1+len(hidden.Widths))/2 }

// validate estimates, from the sample alone, how least squares would do on unseen rows.
func (t *task) validate(ctx context.Context, hidden *layer) (marks, error) {
	if t.crowded(hidden) {
		return t.crossValidate(ctx, hidden, t.quickWeights)
	}
	design, err := t.designOf(ctx, hidden, t.sample)
	defer design.Return()
	if err != nil {
		return marks{}, err
	}
	factor, err := t.quickFactor(ctx, design, t.sample)
	if err != nil {
		return marks{}, err
	}
	return t.leaveOneOut(ctx, design, factor)
}

// quickFactor returns a regular factor for the design of some sampled rows.
func (t *task) quickFactor(ctx context.Context, design linalg.Matrix, rows engine.Rows) (*lsq.Factor, error) {
	weight := float64(rows.Len())
	if rows.Weights != nil {
		weight = simd.Sum(rows.Weights)
	}
	factor := lsq.New(design.Columns-t.Outputs, t.Outputs)
	if err := factor.Add(ctx, weighted(design, rows.Weights)); err != nil {
		return nil, err
	}
	factor, _, err := t.penalize(ctx, factor, rows.Len(), weight/t.weight)
	if err != nil {
		return nil, err
	}
	return factor.Regular(ctx, t.floor())
}

func (t *task) quickWeights(ctx context.Context, hidden *layer, rows engine.Rows) (linalg.Matrix, error) {
	design, err := t.designOf(ctx, hidden, rows)
	defer design.Return()
	if err != nil {
		return linalg.Matrix{}, err
	}
	factor, err := t.quickFactor(ctx, design, rows)
	if err != nil {
		return linalg.Matrix{}, err
	}
	return factor.Substitute(ctx)
}

// leaveOneOut marks each row of the sample as if it had been left out of the
// regular factor: its residual then grows by 1/(1 - leverage).
func (t *task) leaveOneOut(ctx context.Context, design linalg.Matrix, factor *lsq.Factor) (total marks, err error) {
	weights, err := factor.Substitute(ctx)
	if err != nil {
		return total, err
	}
	leverages, err := factor.Leverages(ctx, design)
	if err != nil {
		return total, err
	}
	got, wanted := outputs(design, weights)
	for i, leverage := range leverages {
		row, w := got.Row(i), t.sample.Weight(i)
		if others := 1 - w*leverage; others > 1e-9 {
			simd.Sub(row, row, wanted.Row(i))
			simd.AddScaled(row, 1/others, row, wanted.Row(i))
		} else {
			row = t.means // no other row says anything about this one
		}
		total.add(w, row, wanted.Row(i))
	}
	return total, nil
}

// crossValidate marks each fifth of the sample by weights fitted to the rest.
func (t *task) crossValidate(ctx context.Context, hidden *layer,
	fit func(context.Context, *layer, engine.Rows) (linalg.Matrix, error),
) (total marks, err error) {
	const folds = 5
	order := rand.New(rand.NewPCG(t.params.Seed, 0)).Perm(t.sample.Len())
	for fold := range min(folds, len(order)) {
		var rest, held engine.Rows
		for i, place := range order {
			if place%folds == fold {
				held = held.Append(t.sample.Slice(i, i+1))
			} else {
				rest = rest.Append(t.sample.Slice(i, i+1))
			}
		}
		weights, err := fit(ctx, hidden, rest)
		if err != nil {
			return total, err
		}
		design, err := t.designOf(ctx, hidden, held)
		if err != nil {
			return total, err
		}
		mark(design, weights, held, &total)
		design.Return()
	}
	return total, nil
}

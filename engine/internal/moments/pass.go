package moments

import (
	"context"
	"encoding/gob"
	"math"
	"slices"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/simd"
)

func init() {
	gob.Register(&pass{})
	gob.Register(&Moments{})
}

type pass struct{ Cross bool }

func (*pass) GivesRescalable() {}

func (p *pass) Map(ctx context.Context, block engine.Block) (engine.Partial, error) {
	return OfRows(ctx, block.Features, block.Weights, p.Cross)
}

// OfRows returns the moments of about a block of rows. Weights may be nil.
func OfRows(ctx context.Context, rows engine.Matrix, weights []float64, cross bool) (*Moments, error) {
	if rows.Precision() == engine.Float32 {
		return ofRows(ctx, linalg.Of[float32](rows), weights, cross)
	}
	return ofRows(ctx, linalg.Of[float64](rows), weights, cross)
}

func ofRows[T simd.Float](ctx context.Context, x linalg.Dense[T], weights []float64, cross bool) (*Moments, error) {
	d := x.Columns
	m := &Moments{Rows: x.Rows, Weight: float64(x.Rows), Mean: make([]float64, d), Squares: make([]float64, d), Epsilon: simd.Epsilon[T]()}
	anchor := 0
	if weights != nil {
		m.Weight, anchor = simd.Sum(weights), slices.Index(weights, slices.Max(weights))
	}
	if m.Weight == 0 {
		return m, nil
	}

	// The origin moves from one of the rows to near their mean, and stays exactly
	// on any constant column. The mean of an eighth of the rows is within three
	// standard deviations, which is near enough.
	origin, offset := slices.Clone(x.Row(anchor)), make([]float64, d)
	some, weight := x, m.Weight
	if weights == nil && x.Rows > 64 {
		some = x.RowRange(0, max(64, x.Rows/8))
		weight = float64(some.Rows)
	}
	err := sweep(some, weights, origin, offset, func(linalg.Dense[T], []float64) error { return nil })
	if err != nil {
		return nil, err
	}
	for j := range origin {
		origin[j] += T(offset[j] / weight)
	}

	// Weights are taken relative to their mean, to keep float32 in range.
	unit := m.Weight / float64(x.Rows)
	var gram linalg.Dense[T]
	var products *linalg.GramSum[T]
	if cross {
		gram = linalg.Borrow[T](d, d)
		defer gram.Return()
		clear(gram.Data)
		products = linalg.NewGramSum(gram, 1, x.Rows)
	}
	err = sweep(x, weights, origin, offset, func(centered linalg.Dense[T], weights []float64) error {
		for i, w := range weights {
			simd.Scale(centered.Row(i), T(math.Sqrt(w/unit)))
		}
		if cross {
			return products.Add(ctx, centered)
		}
		simd.Mul(centered.Cells(), 1, centered.Data, centered.Data)
		linalg.SumRows(m.Squares, centered.Cells())
		return nil
	})
	if err != nil {
		return nil, err
	}
	if cross {
		if err := products.Finish(ctx); err != nil {
			return nil, err
		}
		m.Cross = simd.Borrow[float64](d * (d - 1) / 2)
		for i := range d {
			m.Squares[i] = float64(gram.At(i, i))
			simd.Convert(m.crossRow(i), gram.Row(i)[i+1:])
		}
	}
	if unit != 1 {
		simd.Scale(m.Squares, unit)
		simd.Scale(m.Cross, unit)
	}
	simd.Scale(offset, 1/m.Weight)
	m.addOuter(-m.Weight, offset)
	for j := range d {
		m.Mean[j], m.Squares[j] = float64(origin[j])+offset[j], max(m.Squares[j], 0)
	}
	return m, nil
}

// sweep visits x less origin in chunks that stay in a near cache, and sets
// total to the weighted sum of those rows.
func sweep[T simd.Float](x linalg.Dense[T], weights []float64, origin []T, total []float64,
	visit func(centered linalg.Dense[T], weights []float64) error,
) error {
	rows := linalg.CachedRows(x.Columns)
	scratch := linalg.Borrow[T](min(rows, x.Rows), x.Columns)
	defer scratch.Return()
	clear(total)
	for lo := 0; lo < x.Rows; lo += rows {
		hi := min(lo+rows, x.Rows)
		centered := scratch.RowRange(0, hi-lo)
		linalg.AddToRows(centered.Cells(), x.RowRange(lo, hi).Data, -1, origin)
		var chunkWeights []float64
		if weights == nil {
			linalg.SumRows(total, centered.Cells())
		} else {
			chunkWeights = weights[lo:hi]
		}
		for i, w := range chunkWeights {
			simd.Accumulate(total, w, centered.Row(i))
		}
		if err := visit(centered, chunkWeights); err != nil {
			return err
		}
	}
	return nil
}

// Package moments finds weighted means and scatter in one pass. Each block is
// centered on its own mean, so that data far from the origin loses nothing, and
// blocks merge by the update of Chan, Golub and LeVeque.
package moments

import (
	"context"
	"math"
	"slices"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/simd"
)

// Moments summarizes rows.
type Moments struct {
	Rows    int
	Weight  float64
	Mean    []float64
	Squares []float64 // Σ w (x - mean)² of each column
	Cross   []float64 // Σ w (x - mean)(x - mean)ᵀ right of the diagonal, row after row; optional
	Epsilon float64   // of the precision in which the products were taken
}

// Of returns the mean and the whole scatter matrix.
func Of(ctx context.Context, data engine.Dataset) (*Moments, error) {
	return run(engine.Phase(ctx, "covariance"), data, &pass{Cross: true})
}

// OfColumns returns the mean and scatter of each column alone.
func OfColumns(ctx context.Context, data engine.Dataset) (*Moments, error) {
	return run(engine.Phase(ctx, "means"), data, &pass{})
}

func run(ctx context.Context, data engine.Dataset, p *pass) (*Moments, error) {
	m, err := engine.Run[*Moments](ctx, data, p)
	switch {
	case err != nil:
		return nil, err
	case m.Weight == 0:
		return nil, engine.ErrNoWeight
	case slices.Max(m.sizes()) < m.leastSize():
		return m, m.CheckSizes(data.Shape())
	}
	return m, nil
}

// Memory returns what [Of] and one covariance matrix take.
func Memory(ctx context.Context, shape engine.Shape) engine.Bytes {
	const waitingPartials = 16 // in the merge tree; each is a triangle
	threads, waiting := engine.Threads(ctx), waitingPartials
	if shape.Rows != engine.UnknownRows {
		blocks := shape.Rows/shape.BlockRows() + 1
		threads, waiting = min(threads, blocks), int(math.Log2(float64(blocks)))
	}
	return engine.Float64s(3*threads+waiting/2+2, shape.Columns, shape.Columns) + engine.Float64s(threads, linalg.GramRows, shape.Columns)
}

// Merge implements [engine.Partial].
func (m *Moments) Merge(next engine.Partial) {
	other := next.(*Moments)
	m.Rows += other.Rows
	if other.Weight == 0 {
		return
	}
	if m.Weight == 0 {
		other.Rows = m.Rows
		*m = *other
		return
	}
	gap, share := other.Mean, other.Weight/(m.Weight+other.Weight)
	simd.Sub(gap, other.Mean, m.Mean)
	simd.Axpy(m.Squares, 1, other.Squares)
	if m.Cross != nil {
		simd.Axpy(m.Cross, 1, other.Cross)
		simd.Return(other.Cross)
	}
	m.addOuter(m.Weight*share, gap)
	simd.Axpy(m.Mean, share, gap)
	m.Weight += other.Weight
}

// addOuter adds weight*v*vᵀ to the scatter.
func (m *Moments) addOuter(weight float64, v []float64) {
	for i, cell := range v {
		m.Squares[i] += weight * cell * cell
		if m.Cross != nil {
			simd.Axpy(m.crossRow(i), weight*cell, v[i+1:])
		}
	}
}

func (m *Moments) crossRow(i int) []float64 {
	d := len(m.Mean)
	return m.Cross[i*(2*d-i-1)/2:][:d-i-1]
}

// Constant reports whether a column varies by no more than its rounding.
func (m *Moments) Constant(column int) bool {
	return math.Sqrt(m.Squares[column]/m.Weight) <= m.Epsilon*math.Abs(m.Mean[column])/2
}

// Variances divides by the total weight less ddof. Constant columns get 0.
func (m *Moments) Variances(ddof float64) []float64 {
	variances := make([]float64, len(m.Mean))
	for j := range variances {
		if !m.Constant(j) {
			variances[j] = m.Squares[j] / (m.Weight - ddof)
		}
	}
	return variances
}

// Covariance divides by the total weight less ddof. Constant columns get 0.
func (m *Moments) Covariance(ddof float64) linalg.Matrix {
	d, variances := len(m.Mean), m.Variances(ddof)
	covariance, varies := linalg.New(d, d), make([]float64, d)
	for j, variance := range variances {
		if variance > 0 {
			varies[j] = 1
		}
	}
	for i, variance := range variances {
		covariance.Set(i, i, variance)
		simd.Mul(covariance.Row(i)[i+1:], varies[i]/(m.Weight-ddof), m.crossRow(i), varies[i+1:])
	}
	covariance.MirrorUpper()
	return covariance
}

// CheckDegrees refuses data that has less than one row's weight to divide by, after
// ddof. Weights that were scaled to sum to 1 are refused however they were rounded.
func (m *Moments) CheckDegrees(ddof float64) error {
	switch {
	case ddof == 0 || m.Weight >= ddof+1:
		return nil
	case m.Weight == float64(m.Rows):
		return engine.BadData("a variance takes more than %g rows, and the dataset has %d", ddof, m.Rows)
	}
	return engine.BadData("the weights sum to %g, and with ddof %g that is too little for a variance; a weight counts rows, so scale them up", m.Weight, ddof)
}

// RankTolerance is the variance, on the correlation scale, that rounding alone
// can leave in a direction in which the rows do not vary.
func (m *Moments) RankTolerance() float64 {
	return (32 + 4*math.Sqrt(float64(len(m.Mean)))) * m.Epsilon
}

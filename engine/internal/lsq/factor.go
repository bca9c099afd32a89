// Package lsq solves linear least squares for any number of rows: a QR factor
// that takes in rows and merges with others, then the SVD of that small factor.
// A well-conditioned problem has a quicker way to that factor, in [Normal].
package lsq

import (
	"context"
	"encoding/gob"
	"math"
	"slices"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/simd"
)

func init() { gob.Register(&Factor{}) }

// Factor is the problem of fitting A*x to B, reduced by orthogonal steps to
// fitting the triangle R to QᵀB.
type Factor struct {
	Unknowns, Targets int
	Cells             []float64 // the rows of (R, QᵀB)
	Misfit            float64   // the squares of B that no x can explain
}

// New returns the factor of no rows.
func New(unknowns, targets int) *Factor {
	return &Factor{Unknowns: unknowns, Targets: targets, Cells: make([]float64, unknowns*(unknowns+targets))}
}

// AddMemory returns what one factor takes while rows are added to it.
func AddMemory(unknowns, targets int) engine.Bytes {
	return engine.Float64s(unknowns+targets+2*ChunkRows, unknowns+targets)
}

func (f *Factor) matrix() linalg.Matrix { return linalg.View(f.Cells, f.Unknowns+f.Targets) }

// sides returns R and QᵀB.
func (f *Factor) sides() (r, b linalg.Matrix) {
	m := f.matrix()
	return m.ColumnRange(0, f.Unknowns), m.ColumnRange(f.Unknowns, m.Columns)
}

// ChunkRows is how many rows [Factor.Add] works on at a time.
const ChunkRows = 1024

// Add takes in rows of (A, B).
func (f *Factor) Add(ctx context.Context, rows linalg.Matrix) error {
	for lo := 0; lo < rows.Rows; lo += ChunkRows {
		if err := f.absorb(ctx, rows.RowRange(lo, min(lo+ChunkRows, rows.Rows)), 0); err != nil {
			return err
		}
	}
	return nil
}

// addTriangle takes in rows that are zero left of the diagonal.
func (f *Factor) addTriangle(ctx context.Context, rows linalg.Matrix) error {
	const band = 256
	for lo := 0; lo < rows.Rows; lo += band {
		if err := f.absorb(ctx, rows.RowRange(lo, min(lo+band, rows.Rows)), lo); err != nil {
			return err
		}
	}
	return nil
}

// Merge implements [engine.Partial].
func (f *Factor) Merge(next engine.Partial) {
	other := next.(*Factor)
	f.Misfit += other.Misfit
	if err := f.addTriangle(engine.Alone(), other.matrix()); err != nil {
		panic(err) // nothing cancels it, so this is a panic already
	}
}

// Penalized returns the factor with penalty[j]*x[j]² added to the squared error.
func (f *Factor) Penalized(ctx context.Context, penalty []float64) (*Factor, error) {
	rows := linalg.New(f.Unknowns, f.Unknowns+f.Targets)
	for j, p := range penalty {
		rows.Set(j, j, math.Sqrt(p))
	}
	g := &Factor{Unknowns: f.Unknowns, Targets: f.Targets, Cells: slices.Clone(f.Cells), Misfit: f.Misfit}
	return g, g.addTriangle(ctx, rows)
}

// SquaredError returns |A*x - B|² for an x with a row for each unknown.
func (f *Factor) SquaredError(x linalg.Matrix) float64 {
	r, b := f.sides()
	residual := b.Clone()
	linalg.MulAdd(residual, -1, r, x)
	return f.Misfit + simd.Dot(residual.Data, residual.Data)
}

// Substitute returns the solution if R is regular, as it is with a penalty.
func (f *Factor) Substitute(ctx context.Context) (linalg.Matrix, error) {
	r, b := f.sides()
	x := b.Clone()
	return x, linalg.SolveUpper(ctx, r, x)
}

// Leverages returns aᵀ(AᵀA)⁻¹a for each row a, if R is regular. For a row of A,
// that is the share of its fitted value that comes from its own target.
func (f *Factor) Leverages(ctx context.Context, rows linalg.Matrix) ([]float64, error) {
	leverages := make([]float64, rows.Rows)
	return leverages, engine.ParallelRanges(ctx, rows.Rows, 4*linalg.PanelMultiple, func(lo, hi int) error {
		solved := linalg.Borrow[float64](f.Unknowns, hi-lo)
		defer solved.Return()
		solved.CopyFrom(rows.RowRange(lo, hi).ColumnRange(0, f.Unknowns).T())
		err := linalg.SolveLower(ctx, f.matrix().ColumnRange(0, f.Unknowns).T(), solved)
		simd.Mul(solved.Data, 1, solved.Data, solved.Data)
		linalg.SumRows(leverages[lo:hi], solved.Data)
		return err
	})
}

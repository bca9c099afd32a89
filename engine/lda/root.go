package lda

import (
	"context"
	"math"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/simd"
)

// wideRows is the most rows whose scatter is kept as a [root]. With few columns
// the matrix itself costs little, and is what users expect to read.
func wideRows(columns int) int {
	if columns <= 512 {
		return 0
	}
	return columns / 2
}

// root holds a scatter matrix as its rows, so that nothing takes columns² cells.
type root struct{ Rows linalg.Matrix }

func (*root) empty() spread { return new(root) }

func (r *root) add(_ context.Context, rows linalg.Matrix) error {
	r.Rows = linalg.View(append(r.Rows.Data, rows.Cells()...), rows.Columns)
	return nil
}

func (r *root) merge(other spread) { _ = r.add(engine.Alone(), other.(*root).Rows) }

func (r *root) diagonal() []float64 {
	cells, squares := make([]float64, r.Rows.Columns), make([]float64, r.Rows.Columns)
	for i := range r.Rows.Rows {
		simd.Mul(squares, 1, r.Rows.Row(i), r.Rows.Row(i))
		simd.Axpy(cells, 1, squares)
	}
	return cells
}

func (r *root) rescale(factors []float64) { linalg.ScaleColumns(r.Rows.Cells(), factors) }

func (r *root) array(name string) engine.Array {
	return engine.Grid(name+"_root", r.Rows.Columns, r.Rows.Cells())
}

// scaled returns the rows with their columns scaled, and their products with each other.
func (r *root) scaled(ctx context.Context, scale []float64) (rows, products linalg.Matrix, err error) {
	rows = r.Rows.Clone()
	linalg.ScaleColumns(rows.Data, scale)
	products, err = linalg.Gram(ctx, rows.T())
	return rows, products, err
}

func (r *root) correlation(ctx context.Context, scale []float64) (float64, error) {
	_, products, err := r.scaled(ctx, scale)
	return simd.Dot(products.Data, products.Data) - products.Trace(), err
}

// whitening divides each column by the root of what the shrinkage adds to its
// diagonal cell, which leaves the correlations as I + AᵀA.
func (r *root) whitening(ctx context.Context, scale []float64, shrinkage, tolerance float64) (whitening, error) {
	const least = 9e-6 // lengths are good to ε/shrinkage, and leaving a row out needs them to well within shrinkage
	if shrinkage <= max(least, tolerance) {
		return nil, linalg.ErrNotPositive
	}
	w, toRows := &lowRank{divisors: r.diagonal()}, make([]float64, len(scale))
	for j, variance := range w.divisors {
		if w.divisors[j] = 1; variance > 0 {
			w.divisors[j] = math.Sqrt(shrinkage)
		}
	}
	simd.Affine(toRows, math.Sqrt((1-shrinkage)/shrinkage), scale, 0)
	var err error
	if w.a, w.u, err = r.scaled(ctx, toRows); err != nil {
		return nil, err
	}
	identity := linalg.Identity(w.u.Rows)
	simd.Axpy(w.u.Data, 1, identity.Data)
	err = linalg.Cholesky(ctx, w.u)
	w.v = identity
	simd.Axpy(w.v.Data, 1, w.u.Data)
	return w, err
}

// lowRank is the square root I - AᵀU⁻¹V⁻ᵀA of the inverse of I + AᵀA, where
// UᵀU = I + AAᵀ and V = U + I (Andrews, 1968). Its rows are divided by divisors.
type lowRank struct {
	a, u, v  linalg.Matrix
	divisors []float64
}

func (w *lowRank) mul(ctx context.Context, columns linalg.Matrix) error {
	defer w.divide(columns)
	return w.deflate(ctx, columns, w.v, w.u)
}

func (w *lowRank) mulTransposed(ctx context.Context, columns linalg.Matrix) error {
	w.divide(columns)
	return w.deflate(ctx, columns, w.u, w.v)
}

func (w *lowRank) divide(columns linalg.Matrix) {
	for j, divisor := range w.divisors {
		simd.Scale(columns.Row(j), 1/divisor)
	}
}

// deflate multiplies columns by I - Aᵀ second⁻¹ first⁻ᵀ A.
func (w *lowRank) deflate(ctx context.Context, columns, first, second linalg.Matrix) error {
	along, err := linalg.Product(ctx, w.a, columns)
	if err != nil {
		return err
	}
	if err := linalg.SolveLower(ctx, first.T(), along); err != nil {
		return err
	}
	if err := linalg.SolveUpper(ctx, second, along); err != nil {
		return err
	}
	return linalg.ParallelMulAdd(ctx, columns, -1, w.a.T(), along)
}

package lda

import (
	"context"
	"encoding/gob"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/simd"
)

func init() {
	gob.Register(&square{})
	gob.Register(&root{})
}

// spread is a scatter matrix, the sum of rᵀr over some rows r. It is a [square],
// or for wide data a [root]. Its correlations are its cells once each column has
// been multiplied by a scale that takes the diagonal to 1, if that is not 0.
type spread interface {
	empty() spread
	add(ctx context.Context, rows linalg.Matrix) error
	merge(other spread)
	diagonal() []float64
	rescale(factors []float64)
	array(name string) engine.Array

	// correlation returns the sum of the squared correlations off the diagonal.
	correlation(ctx context.Context, scale []float64) (float64, error)
	// whitening fails with [linalg.ErrNotPositive] if the shrunken correlations
	// leave some column no more than tolerance of its own.
	whitening(ctx context.Context, scale []float64, shrinkage, tolerance float64) (whitening, error)
}

// whitening is a matrix F for which F*Fᵀ is the inverse of the shrunken correlations.
type whitening interface {
	mul(ctx context.Context, columns linalg.Matrix) error
	mulTransposed(ctx context.Context, columns linalg.Matrix) error
}

// square holds the matrix itself. Only the upper triangle is kept up to date.
type square struct{ Cells linalg.Matrix }

func (s *square) empty() spread { return &square{linalg.New(s.Cells.Rows, s.Cells.Rows)} }

func (s *square) add(ctx context.Context, rows linalg.Matrix) error {
	return linalg.AddGram(ctx, s.Cells, 1, rows)
}

func (s *square) merge(other spread) {
	simd.Axpy(s.Cells.Data, 1, other.(*square).Cells.Data)
	other.(*square).Cells.Return()
}

func (s *square) diagonal() []float64 {
	cells := make([]float64, s.Cells.Rows)
	for j := range cells {
		cells[j] = max(s.Cells.At(j, j), 0)
	}
	return cells
}

func (s *square) rescale(factors []float64) {
	for j, factor := range factors {
		row := s.Cells.Row(j)[j:]
		simd.Mul(row, factor, row, factors[j:])
	}
}

func (s *square) array(name string) engine.Array {
	s.Cells.MirrorUpper()
	return engine.Grid(name, s.Cells.Columns, s.Cells.Cells())
}

func (s *square) correlation(_ context.Context, scale []float64) (total float64, _ error) {
	scratch := make([]float64, len(scale))
	for j, factor := range scale {
		row := scratch[j+1:]
		simd.Mul(row, factor, s.Cells.Row(j)[j+1:], scale[j+1:])
		total += 2 * simd.Dot(row, row)
	}
	return total, nil
}

func (s *square) whitening(ctx context.Context, scale []float64, shrinkage, tolerance float64) (whitening, error) {
	u := linalg.New(len(scale), len(scale))
	for j, factor := range scale {
		simd.Mul(u.Row(j)[j:], (1-shrinkage)*factor, s.Cells.Row(j)[j:], scale[j:])
		u.Set(j, j, 1)
	}
	err := linalg.Cholesky(ctx, u)
	if err == nil && !linalg.SoundPivots(u, tolerance) {
		err = linalg.ErrNotPositive
	}
	return triangle{u}, err
}

// triangle is the inverse of a Cholesky factor.
type triangle struct{ u linalg.Matrix }

func (t triangle) mul(ctx context.Context, columns linalg.Matrix) error {
	return linalg.SolveUpper(ctx, t.u, columns)
}

func (t triangle) mulTransposed(ctx context.Context, columns linalg.Matrix) error {
	return linalg.SolveLower(ctx, t.u.T(), columns)
}

package lsq

import (
	"context"
	"encoding/gob"
	"errors"
	"math"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/simd"
)

func init() {
	gob.Register(&Normal{})
	gob.Register(&Residual{})
}

// ErrIllConditioned means that a problem needs [Factor.Add].
var ErrIllConditioned = errors.New("lsq: the normal equations would lose too many digits")

// Normal is the normal equations, which take half the work of QR. They square
// the condition number, and [Factor.Correct] wins those digits back (Björck, 1987).
type Normal struct {
	Unknowns, Targets int
	Cells             []float64 // the upper triangle of (A, B)ᵀ(A, B)
}

// NewNormal returns the equations of no rows.
func NewNormal(unknowns, targets int) *Normal {
	return &Normal{Unknowns: unknowns, Targets: targets, Cells: linalg.New(unknowns+targets, unknowns+targets).Data}
}

// Add takes in rows of (A, B).
func (n *Normal) Add(ctx context.Context, rows linalg.Matrix) error {
	return linalg.AddGram(ctx, linalg.View(n.Cells, rows.Columns), 1, rows)
}

// Merge implements [engine.Partial].
func (n *Normal) Merge(next engine.Partial) { simd.Axpy(n.Cells, 1, next.(*Normal).Cells) }

// Factor uses up the equations. It returns their factor, and how many corrections
// make its solution as accurate as that of QR. The floor is that of [Factor.Solve].
func (n *Normal) Factor(ctx context.Context, floor float64) (f *Factor, corrections int, err error) {
	const mostCondition = 1 << 20 // which takes two corrections
	all := linalg.View(n.Cells, n.Unknowns+n.Targets)
	f = &Factor{Unknowns: n.Unknowns, Targets: n.Targets, Cells: all.RowRange(0, n.Unknowns).Cells()}
	r, b := f.sides()
	if err := linalg.Cholesky(ctx, r); errors.Is(err, linalg.ErrNotPositive) {
		return nil, 0, ErrIllConditioned
	} else if err != nil {
		return nil, 0, err
	}
	if err := linalg.SolveLower(ctx, r.T(), b); err != nil {
		return nil, 0, err
	}
	f.Misfit = all.RowRange(n.Unknowns, all.Rows).ColumnRange(n.Unknowns, all.Rows).Trace()
	for i := range r.Rows {
		clear(r.Row(i)[:i])
		f.Misfit = max(0, f.Misfit-simd.Dot(b.Row(i), b.Row(i)))
	}

	scaled, _ := f.scaled(floor)
	ratio, err := condition(ctx, scaled, 1.0/mostCondition)
	if err != nil {
		return nil, 0, err
	}
	if ratio > mostCondition {
		return nil, 0, ErrIllConditioned
	}
	// With condition κ, the error starts at κ²ε and shrinks by that factor each time. QR's is κε.
	// The misfit needs a correction even if the solution does not.
	epsilon := simd.Epsilon[float64]()
	return f, max(1, int(math.Ceil(math.Log(ratio*epsilon)/math.Log(ratio*ratio*epsilon)))-1), nil
}

// Residual sums what a solution X leaves of the rows, E = B - A*X.
type Residual struct {
	Slope   []float64 // EᵀA
	Squares float64   // |E|²

	x linalg.Matrix
}

// NewResidual returns what x leaves of no rows.
func NewResidual(x linalg.Matrix) *Residual {
	return &Residual{Slope: make([]float64, x.Rows*x.Columns), x: x}
}

// Add takes in rows of (A, B).
func (r *Residual) Add(ctx context.Context, rows linalg.Matrix) error {
	const band = 8 * simd.TileRows // rows that stay in cache between the two products
	unknowns, x := r.x.Rows, linalg.BorrowPacked(r.x)
	defer x.Return()
	for lo := 0; lo < rows.Rows; lo += band {
		some := rows.RowRange(lo, min(lo+band, rows.Rows))
		a, e := some.ColumnRange(0, unknowns), some.ColumnRange(unknowns, rows.Columns).Clone()
		x.MulAdd(e, -1, a)
		linalg.MulAdd(linalg.View(r.Slope, unknowns), 1, e.T(), a)
		r.Squares += simd.Dot(e.Data, e.Data)
	}
	return ctx.Err()
}

// Merge implements [engine.Partial].
func (r *Residual) Merge(next engine.Partial) {
	other := next.(*Residual)
	simd.Axpy(r.Slope, 1, other.Slope)
	r.Squares += other.Squares
}

// Correct makes the factor agree, in error and slope at x, with the rows
// themselves. Its rounding then affects only the step from x to the solution.
func (f *Factor) Correct(ctx context.Context, x linalg.Matrix, left *Residual) error {
	r, b := f.sides()
	step := linalg.View(left.Slope, f.Unknowns).T().Clone()
	if err := linalg.SolveLower(ctx, r.T(), step); err != nil {
		return err
	}
	f.Misfit = max(0, left.Squares-simd.Dot(step.Data, step.Data))
	b.CopyFrom(step)
	linalg.MulAdd(b, 1, r, x)
	return nil
}

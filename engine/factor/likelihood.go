package factor

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/lbfgs"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/simd"
)

// problem is to choose the uniquenesses Ψ, since the best loadings follow from
// them by the eigenpairs of Ψ^-½ R Ψ^-½ (Jöreskog, 1967). It is solved in log Ψ.
type problem struct {
	*correlations
	factors int
	floors  []float64 // of the uniquenesses
	known   *estimate // where an earlier start ended, if there was one
}

// estimate is a choice of uniquenesses, with the eigenpairs that exceed 1.
type estimate struct {
	*problem
	linalg.Eigen
	uniquenesses []float64
	misfit       float64   // log det Σ + tr Σ⁻¹R
	gradient     []float64 // 0 where a uniqueness is held by its floor
	curvature    []float64 // the diagonal of the Fisher information
	held         []bool
	steps        int // that led here from a start
}

// at evaluates uniquenesses, given an estimate that is close, if there is one.
func (pr *problem) at(ctx context.Context, uniquenesses []float64, near *estimate) (*estimate, error) {
	const weakest = 1 + 1e-9
	engine.Advance(ctx, 0, 0)
	p := len(uniquenesses)
	e := &estimate{problem: pr, uniquenesses: uniquenesses, gradient: make([]float64, p), curvature: make([]float64, p), held: make([]bool, p)}
	scales := make([]float64, p)
	for j, uniqueness := range uniquenesses {
		scales[j] = 1 / math.Sqrt(uniqueness)
		e.misfit += math.Log(uniqueness) + 1/uniqueness
		e.gradient[j], e.curvature[j] = 1-1/uniqueness, 1
	}
	eigen, err := pr.leading(ctx, scales, near)
	if err != nil {
		return nil, err
	}
	e.Eigen = eigen.Above(weakest)
	squares := make([]float64, p)
	for i, value := range e.Values {
		e.misfit += math.Log(value) - value + 1
		simd.Mul(squares, 1, e.Vectors.Row(i), e.Vectors.Row(i))
		simd.Axpy(e.gradient, value-1, squares)
		simd.Axpy(e.curvature, -1, squares)
	}
	for j, slope := range e.gradient {
		// The slope bounds the curvature where the information vanishes, on the way to a floor.
		e.curvature[j] = max(e.curvature[j]*e.curvature[j], math.Abs(slope), 1e-8)
		if e.held[j] = uniquenesses[j] <= pr.floors[j] && slope > 0; e.held[j] {
			e.gradient[j] = 0
		}
	}
	return e, nil
}

// rounding is about the error in the misfit and in its gradient.
func (e *estimate) rounding() float64 { return 3e-14 * (simd.Sum(e.Values) + float64(e.order())) }

func (e *estimate) steepest() float64 { return floats.Norm(e.gradient, math.Inf(1)) }

func (e *estimate) Settled() bool { return e.steepest() <= max(1e-8, e.rounding()) || e.nearKnown() }

// nearKnown reports whether climbing on would only find the known maximum again.
func (e *estimate) nearKnown() bool {
	near := func(u, known float64) bool { return math.Abs(u-known) < 0.1*known }
	return e.known != nil && e.misfit >= e.known.misfit && slices.EqualFunc(e.uniquenesses, e.known.uniquenesses, near)
}

func (e *estimate) Gradient() []float64 { return e.gradient }

func (e *estimate) Precondition(v []float64) { floats.Div(v, e.curvature) }

func (e *estimate) Move(ctx context.Context, step []float64) (lbfgs.Move[*estimate], error) {
	moved := make([]float64, len(step))
	for j, uniqueness := range e.uniquenesses {
		if moved[j] = uniqueness * math.Exp(step[j]); moved[j] < e.floors[j] {
			moved[j], step[j] = e.floors[j], math.Log(e.floors[j]/uniqueness)
		}
	}
	next, err := e.at(ctx, moved, e)
	if err != nil {
		return lbfgs.Move[*estimate]{}, err
	}
	return lbfgs.Move[*estimate]{To: next, Rise: next.misfit - e.misfit - e.rounding(), Changed: !slices.Equal(next.held, e.held)}, nil
}

// loadings returns the standardized loadings, a row for each factor.
func (e *estimate) loadings() linalg.Matrix {
	loadings, roots := e.Vectors.Clone(), make([]float64, e.order())
	simd.Sqrt(roots, e.uniquenesses)
	for i, value := range e.Values {
		simd.Mul(loadings.Row(i), math.Sqrt(value-1), loadings.Row(i), roots)
	}
	return loadings
}

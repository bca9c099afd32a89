package lsq

import (
	"context"
	"math"
	"slices"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/simd"
)

// Solution is the pseudo-inverse's answer.
type Solution struct {
	X         linalg.Matrix // a row for each unknown, a column for each target
	Rank      int
	Condition float64 // with columns scaled, over the singular values that count
}

// SolveMemory returns what solving takes, beside the factor.
func SolveMemory(unknowns, targets int) engine.Bytes {
	return engine.Float64s(unknowns, 10*unknowns+4*targets)
}

// cutoff is the share of the largest singular value below which one is rounding.
func (f *Factor) cutoff() float64 { return simd.Epsilon[float64]() * float64(max(f.Unknowns, 512)) }

// scales returns the length of each column of A, or floor if that is more.
func (f *Factor) scales(floor float64) []float64 {
	lengths, column := make([]float64, f.Unknowns), make([]float64, f.Unknowns)
	for j := range lengths {
		linalg.View(column, 1).CopyFrom(f.matrix().RowRange(0, j+1).ColumnRange(j, j+1))
		lengths[j] = max(linalg.Norm(column[:j+1]), floor, 0x1p-500)
	}
	return lengths
}

// scaled returns a copy of R with its columns divided by their scales, and the factors that did it.
func (f *Factor) scaled(floor float64) (r linalg.Matrix, factors []float64) {
	r, factors = f.matrix().ColumnRange(0, f.Unknowns).Clone(), f.scales(floor)
	for j, length := range factors {
		factors[j] = 1 / length
	}
	linalg.ScaleColumns(r.Data, factors)
	return r, factors
}

// Solve returns the least-squares solution of least norm. Columns are first
// scaled to length 1, so that their units do not decide the rank; one that is
// shorter than floor is known to be insignificant, and is scaled as if that long.
func (f *Factor) Solve(ctx context.Context, floor float64) (Solution, error) {
	_, b := f.sides()
	r, factors := f.scaled(floor)
	solution := Solution{X: b.Clone()}
	if err := solution.find(ctx, r, f.cutoff()); err != nil {
		return Solution{}, err
	}
	for j, factor := range factors {
		simd.Scale(solution.X.Row(j), factor)
	}
	return solution, nil
}

// find overwrites X with the pseudo-inverse of r times X.
func (s *Solution) find(ctx context.Context, r linalg.Matrix, cutoff float64) (err error) {
	if linalg.SuitsLanczos(r.Rows, 1) {
		// Well clear of the cutoff, the pseudo-inverse is the inverse.
		if s.Condition, err = condition(ctx, r, 1000*cutoff*math.Sqrt(float64(r.Rows))); err != nil {
			return err
		}
		if !math.IsInf(s.Condition, 1) {
			s.Rank = r.Rows
			return linalg.SolveUpper(ctx, r, s.X)
		}
	}
	svd, err := decompose(ctx, r, s.X)
	if err != nil {
		return err
	}
	largest, least := slices.Max(svd.values), math.Inf(1)
	for i, value := range svd.values {
		if value <= cutoff*largest {
			clear(s.X.Row(i))
			continue
		}
		simd.Scale(s.X.Row(i), 1/value)
		s.Rank, least = s.Rank+1, min(least, value)
	}
	s.Condition = largest / least
	svd.mulV(s.X)
	return nil
}

// Regular returns the factor with a penalty that damps the directions which
// [Factor.Solve] drops, and no others. It costs far less than the SVD.
func (f *Factor) Regular(ctx context.Context, floor float64) (*Factor, error) {
	penalty := f.scales(floor)
	// With columns of length 1, the largest singular value is at most √n.
	simd.Mul(penalty, f.cutoff()*f.cutoff()*float64(f.Unknowns), penalty, penalty)
	return f.Penalized(ctx, penalty)
}

// BestRidge returns the penalty, on all unknowns but the first, that has the
// least generalized cross-validation error over so many rows (Golub, Heath and
// Wahba, 1979).
func (f *Factor) BestRidge(ctx context.Context, rows int) (float64, error) {
	const stepsPerDecade = 8
	// Dropping the first row and column of R fits the first unknown freely.
	rest := f.matrix().RowRange(1, f.Unknowns)
	s, err := decompose(ctx, rest.ColumnRange(1, f.Unknowns).Clone(), rest.ColumnRange(f.Unknowns, rest.Columns).Clone())
	if err != nil {
		return 0, err
	}
	largest, best, least := slices.Max(s.values), 0.0, math.Inf(1)
	for root := 10 * largest; root > 100*f.cutoff()*largest; root /= math.Pow(10, 0.5/stepsPerDecade) {
		ridge, squares, free := root*root, f.Misfit, float64(rows-1)
		for i, value := range s.values {
			left := ridge / (value*value + ridge)
			squares, free = squares+left*left*simd.Dot(s.b.Row(i), s.b.Row(i)), free-(1-left)
		}
		if score := squares / (free * free); free >= 1 && score < least {
			best, least = ridge, score
		}
	}
	return best, nil
}

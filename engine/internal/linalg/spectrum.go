package linalg

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	lapack "gonum.org/v1/gonum/lapack/gonum"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/simd"
)

// ErrNoConvergence means that an iteration for eigenvalues did not settle.
var ErrNoConvergence = errors.New("linalg: the eigenvalues did not converge")

const epsilon = 0x1p-52

// Eigen is eigenvalues in decreasing order, and a row of unit length for each.
// The vectors' signs are fixed by [FixSign].
type Eigen struct {
	Values  []float64
	Vectors Matrix
}

// TopEigen returns the k largest eigenpairs, by value, of the symmetric a. Their
// errors are near rounding relative to the eigenvalue of largest magnitude.
func TopEigen(ctx context.Context, a Matrix, k int) (Eigen, error) {
	if SuitsLanczos(a.Rows, k) {
		return Lanczos(ctx, a.Rows, k, func(dst, src Matrix) error { return ParallelMulAdd(ctx, dst, 1, src, a) })
	}
	spectrum, err := NewSpectrum(ctx, a)
	if err != nil {
		return Eigen{}, err
	}
	return spectrum.Top(ctx, k)
}

// Spectrum is every eigenvalue of a symmetric matrix, and the tridiagonal form
// from which any number of its eigenvectors follow.
type Spectrum struct {
	Values []float64 // in decreasing order

	diagonal, beside []float64
	reflectors       Matrix // row j holds reflector j, right of the diagonal
	taus             []float64
}

// NewSpectrum reads the upper triangle of a.
func NewSpectrum(ctx context.Context, a Matrix) (*Spectrum, error) {
	n := a.Rows
	s := &Spectrum{diagonal: make([]float64, n), beside: make([]float64, n-1), taus: make([]float64, n-1), reflectors: a.Clone()}
	if err := s.tridiagonalize(ctx); err != nil {
		return nil, err
	}
	s.Values = slices.Clone(s.diagonal)
	if !(lapack.Implementation{}).Dsterf(n, s.Values, slices.Clone(s.beside)) {
		return nil, ErrNoConvergence
	}
	slices.Reverse(s.Values)
	return s, nil
}

// tridiagonalize delays each step's update a -= v*wᵀ + w*vᵀ, so that one sweep
// over the triangle both applies it and multiplies by the next reflector.
func (s *Spectrum) tridiagonalize(ctx context.Context) error {
	const strips, sharedFrom = 4, 384 // a smaller sweep is over before a thread wakes
	a, n := s.reflectors, s.reflectors.Rows
	v, w, products := make([]float64, n), make([]float64, n), New(strips, n)
	update := func(i int) []float64 {
		row := a.Row(i)[i:]
		simd.Axpy(row, -v[i], w[i:])
		simd.Axpy(row, -w[i], v[i:])
		return row
	}
	for j := range n - 1 {
		row := update(j)
		s.diagonal[j] = row[0]
		s.beside[j], s.taus[j] = Householder(row[1], row[2:])
		row[1] = 1
		next, size, parts := a.Row(j), n-j-1, 1
		if size > sharedFrom {
			parts = strips
		}
		edge := func(part int) int { return n - int(float64(size)*math.Sqrt(1-float64(part)/float64(parts))) }
		err := engine.Parallel(ctx, parts, func(part int) error {
			product := products.Row(part)
			clear(product)
			for i, end := edge(part), edge(part+1); i < end; i++ {
				simd.TwoSided(a.Row(i)[i:], product[i:], v[i:], w[i:], next[i:])
			}
			return nil
		})
		if err != nil {
			return err
		}
		v = next
		clear(w)
		for part := range parts {
			simd.Axpy(w[j+1:], s.taus[j], products.Row(part)[j+1:])
		}
		Reflect(w[j+1:], s.taus[j]/2, v[j+1:])
	}
	s.diagonal[n-1] = update(n - 1)[0]
	return nil
}

// Top returns the k largest eigenpairs.
func (s *Spectrum) Top(ctx context.Context, k int) (Eigen, error) { return s.pairs(ctx, s.Values[:k]) }

// pairs returns the eigenpairs of a run of the eigenvalues.
func (s *Spectrum) pairs(ctx context.Context, values []float64) (Eigen, error) {
	n, k := len(s.Values), len(values)
	vectors := New(k, n)
	if err := s.inverseIteration(ctx, values, vectors); err != nil {
		return Eigen{}, err
	}
	err := engine.ParallelRanges(ctx, k, 4, func(lo, hi int) error {
		for j := n - 2; j >= 0; j-- {
			for i := lo; i < hi; i++ {
				Reflect(vectors.Row(i)[j+1:], s.taus[j], s.reflectors.Row(j)[j+1:])
			}
		}
		for i := lo; i < hi; i++ {
			FixSign(vectors.Row(i))
		}
		return nil
	})
	return Eigen{Values: slices.Clone(values), Vectors: vectors}, err
}

// inverseIteration finds eigenvectors of the tridiagonal form. Those of close
// eigenvalues do not come out orthogonal by themselves: the closest are kept
// apart as they form, and the rest are set right together at the end.
func (s *Spectrum) inverseIteration(ctx context.Context, values []float64, vectors Matrix) error {
	const closeWithin, steps = 1e-9, 3
	n := len(s.Values)
	scale := max(s.Values[0], -s.Values[n-1], 0x1p-900)
	random := rand.New(rand.NewPCG(1, 1))
	below, diagonal, above := make([]float64, n-1), make([]float64, n), make([]float64, n-1)
	firstClose := 0
	for i := 0; i < vectors.Rows && ctx.Err() == nil; i++ {
		for values[firstClose]-values[i] > closeWithin*scale {
			firstClose++
		}
		// A shift a little off the eigenvalue treats all its repeats alike.
		x, shift := vectors.Row(i), values[i]/scale+16*epsilon
		for step := 0; step < steps; step++ {
			if step == 0 {
				randomize(x, random)
			}
			simd.Affine(diagonal, 1/scale, s.diagonal, -shift)
			simd.Affine(below, 1/scale, s.beside, 0)
			copy(above, below)
			if !(lapack.Implementation{}).Dgtsv(n, 1, below, diagonal, above, x, 1) {
				shift, step = shift+4*epsilon, -1
				continue
			}
			removeFrom(x, vectors.RowRange(firstClose, i))
		}
	}
	overlaps := New(vectors.Rows, vectors.Rows)
	if err := AddGram(ctx, overlaps, 1, vectors.T()); err != nil {
		return err
	}
	if err := Cholesky(ctx, overlaps); err != nil {
		return err
	}
	return SolveLower(ctx, overlaps.T(), vectors)
}

func randomize(x []float64, random *rand.Rand) {
	for i := range x {
		x[i] = random.Float64() - 0.5
	}
}

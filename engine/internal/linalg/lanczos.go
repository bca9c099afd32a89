package linalg

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/simd"
)

// Operator adds to each row of dst, which starts as zeros, a symmetric matrix
// times that row of src.
type Operator func(dst, src Matrix) error

// LanczosBlock is how many rows an [Operator] is usually given. Reading the
// matrix from memory costs about as much as multiplying it by so many.
const LanczosBlock = 8

// InBlocks returns an operator that gives op no more than [LanczosBlock] rows at a time.
func InBlocks(op Operator) Operator {
	return func(dst, src Matrix) error {
		for lo := 0; lo < src.Rows; lo += LanczosBlock {
			hi := min(lo+LanczosBlock, src.Rows)
			if err := op(dst.RowRange(lo, hi), src.RowRange(lo, hi)); err != nil {
				return err
			}
		}
		return nil
	}
}

// SuitsLanczos reports whether k eigenpairs are so few, of a dense matrix of
// order n, that iterating is cheaper than a [Spectrum].
func SuitsLanczos(n, k int) bool { return n > 256+8*k }

// LanczosMemory returns what [Lanczos] allocates.
func LanczosMemory(n, k int) engine.Bytes {
	size := basisSize(n, k, LanczosBlock)
	return engine.Float64s(2*size+2*LanczosBlock, n) + engine.Float64s(3, size, size)
}

func basisSize(n, k, block int) int { return min(n, 2*k+20*block) }

// Lanczos returns the k largest eigenpairs, by value, of an operator of order n,
// by block Lanczos with full reorthogonalization and thick restarts.
func Lanczos(ctx context.Context, n, k int, op Operator) (Eigen, error) {
	for block := LanczosBlock; ; block *= 2 {
		size := basisSize(n, k, block)
		space := krylov{op: op, basis: New(min(n, size+block, k+6*block), n), projected: New(size, size), random: rand.New(rand.NewPCG(1, 1))}
		eigen, err := space.solve(ctx, k, min(block, n))
		// A block finds only as many repeats of an eigenvalue as it has rows.
		if err != nil || !mayHideRepeats(eigen.Values, block) {
			return eigen, err
		}
	}
}

func mayHideRepeats(values []float64, block int) bool {
	same := func(i, j int) bool { return values[i]-values[j] <= 1e-9*math.Abs(values[i])+1e-13*math.Abs(values[0]) }
	for i := 0; i+block < len(values); i++ {
		if same(i, i+block-1) && !same(i, len(values)-1) {
			return true
		}
	}
	return false
}

// krylov is an orthonormal basis, and the operator projected on its first size rows.
type krylov struct {
	op        Operator
	basis     Matrix
	projected Matrix // upper triangle
	size      int
	random    *rand.Rand
}

func (s *krylov) solve(ctx context.Context, k, block int) (Eigen, error) {
	const mostSteps = 20000
	n := s.basis.Columns
	randomize(s.basis.RowRange(0, block).Cells(), s.random)
	if err := s.orthonormalize(ctx, s.basis.RowRange(0, block)); err != nil {
		return Eigen{}, err
	}
	images, unchecked := New(block, n), 0
	for step := range mostSteps {
		engine.Advance(ctx, step, 0)
		coupling, err := s.extend(ctx, images.RowRange(0, min(block, n-s.size)))
		if err != nil {
			return Eigen{}, err
		}
		// Testing for convergence waits until the steps have cost as much as it does.
		full := s.size+coupling.Rows > s.projected.Rows || s.size == n
		if unchecked++; !full && (s.size < k || 2*float64(unchecked)*math.Pow(float64(n), 2) < math.Pow(float64(s.size), 3)) {
			continue
		}
		unchecked = 0
		spectrum, err := NewSpectrum(ctx, s.projected.RowRange(0, s.size).ColumnRange(0, s.size))
		if err != nil {
			return Eigen{}, err
		}
		ritz, done, err := settledPairs(ctx, spectrum, k, coupling)
		if err == nil && !done && full {
			ritz, err = spectrum.Top(ctx, k+(s.size-k)/3)
		}
		if err != nil {
			return Eigen{}, err
		}
		if !done && !full {
			continue
		}
		if ritz.Vectors, err = Product(ctx, ritz.Vectors, s.basis.RowRange(0, s.size)); err != nil {
			return Eigen{}, err
		}
		if done {
			for vector := range slices.Chunk(ritz.Vectors.Data, n) {
				FixSign(vector)
			}
			return ritz, nil
		}
		s.restart(ritz, coupling.Rows)
	}
	return Eigen{}, ErrNoConvergence
}

// extend applies the operator to the newest block, and makes the next block
// from the images. It returns the images' coordinates in that next block.
func (s *krylov) extend(ctx context.Context, images Matrix) (Matrix, error) {
	lo, hi := s.size, s.size+images.Rows
	clear(images.Cells())
	if err := s.op(images, s.basis.RowRange(lo, hi)); err != nil {
		return Matrix{}, err
	}
	s.size = hi
	overlap, err := s.project(ctx, images)
	if err != nil {
		return Matrix{}, err
	}
	s.projected.RowRange(0, hi).ColumnRange(lo, hi).CopyFrom(overlap)
	if most := min(s.basis.Columns, s.projected.Rows+images.Rows); hi+images.Rows > s.basis.Rows && s.basis.Rows < most {
		short := s.basis // often the first few blocks are all that is needed
		s.basis = New(most, short.Columns)
		s.basis.CopyFrom(short)
	}
	next := s.basis.RowRange(hi, min(hi+images.Rows, s.basis.Rows))
	next.CopyFrom(images.RowRange(0, next.Rows))
	if err := s.orthonormalize(ctx, next); err != nil {
		return Matrix{}, err
	}
	return Product(ctx, next, images.T())
}

// project removes the basis from the rows of block, and returns what it removed.
func (s *krylov) project(ctx context.Context, block Matrix) (Matrix, error) {
	basis := s.basis.RowRange(0, s.size)
	overlap, err := Product(ctx, basis, block.T())
	if err != nil {
		return Matrix{}, err
	}
	return overlap, ParallelMulAdd(ctx, block, -1, overlap.T(), basis)
}

// orthonormalize repeats Gram-Schmidt until a round cancels little. A row that
// vanishes, because the space is invariant, is replaced at random.
func (s *krylov) orthonormalize(ctx context.Context, block Matrix) error {
	const mostRounds = 10
	for round := range mostRounds {
		settled := round > 0
		for i := range block.Rows {
			length := removeFrom(block.Row(i), block.RowRange(0, i))
			if !(length > 0x1p-1000) || round > 1 && length < 1e-8 {
				randomize(block.Row(i), s.random)
				removeFrom(block.Row(i), block.RowRange(0, i))
			}
			settled = settled && length > 0.7
		}
		if settled {
			return nil
		}
		if _, err := s.project(ctx, block); err != nil {
			return err
		}
	}
	return ErrNoConvergence
}

// settledPairs returns the k leading Ritz pairs if their residuals are all small.
// The last is the slowest, so it is tried alone first.
func settledPairs(ctx context.Context, spectrum *Spectrum, k int, coupling Matrix) (ritz Eigen, ok bool, err error) {
	values, residual := spectrum.Values, make([]float64, coupling.Rows)
	floor := 16 * epsilon * max(values[0], -values[len(values)-1])
	for _, tried := range [][]float64{values[k-1 : k], values[:k]} {
		if ritz, err = spectrum.pairs(ctx, tried); err != nil {
			return Eigen{}, false, err
		}
		for i, value := range tried {
			for j := range residual {
				residual[j] = simd.Dot(coupling.Row(j), ritz.Vectors.Row(i)[len(values)-coupling.Columns:])
			}
			if Norm(residual) > 1e-10*math.Abs(value)+floor {
				return Eigen{}, false, nil
			}
		}
	}
	return ritz, true, nil
}

// restart shrinks the basis to the Ritz vectors, followed by the next block.
func (s *krylov) restart(ritz Eigen, block int) {
	kept := len(ritz.Values)
	s.basis.RowRange(kept, kept+block).CopyFrom(s.basis.RowRange(s.size, s.size+block))
	s.basis.CopyFrom(ritz.Vectors)
	clear(s.projected.Data)
	for i, value := range ritz.Values {
		s.projected.Set(i, i, value)
	}
	s.size = kept
}

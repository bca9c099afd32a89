package rbfinterp

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/simd"
)

// exactSites is the most sites for which the leave-one-out error is exact.
const exactSites = 2000

// solveMemory bounds what solving for n sites takes, but for a matrix of more than exactSites.
func solveMemory(n, terms int, shape engine.Shape) engine.Bytes {
	const probesOrRoot = 160
	exact := min(n, exactSites)
	return engine.Float64s(3, exact, exact) + engine.Float64s(n, min(n, probesOrRoot)+8*terms+32*shape.Targets+3*shape.Columns)
}

// solveDirectly leaves the Cholesky factor of the reduced matrix in u. If
// rounding makes that indefinite, it takes the least nugget that mends it.
func (s *system) solveDirectly(ctx context.Context, u linalg.Matrix) (*surface, error) {
	for {
		if err := s.fill(ctx, u); err != nil {
			return nil, err
		}
		err := linalg.Cholesky(ctx, u)
		if err == nil {
			break
		}
		if !errors.Is(err, linalg.ErrNotPositive) {
			return nil, err
		}
		s.nugget = max(16*s.nugget, s.size*math.Sqrt(float64(s.count))*simd.Epsilon[float64]())
		if !(s.nugget > 0 && s.nugget < s.size) {
			return nil, errOverflow
		}
		if err := s.prepare(ctx); err != nil {
			return nil, err
		}
	}
	weights := s.rightSide()
	if err := linalg.SolveFactored(ctx, u, weights); err != nil {
		return nil, err
	}
	return s.surface(weights)
}

// stiffness returns the diagonal of Z (ZᵀAZ)⁻¹ Zᵀ: how much each site's weight
// moves with its own value. It is the squared length of each row of Z u⁻¹,
// and for many sites is estimated from that matrix's product with random signs.
func (s *system) stiffness(ctx context.Context, u linalg.Matrix) ([]float64, error) {
	solve := inverseOf
	if s.count > exactSites {
		solve = sketchOfInverse
	}
	root, err := solve(ctx, u)
	if err != nil {
		return nil, err
	}
	for _, site := range s.sites {
		clear(root.Row(site))
	}
	balancing, err := linalg.Product(ctx, s.atSites(), root)
	if err != nil {
		return nil, err
	}
	for i, site := range s.sites {
		copy(root.Row(site), balancing.Row(i))
	}
	diagonal := make([]float64, s.count)
	for i := range diagonal {
		diagonal[i] = simd.Dot(root.Row(i), root.Row(i))
	}
	return diagonal, nil
}

// inverseOf solves for a strip of columns at a time, and skips the zeros below it.
func inverseOf(ctx context.Context, u linalg.Matrix) (linalg.Matrix, error) {
	inverse := linalg.New(u.Rows, u.Rows)
	return inverse, engine.ParallelRanges(ctx, u.Rows, 2*linalg.PanelMultiple, func(lo, hi int) error {
		for i := lo; i < hi; i++ {
			inverse.Set(i, i, 1)
		}
		return linalg.SolveUpper(ctx, u.RowRange(0, hi).ColumnRange(0, hi), inverse.RowRange(0, hi).ColumnRange(lo, hi))
	})
}

func sketchOfInverse(ctx context.Context, u linalg.Matrix) (linalg.Matrix, error) {
	const probes = 128 // each squared length is then within about an eighth
	random, signs := rand.New(rand.NewPCG(0, 0)), linalg.New(u.Rows, probes)
	for i := range signs.Data {
		signs.Data[i] = float64(2*random.IntN(2)-1) / math.Sqrt(probes)
	}
	return signs, engine.ParallelRanges(ctx, probes, linalg.PanelMultiple, func(lo, hi int) error {
		return linalg.SolveUpper(ctx, u, signs.ColumnRange(lo, hi))
	})
}

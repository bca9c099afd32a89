package rbfnet

import (
	"context"
	"encoding/gob"
	"errors"
	"math"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/lsq"
	"github.com/basis/basis/engine/internal/simd"
)

func init() {
	gob.Register(&factorPass{})
	gob.Register(&normalPass{})
	gob.Register(&residualPass{})
}

// factorize reduces the least-squares problem of all the rows to a small one.
// It takes the normal equations where they can be as accurate as QR, and the
// dataset is so long that asking the sample about that costs little.
func (t *task) factorize(ctx context.Context, hidden *layer, data engine.Dataset, sample linalg.Matrix) (*lsq.Factor, error) {
	rows := designer{Hidden: hidden, Wanted: &t.coding}
	// Normalized Gaussians sum to the bias, so their equations are singular.
	if t.rows >= 4*t.sample.Len() && !hidden.Normalized {
		rows.Key = engine.Fingerprint(hidden.Centers.F64, hidden.Widths)
		if factor, err := t.byNormalEquations(ctx, rows, data, sample); !errors.Is(err, lsq.ErrIllConditioned) {
			return factor, err
		}
	}
	return engine.Run[*lsq.Factor](ctx, data, &factorPass{rows})
}

func (t *task) byNormalEquations(ctx context.Context, rows designer, data engine.Dataset, sample linalg.Matrix) (*lsq.Factor, error) {
	normal := lsq.NewNormal(rows.size())
	if err := normal.Add(ctx, weighted(sample, t.sample.Weights)); err != nil {
		return nil, err
	}
	if _, _, err := normal.Factor(ctx, t.floor()); err != nil {
		return nil, err
	}
	rows.Keep = engine.Spare(ctx, engine.Float64s(t.shape.Rows, sample.Columns))
	normal, err := engine.Run[*lsq.Normal](ctx, data, &normalPass{rows})
	if err != nil {
		return nil, err
	}
	factor, corrections, err := normal.Factor(ctx, t.floor())
	for ; err == nil && corrections > 0; corrections-- {
		rows.Keep = rows.Keep && corrections > 1
		err = t.correct(ctx, factor, rows, data)
	}
	return factor, err
}

// correct makes the factor exact near the weights that it gives.
func (t *task) correct(ctx context.Context, factor *lsq.Factor, rows designer, data engine.Dataset) error {
	penalized, _, err := t.penalize(ctx, factor, t.rows, 1)
	if err != nil {
		return err
	}
	weights, err := penalized.Substitute(ctx)
	if err != nil {
		return err
	}
	left, err := engine.Run[*lsq.Residual](ctx, data, &residualPass{rows, weights})
	if err != nil {
		return err
	}
	return factor.Correct(ctx, weights, left)
}

type factorPass struct{ Rows designer }

func (p *factorPass) Map(ctx context.Context, block engine.Block) (engine.Partial, error) {
	factor := lsq.New(p.Rows.size())
	return factor, p.Rows.feed(ctx, block, factor.Add)
}

type normalPass struct{ Rows designer }

func (p *normalPass) Map(ctx context.Context, block engine.Block) (engine.Partial, error) {
	normal := lsq.NewNormal(p.Rows.size())
	return normal, p.Rows.feed(ctx, block, normal.Add)
}

type residualPass struct {
	Rows    designer
	Weights linalg.Matrix
}

func (p *residualPass) Map(ctx context.Context, block engine.Block) (engine.Partial, error) {
	left := lsq.NewResidual(p.Weights)
	return left, p.Rows.feed(ctx, block, left.Add)
}

// designer turns blocks into rows of the least-squares problem.
type designer struct {
	Hidden *layer
	Wanted *coding
	Key    uint64 // of those rows in the block's cache
	Keep   bool   // leave them there for the next pass
}

func (d designer) size() (unknowns, targets int) { return 1 + len(d.Hidden.Widths), d.Wanted.Outputs }

// keptDesign is a block's rows of the problem, in chunks.
type keptDesign []linalg.Matrix

// feed gives a block's rows to add, a chunk at a time.
func (d designer) feed(ctx context.Context, block engine.Block, add func(context.Context, linalg.Matrix) error) error {
	unknowns, targets := d.size()
	var kept keptDesign
	if earlier := engine.Take[keptDesign](block.Cache, d.Key); earlier != nil {
		kept = *earlier
	}
	scratch := linalg.Borrow[float64](min(block.Len(), lsq.ChunkRows), unknowns+targets)
	defer scratch.Return()
	for chunk, lo := 0, 0; lo < block.Len(); chunk, lo = chunk+1, lo+lsq.ChunkRows {
		rows := block.Slice(lo, min(lo+lsq.ChunkRows, block.Len()))
		design := scratch.RowRange(0, rows.Len())
		if chunk < len(kept) {
			design = kept[chunk]
		} else {
			if d.Keep {
				design = linalg.New(design.Rows, design.Columns)
				kept = append(kept, design)
			}
			if err := d.Hidden.design(ctx, design, rows, d.Wanted); err != nil {
				return err
			}
			weigh(design, rows.Weights)
		}
		if err := add(ctx, design); err != nil {
			return err
		}
	}
	if d.Keep {
		engine.Keep(block.Cache, d.Key, &kept)
	}
	return nil
}

func weigh(design linalg.Matrix, weights []float64) {
	for i, w := range weights {
		simd.Scale(design.Row(i), math.Sqrt(w))
	}
}

// weighted is weigh on a copy, if there are weights.
func weighted(design linalg.Matrix, weights []float64) linalg.Matrix {
	if weights != nil {
		design = design.Clone()
		weigh(design, weights)
	}
	return design
}

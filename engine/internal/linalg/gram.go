package linalg

import (
	"context"
	"unsafe"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/simd"
)

// Gram returns the whole of aᵀ*a.
func Gram(ctx context.Context, a Matrix) (Matrix, error) {
	c := New(a.Columns, a.Columns)
	if err := AddGram(ctx, c, 1, a); err != nil {
		return Matrix{}, err
	}
	c.MirrorUpper()
	return c, nil
}

// AddGram adds alpha*aᵀ*a to the upper triangle of c. Cells just below the
// diagonal change too, and mean nothing.
func AddGram[T simd.Float](ctx context.Context, c Dense[T], alpha T, a Dense[T]) error {
	sum := NewGramSum(c, alpha, a.Rows)
	if err := sum.Add(ctx, a); err != nil {
		return err
	}
	return sum.Finish(ctx)
}

// GramRows bounds the scratch memory of a [GramSum], in rows.
const GramRows = 4 * stripDepth

// GramSum is [AddGram] for rows that come a few at a time, while they are in cache.
type GramSum[T simd.Float] struct {
	c           Dense[T]
	alpha       T
	cells       []T
	groups      []group[T]
	depth, held int // rows that the groups have room for, and that wait in them
}

// groupPanels make a whole number of tiles' heights, so that one copy serves as either factor.
const groupPanels = 3

// group is a copy of some neighboring columns.
type group[T simd.Float] struct {
	Dense[T]
	first int
}

// NewGramSum expects about so many rows.
func NewGramSum[T simd.Float](c Dense[T], alpha T, rows int) *GramSum[T] {
	const panelBytes = 32 << 10 // stay in the L1 cache
	width := simd.PanelWidth[T]()
	depth := evenly(rows, min(stripDepth, panelBytes/int(unsafe.Sizeof(alpha))/max(1, min(width, c.Columns))))
	g := &GramSum[T]{c: c, alpha: alpha, depth: depth, cells: simd.Borrow[T]((depth + 1) * Padded[T](c.Columns))}
	// The columns that do not fill a panel come first, where they make short
	// tiles, which are as quick as any. Last, they would make narrow ones.
	for lo, hi := 0, (c.Columns-1)%width+1; lo < c.Columns; lo, hi = hi, min(hi+groupPanels*width, c.Columns) {
		down := Padded[T](hi - lo)
		cells := g.cells[(depth+1)*Padded[T](lo):][:depth*down] // a spare row keeps groups out of each other's cache sets
		if down > hi-lo {
			clear(cells)
		}
		g.groups = append(g.groups, group[T]{View(cells, down).ColumnRange(0, hi-lo), lo})
	}
	return g
}

// Add takes in rows, which may be a transposed view.
func (g *GramSum[T]) Add(ctx context.Context, rows Dense[T]) error {
	for rows.Rows > 0 {
		some := rows.RowRange(0, min(rows.Rows, g.depth-g.held))
		for _, to := range g.groups {
			to.RowRange(g.held, g.depth).CopyFrom(some.ColumnRange(to.first, to.first+to.Columns))
		}
		if g.held, rows = g.held+some.Rows, rows.RowRange(some.Rows, rows.Rows); g.held == g.depth {
			if err := g.multiply(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// Finish completes the sum.
func (g *GramSum[T]) Finish(ctx context.Context) error {
	defer simd.Return(g.cells)
	if g.held == 0 {
		return nil
	}
	return g.multiply(ctx)
}

func (g *GramSum[T]) multiply(ctx context.Context) error {
	depth, width := g.held, simd.PanelWidth[T]()
	g.held = 0
	return engine.ParallelRanges(ctx, len(g.groups), max(1, stripRows/(groupPanels*width)), func(lo, hi int) error {
		tile := simd.Tile[T]{Depth: depth, ADown: 1, CDown: g.c.Down, Alpha: g.alpha, Add: true}
		for at, right := range g.groups[lo:] {
			for j := 0; j < right.Columns; j += width {
				for _, left := range g.groups[lo:min(hi, lo+at+1)] {
					tile.AAlong = left.Down
					rows := min(left.Columns, right.first+j+width-left.first)
					tile.Run(rows, min(width, right.Columns-j), left.Data, right.Data[j:], right.Down, g.c.Data[left.first*g.c.Down+right.first+j:])
				}
			}
		}
		return nil
	})
}

package neighbors

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
)

// Link is an edge from a point to another.
type Link struct {
	From int
	Neighbor
}

// Pieces tracks which points are connected. It is a union-find forest.
type Pieces struct {
	parent []int32 // or, at a root, minus the size of its piece
	count  int
}

// NewPieces returns n points with no links.
func NewPieces(n int) *Pieces { return &Pieces{parent: slices.Repeat([]int32{-1}, n), count: n} }

func (p *Pieces) root(point int) int {
	for p.parent[point] >= 0 {
		point = int(p.parent[point])
	}
	return point
}

// Connect joins the pieces of two points, and reports whether they were apart.
func (p *Pieces) Connect(a, b int) bool {
	if a, b = p.root(a), p.root(b); a == b {
		return false
	}
	if p.parent[a] > p.parent[b] {
		a, b = b, a
	}
	p.parent[a], p.parent[b] = p.parent[a]+p.parent[b], int32(a)
	p.count--
	return true
}

// Sizes returns the size of each piece.
func (p *Pieces) Sizes() []int {
	var sizes []int
	for _, parent := range p.parent {
		if parent < 0 {
			sizes = append(sizes, -int(parent))
		}
	}
	return sizes
}

// WarnOfPieces adds a warning if a graph had several pieces, of the given sizes.
func WarnOfPieces(report *engine.Report, sizes []int, remedy string) {
	const mostListed = 8
	if len(sizes) < 2 {
		return
	}
	var listed []string
	for _, size := range slices.Backward(slices.Sorted(slices.Values(sizes))) {
		if len(listed) == mostListed {
			listed = append(listed, "...")
			break
		}
		listed = append(listed, strconv.Itoa(size))
	}
	report.Warn(engine.Disconnected, "the graph of neighbors has %d pieces, of %s rows, which were joined by their shortest links; %s, or fit each piece alone",
		len(sizes), strings.Join(listed, ", "), remedy)
}

// Join connects all the pieces by the links of least total length, and returns
// those. It is Borůvka's method: in each round, every piece but the largest
// takes its shortest link to another.
func (x *Index) Join(ctx context.Context, pieces *Pieces) ([]Link, error) {
	var joins []Link
	for pieces.count > 1 {
		var from []int
		groups, largest := make([]int32, x.Points.Rows), slices.Index(pieces.parent, slices.Min(pieces.parent))
		for i := range groups {
			if groups[i] = int32(pieces.root(i)); int(groups[i]) != largest {
				from = append(from, i)
			}
		}
		exits, err := x.exits(ctx, groups, from)
		if err != nil {
			return nil, err
		}
		for _, link := range exits {
			if pieces.Connect(link.From, link.Point) {
				joins = append(joins, link)
			}
		}
	}
	return joins, nil
}

// exits takes a group for each point, of which there are several. It returns,
// shortest first, each group's shortest link to another that starts at one of
// the points in from.
func (x *Index) exits(ctx context.Context, groups []int32, from []int) ([]Link, error) {
	links, partition := make([]Link, len(from)), x.partition(groups)
	err := engine.ParallelRanges(ctx, len(from), blockRows, func(lo, hi int) error {
		rows := linalg.Borrow[float64](hi-lo, x.Points.Columns)
		defer rows.Return()
		for i, point := range from[lo:hi] {
			copy(rows.Row(i), x.Points.Row(point))
		}
		outside := func(i int) request {
			wanted := nearest(1)
			wanted.groups, wanted.own = partition, groups[from[lo+i]]
			return wanted
		}
		return x.search(ctx, rows, outside, func(i int, found []Neighbor) { links[lo+i] = Link{from[lo+i], found[0]} })
	})
	shortest := map[int32]Link{}
	for _, link := range links {
		if best, ok := shortest[groups[link.From]]; !ok || link.Squared < best.Squared {
			shortest[groups[link.From]] = link
		}
	}
	return slices.SortedFunc(maps.Values(shortest), func(a, b Link) int { return cmp.Or(cmp.Compare(a.Squared, b.Squared), a.From-b.From) }), err
}

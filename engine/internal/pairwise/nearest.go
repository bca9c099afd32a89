package pairwise

import (
	"math"

	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/simd"
)

// Matches gives the nearest point to each of some rows; of equals, the first.
// It may be changed, and is valid only during a visit.
type Matches[T simd.Float] struct {
	First   int // how many rows came before these
	Points  []T // their numbers
	Squared []T // the squared distances to them
	Second  []T // close lower bounds on those to the next nearest
	// Others has lower bounds on the squared distances to all points, with +Inf
	// for the nearest. It is set only from ManyColumns on.
	Others linalg.Dense[T]
}

// Nearest matches any number of rows, a few at a time. If picks is not nil, it
// matches only the rows that picks lists.
func (s *Set[T]) Nearest(rows linalg.Dense[T], picks []int32, visit func(Matches[T])) {
	s.match(selection[T]{rows: rows, picks: picks}, visit)
}

// Assign sets dst to the number of each row's nearest point. It needs fewer
// distances than [Set.Nearest].
func (s *Set[T]) Assign(dst []float64, rows linalg.Dense[T]) {
	s.match(selection[T]{rows: rows, pointsOnly: true}, func(m Matches[T]) { simd.Convert(dst[m.First:][:len(m.Points)], m.Points) })
}

func (s *Set[T]) match(all selection[T], visit func(Matches[T])) {
	rows, picks := all.rows, all.picks
	count, step, match := all.len(), 20*simd.TileRows, s.matchByProduct
	if s.origin == nil {
		step, match = linalg.PanelMultiple, s.matchDirectly
	}
	results := linalg.Borrow[T](3, step)
	defer results.Return()
	for lo := 0; lo < count; lo += step {
		n := min(step, count-lo)
		batch := selection[T]{rows: rows.RowRange(lo, lo+n), pointsOnly: all.pointsOnly}
		if picks != nil {
			batch = selection[T]{rows: rows, picks: picks[lo : lo+n]}
		}
		if picks != nil { // the next rows lie here and there, and can come while these are matched
			for _, next := range picks[lo+n : min(lo+n+step, count)] {
				simd.Prefetch(rows.Row(int(next))[:min(rows.Columns, DirectColumns)])
			}
		}
		match(batch, Matches[T]{First: lo, Points: results.Row(0)[:n], Squared: results.Row(1)[:n], Second: results.Row(2)[:n]}, visit)
	}
}

// matchDirectly puts the rows across the lanes, so that no step has to compare
// the lanes of a register with each other.
func (s *Set[T]) matchDirectly(batch selection[T], m Matches[T], visit func(Matches[T])) {
	const tilePoints = 8 * simd.TileRows
	d, width := s.Points.Columns, linalg.Padded[T](batch.len())
	scratch := linalg.Borrow[T](d+tilePoints, width)
	defer scratch.Return()
	across, tile := scratch.Data[:d*width], scratch.Data[d*width:]
	if width > batch.len() {
		clear(across)
	}
	i := 0
	for ; i+4 <= batch.len(); i += 4 {
		simd.Interleave(across[i:], width, batch.row(i), batch.row(i+1), batch.row(i+2), batch.row(i+3))
	}
	for ; i < batch.len(); i++ {
		for c, v := range batch.row(i) {
			across[c*width+i] = v
		}
	}
	points, least, second := m.Points[:width], m.Squared[:width], m.Second[:width]
	for i := range width {
		points[i], least[i], second[i] = 0, T(math.Inf(1)), T(math.Inf(1))
	}
	differences := simd.Tile[T]{Term: simd.SquaredDifference, Depth: d, ADown: d, AAlong: 1, CDown: width, Alpha: 1}
	for lo := 0; lo < s.Points.Rows; lo += tilePoints {
		count := min(tilePoints, s.Points.Rows-lo)
		for j := 0; j < width; j += simd.PanelWidth[T]() {
			differences.Run(count, min(simd.PanelWidth[T](), width-j), s.Points.Data[lo*d:], across[j:], width, tile[j:])
		}
		simd.TwoLeast(least, second, points, tile[:count*width], T(lo))
	}
	visit(m)
}

// matchByProduct decides by exact distances among the points that the
// estimates leave in doubt.
func (s *Set[T]) matchByProduct(batch selection[T], m Matches[T], visit func(Matches[T])) {
	q, tile := s.query(batch), linalg.Borrow[T](batch.len(), linalg.Padded[T](s.Points.Rows))
	defer q.Close()
	defer tile.Return()
	q.Estimate(tile, 0)
	m.Others = tile.ColumnRange(0, s.Points.Rows)
	for i := range batch.len() {
		estimates, nearest, squared := m.Others.Row(i), 0, T(math.Inf(1))
		limit := simd.Min(estimates)
		limit += 2 * q.Slack(i, limit)
		first := simd.FirstAtMost(estimates, limit)
		if batch.pointsOnly && first < len(estimates) && simd.Min(estimates[first+1:]) > limit {
			m.Points[i] = T(first)
			continue
		}
		for j := first; j < len(estimates); j += 1 + simd.FirstAtMost(estimates[j+1:], limit) {
			if exact := q.Exact(i, j); exact < squared {
				nearest, squared = j, exact
			}
		}
		simd.Affine(estimates, 1-2*Rounding[T](s.Points.Columns), estimates, -q.Slack(i, 0))
		estimates[nearest] = T(math.Inf(1))
		m.Points[i], m.Squared[i], m.Second[i] = T(nearest), squared, max(0, simd.Min(estimates))
	}
	visit(m)
}

// selection is the rows that picks lists, or all of them if it is nil.
type selection[T simd.Float] struct {
	rows       linalg.Dense[T]
	picks      []int32
	pointsOnly bool // of their matches
}

func (s *selection[T]) len() int {
	if s.picks != nil {
		return len(s.picks)
	}
	return s.rows.Rows
}

func (s *selection[T]) row(i int) []T {
	if s.picks != nil {
		i = int(s.picks[i])
	}
	return s.rows.Data[i*s.rows.Down:][:s.rows.Columns]
}

package lda

import (
	"math"
	"slices"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/moments"
	"github.com/basis/basis/engine/internal/simd"
)

// scatter is all that a fit needs to know of the rows.
type scatter struct {
	Rows    int
	Columns int
	Classes []class
	Within  spread  // Σ w (x - class mean)(x - class mean)ᵀ
	Epsilon float64 // of the precision in which the products were taken
	Sample  sample
}

type class struct {
	Label  string
	Weight float64 // positive
	Mean   []float64
}

// Merge implements [engine.Partial]. Two parts of a class add the scatter of
// their means about the mean of both.
func (s *scatter) Merge(next engine.Partial) {
	other := next.(*scatter)
	s.Rows += other.Rows
	s.Sample.merge(other.Sample)
	s.Within.merge(other.Within)

	gaps, count, index := linalg.Borrow[float64](len(other.Classes), s.Columns), 0, s.index()
	defer gaps.Return()
	for _, theirs := range other.Classes {
		c, shared := index[theirs.Label]
		if !shared {
			s.Classes = append(s.Classes, theirs)
			continue
		}
		ours, gap := &s.Classes[c], gaps.Row(count)
		share := theirs.Weight / (ours.Weight + theirs.Weight)
		simd.Sub(gap, theirs.Mean, ours.Mean)
		simd.Axpy(ours.Mean, share, gap)
		simd.Scale(gap, math.Sqrt(ours.Weight*share))
		ours.Weight += theirs.Weight
		count++
	}
	if err := s.Within.add(engine.Alone(), gaps.RowRange(0, count)); err != nil {
		panic(err) // nothing cancels it, so this is a panic already
	}
}

// Overall implements [moments.Rescalable].
func (s *scatter) Overall() *moments.Moments {
	d := s.Columns
	overall, none := &moments.Moments{Mean: make([]float64, d), Squares: make([]float64, d), Epsilon: s.Epsilon}, make([]float64, d)
	for c, class := range s.Classes {
		if c == 0 {
			overall.Weight = class.Weight
			copy(overall.Mean, class.Mean)
			continue
		}
		overall.Merge(&moments.Moments{Weight: class.Weight, Mean: slices.Clone(class.Mean), Squares: none})
	}
	simd.Axpy(overall.Squares, 1, s.Within.diagonal())
	overall.Rows = s.Rows
	return overall
}

// Rescale implements [moments.Rescalable].
func (s *scatter) Rescale(shift, factor []float64) {
	s.settle()
	s.Within.rescale(factor)
	move := func(point []float64) {
		simd.Sub(point, point, shift)
		simd.Mul(point, 1, point, factor)
	}
	for _, class := range s.Classes {
		move(class.Mean)
	}
	for _, row := range s.Sample.Rows {
		move(row.Cells)
	}
}

// settle clears whatever variation is only rounding.
func (s *scatter) settle() {
	overall, within, varies := s.Overall(), s.Within.diagonal(), make([]float64, s.Columns)
	for j, mean := range overall.Mean {
		size := math.Hypot(mean, math.Sqrt(overall.Squares[j]/overall.Weight))
		if math.Sqrt(within[j]/overall.Weight) > s.Epsilon*size/2 {
			varies[j] = 1
		} else if overall.Constant(j) {
			for _, class := range s.Classes {
				class.Mean[j] = mean
			}
		}
	}
	s.Within.rescale(varies)
}

// sort puts the classes in the order of [engine.SortClasses].
func (s *scatter) sort() {
	labels, index, unsorted := s.labels(), s.index(), slices.Clone(s.Classes)
	engine.SortClasses(labels)
	for c, label := range labels {
		s.Classes[c] = unsorted[index[label]]
	}
}

func (s *scatter) labels() []string {
	labels := make([]string, len(s.Classes))
	for c, class := range s.Classes {
		labels[c] = class.Label
	}
	return labels
}

func (s *scatter) index() map[string]int {
	index := make(map[string]int, len(s.Classes))
	for c, class := range s.Classes {
		index[class.Label] = c
	}
	return index
}

func (s *scatter) weight() (total float64) {
	for _, class := range s.Classes {
		total += class.Weight
	}
	return total
}

// degrees is what Within is divided by to give the pooled covariance.
func (s *scatter) degrees() float64 { return s.weight() - float64(len(s.Classes)) }

// meansLess returns each class's mean less origin, a row each.
func (s *scatter) meansLess(origin []float64) linalg.Matrix {
	means := linalg.New(len(s.Classes), s.Columns)
	for c, class := range s.Classes {
		simd.Sub(means.Row(c), class.Mean, origin)
	}
	return means
}

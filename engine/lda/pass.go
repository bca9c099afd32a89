package lda

import (
	"context"
	"encoding/gob"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/moments"
	"github.com/basis/basis/engine/internal/simd"
)

func init() {
	gob.Register(&pass{})
	gob.Register(&scatter{})
}

// scatterOf runs the fit's one pass, and refuses classes that cannot be analyzed.
func scatterOf(ctx context.Context, data engine.Dataset, seed uint64) (*scatter, error) {
	shape := data.Shape()
	d, partials := shape.Columns, engine.Threads(ctx)+bits.Len(uint(shape.Rows/shape.BlockRows()))
	if shape.Rows == engine.UnknownRows {
		partials += 16
	}
	// A partial's scatter is borrowed, and so up to twice its size.
	need := moments.Memory(ctx, shape) + engine.Float64s(2*partials+3, d, d) + engine.Float64s(8, sampleSize(shape), d)
	wide := shape.Rows != engine.UnknownRows && shape.Rows <= wideRows(d)
	if wide {
		need = engine.Float64s(12, shape.Rows, d)
	}
	if err := engine.Reserve(ctx, need, fmt.Sprintf("the covariances of %d columns", d), "use fewer columns, or go through a PCA"); err != nil {
		return nil, err
	}
	p := &pass{Seed: seed, Rows: shape.Rows, Wide: wide, SampleSize: sampleSize(shape), ClassMemory: engine.Float64s(2*partials+8, d+16)}
	s, err := engine.Run[*scatter](engine.Phase(ctx, "scatter"), data, p)
	if err != nil {
		return nil, err
	}
	switch c := len(s.Classes); {
	case c == 0:
		return nil, engine.ErrNoWeight
	case c == 1:
		return nil, engine.BadData("every row has the class %q, and it takes two classes to discriminate", s.Classes[0].Label)
	case c > engine.MaxClasses:
		return nil, engine.ErrTooManyClasses
	case s.degrees() < 1 && shape.Weighted:
		return nil, engine.BadData("the weights sum to %g, which is too little for %d classes; a weight counts rows, so scale them up", s.weight(), c)
	case s.degrees() <= 0:
		return nil, engine.BadData("each of the %d classes has one row, so the spread within them is unknown; add rows, or check the label column", c)
	}
	s.sort()
	s.settle()
	return s, s.Overall().CheckSizes(shape)
}

type pass struct {
	Seed        uint64
	Rows        int // of the dataset, if known
	Wide        bool
	SampleSize  int
	ClassMemory engine.Bytes

	mu   sync.Mutex
	seen map[string]bool
}

func (*pass) GivesRescalable() {}

func (p *pass) Map(ctx context.Context, block engine.Block) (engine.Partial, error) {
	s := &scatter{Rows: block.Len(), Columns: block.Features.Columns}
	members := s.enroll(block.Rows)
	if err := p.admit(ctx, s.Classes); err != nil {
		return nil, err
	}
	s.Sample, s.Epsilon = p.sampleOf(block), simd.Epsilon[float64]()
	single := block.Features.Precision() == engine.Float32
	if single {
		s.Epsilon = simd.Epsilon[float32]()
	}
	switch {
	case p.Wide:
		s.keepResiduals(linalg.Of[float64](block.Features), members)
		return s, nil
	case single:
		return s, accumulate(ctx, s, linalg.Of[float32](block.Features), members)
	}
	return s, accumulate(ctx, s, linalg.Of[float64](block.Features), members)
}

// admit reserves memory for classes as they turn up, and stops at too many.
func (p *pass) admit(ctx context.Context, classes []class) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.seen == nil {
		p.seen = map[string]bool{}
	}
	before := len(p.seen)
	for _, class := range classes {
		p.seen[class.Label] = true
	}
	switch count := len(p.seen); {
	case count > engine.MaxClasses:
		return engine.ErrTooManyClasses
	case count > before:
		need := engine.Bytes(count-before) * p.ClassMemory
		return engine.Reserve(ctx, need, fmt.Sprintf("the means of %d classes", count), "use fewer classes or columns")
	}
	return nil
}

// member is a row of positive weight.
type member struct {
	row, class int
	weight     float64
}

// enroll lists the classes of rows, with their weights.
func (s *scatter) enroll(rows engine.Rows) []member {
	members, index := make([]member, 0, rows.Len()), map[string]int{}
	for i, label := range rows.Labels {
		weight := rows.Weight(i)
		if weight == 0 {
			continue
		}
		c, known := index[label]
		if !known {
			c, index[label] = len(s.Classes), len(s.Classes)
			s.Classes = append(s.Classes, class{Label: strings.Clone(label)})
		}
		s.Classes[c].Weight += weight
		members = append(members, member{i, c, weight})
	}
	return members
}

// accumulate finds the means and the scatter of a block. It takes products about
// a point near each class's mean, and then corrects them for the difference.
func accumulate[T simd.Float](ctx context.Context, s *scatter, x linalg.Dense[T], members []member) error {
	d := x.Columns
	within := linalg.Borrow[float64](d, d)
	clear(within.Data)
	s.Within = &square{within}
	if len(members) == 0 {
		return nil
	}
	origins, sums := nearMeans(x, members, s.Classes, 1.0/16), linalg.View(make([]T, len(s.Classes)*d), d)
	gram, chunk := linalg.Borrow[T](d, d), linalg.Borrow[T](linalg.CachedRows(d), d)
	defer gram.Return()
	defer chunk.Return()
	clear(gram.Data)

	// Weights are taken relative to their mean, to keep float32 in range.
	unit, products := s.weight()/float64(len(members)), linalg.NewGramSum(gram, 1, len(members))
	for some := range slices.Chunk(members, chunk.Rows) {
		for i, m := range some {
			row := chunk.Row(i)
			simd.Sub(row, x.Row(m.row), origins.Row(m.class))
			simd.Axpy(sums.Row(m.class), T(m.weight/s.Classes[m.class].Weight), row)
			if m.weight != unit {
				simd.Scale(row, T(math.Sqrt(m.weight/unit)))
			}
		}
		if err := products.Add(ctx, chunk.RowRange(0, len(some))); err != nil {
			return err
		}
	}
	if err := products.Finish(ctx); err != nil {
		return err
	}
	simd.Convert(within.Data, gram.Data)
	if unit != 1 {
		simd.Scale(within.Data, unit)
	}

	offsets := linalg.New(len(s.Classes), d)
	simd.Convert(offsets.Data, sums.Data)
	for c := range s.Classes {
		class := &s.Classes[c]
		class.Mean = make([]float64, d)
		simd.Convert(class.Mean, origins.Row(c))
		simd.Axpy(class.Mean, 1, offsets.Row(c))
		simd.Scale(offsets.Row(c), math.Sqrt(class.Weight))
	}
	return linalg.AddGram(ctx, within, -1, offsets)
}

// keepResiduals is accumulate for wide data.
func (s *scatter) keepResiduals(x linalg.Matrix, members []member) {
	means, residuals := nearMeans(x, members, s.Classes, math.Inf(1)), linalg.New(len(members), x.Columns)
	for i, m := range members {
		simd.Sub(residuals.Row(i), x.Row(m.row), means.Row(m.class))
		simd.Scale(residuals.Row(i), math.Sqrt(m.weight))
	}
	for c := range s.Classes {
		s.Classes[c].Mean = means.Row(c)
	}
	s.Within = &root{residuals}
}

// nearMeans returns the mean of each class's first rows, which is exact in a
// constant column. If those hold a share 1/m of its weight, the scatter about
// their mean is at most m times the true one, so little can cancel.
func nearMeans[T simd.Float](x linalg.Dense[T], members []member, classes []class, share float64) linalg.Dense[T] {
	d := x.Columns
	means, gap, weights := linalg.View(make([]T, len(classes)*d), d), make([]T, d), make([]float64, len(classes))
	for _, m := range members {
		if weights[m.class] < share*classes[m.class].Weight {
			weights[m.class] += m.weight
			simd.Sub(gap, x.Row(m.row), means.Row(m.class))
			simd.Axpy(means.Row(m.class), T(m.weight/weights[m.class]), gap)
		}
	}
	return means
}

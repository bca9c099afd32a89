package kmeans

import (
	"context"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/pairwise"
	"github.com/basis/basis/engine/internal/simd"
)

// Load implements [engine.Algorithm].
func (p Params) Load(state engine.State) (*engine.Model, error) {
	var k, d int
	r := engine.StateReader{State: state}
	centers := r.Read("centers", &k, &d)
	if r.Read("sizes", &k); r.Err != nil {
		return nil, r.Err
	}
	m := &model{centers: newCenterSet(linalg.View(centers, d)), cosine: p.Metric == Cosine}
	if err := m.centers.Points.Check("centers", 0); err != nil {
		return nil, err
	}
	m.fitsSingle = m.centers.Points.As(engine.Float32).Check("centers", 0) == nil

	operator := func(op engine.Operation, output engine.Output, names ...string) engine.Operator {
		run := func(_ context.Context, b engine.Batch) error { return m.apply(op, b) }
		return engine.Operator{Operation: op, Inputs: d, Outputs: max(1, len(names)), Output: output, Names: names, Run: run}
	}
	return &engine.Model{Params: p, State: state, Points: []string{"centers"}, Operators: []engine.Operator{
		operator(engine.Predict, engine.ClusterIndex),
		operator(engine.Transform, engine.Numbers, engine.Numbered("distance", k)...),
		operator(engine.Score, engine.Numbers, "distance"),
	}}, nil
}

type model struct {
	centers    *centerSet
	cosine     bool
	fitsSingle bool // the centers are within float32's limits
}

func (m *model) apply(op engine.Operation, b engine.Batch) error {
	rows := b.In
	if m.cosine {
		unit := simd.Borrow[float64](rows.Rows() * rows.Columns)
		defer simd.Return(unit)
		if err := pairwise.Normalize(unit, b.In, b.First); err != nil {
			return err
		}
		rows = engine.Matrix{Columns: rows.Columns, F64: unit}.As(rows.Precision())
	}
	if rows.Precision() == engine.Float32 && m.fitsSingle {
		measure[float32](op, b.Out, m.centers, rows)
	} else {
		measure[float64](op, b.Out, m.centers, rows)
	}
	switch {
	case op == engine.Predict:
	case m.cosine:
		simd.Scale(b.Out, pairwise.CosinePerSquare)
	default:
		simd.Sqrt(b.Out, b.Out)
	}
	return nil
}

// measure writes clusters, or squared distances.
func measure[T simd.Float](op engine.Operation, out []float64, centers *centerSet, rows engine.Matrix) {
	set, x := packed[T](centers), linalg.Of[T](rows)
	switch op {
	case engine.Predict:
		set.Assign(out, x)
	case engine.Score:
		set.Nearest(x, nil, func(m pairwise.Matches[T]) { simd.Convert(out[m.First:][:len(m.Points)], m.Squared) })
	default:
		squared := linalg.Borrow[T](x.Rows, set.Points.Rows)
		defer squared.Return()
		set.Squared(squared, x)
		simd.Convert(out, squared.Data)
	}
}

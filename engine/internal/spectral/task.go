package spectral

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/gather"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/pairwise"
	"github.com/basis/basis/engine/internal/simd"
	"github.com/basis/basis/engine/pca"
)

// Task is a dataset to embed, with the parameters that every method has.
type Task struct {
	Data       engine.Dataset
	Shape      engine.Shape
	Components int
	Landmarks  int // 0 for an exact fit; otherwise fewer than the rows
	Seed       uint64
}

// NewTask checks the parameters, and fills in their defaults.
func NewTask(data engine.Dataset, components, landmarks int, seed uint64) (Task, error) {
	t := Task{Data: data, Shape: data.Shape(), Components: cmp.Or(components, 2), Landmarks: landmarks, Seed: seed}
	switch n := t.Shape.Rows; {
	case t.Shape.Weighted:
		return t, engine.BadData("this method cannot use weights; leave them out")
	case n < 2:
		return t, engine.BadData("an embedding takes at least 2 rows, and the dataset has %d", n)
	case t.Components < 0 || t.Components > n:
		return t, engine.BadParameter("components", "is %d, and must be from 1 to the %d rows", t.Components, n)
	case landmarks != 0 && landmarks <= t.Components:
		return t, engine.BadParameter("landmarks", "is %d, and must be more than the %d components", landmarks, t.Components)
	case landmarks >= n:
		t.Landmarks = 0
	}
	return t, nil
}

// Reserve takes the memory that a fit needs with its landmarks, where 0 means
// none. A refusal names a number of landmarks that would fit.
func (t Task) Reserve(ctx context.Context, need func(landmarks int) engine.Bytes) error {
	what, remedy := fmt.Sprintf("%d rows", t.Shape.Rows), "even a few landmarks would not fit, so use fewer rows"
	if t.Landmarks > 0 {
		what += fmt.Sprintf(" with %d landmarks", t.Landmarks)
	}
	for _, m := range []int{10, 20, 50, 100, 200, 500, 1000, 2000} {
		if m > t.Components && m < t.Shape.Rows && need(m) <= engine.MemoryLimit(ctx) {
			remedy = fmt.Sprintf("set landmarks (%d would need %v)", m, need(m))
		}
	}
	return engine.Reserve(ctx, need(t.Landmarks), what, remedy)
}

// Memory returns what [Task.Scale] takes with so many landmarks.
func (t Task) Memory(ctx context.Context, landmarks int) engine.Bytes {
	n, d, k := t.Shape.Rows, t.Shape.Columns, t.Components
	m := cmp.Or(landmarks, n)
	return SolveMemory(m, k) + engine.Float64s(3*m+3*engine.Threads(ctx)*min(n, 256), d+2) + engine.Float64s(4, n, k)
}

// Chosen returns the numbers of the landmarks, or of all the rows, in order.
func (t Task) Chosen() []int {
	if t.Landmarks > 0 {
		return gather.Choose(t.Shape.Rows, t.Landmarks, t.Seed)
	}
	all := make([]int, t.Shape.Rows)
	for i := range all {
		all[i] = i
	}
	return all
}

// Gather returns the rows that are [Task.Chosen].
func (t Task) Gather(ctx context.Context, kernel Kernel) (linalg.Matrix, error) {
	rows, err := gather.Sample(ctx, t.Data, cmp.Or(t.Landmarks, t.Shape.Rows), t.Seed)
	points := linalg.Of[float64](rows.Features)
	if err != nil || t.Landmarks == 0 {
		return points, err
	}
	// Here a bad landmark can still be refused by its number in the dataset.
	unit := make([]float64, points.Columns)
	for i, number := range t.Chosen() {
		switch row := points.RowRange(i, i+1); kernel.Measure() {
		case SquaredChord:
			err = cmp.Or(err, pairwise.Normalize(unit, asRows(row), number))
		case Given:
			err = cmp.Or(err, CheckDistances(row, number))
		}
	}
	return points, err
}

// Scale embeds the gathered rows exactly. If they are landmarks, it then places
// all the rows by their similarities to those (de Silva and Tenenbaum, "Sparse
// multidimensional scaling using landmark points", 2004).
func (t Task) Scale(ctx context.Context, kernel Kernel, rows linalg.Matrix) (*Embedding, error) {
	points := rows
	if kernel.Measure() == Given {
		points = linalg.New(rows.Rows, 1)
		for i, number := range t.Chosen() {
			points.Data[i] = float64(number)
		}
	}
	table, err := NewTable(kernel, points)
	if err != nil {
		return nil, err
	}
	similar, err := table.Matrix(ctx, rows)
	if err != nil {
		return nil, err
	}
	e, err := Solve(ctx, similar, t.Components, kernel.Definite())
	if err != nil {
		return nil, err
	}
	e.Map.Kernel, e.Map.Points = kernel, points
	if t.Landmarks == 0 {
		return e, nil
	}
	return e, t.Extend(ctx, e)
}

// Extend gives an embedding the places of all the rows, by its map.
func (t Task) Extend(ctx context.Context, e *Embedding) error {
	axes, err := e.Map.Place(ctx, t.Data)
	if err != nil {
		return err
	}
	return e.Adopt(ctx, axes)
}

// Linear embeds by dot products, or equally by Euclidean distances. That is
// PCA, which is exact with no matrix of similarities and no need of landmarks.
func (t Task) Linear(ctx context.Context) (*Embedding, error) {
	n, k := t.Shape.Rows, min(t.Components, t.Shape.Columns)
	if err := engine.Reserve(ctx, engine.Float64s(3, n, k), fmt.Sprintf("the places of %d rows", n), "use fewer rows or components"); err != nil {
		return nil, err
	}
	model, err := pca.Params{Components: k, DDOF: new(0)}.Fit(ctx, t.Data)
	if err != nil {
		return nil, err
	}
	array := func(name string) linalg.Matrix { return linalg.Of[float64](model.Array(name).Matrix()) }
	e := &Embedding{Values: array("eigenvalues").Data, Kept: model.Report.Series["explained_variance_ratio"]}
	e.Map = Projection{Points: array("mean"), Weights: array("components"), Offset: make([]float64, len(e.Values))}
	simd.Scale(e.Values, float64(n))
	if e.Axes, err = e.Map.Place(ctx, t.Data); err != nil {
		return nil, err
	}
	e.FixSigns()
	return e, nil
}

// Report describes an embedding. The caveat, if any, explains a large share of
// negative eigenvalues, and what to do about it.
func (t Task) Report(e *Embedding, caveat string) engine.Report {
	const tolerable = 0.05
	report := engine.Report{
		Rows:      t.Shape.Rows,
		Converged: true,
		Figures:   map[string]float64{"explained_variance_ratio": min(simd.Sum(e.Kept), 1), "negative_share": e.Negative},
		Series:    map[string][]float64{"explained_variance_ratio": slices.Clone(e.Kept)},
	}
	k := len(e.Values)
	if k < t.Components {
		report.Warn(engine.FewerComponents, "only the positive eigenvalues give components, so the model has %d and not %d", k, t.Components)
	}
	if e.Landmarks < t.Landmarks {
		report.Warn(engine.LandmarksUnused, "the exact result costs less here than one from landmarks, and was computed instead; leave landmarks unset")
	}
	if caveat != "" && (e.Negative > tolerable || e.Negative > 0 && k < t.Components) {
		report.Warn(engine.NegativeEigenvalues, "%.3g%% of the eigenvalues' magnitude is negative, and is left out; %s", 100*e.Negative, caveat)
	}
	return report
}

package rbfnet_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/basis/basis/engine"
	et "github.com/basis/basis/engine/internal/enginetest"
	"github.com/basis/basis/engine/pca"
	"github.com/basis/basis/engine/pipeline"
	"github.com/basis/basis/engine/rbfnet"
)

func TestCommonChecks(t *testing.T) {
	for name, subject := range map[string]et.Subject{
		"classes":    {Algorithm: rbfnet.Params{Centers: 10}, Labeled: true, Random: true, Tolerance: 1e-3},
		"targets":    {Algorithm: rbfnet.Params{Centers: 20, Placement: rbfnet.Random, RidgeRule: rbfnet.Auto, WidthRule: rbfnet.Nearest}, Targets: 2, Random: true, Anchored: true},
		"given":      {Algorithm: rbfnet.Params{Init: et.Normal(1, 8, 6), Width: 2, Normalized: true, Ridge: new(0.1)}, Targets: 1, Anchored: true},
		"long":       {Algorithm: rbfnet.Params{Init: et.Normal(1, 8, 6), Width: 2}, Targets: 1, Anchored: true, Rows: 17000},
		"perceptron": {Algorithm: rbfnet.Params{Centers: 6, Solver: rbfnet.Perceptron, Epochs: 2, WidthRule: rbfnet.Textbook}, Labeled: true, Random: true, Anchored: true, Rows: 4200},
	} {
		subject.Weighted = true
		t.Run(name, func(t *testing.T) { et.Check(t, subject) })
	}
}

func curve(x, y []float64) engine.Rows {
	return engine.Rows{Features: et.Matrix(1, x...), Targets: et.Matrix(1, y...)}
}

func everyFifth(all engine.Rows) (train, test engine.Rows) {
	for i := range all.Len() {
		if i%5 == 4 {
			test = test.Append(all.Slice(i, i+1))
		} else {
			train = train.Append(all.Slice(i, i+1))
		}
	}
	return train, test
}

func rmse(t *testing.T, model et.Applier, rows engine.Rows) float64 {
	total := 0.0
	for i, got := range et.Apply(t, model, engine.Predict, rows.Features).Values.F64 {
		total += math.Pow(got-rows.Targets.F64[i], 2)
	}
	return math.Sqrt(total / float64(len(rows.Targets.F64)))
}

func TestErrorOnPublicData(t *testing.T) {
	for file, most := range map[string]float64{"concrete/concrete.csv": 6, "airfoil/airfoil.csv": 2.6, "power-plant/power_plant.csv": 4} {
		sheet := et.Published(t, file)
		last := len(sheet.Header) - 1
		train, test := everyFifth(engine.Rows{Features: sheet.Numbers(t, 0, last), Targets: sheet.Numbers(t, last, last+1)})
		model, err := pipeline.Fit(t.Context(), et.Dataset(t, train), pipeline.Spec{Algorithm: rbfnet.Params{Centers: 200}, Standardize: true})
		et.Must(t, err)
		got, estimate := rmse(t, model, test), model.Last().Report.Figures["unseen_rmse"]
		if t.Logf("%s: RMSE %.3f, estimated %.3f", file, got, estimate); got > most {
			t.Errorf("%s: want at most %g", file, most)
		}
	}
}

func TestActivationsFollowTheDefinition(t *testing.T) {
	rows := engine.Rows{Features: et.Normal(1, 50, 20), Targets: et.Normal(2, 50, 1)}
	centers := et.Normal(3, 3, 20)
	model := et.Fit(t, rbfnet.Params{Init: centers, Width: 3}, rows)
	var want []float64
	for j := range 3 {
		squared := 0.0
		for c := range 20 {
			squared += math.Pow(rows.Features.At(0, c)-centers.At(j, c), 2)
		}
		want = append(want, math.Exp(-squared/18))
	}
	et.Close(t, "activations", et.Apply(t, model, engine.Transform, rows.Features.Slice(0, 1)).Values.F64, want, 1e-14)
	et.Near(t, "training_rmse", model.Report.Figures["training_rmse"], rmse(t, model, rows), 1e-12)
}

// The widths run from well conditioned, where the normal equations serve, to where only QR does.
func TestLongDatasetsKeepTheDigitsOfQR(t *testing.T) {
	const n, centers = 17000, 30
	rows := engine.Rows{Features: et.Normal(1, n, 3), Targets: et.Normal(2, n, 1)}
	for i, noise := range rows.Targets.F64 {
		rows.Targets.F64[i] = 10 + math.Sin(rows.Features.At(i, 0)) + 1e-4*noise
	}
	for _, width := range []float64{0.5, 2, 3, 4, 6} {
		for _, ridge := range []float64{0, 1e-6} {
			model := et.Fit(t, rbfnet.Params{Init: et.Normal(3, centers, 3), Width: width, Ridge: &ridge}, rows)
			design, wanted := mat.NewDense(n+centers, centers+1, nil), mat.NewVecDense(n+centers, slices.Concat(rows.Targets.F64, make([]float64, centers)))
			for i, row := range slices.Collect(slices.Chunk(et.Apply(t, model, engine.Transform, rows.Features).Values.F64, centers)) {
				design.SetRow(i, slices.Concat(row, []float64{1}))
			}
			for j := range centers {
				design.Set(n+j, j, math.Sqrt(ridge))
			}
			var want mat.VecDense
			et.Must(t, want.SolveVec(design, wanted))
			got, condition := slices.Concat(model.Array("weights").Values, model.Array("bias").Values), model.Report.Figures["condition"]
			if gap := floats.Distance(got, want.RawVector().Data, 2) / want.Norm(2); gap > 1e-15*(condition+math.Sqrt(n)) {
				t.Errorf("width %g, ridge %g: the weights are %g from those of QR, at condition %g", width, ridge, gap, condition)
			}
			et.Near(t, "training_rmse", model.Report.Figures["training_rmse"], rmse(t, model, rows), 1e-10)
		}
	}
}

func TestWidthRules(t *testing.T) {
	rows, centers := curve([]float64{0, 1, 2, 3, 4, 5}, []float64{0, 1, 0, 1, 0, 1}), et.Matrix(1, 0, 1, 4)
	textbook := et.Fit(t, rbfnet.Params{Init: centers, WidthRule: rbfnet.Textbook}, rows)
	et.Near(t, "textbook", textbook.Params.(rbfnet.Params).Width, 4/math.Sqrt(6), 1e-15)
	nearest := et.Fit(t, rbfnet.Params{Init: centers, WidthRule: rbfnet.Nearest}, rows)
	et.Close(t, "nearest", nearest.Array("widths").Values, []float64{math.Sqrt(8.5), math.Sqrt(5), math.Sqrt(12.5)}, 1e-15)
}

func TestUnseenErrorIsLeaveOneOut(t *testing.T) {
	rows := engine.Rows{Features: et.Normal(1, 40, 2), Targets: et.Normal(2, 40, 1)}
	params, total := rbfnet.Params{Init: et.Normal(3, 5, 2), Width: 1, Ridge: new(0.3)}, 0.0
	for i := range 40 {
		rest := rows.Slice(0, i).Append(rows.Slice(i+1, 40))
		total += math.Pow(rmse(t, et.Fit(t, params, rest), rows.Slice(i, i+1)), 2)
	}
	model := et.Fit(t, params, rows)
	et.Near(t, "unseen_rmse", model.Report.Figures["unseen_rmse"], math.Sqrt(total/40), 1e-10)
	if et.Warning(model, rbfnet.PoorFit) == "" {
		t.Error("no warning that noise cannot be predicted")
	}
}

func TestAutoRidgeTamesTooManyCenters(t *testing.T) {
	all := engine.Rows{Features: et.Normal(1, 150, 2), Targets: et.Normal(2, 150, 1)}
	for i, noise := range all.Targets.F64 {
		all.Targets.F64[i] = math.Sin(all.Features.At(i, 0)) + 0.2*noise
	}
	train, test := everyFifth(all)
	plain := rmse(t, et.Fit(t, rbfnet.Params{Centers: 100, Width: 1}, train), test)
	ridged := rmse(t, et.Fit(t, rbfnet.Params{Centers: 100, Width: 1, RidgeRule: rbfnet.Auto}, train), test)
	if ridged > 0.3 || plain < 1 {
		t.Errorf("RMSE %g with the ridge and %g without, against noise of 0.2", ridged, plain)
	}
}

func TestNormalizedFarFromEveryCenter(t *testing.T) {
	model := et.Fit(t, rbfnet.Params{Init: et.Matrix(1, 0, 1), Width: 0.1, Normalized: true}, curve([]float64{0, 1}, []float64{3, 7}))
	et.Close(t, "predictions", et.Apply(t, model, engine.Predict, et.Matrix(1, 0.5, 50, -1e6)).Values.F64, []float64{5, 7, 3}, 1e-12)
}

func TestIdenticalCentersShareTheirWeight(t *testing.T) {
	model := et.Fit(t, rbfnet.Params{Init: et.Matrix(1, 1, 1, 3), Width: 1}, curve([]float64{0, 1, 2, 3, 4}, []float64{1, 4, 2, 0, 1}))
	weights := model.Array("weights").Values
	et.Near(t, "weight", weights[0], weights[1], 1e-12)
	if model.Report.Figures["rank"] != 3 || et.Warning(model, rbfnet.RankDeficient) == "" {
		t.Errorf("report %+v", model.Report)
	}
}

func TestCenterFarFromTheRowsGetsNoHugeWeight(t *testing.T) {
	model := et.Fit(t, rbfnet.Params{Init: et.Matrix(1, 1, 16), Width: 1}, curve([]float64{0, 1, 2, 3, 4}, []float64{1, 4, 2, 0, 1}))
	et.Near(t, "weight", model.Array("weights").Values[1], 0, 1e-9)
}

func TestRandomCentersAreDistinct(t *testing.T) {
	x := append(make([]float64, 9000), 1, 2, 3, math.Copysign(0, -1))
	model := et.Fit(t, rbfnet.Params{Centers: 4, Placement: rbfnet.Random}, curve(x, x))
	et.Close(t, "centers", slices.Sorted(slices.Values(model.Array("centers").Values)), []float64{0, 1, 2, 3}, 0)
	et.Refused(t, rbfnet.Params{Centers: 5, Placement: rbfnet.Random}, curve(x, x), "only 4 distinct rows")
	et.Close(t, "by default", et.Apply(t, et.Fit(t, rbfnet.Params{}, curve(x, x)), engine.Predict, et.Matrix(1, 0, 3)).Values.F64, []float64{0, 3}, 1e-6)
}

func TestPerceptron(t *testing.T) {
	rows := engine.Rows{Features: et.Matrix(1, 20, 21, 22, 23), Labels: []string{"a", "a", "b", "b"}}
	model := et.Fit(t, rbfnet.Params{Centers: 2, Solver: rbfnet.Perceptron}, rows)
	if got := et.Apply(t, model, engine.Predict, rows.Features).Labels; !model.Report.Converged || !slices.Equal(got, rows.Labels) {
		t.Errorf("classes %v, report %+v", got, model.Report)
	}
	rows.Labels = []string{"a", "b", "a", "b"}
	if model = et.Fit(t, rbfnet.Params{Centers: 1, Solver: rbfnet.Perceptron}, rows); model.Report.Converged || et.Warning(model, engine.NotConverged) == "" {
		t.Errorf("report %+v", model.Report)
	}
}

func TestDeltaRuleApproachesLeastSquares(t *testing.T) {
	rows := engine.Rows{Features: et.Normal(1, 5000, 1), Targets: et.Normal(2, 5000, 1)}
	for i, x := range rows.Features.F64 {
		rows.Targets.F64[i] = 100 + math.Sin(2*x) + 0.1*rows.Targets.F64[i]
	}
	params := rbfnet.Params{Init: et.Matrix(1, -2, -1, 0, 1, 2), Width: 0.5}
	best := rmse(t, et.Fit(t, params, rows), rows)
	params.Solver = rbfnet.Perceptron
	model := et.Fit(t, params, rows)
	et.Near(t, "RMSE over the least", rmse(t, model, rows)/best, 1, 0.01)
	et.Near(t, "training_rmse", model.Report.Figures["training_rmse"], rmse(t, model, rows), 1e-12)
}

func TestDigitsThroughPCA(t *testing.T) {
	sheet := et.Example(t, "digits.csv")
	train, test := everyFifth(engine.Rows{Features: sheet.Numbers(t, 0, 64), Labels: sheet.Text(64)})
	reduction, err := pipeline.Fit(t.Context(), et.Dataset(t, train), pipeline.Spec{Algorithm: pca.Params{Components: 20}})
	et.Must(t, err)
	for _, solver := range []rbfnet.Solver{rbfnet.SVD, rbfnet.Perceptron} {
		model, err := pipeline.Fit(t.Context(), et.Dataset(t, train), pipeline.Spec{Algorithm: rbfnet.Params{Solver: solver}, Through: reduction})
		et.Must(t, err)
		right := 0.0
		for i, label := range et.Apply(t, model, engine.Predict, test.Features).Labels {
			if label == test.Labels[i] {
				right += 1 / float64(test.Len())
			}
		}
		if right < 0.96 {
			t.Errorf("%s: accuracy %.3f", solver, right)
		}
		et.Near(t, "unseen_accuracy", model.Last().Report.Figures["unseen_accuracy"], right, 0.02)
	}
}

func TestBadParameters(t *testing.T) {
	rows := curve([]float64{0, 1, 2, 3}, []float64{0, 1, 2, 3})
	for words, params := range map[string]rbfnet.Params{
		"4 rows":        {Centers: 5},
		"placement":     {Init: et.Matrix(1, 0), Placement: rbfnet.Random},
		"width is -1":   {Width: -1},
		"two distinct":  {Centers: 1, WidthRule: rbfnet.Textbook},
		"svd solver":    {Solver: rbfnet.Perceptron, Ridge: new(1.0)},
		"epochs":        {Epochs: 5},
		"learning_rate": {Solver: rbfnet.Perceptron, LearningRate: 3},
	} {
		et.Refused(t, params, rows, words)
	}
	et.Refused(t, rbfnet.Params{}, engine.Rows{Features: rows.Features}, "targets or labels")
	et.Refused(t, rbfnet.Params{}, engine.Rows{Features: rows.Features, Labels: []string{"a", "a", "a", "a"}}, "two classes")
}

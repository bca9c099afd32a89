package lda_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/basis/basis/engine"
	et "github.com/basis/basis/engine/internal/enginetest"
	"github.com/basis/basis/engine/lda"
	"github.com/basis/basis/engine/pipeline"
)

func Example() {
	ctx := context.Background()
	data, _ := engine.InMemory(engine.Rows{
		Features: engine.Matrix{Columns: 1, F64: []float64{0, 1, 2, 4, 5, 6}},
		Labels:   []string{"low", "low", "low", "high", "high", "high"},
	})
	model, _ := lda.Params{}.Fit(ctx, data)
	rows := engine.Matrix{Columns: 1, F64: []float64{2.5, 7}}
	classes, _ := model.Apply(ctx, rows, engine.Request{})
	scores, _ := model.Apply(ctx, rows, engine.Request{Operation: engine.ClassScores})
	fmt.Printf("%v; %v: %.2f\n", classes.Labels, model.Classes, scores.Values.F64)
	// Output: [low high]; [high low]: [0.12 0.88 1.00 0.00]
}

func TestCommonChecks(t *testing.T) {
	for _, params := range []lda.Params{{}, {Components: 1, ShrinkageRule: lda.Auto}} {
		et.Check(t, et.Subject{Algorithm: params, Labeled: true, Weighted: true})
	}
	et.Check(t, et.Subject{Algorithm: lda.Params{}, Rows: 60, Columns: 520, Labeled: true, Weighted: true})
}

func labeled(labels string, columns int, cells ...float64) engine.Rows {
	return engine.Rows{Features: et.Matrix(columns, cells...), Labels: strings.Split(labels, "")}
}

func iris(t *testing.T) engine.Rows {
	sheet := et.Example(t, "iris.csv")
	return engine.Rows{Features: sheet.Numbers(t, 0, 4), Labels: sheet.Text(4)}
}

// blobs returns rows of unit variance about means that are about gap apart.
func blobs(seed uint64, n, columns, classes int, gap float64) engine.Rows {
	rows, means := engine.Rows{Features: et.Normal(seed, n, columns)}, et.Normal(99, classes, columns)
	for i := range n {
		rows.Labels = append(rows.Labels, strconv.Itoa(i%classes))
		for j := range columns {
			rows.Features.F64[i*columns+j] += gap / math.Sqrt(float64(2*columns)) * means.At(i%classes, j)
		}
	}
	return rows
}

func accuracy(t *testing.T, model et.Applier, rows engine.Rows) (share float64) {
	for i, label := range et.Apply(t, model, engine.Predict, rows.Features).Labels {
		if label == rows.Labels[i] {
			share++
		}
	}
	return share / float64(rows.Len())
}

func TestIrisMatchesR(t *testing.T) {
	sheet := et.Published(t, "iris/iris.csv")
	rows := engine.Rows{Features: sheet.Numbers(t, 0, 4), Labels: sheet.Text(4)}
	model, scaling := et.Fit(t, lda.Params{}, rows), et.Published(t, "iris/lda_scaling.csv")
	components := model.Array("components").Values
	for j, v := range scaling.Numbers(t, 1, 2).F64 {
		et.Near(t, "LD1", components[j], -v, 1e-7)
	}
	et.Close(t, "LD2", components[4:], scaling.Numbers(t, 2, 3).F64, 1e-7)
	et.Close(t, "trace", model.Report.Series["explained_variance_ratio"], []float64{0.991212605, 0.008787395}, 1e-9)
	et.Close(t, "scores", et.Apply(t, model, engine.Transform, rows.Features).Values.F64[:2], []float64{-8.0618, 0.3004206}, 1e-6)
}

func TestDefiningEquations(t *testing.T) {
	for _, c := range []struct{ n, d, classes int }{{9000, 7, 3}, {5000, 3, 40}} {
		rows := blobs(1, c.n, c.d, c.classes, 3)
		model := et.Fit(t, lda.Params{}, rows)
		array := func(name string) *mat.Dense {
			m := model.Array(name).Matrix()
			return mat.NewDense(m.Rows(), m.Columns, m.F64)
		}
		means, within := array("means"), array("within")
		residuals := mat.NewDense(c.n, c.d, nil)
		residuals.Apply(func(i, j int, _ float64) float64 { return rows.Features.At(i, j) - means.At(i%c.classes, j) }, residuals)
		var direct, identity, diagonal mat.Dense
		direct.Mul(residuals.T(), residuals)
		et.Close(t, "within", within.RawMatrix().Data, direct.RawMatrix().Data, 1e-10)

		degrees, values := float64(c.n-c.classes), model.Array("eigenvalues").Values
		identity.Product(array("components"), within, array("components").T())
		diagonal.Product(array("components"), array("between"), array("components").T())
		for i, value := range values {
			unit := make([]float64, len(values))
			unit[i] = degrees
			et.Close(t, "whitened within", identity.RawRowView(i), unit, 1e-9)
			unit[i] *= value
			et.Close(t, "whitened between", diagonal.RawRowView(i), unit, 1e-9)
		}
	}
}

func TestProbabilitiesFollowBayesRule(t *testing.T) {
	rows := iris(t)
	classes := slices.Compact(slices.Clone(rows.Labels))
	priors := map[string]float64{classes[0]: 1, classes[1]: 7, classes[2]: 2}
	model := et.Fit(t, lda.Params{Components: 1, Priors: priors, Shrinkage: new(0.3)}, rows)
	covariance := mat.NewDense(4, 4, nil)
	covariance.Apply(func(i, j int, _ float64) float64 {
		if i != j {
			return 0.7 * model.Array("within").Matrix().At(i, j) / 147
		}
		return model.Array("within").Matrix().At(i, j) / 147
	}, covariance)
	got := et.Apply(t, model, engine.ClassScores, rows.Features).Values
	for i := range rows.Len() {
		want, total := make([]float64, 3), 0.0
		for c, label := range model.Classes {
			var gap, solved mat.VecDense
			gap.SubVec(mat.NewVecDense(4, rows.Features.Slice(i, i+1).F64), mat.NewVecDense(4, model.Array("means").Values[4*c:][:4]))
			et.Must(t, solved.SolveVec(covariance, &gap))
			want[c] = priors[label] * math.Exp(-mat.Dot(&gap, &solved)/2)
			total += want[c]
		}
		et.Close(t, "probabilities", got.Slice(i, i+1).F64, []float64{want[0] / total, want[1] / total, want[2] / total}, 1e-10)
	}
}

// Rows of weight 0 change nothing but the shape, and so the form of the scatter.
func TestWideDataGivesWhatTheWholeScatterWould(t *testing.T) {
	const n, d = 40, 600
	rows, unseen := blobs(1, d, d, 4, 4), blobs(2, 50, d, 4, 4).Features
	rows.Weights = make([]float64, d)
	for i := range n {
		rows.Weights[i] = 1 + float64(i%3)
		rows.Features.F64[i*d] = 7
	}
	for _, params := range []lda.Params{{}, {Shrinkage: new(0.01)}, {Shrinkage: new(1.0)}, {Shrinkage: new(0.0)}} {
		got := et.Fit(t, params, rows.Slice(0, n))
		if params.Shrinkage != nil && *params.Shrinkage == 0 {
			params.Shrinkage = new(1e-5) // the least that wide data takes
		}
		want := et.Fit(t, params, rows)
		shrinkage := *want.Params.(lda.Params).Shrinkage
		tolerance := 1e-11 / shrinkage
		et.Near(t, "shrinkage", *got.Params.(lda.Params).Shrinkage, shrinkage, 1e-12)
		et.Close(t, "eigenvalues", got.Array("eigenvalues").Values, want.Array("eigenvalues").Values, tolerance)
		et.Close(t, "scores", et.Apply(t, got, engine.Transform, unseen).Values.F64, et.Apply(t, want, engine.Transform, unseen).Values.F64, tolerance)
		et.Near(t, "unseen_accuracy", got.Report.Figures["unseen_accuracy"], want.Report.Figures["unseen_accuracy"], 0)
		for _, name := range []string{"within", "between"} {
			root := got.Array(name + "_root").Matrix()
			var whole mat.Dense
			whole.Mul(mat.NewDense(root.Rows(), d, root.F64).T(), mat.NewDense(root.Rows(), d, root.F64))
			et.Close(t, name, whole.RawMatrix().Data, want.Array(name).Values, 1e-11)
		}
	}
}

func TestOracleShrinkageMatchesScikitLearn(t *testing.T) {
	// sklearn.covariance.oas of the standardized residuals, for 147 degrees of freedom.
	model := et.Fit(t, lda.Params{ShrinkageRule: lda.Auto}, iris(t))
	et.Near(t, "shrinkage", *model.Params.(lda.Params).Shrinkage, 0.049393586980, 1e-9)
}

func TestUnseenAccuracyIsLeaveOneOut(t *testing.T) {
	for seed := range uint64(5) {
		rows := blobs(seed, 40, 8, 3, 2)
		params := lda.Params{Priors: map[string]float64{"0": 1, "1": 2, "2": 3}}
		right := 0.0
		for i := range rows.Len() {
			others := rows.Slice(0, i).Append(rows.Slice(i+1, rows.Len()))
			right += accuracy(t, et.Fit(t, params, others), rows.Slice(i, i+1))
		}
		et.Near(t, "accuracy", et.Fit(t, params, rows).Report.Figures["unseen_accuracy"], right/40, 1e-12)
	}
}

func TestUnseenAccuracyHoldsForNewRows(t *testing.T) {
	for _, c := range []struct {
		n, d   int
		within float64
	}{{50000, 10, 0.025}, {400, 300, 0.08}, {200, 400, 0.1}} {
		model := et.Fit(t, lda.Params{}, blobs(1, c.n, c.d, 4, 4))
		et.Near(t, "accuracy", model.Report.Figures["unseen_accuracy"], accuracy(t, model, blobs(2, 4000, c.d, 4, 4)), c.within)
	}
}

func TestSingularScatter(t *testing.T) {
	for name, rows := range map[string]engine.Rows{
		"no spread":             labeled("aabb", 1, 2, 2, 5, 5),
		"a separating column":   labeled("aaabbb", 2, 0, 1, 0, 2, 0, 3, 1, 1, 1, 2, 1, 3.5),
		"a separating diagonal": labeled("aaabbb", 2, 1, 1, 2, 2, 3, 3, 1, 1.5, 2, 2.5, 3, 3.5),
		"a partial separator":   labeled("aabbcc", 2, 0, 1, 0, 2, 1, 1, 1, 2, 1, 5, 1, 6),
		"wide":                  blobs(1, 6, 20, 2, 1),
	} {
		for _, precision := range []engine.Precision{engine.Float64, engine.Float32} {
			for _, standardize := range []bool{false, true} {
				rows.Features = rows.Features.As(precision)
				fitted, err := pipeline.Fit(t.Context(), et.Dataset(t, rows), pipeline.Spec{Algorithm: lda.Params{}, Standardize: standardize})
				et.Must(t, err)
				if got := accuracy(t, fitted, rows); got != 1 || et.Warning(fitted.Last(), lda.SingularScatter) == "" {
					t.Errorf("%s: accuracy %v, warnings %v", name, got, fitted.Last().Report.Warnings)
				}
			}
		}
	}
}

func TestRepeatedColumnsShareTheirWeight(t *testing.T) {
	rows := iris(t)
	want, twinned := et.Fit(t, lda.Params{}, rows).Array("eigenvalues").Values, et.Matrix(5)
	for row := range slices.Chunk(rows.Features.F64, 4) {
		twinned.F64 = append(append(twinned.F64, row...), row[0])
	}
	for precision, tolerance := range map[engine.Precision]float64{engine.Float64: 1e-6, engine.Float32: 1e-3} {
		model := et.Fit(t, lda.Params{}, engine.Rows{Features: twinned.As(precision), Labels: rows.Labels})
		components := model.Array("components").Values
		et.Close(t, "twins", []float64{components[0], components[5]}, []float64{components[4], components[9]}, 1e-6)
		et.Close(t, "eigenvalues", model.Array("eigenvalues").Values, want, tolerance)
	}
}

func TestRoundingIsNotInformation(t *testing.T) {
	rows := labeled("aaabbb", 2, 0, 0.3, 1, 0.3, 2, 0.3, 4, 0.3, 5, math.Nextafter(0.3, 1), 6, 0.3)
	for _, standardize := range []bool{false, true} {
		fitted, err := pipeline.Fit(t.Context(), et.Dataset(t, rows), pipeline.Spec{Algorithm: lda.Params{}, Standardize: standardize})
		et.Must(t, err)
		et.Near(t, "weight", fitted.Last().Array("components").Values[1], 0, 0)
	}
}

func TestCloseClassesFarFromOthers(t *testing.T) {
	for precision, far := range map[engine.Precision]float64{engine.Float64: 1e9, engine.Float32: 1e5} {
		for _, columns := range []int{2, 6} {
			rows := blobs(1, 400, columns, 4, 40)
			for i := range rows.Features.F64 {
				rows.Features.F64[i] += far * float64(i/columns%2)
			}
			rows.Features = rows.Features.As(precision)
			model := et.Fit(t, lda.Params{}, rows)
			et.Close(t, "accuracy", []float64{accuracy(t, model, rows), model.Report.Figures["unseen_accuracy"]}, []float64{1, 1}, 0)
		}
	}
}

func TestMeansOnALine(t *testing.T) {
	model := et.Fit(t, lda.Params{Components: 2}, labeled("aaabbbccc", 2, 0, 1, 1, 0, -1, -1, 3, 4, 4, 3, 2, 2, 6, 7, 7, 6, 5, 5))
	if model.Params.(lda.Params).Components != 1 || et.Warning(model, engine.FewerComponents) == "" {
		t.Errorf("eigenvalues %v, warnings %v", model.Array("eigenvalues").Values, model.Report.Warnings)
	}
}

func TestRefusals(t *testing.T) {
	two := labeled("aabb", 2, 0, 1, 1, 0, 5, 5, 6, 7)
	et.Refused(t, lda.Params{}, engine.Rows{Features: two.Features}, "no labels")
	et.Refused(t, lda.Params{Components: 2}, two, "at most 1")
	et.Refused(t, lda.Params{Shrinkage: new(1.5)}, two, "from 0 to 1")
	et.Refused(t, lda.Params{Priors: map[string]float64{"a": 1}}, two, `leaves out class "b"`)
	et.Refused(t, lda.Params{Priors: map[string]float64{"a": 1, "b": 1, "c": 1}}, two, `names class "c"`)
	et.Refused(t, lda.Params{Priors: map[string]float64{"a": 1, "b": -1}}, two, "positive")
	et.Refused(t, lda.Params{}, labeled("aa", 1, 0, 1), "two classes")
	et.Refused(t, lda.Params{}, labeled("ab", 1, 0, 1), "one row")
	et.Refused(t, lda.Params{}, labeled("aabb", 1, 0, 2, -1, 3), "same mean")
	et.Refused(t, lda.Params{}, blobs(1, 30000, 1, 15000, 1), "10000 classes")
}

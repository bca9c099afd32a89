package mds_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/basis/basis/engine"
	et "github.com/basis/basis/engine/internal/enginetest"
	"github.com/basis/basis/engine/mds"
	"github.com/basis/basis/engine/pipeline"
)

func TestCommonChecks(t *testing.T) {
	for name, s := range map[string]et.Subject{
		"euclidean": {Algorithm: mds.Params{}},
		"manhattan": {Algorithm: mds.Params{Metric: mds.Manhattan}, Rows: 450, Quadratic: true},
		"cosine":    {Algorithm: mds.Params{Metric: mds.Cosine}, Rows: 100, Quadratic: true, Anchored: true},
		"landmarks": {Algorithm: mds.Params{Metric: mds.Manhattan, Landmarks: 15}, Random: true},
	} {
		s.Embedding = true
		t.Run(name, func(t *testing.T) { et.Check(t, s) })
	}
}

var metrics = map[mds.Metric]func(x, y []float64) float64{
	mds.Euclidean: func(x, y []float64) float64 { return floats.Distance(x, y, 2) },
	mds.Manhattan: func(x, y []float64) float64 { return floats.Distance(x, y, 1) },
	mds.Cosine:    func(x, y []float64) float64 { return 1 - floats.Dot(x, y)/floats.Norm(x, 2)/floats.Norm(y, 2) },
}

func distances(metric mds.Metric, rows, points engine.Matrix) engine.Matrix {
	d := et.Matrix(points.Rows())
	for i := range rows.Rows() {
		for j := range points.Rows() {
			d.F64 = append(d.F64, max(0, metrics[metric](rows.Slice(i, i+1).F64, points.Slice(j, j+1).F64)))
		}
	}
	return d
}

func TestMetricsMatchTheirMatrices(t *testing.T) {
	x, unseen := et.Spiral(0, 401), et.Spiral(401, 9)
	for metric := range metrics {
		d := distances(metric, x, x)
		model := et.Fit(t, mds.Params{Metric: metric}, engine.Rows{Features: x})
		et.Classical(t, model, func(i, j int) float64 { return -d.At(i, j) * d.At(i, j) / 2 })
		given := et.Fit(t, mds.Params{Metric: mds.Precomputed}, engine.Rows{Features: d})
		et.Close(t, "new rows of distances", et.Apply(t, given, "", distances(metric, unseen, x)).Values.F64, et.Apply(t, model, "", unseen).Values.F64, 1e-8)
		et.Near(t, "share", given.Report.Figures["explained_variance_ratio"], model.Report.Figures["explained_variance_ratio"], 1e-10)
	}
}

// Landmarks that span flat rows lose nothing.
func TestLandmarksOfFlatRowsAreExact(t *testing.T) {
	x := et.Spiral(0, 300)
	exact := et.Fit(t, mds.Params{Components: 3, Landmarks: 10}, engine.Rows{Features: x})
	rough := et.Fit(t, mds.Params{Components: 3, Landmarks: 10, Metric: mds.Precomputed}, engine.Rows{Features: distances(mds.Euclidean, x, x)})
	for _, name := range []string{"eigenvalues", "embedding"} {
		et.Close(t, name, rough.Array(name).Values, exact.Array(name).Values, 1e-9)
	}
	if et.Warning(exact, engine.LandmarksUnused) == "" || exact.Params.(mds.Params).Landmarks != 0 || rough.Params.(mds.Params).Landmarks != 10 {
		t.Errorf("parameters %+v and %+v, warnings %v", exact.Params, rough.Params, exact.Report.Warnings)
	}
}

func TestEurodistMatchesR(t *testing.T) {
	model := et.Fit(t, mds.Params{Metric: mds.Precomputed}, engine.Rows{Features: et.Published(t, "eurodist/eurodist.csv").Numbers(t, 1, 22)})
	et.SameAxes(t, "points", model.Array("embedding").Matrix(), et.Published(t, "eurodist/cmdscale_k2.csv").Numbers(t, 1, 3), 1e-6)
	et.Close(t, "eigenvalues", model.Array("eigenvalues").Values, []float64{19538377.0895, 11856555.3340}, 1e-10)
}

func TestDistancesThatNoSpaceHas(t *testing.T) {
	hub := et.Features(4, 0, 1, 1, 1, 1, 0, 2, 2, 1, 2, 0, 2, 1, 2, 2, 0) // eigenvalues 2, 2, 0, -1/4
	model := et.Fit(t, mds.Params{Components: 3, Metric: mds.Precomputed}, hub)
	et.Close(t, "eigenvalues", model.Array("eigenvalues").Values, []float64{2, 2}, 1e-12)
	et.Near(t, "negative share", model.Report.Figures["negative_share"], 0.25/4.25, 1e-12)
	if et.Warning(model, engine.NegativeEigenvalues) == "" || et.Warning(model, engine.FewerComponents) == "" {
		t.Errorf("warnings %v", model.Report.Warnings)
	}
}

func TestDistancesAreChecked(t *testing.T) {
	params := mds.Params{Metric: mds.Precomputed}
	et.Refused(t, params, et.Features(3, 0, 1, 2, 1, 0, 2), "square")
	et.Refused(t, params, et.Features(2, 0, 1, 2, 0), "symmetric")
	et.Refused(t, params, et.Features(2, 0, -1, -1, 0), "negative")
	et.Refused(t, params, et.Features(2, 1, 0.5, 0.5, 1), "itself")
	et.Refused(t, mds.Params{Metric: "other"}, et.Features(1, 0, 1), "must be euclidean")

	rounded := et.Features(2, 0, 1, math.Nextafter(1, 2), 0)
	_, err := et.Fit(t, params, rounded).Apply(t.Context(), et.Matrix(2, 1, 1, 1, -1), engine.Request{})
	et.Refusal(t, err, "row 1, column 1")
	_, err = pipeline.Fit(t.Context(), et.Dataset(t, rounded), pipeline.Spec{Algorithm: params, Standardize: true})
	et.Refusal(t, err, "standardize")
}

func TestRefusalNamesLandmarksThatFit(t *testing.T) {
	ctx, data := engine.WithBudget(t.Context(), engine.Ceiling(16<<20)), et.Dataset(t, engine.Rows{Features: et.Normal(1, 100_000, 2)})
	_, err := mds.Params{Metric: mds.Manhattan}.Fit(ctx, data)
	et.Refusal(t, err, "set landmarks (500 would need")
	_, err = mds.Params{Metric: mds.Manhattan, Landmarks: 500}.Fit(ctx, data)
	et.Must(t, err)
}

package isomap_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/basis/basis/engine"
	et "github.com/basis/basis/engine/internal/enginetest"
	"github.com/basis/basis/engine/isomap"
)

func TestCommonChecks(t *testing.T) {
	for name, s := range map[string]et.Subject{
		"neighbors": {Algorithm: isomap.Params{}, Rows: 450, Quadratic: true},
		"radius":    {Algorithm: isomap.Params{Radius: 0.7}, Rows: 150, Columns: 20, Quadratic: true},
		"landmarks": {Algorithm: isomap.Params{Landmarks: 15}, Rows: 2000, Random: true},
	} {
		s.Embedding = true
		t.Run(name, func(t *testing.T) { et.Check(t, s) })
	}
}

// The values are scikit-learn 1.9's.
func TestNewRowsMatchScikitLearn(t *testing.T) {
	for params, want := range map[isomap.Params][]float64{
		{Neighbors: 10}: {-2.763069268, 0.03192282271, 0.7044609011, 0.7838945878, -1.635507122, -0.09829182504},
		{Radius: 0.5}:   {-2.656213932, 0.08258728353, 0.7135954919, 0.7408097991, -1.557039203, -0.1131559462},
	} {
		model := et.Fit(t, params, engine.Rows{Features: et.Spiral(0, 500)})
		et.Close(t, "transform", et.Apply(t, model, engine.Transform, et.Spiral(500, 3)).Values.F64, want, 1e-8)
	}
}

// With every pair linked, the paths are straight.
func TestResidualVariance(t *testing.T) {
	const n = 230
	x := et.Spiral(0, n)
	model := et.Fit(t, isomap.Params{Components: 3, Radius: 10}, engine.Rows{Features: x})
	between := func(m engine.Matrix, columns int) (all []float64) {
		for i := range n {
			for j := range i {
				all = append(all, floats.Distance(m.Slice(i, i+1).F64[:columns], m.Slice(j, j+1).F64[:columns], 2))
			}
		}
		return all
	}
	for c, got := range model.Report.Series["residual_variance"] {
		et.Near(t, "residual variance", got, 1-math.Pow(stat.Correlation(between(x, 3), between(model.Array("embedding").Matrix(), c+1), nil), 2), 1e-10)
	}
}

func TestSwissRollUnrolls(t *testing.T) {
	rows, flat := et.SwissRoll(1, 3000)
	unseen, unseenFlat := et.SwissRoll(2, 200)
	for _, landmarks := range []int{0, 50} {
		model := et.Fit(t, isomap.Params{Components: 3, Landmarks: landmarks}, engine.Rows{Features: rows})
		et.Recovers(t, model.Array("embedding").Matrix(), flat, 0.99)
		et.Recovers(t, et.Apply(t, model, engine.Transform, unseen).Values, unseenFlat, 0.99)
		if left := model.Report.Series["residual_variance"]; left[1] > left[0]/20 || left[2] < left[1]/2 {
			t.Errorf("the residual variances %v do not show two dimensions", left)
		}
	}
}

func TestPublishedSwissRollUnrolls(t *testing.T) {
	sheet := et.Published(t, "swiss-roll/swiss_roll.csv")
	model := et.Fit(t, isomap.Params{Landmarks: 100}, engine.Rows{Features: sheet.Numbers(t, 0, 3)})
	et.Recovers(t, model.Array("embedding").Matrix(), sheet.Numbers(t, 3, 5), 0.999)
}

func TestPiecesAreJoined(t *testing.T) {
	for _, params := range []isomap.Params{{Components: 1, Neighbors: 2}, {Components: 1, Radius: 1}} {
		model := et.Fit(t, params, et.Features(1, 0, 1, 2, 100, 101, 102))
		et.Close(t, "embedding", model.Array("embedding").Values, []float64{51, 50, 49, -49, -50, -51}, 1e-12)
		et.Close(t, "a row beyond the radius", et.Apply(t, model, engine.Transform, et.Matrix(1, -7, 1)).Values.F64, []float64{58, 50}, 1e-12)
		if warning := et.Warning(model, engine.Disconnected); !strings.Contains(warning, "of 3, 3 rows") {
			t.Errorf("warning %q", warning)
		}
	}
}

func TestRepeatedRows(t *testing.T) {
	model := et.Fit(t, isomap.Params{Neighbors: 2}, et.Features(1, 0, 0, 1, 3, 6))
	et.Close(t, "embedding", model.Array("embedding").Values, []float64{-2, -2, -1, 1, 4}, 1e-12)
}

func TestRepeatedEigenvalues(t *testing.T) {
	hexagon := et.Features(2)
	for i := range 6 {
		sin, cos := math.Sincos(float64(i) * math.Pi / 3)
		hexagon.Features.F64 = append(hexagon.Features.F64, cos, sin)
	}
	et.Close(t, "eigenvalues", et.Fit(t, isomap.Params{Components: 3, Neighbors: 2}, hexagon).Array("eigenvalues").Values, []float64{6, 6, 1.5}, 1e-12)
}

func TestRefusals(t *testing.T) {
	rows := engine.Rows{Features: et.Spiral(0, 3000)}
	et.Refused(t, isomap.Params{Neighbors: 3000}, rows, "2999 other rows")
	et.Refused(t, isomap.Params{Neighbors: 5, Radius: 1}, rows, "one of the two")
	et.Refused(t, isomap.Params{Radius: math.NaN()}, rows, "radius")
	_, err := isomap.Params{Radius: 100}.Fit(engine.WithBudget(t.Context(), engine.Ceiling(100<<20)), et.Dataset(t, rows))
	et.Refusal(t, err, "lower radius")
}

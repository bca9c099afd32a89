package lle_test

import (
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/basis/basis/engine"
	et "github.com/basis/basis/engine/internal/enginetest"
	"github.com/basis/basis/engine/lle"
)

var methods = []lle.Method{lle.Standard, lle.Modified}

func TestCommonChecks(t *testing.T) {
	for _, method := range methods {
		t.Run(string(method), func(t *testing.T) {
			et.Check(t, et.Subject{Algorithm: lle.Params{Method: method}, Rows: 500, Embedding: true})
		})
	}
}

// The values are scikit-learn 1.9's.
func TestNewRowsMatchScikitLearn(t *testing.T) {
	for method, want := range map[lle.Method][]float64{
		lle.Standard: {-0.06632067259, 0.003579089083, 0.01879097546, 0.04763057337, -0.03955457952, -0.009947934967, 4.0701685e-07},
		lle.Modified: {-0.06687232197, -0.006725728368, 0.02008095615, -0.05403903817, -0.03958451726, 0.00879081081, 4.1393090e-06},
	} {
		model := et.Fit(t, lle.Params{Method: method}, engine.Rows{Features: et.Spiral(0, 500)})
		et.SameAxes(t, string(method), et.Apply(t, model, engine.Transform, et.Spiral(500, 3)).Values, et.Matrix(2, want[:6]...), 1e-7)
		et.Near(t, "reconstruction error", model.Report.Figures["reconstruction_error"]/want[6], 1, 1e-6)
	}
}

func TestPublishedSwissRollUnrolls(t *testing.T) {
	sheet := et.Published(t, "swiss-roll/swiss_roll.csv")
	model := et.Fit(t, lle.Params{Method: lle.Modified}, engine.Rows{Features: sheet.Numbers(t, 0, 3)})
	et.Recovers(t, model.Array("embedding").Matrix(), sheet.Numbers(t, 3, 5), 0.999)
}

func TestRowsOnALineKeepTheirOrder(t *testing.T) {
	for pieces, rows := range map[string][]float64{
		"":               {0, 1, 2, 3, 4, 5, 6, 7},
		"of 3, 3 rows":   {0, 1, 2, 100, 101, 102},
		"of 4, 3 rows":   {0, 1, 2, 51, 100, 101, 102},            // one row leads into both
		"of 4, 4 rows":   {0, 1, 2, 10, 92, 100, 101, 102},        // the nearest two are nobody's neighbors
		"of 3, 3, 3 row": {0, 1, 2, 100, 101, 102, 300, 301, 302}, // two links
	} {
		for _, method := range methods {
			model := et.Fit(t, lle.Params{Components: 1, Neighbors: 2, Method: method}, et.Features(1, rows...))
			places := model.Array("embedding").Values
			if places[0] > 0 {
				floats.Scale(-1, places)
			}
			for i := range places[1:] {
				if !(places[i+1]-places[i] > 1e-4) {
					t.Fatalf("%s places %v at %v", method, rows, places)
				}
			}
			if warning := et.Warning(model, engine.Disconnected); !strings.Contains(warning, pieces) || (pieces == "") != (warning == "") {
				t.Errorf("%v: warning %q", rows, warning)
			}
		}
	}
}

func TestRepeatedRowsAreMerged(t *testing.T) {
	rows := et.Features(1, 0, 0, 0, 5, 5, 5, 9, 9, 9)
	for _, k := range []int{0, 2, 4} {
		model := et.Fit(t, lle.Params{Neighbors: k}, rows)
		once := et.Fit(t, lle.Params{Neighbors: 2}, et.Features(1, 0, 5, 9))
		et.Close(t, "embedding", model.Array("embedding").Values, et.Apply(t, once, engine.Transform, rows.Features).Values.F64, 0)
		if warned := et.Warning(model, lle.FewerNeighbors) != ""; warned != (k == 4) || slices.Max(model.Array("embedding").Values) < 0.5 {
			t.Errorf("with %d neighbors: %v, %v", k, model.Array("embedding").Values, model.Report.Warnings)
		}
	}
}

func TestRefusals(t *testing.T) {
	rows := engine.Rows{Features: et.Spiral(0, 50)}
	et.Refused(t, lle.Params{Neighbors: 50}, rows, "49 other rows")
	et.Refused(t, lle.Params{Method: "other"}, rows, "standard or modified")
	et.Refused(t, lle.Params{Regularization: new(-1.0)}, rows, "regularization")
	et.Refused(t, lle.Params{Regularization: new(0.0)}, rows, "raise it")
	et.Refused(t, lle.Params{Method: lle.Modified, Components: 3, Neighbors: 2}, rows, "at least the 3 components")
}

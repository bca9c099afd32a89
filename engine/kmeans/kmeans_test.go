package kmeans_test

import (
	"math"
	"slices"
	"testing"

	"github.com/basis/basis/engine"
	et "github.com/basis/basis/engine/internal/enginetest"
	"github.com/basis/basis/engine/kmeans"
	"github.com/basis/basis/engine/pipeline"
)

var precisions = []engine.Precision{engine.Float64, engine.Float32}

func TestCommonChecks(t *testing.T) {
	for name, subject := range map[string]et.Subject{
		"seeded":       {Algorithm: kmeans.Params{Clusters: 5}, Random: true},
		"many columns": {Algorithm: kmeans.Params{Clusters: 40, MaxIterations: 12}, Columns: 70, Rows: 4200, Random: true},
		"cosine":       {Algorithm: kmeans.Params{Clusters: 3, Metric: kmeans.Cosine, Refine: true}, Rows: 500, Random: true, Anchored: true},
		"given":        {Algorithm: kmeans.Params{Init: et.Normal(1, 3, 6)}, Anchored: true},
	} {
		subject.Weighted = true
		t.Run(name, func(t *testing.T) { et.Check(t, subject) })
	}
}

func sortedCenters(model *engine.Model) []float64 {
	return slices.Sorted(slices.Values(model.Array("centers").Values))
}

func TestIrisHasThePublishedInertia(t *testing.T) {
	iris := engine.Rows{Features: et.Example(t, "iris.csv").Numbers(t, 0, 4)}
	for k, want := range []float64{681.37060, 152.34795, 78.85144, 57.22847, 46.44618} {
		model := et.Fit(t, kmeans.Params{Clusters: k + 1, Restarts: 50}, iris)
		et.Near(t, "inertia", model.Report.Figures["inertia"], want, 1e-7)
	}
}

func TestFarFromTheOrigin(t *testing.T) {
	for precision, offset := range map[engine.Precision]float64{engine.Float64: 1e10, engine.Float32: 1e5} {
		for _, columns := range []int{1, 20, 70} { // each way of finding distances
			var cells []float64
			for _, v := range []float64{0, 1, 5, 6} {
				cells = append(cells, slices.Repeat([]float64{v}, columns)...)
			}
			near := et.Matrix(columns, cells...)
			far := et.Shifted(near, offset, precision)
			for _, x := range []engine.Matrix{far, near.As(precision).Append(far)} {
				model := et.Fit(t, kmeans.Params{Clusters: x.Rows() / 2}, engine.Rows{Features: x})
				clusters := et.Apply(t, model, engine.Predict, x).Clusters
				if len(slices.Compact(slices.Clone(clusters))) != x.Rows()/2 {
					t.Errorf("%d columns, offset %g: clusters %v are not the pairs", columns, offset, clusters)
				}
				et.Near(t, "inertia", model.Report.Figures["inertia"], float64(x.Rows()*columns)/4, 1e-12)
				et.Near(t, "score", et.Apply(t, model, engine.Score, x).Values.F64[0], math.Sqrt(float64(columns))/2, 1e-6)
			}
		}
	}
}

func TestTooFewDistinctRows(t *testing.T) {
	few := []float64{1, 1, 1, 7, 7, 7}
	et.Refused(t, kmeans.Params{Clusters: 3}, et.Features(1, few...), "only 2 distinct rows")
	et.Refused(t, kmeans.Params{Clusters: 3}, et.Features(1, slices.Repeat(few, 20000)...), "only 2 distinct rows")
	et.Refused(t, kmeans.Params{Init: et.Matrix(1, 0, 5, 9)}, et.Features(1, few...), "only 2 distinct rows")
	et.Refused(t, kmeans.Params{Init: et.Matrix(1, 0, 5, 9)}, et.Features(1, 0.1, 0.1, 0.1, 0.7, 0.7, 0.7), "only 2 distinct rows")
}

func TestEmptyClusterMoves(t *testing.T) {
	model := et.Fit(t, kmeans.Params{Init: et.Matrix(1, 0, 11, 500)}, et.Features(1, 0, 1, 10, 11, 15))
	et.Close(t, "centers", sortedCenters(model), []float64{0.5, 10.5, 15}, 0)
	et.Near(t, "inertia", model.Report.Figures["inertia"], 1, 0)
}

func TestUnfinishedFitDescribesItsOwnCenters(t *testing.T) {
	model := et.Fit(t, kmeans.Params{Init: et.Matrix(1, 0, 1), MaxIterations: 1}, et.Features(1, 0, 1, 2, 10, 11))
	et.Close(t, "centers", sortedCenters(model), []float64{0, 6}, 0)
	et.Close(t, "sizes", model.Array("sizes").Values, []float64{3, 2}, 0)
	et.Near(t, "inertia", model.Report.Figures["inertia"], 46, 0)
	if model.Report.Converged || et.Warning(model, engine.NotConverged) == "" {
		t.Errorf("report %+v", model.Report)
	}
}

func TestRareClustersAreFound(t *testing.T) {
	cells := append(make([]float64, 100_000), 1000, 1000, 1000)
	et.Close(t, "centers", sortedCenters(et.Fit(t, kmeans.Params{Clusters: 2}, et.Features(1, cells...))), []float64{0, 1000}, 0)

	for _, pairs := range []int{200_000, 300_000} { // the second is long enough for a second sample
		cells = append(slices.Repeat([]float64{-5, 5}, pairs), 0) // one row, at the mean
		et.Close(t, "centers", sortedCenters(et.Fit(t, kmeans.Params{Clusters: 3}, et.Features(1, cells...))), []float64{-5, 0, 5}, 1e-12)
	}
}

func TestRowOfWeightZeroIsAbsent(t *testing.T) {
	rows := engine.Rows{Features: et.Matrix(1, 0, 4, 900), Weights: []float64{1, 1, 0}}
	et.Close(t, "centers", sortedCenters(et.Fit(t, kmeans.Params{Clusters: 2}, rows)), []float64{0, 4}, 0)
}

// missed counts the true centers that are nearest to none of the model's.
func missed(t *testing.T, model *engine.Model, truth engine.Matrix) int {
	oracle, err := kmeans.Params{}.Load(engine.State{Arrays: []engine.Array{
		engine.Grid("centers", truth.Columns, truth.F64), engine.Vector("sizes", make([]float64, truth.Rows())),
	}})
	et.Must(t, err)
	claimed := et.Apply(t, oracle, engine.Predict, model.Array("centers").Matrix()).Clusters
	slices.Sort(claimed)
	return truth.Rows() - len(slices.Compact(claimed))
}

func TestGridOfBlobs(t *testing.T) {
	truth, x := et.Matrix(2), et.Normal(1, 2500, 2)
	for i := range 25 {
		truth.F64 = append(truth.F64, float64(i/5*20), float64(i%5*20))
	}
	for i := range x.F64 {
		x.F64[i] += truth.F64[i%50]
	}
	for seed := range uint64(10) {
		if n := missed(t, et.Fit(t, kmeans.Params{Clusters: 25, Seed: seed}, engine.Rows{Features: x}), truth); n > 0 {
			t.Errorf("seed %d misses %d blobs", seed, n)
		}
	}
}

func TestRefineFindsEveryTrueCluster(t *testing.T) {
	for _, name := range []string{"a1", "a2", "a3", "s1", "s2", "s3", "s4", "unbalance", "birch1"} {
		rows := engine.Rows{Features: et.Published(t, "sipu-"+name+"/"+name+".csv").Numbers(t, 0, 2)}
		truth, successes := et.Published(t, "sipu-"+name+"/centroids.csv").Numbers(t, 0, 2), 0
		for seed := range uint64(10) {
			if missed(t, et.Fit(t, kmeans.Params{Clusters: truth.Rows(), Refine: true, Seed: seed}, rows), truth) == 0 {
				successes++
			}
		}
		if t.Logf("%s: %d of 10", name, successes); successes < 9 {
			t.Fail()
		}
	}
}

// The bounds are exact, so a fit with no memory for them has the same bits.
func TestBoundsChangeNothing(t *testing.T) {
	for _, precision := range precisions {
		for _, columns := range []int{3, 20, 64} {
			x := et.Normal(1, 5000, columns)
			for i := range x.F64 {
				x.F64[i] = math.Round(x.F64[i]) // many ties
			}
			data, params := et.Dataset(t, engine.Rows{Features: x.As(precision)}), kmeans.Params{Clusters: 30, MaxIterations: 40}
			with, err := params.Fit(t.Context(), data)
			et.Must(t, err)
			without, err := params.Fit(engine.WithBudget(t.Context(), stingy{math.MaxInt64}), data)
			et.Must(t, err)
			et.Close(t, "centers", with.Array("centers").Values, without.Array("centers").Values, 0)
		}
	}
}

type stingy struct{ engine.Ceiling }

func (stingy) Spare(engine.Bytes) bool { return false }

func TestCosineIgnoresLength(t *testing.T) {
	rows := et.Features(2, 1, 0, 100, 0, 0, 2, 0, 300)
	model := et.Fit(t, kmeans.Params{Init: et.Matrix(2, 5, 1, 1, 5), Metric: kmeans.Cosine}, rows)
	et.Close(t, "centers", model.Array("centers").Values, []float64{1, 0, 0, 1}, 1e-15)
	et.Close(t, "1 - cos", et.Apply(t, model, engine.Transform, et.Matrix(2, 3, 4)).Values.F64, []float64{0.4, 0.2}, 1e-15)
	et.Refused(t, kmeans.Params{Clusters: 2, Metric: kmeans.Cosine}, et.Features(2, 1, 0, 0, 0, 0, 1), "row 1 is all zeros")
}

func TestInitAndCentersAreInTheInputsUnits(t *testing.T) {
	spec := pipeline.Spec{Algorithm: kmeans.Params{Init: et.Matrix(1, 1100, 1000)}, Standardize: true}
	fitted, err := pipeline.Fit(t.Context(), et.Dataset(t, et.Features(1, 1000, 1002, 1100, 1104)), spec)
	et.Must(t, err)
	arrays, err := fitted.Arrays(t.Context())
	et.Must(t, err)
	et.Close(t, "input_centers", engine.State{Arrays: arrays}.Array("input_centers").Values, []float64{1102, 1001}, 1e-14)
}

func TestBadParameters(t *testing.T) {
	rows := et.Features(1, 0, 1, 2, 3)
	for words, params := range map[string]kmeans.Params{
		"4 rows":      {Clusters: 5},
		"init has 2":  {Clusters: 3, Init: et.Matrix(1, 0, 1)},
		"restarts":    {Restarts: 2, Init: et.Matrix(1, 0, 1)},
		"2 columns":   {Init: et.Matrix(2, 0, 1)},
		"init: row 1": {Init: et.Matrix(1, 0, math.NaN())},
		"tolerance":   {Clusters: 2, Tolerance: new(-1.0)},
	} {
		et.Refused(t, params, rows, words)
	}
}

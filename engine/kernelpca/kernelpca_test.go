package kernelpca_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/basis/basis/engine"
	et "github.com/basis/basis/engine/internal/enginetest"
	"github.com/basis/basis/engine/kernelpca"
)

func TestCommonChecks(t *testing.T) {
	for name, s := range map[string]et.Subject{
		"gaussian":   {Algorithm: kernelpca.Params{}, Rows: 500, Quadratic: true},
		"polynomial": {Algorithm: kernelpca.Params{Kernel: kernelpca.Polynomial, Offset: new(0.0)}, Rows: 100, Anchored: true},
		"sigmoid":    {Algorithm: kernelpca.Params{Kernel: kernelpca.Sigmoid}, Rows: 100, Anchored: true},
		"cosine":     {Algorithm: kernelpca.Params{Kernel: kernelpca.Cosine}, Rows: 100, Anchored: true},
		"linear":     {Algorithm: kernelpca.Params{Kernel: kernelpca.Linear}},
		"landmarks":  {Algorithm: kernelpca.Params{Landmarks: 15}, Random: true},
	} {
		s.Embedding = true
		t.Run(name, func(t *testing.T) { et.Check(t, s) })
	}
}

// The values are scikit-learn 1.9's.
func TestNewRowsMatchScikitLearn(t *testing.T) {
	for params, want := range map[kernelpca.Params][]float64{
		{Gamma: 0.5}:                   {-0.4815268367, -0.4145794231, 0.3697554478, 0.3697502575, -0.6226032212, -0.08351888498},
		{Kernel: kernelpca.Polynomial}: {-1.295238668, -1.463180545, 0.2436421602, 0.5857384879, -1.862861953, -0.5792504839},
		{Kernel: kernelpca.Sigmoid}:    {-0.3732595378, 0.3202705796, 0.2307822851, -0.2532246833, -0.356561026, 0.007048293239},
		{Kernel: kernelpca.Cosine}:     {-0.7163553928, 0.6498691904, 0.4958412634, -0.5274933016, -0.6660389302, 0.006422359503},
		{Kernel: kernelpca.Linear}:     {-1.097608838, 1.062047803, 0.6072871229, -0.922380259, -1.266162888, 0.1011760846},
	} {
		model := et.Fit(t, params, engine.Rows{Features: et.Spiral(0, 500)})
		et.Close(t, string(params.Kernel), et.Apply(t, model, engine.Transform, et.Spiral(500, 3)).Values.F64, want, 1e-8)
	}
}

func TestManyColumnsFarApart(t *testing.T) {
	x := et.Normal(1, 420, 40)
	floats.AddConst(1e6, x.Slice(0, 150).F64)
	et.Classical(t, et.Fit(t, kernelpca.Params{Components: 5, Gamma: 0.01}, engine.Rows{Features: x}), func(i, j int) float64 {
		return math.Exp(-0.01 * math.Pow(floats.Distance(x.Slice(i, i+1).F64, x.Slice(j, j+1).F64, 2), 2))
	})
}

func TestLandmarksApproachTheExactFit(t *testing.T) {
	rows := engine.Rows{Features: et.Spiral(0, 1500)}
	for _, params := range []kernelpca.Params{{}, {Kernel: kernelpca.Polynomial}, {Kernel: kernelpca.Cosine}} {
		exact := et.Fit(t, params, rows)
		params.Landmarks = 150
		rough := et.Fit(t, params, rows)
		for _, name := range []string{"eigenvalues", "embedding"} {
			et.Close(t, name, rough.Array(name).Values, exact.Array(name).Values, 1e-5)
		}
		et.Near(t, "share", rough.Report.Figures["explained_variance_ratio"], exact.Report.Figures["explained_variance_ratio"], 1e-5)
	}
}

func TestIndefiniteKernel(t *testing.T) {
	model := et.Fit(t, kernelpca.Params{Components: 4, Kernel: kernelpca.Sigmoid, Gamma: 1, Offset: new(0.0)}, et.Features(1, 1, 2, 3, 4))
	et.Classical(t, model, func(i, j int) float64 { return math.Tanh(float64((i + 1) * (j + 1))) })
	if et.Warning(model, engine.NegativeEigenvalues) == "" || model.Report.Figures["negative_share"] < 0.9 {
		t.Errorf("report %+v", model.Report)
	}
}

func TestMoreComponentsThanTheRank(t *testing.T) {
	for _, params := range []kernelpca.Params{{Kernel: kernelpca.Linear}, {Kernel: kernelpca.Polynomial, Degree: 1, Gamma: 1}} {
		model := et.Fit(t, params, et.Features(2, 0, 0, 1, 1, 2, 2))
		et.Close(t, "eigenvalues", model.Array("eigenvalues").Values, []float64{4}, 1e-12)
		et.Close(t, "scores", model.Array("embedding").Values, []float64{math.Sqrt2, 0, -math.Sqrt2}, 1e-12)
		if et.Warning(model, engine.FewerComponents) == "" {
			t.Error("no warning of the missing component")
		}
	}
}

func TestIdentityKernel(t *testing.T) {
	for _, n := range []int{200, 700} {
		model := et.Fit(t, kernelpca.Params{Gamma: 1}, et.Features(1, floats.Span(make([]float64, n), 0, 100*float64(n-1))...))
		et.Close(t, "eigenvalues", model.Array("eigenvalues").Values, []float64{1, 1}, 1e-12)
		if et.Warning(model, kernelpca.IdentityKernel) == "" {
			t.Errorf("%d rows give no warning", n)
		}
	}
}

func TestReconstructDenoises(t *testing.T) {
	const noise = 0.1
	curve := func(seed uint64, n int) (clean, noisy engine.Matrix) {
		clean, noisy = et.Normal(seed, n, 20), et.Normal(seed+1, n, 20)
		for row := range slices.Chunk(clean.F64, 20) {
			for j, along := 0, math.Tanh(row[0]); j < len(row); j++ {
				row[j] = 1e6 + math.Sin(along*float64(j)/3+float64(j))
			}
		}
		floats.AddScaledTo(noisy.F64, clean.F64, noise, noisy.F64)
		return clean, noisy
	}
	_, training := curve(1, 800)
	clean, noisy := curve(3, 200)
	for _, params := range []kernelpca.Params{{Components: 3}, {Components: 3, Landmarks: 300}} {
		restored := et.Apply(t, et.Fit(t, params, engine.Rows{Features: training}), engine.Reconstruct, noisy).Values
		// Three components of the 20 columns carry 0.39 of the noise themselves; linear PCA leaves 2.4.
		if left := floats.Distance(restored.F64, clean.F64, 2) / floats.Distance(noisy.F64, clean.F64, 2); left > 0.55 {
			t.Errorf("%+v leaves %.2f of the noise", params, left)
		}
	}
}

func TestRefusals(t *testing.T) {
	rows := et.Features(2, 1, 2, 3, 5, 0, 0, 4, 1, 2, 2)
	for params, words := range map[kernelpca.Params]string{
		{Kernel: "other"}:                               "must be gaussian",
		{Gamma: -1}:                                     "gamma",
		{Degree: 2}:                                     "degree does not apply",
		{Offset: new(0.0)}:                              "offset does not apply",
		{Kernel: kernelpca.Linear, Gamma: 1}:            "gamma does not apply",
		{Kernel: kernelpca.Cosine}:                      "row 2 is all zeros",
		{Kernel: kernelpca.Cosine, Landmarks: 4}:        "row 2 is all zeros",
		{Kernel: kernelpca.Polynomial, Degree: 1 << 30}: "overflow",
		{Components: 6}:                                 "5 rows",
		{Landmarks: 2}:                                  "more than the 2 components",
	} {
		et.Refused(t, params, rows, words)
	}
}

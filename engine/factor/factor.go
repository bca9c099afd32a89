// Package factor is factor analysis by maximum likelihood: it explains a
// covariance matrix as LΦLᵀ + Ψ, with a few common factors and a diagonal Ψ. A
// fit takes one pass unless the rows are fewer than the columns, and follows the conventions of R's factanal.
//
// Its arrays are mean, loadings and standardized_loadings (a row for each
// column), uniquenesses and factor_correlations. Its operations are transform
// (the factor scores), inverse, reconstruct, and score: a row's log-likelihood
// and squared Mahalanobis distance.
package factor

import (
	"cmp"
	"context"
	"encoding/gob"
	"slices"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/simd"
)

func init() { gob.Register(Params{}) }

// Rule chooses the number of factors from the data.
type Rule string

// Auto is Horn's parallel analysis.
const Auto Rule = "auto"

// Rotation is how factors are turned to make them easier to read.
type Rotation string

// The rotations.
const (
	None    Rotation = "none"
	Varimax Rotation = "varimax" // keeps the factors uncorrelated
	Promax  Rotation = "promax"  // lets them correlate
)

// Scores is how a row's factors are estimated.
type Scores string

// The estimates.
const (
	Regression Scores = "regression" // has the least mean squared error
	Bartlett   Scores = "bartlett"   // has no bias
)

// Params takes at most one of Components and ComponentsRule.
type Params struct {
	Components     int      // the number of factors
	ComponentsRule Rule     // how to choose that; by default Auto
	Rotation       Rotation // by default Varimax
	Scores         Scores   // by default Regression
	Seed           uint64   // for parallel analysis and random starts
}

// StreamAfter implements [engine.Streamer].
func (Params) StreamAfter(columns int) int { return columns }

// LostDegrees implements [engine.Unbiased].
func (Params) LostDegrees() float64 { return 1 }

// Fit finds the loadings and uniquenesses under which the rows are most likely.
func (p Params) Fit(ctx context.Context, data engine.Dataset) (*engine.Model, error) {
	shape := data.Shape()
	if err := p.check(shape.Columns); err != nil {
		return nil, err
	}
	c, err := correlationsOf(ctx, data, p.Components)
	if err != nil {
		return nil, err
	}
	ctx = engine.Phase(ctx, "factors")
	report := engine.Report{Rows: c.stats.Rows}
	k, err := p.count(ctx, c, &report)
	if err != nil {
		return nil, err
	}
	best, err := maximizeLikelihood(ctx, c, k, p.Seed)
	if err != nil {
		return nil, err
	}
	if len(best.Values) == 0 || !c.singular() && c.logDeterminant > -1e-14 {
		return nil, engine.BadData("the columns are uncorrelated, so they have no common factor")
	}
	fitted := Params{Components: len(best.Values), Rotation: cmp.Or(p.Rotation, Varimax), Scores: cmp.Or(p.Scores, Regression), Seed: p.Seed}
	pattern, err := rotate(engine.Phase(ctx, "rotation"), best.loadings(), fitted.Rotation)
	if err != nil {
		return nil, err
	}
	pattern = pattern.arranged(c.deviations)

	model, err := fitted.Load(c.state(pattern, best.uniquenesses))
	if err != nil {
		return nil, err
	}
	report.Converged, report.Iterations = best.Settled(), best.steps
	describe(&report, best, pattern)
	warn(&report, best, shape)
	model.Report = report
	return model, nil
}

func (p Params) check(columns int) error {
	switch {
	case p.Components < 0:
		return engine.BadParameter("components", "is %d, and must be at least 1", p.Components)
	case p.ComponentsRule != "" && p.ComponentsRule != Auto:
		return engine.BadParameter("components_rule", "is %q, and must be %s", p.ComponentsRule, Auto)
	case p.Components > 0 && p.ComponentsRule != "":
		return engine.BadParameter("components", "cannot go with components_rule; set one of the two")
	case !slices.Contains([]Rotation{"", None, Varimax, Promax}, p.Rotation):
		return engine.BadParameter("rotation", "is %q, and must be %s, %s or %s", p.Rotation, None, Varimax, Promax)
	case !slices.Contains([]Scores{"", Regression, Bartlett}, p.Scores):
		return engine.BadParameter("scores", "is %q, and must be %s or %s", p.Scores, Regression, Bartlett)
	}
	return checkIdentified(p.Components, columns)
}

// count returns the number of factors to fit.
func (p Params) count(ctx context.Context, c *correlations, report *engine.Report) (int, error) {
	if p.Components > 0 {
		return p.Components, nil
	}
	k, err := parallelAnalysis(ctx, c, p.Seed)
	if err == nil && k == 0 {
		report.Warn(WeakFactors, "the correlations are no stronger than those of random rows, so the one factor that is kept may be noise; add rows")
	}
	return min(max(k, 1), mostFactors(c.order())), err
}

// state puts a standardized solution on the data's scale.
func (c *correlations) state(found pattern, standardized []float64) engine.State {
	d, k := len(c.stats.Mean), found.loadings.Rows
	loadings, correlational, uniquenesses := linalg.New(d, k), linalg.New(d, k), make([]float64, d)
	byColumn := found.loadings.T().Clone()
	for i, j := range c.columns {
		copy(correlational.Row(j), byColumn.Row(i))
		simd.Affine(loadings.Row(j), c.deviations[i], byColumn.Row(i), 0)
		uniquenesses[j] = standardized[i] * c.deviations[i] * c.deviations[i]
	}
	return engine.State{Arrays: []engine.Array{
		engine.Grid("loadings", k, loadings.Data),
		engine.Grid("standardized_loadings", k, correlational.Data),
		engine.Vector("uniquenesses", uniquenesses),
		engine.Grid("factor_correlations", k, found.correlations.Data),
		engine.Vector("mean", c.stats.Mean),
	}}
}

// Package lda is linear discriminant analysis: Fisher's projection, and the
// classifier for Gaussian classes that share one covariance matrix. A fit takes
// one pass and keeps only a small sample of rows.
//
// Its arrays are mean, means, priors, eigenvalues, components, discriminants,
// and within and between (for wide data, within_root and between_root). Its
// operations are predict, class_scores and transform.
package lda

import (
	"cmp"
	"context"
	"encoding/gob"
	"maps"
	"math"
	"slices"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/simd"
)

func init() { gob.Register(Params{}) }

// SingularScatter is the code of the warning that some direction does not vary
// within any class.
const SingularScatter = "singular_scatter"

// Rule chooses the shrinkage from the data.
type Rule string

// Auto is the oracle approximating shrinkage (OAS).
const Auto Rule = "auto"

// Params takes at most one of Shrinkage and ShrinkageRule. With neither there is
// no shrinkage, unless the rows are too few to do without.
type Params struct {
	Components    int                // discriminants that transform gives; by default all
	Shrinkage     *float64           // how far the within-class scatter moves to its diagonal
	ShrinkageRule Rule               // how to choose that
	Priors        map[string]float64 // of each class, in proportion; by default its weight
	Seed          uint64             // picks the rows on which accuracy is estimated
}

// StreamAfter implements [engine.Streamer].
func (Params) StreamAfter(columns int) int { return wideRows(columns) }

// Fit finds the directions in which the classes' means differ most, relative to
// the spread within the classes.
func (p Params) Fit(ctx context.Context, data engine.Dataset) (*engine.Model, error) {
	shape := data.Shape()
	if err := p.check(shape); err != nil {
		return nil, err
	}
	s, err := scatterOf(ctx, data, p.Seed)
	if err != nil {
		return nil, err
	}
	priors, err := p.priors(s)
	if err != nil {
		return nil, err
	}
	ctx = engine.Phase(ctx, "discriminants")
	report := engine.Report{Rows: s.Rows, Converged: true, Figures: map[string]float64{}}
	metric, err := p.metricOf(ctx, s, shape, &report)
	if err != nil {
		return nil, err
	}
	found, err := discriminate(ctx, s, priors, metric)
	if err != nil {
		return nil, err
	}
	if err := found.crossValidate(ctx, &report); err != nil {
		return nil, err
	}

	rank := len(found.Values)
	k := min(cmp.Or(p.Components, rank), rank)
	if k < p.Components {
		report.Warn(engine.FewerComponents, "the means of the classes span %d dimensions, so %d components are kept and not %d", k, k, p.Components)
	}
	shares := make([]float64, k)
	simd.Affine(shares, 1/simd.Sum(found.Values), found.Values, 0)
	report.Series = map[string][]float64{"explained_variance_ratio": shares}

	state, err := found.state(ctx, k)
	if err != nil {
		return nil, err
	}
	fitted := Params{Components: k, Shrinkage: &metric.shrinkage, Priors: map[string]float64{}, Seed: p.Seed}
	for c, label := range state.Classes {
		fitted.Priors[label] = priors[c]
	}
	model, err := fitted.Load(state)
	if err != nil {
		return nil, err
	}
	model.Report = report
	return model, nil
}

func (p Params) check(shape engine.Shape) error {
	switch {
	case !shape.Labeled:
		return engine.BadData("the rows have no labels; say which column holds each row's class")
	case p.Components < 0 || p.Components > shape.Columns:
		return engine.BadParameter("components", "is %d, and must be at least 1, fewer than the classes, and at most the %d columns", p.Components, shape.Columns)
	case p.Shrinkage != nil && !(*p.Shrinkage >= 0 && *p.Shrinkage <= 1):
		return engine.BadParameter("shrinkage", "is %g, and must be from 0 to 1", *p.Shrinkage)
	case p.ShrinkageRule != "" && p.ShrinkageRule != Auto:
		return engine.BadParameter("shrinkage_rule", "is %q, and must be %s", p.ShrinkageRule, Auto)
	case p.Shrinkage != nil && p.ShrinkageRule != "":
		return engine.BadParameter("shrinkage", "cannot go with shrinkage_rule; set one of the two")
	}
	for _, label := range slices.Sorted(maps.Keys(p.Priors)) {
		if prior := p.Priors[label]; !(prior >= 1e-100 && prior <= 1e100) {
			return engine.BadParameter("priors", "gives class %q %g, and each must be a positive number", label, prior)
		}
	}
	return nil
}

// priors checks the parameters against the classes, and returns their probabilities.
func (p Params) priors(s *scatter) ([]float64, error) {
	if c := len(s.Classes); p.Components >= c {
		return nil, engine.BadParameter("components", "is %d, and %d classes allow at most %d", p.Components, c, c-1)
	}
	priors, unused := make([]float64, len(s.Classes)), maps.Clone(p.Priors)
	for c, class := range s.Classes {
		priors[c] = cmp.Or(p.Priors[class.Label], class.Weight)
		if _, given := p.Priors[class.Label]; !given && len(p.Priors) > 0 {
			return nil, engine.BadParameter("priors", "leaves out class %q; give one for every class", class.Label)
		}
		delete(unused, class.Label)
	}
	if len(unused) > 0 {
		return nil, engine.BadParameter("priors", "names class %q, which has no rows", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	simd.Scale(priors, 1/simd.Sum(priors))
	return priors, nil
}

// analysis is the discriminants, in the space in which the within-class scatter
// is the identity.
type analysis struct {
	linalg.Eigen
	scatter *scatter
	metric  *metric
	priors  []float64
	mean    []float64     // of the classes' means, weighted by the priors
	centers linalg.Matrix // a row for each class, a column for each discriminant
}

func discriminate(ctx context.Context, s *scatter, priors []float64, metric *metric) (*analysis, error) {
	a := &analysis{scatter: s, metric: metric, priors: priors, mean: slices.Clone(s.Classes[0].Mean)}
	// Summing differences leaves the mean of a constant column exact.
	linalg.MulAdd(linalg.View(a.mean, len(a.mean)), 1, linalg.View(priors, len(priors)), s.meansLess(a.mean))
	means, err := metric.whiten(ctx, s.meansLess(a.mean))
	if err != nil {
		return nil, err
	}
	if a.Eigen, err = rightSingular(ctx, a.weigh(means.Clone()), min(means.Rows-1, means.Columns)); err != nil {
		return nil, err
	}
	if len(a.Values) == 0 {
		return nil, engine.BadData("every class has the same mean, so no direction separates them")
	}
	a.centers, err = linalg.Product(ctx, means, a.Vectors.T())
	return a, err
}

// weigh scales centered means so that their Gram matrix is the between-class scatter.
func (a *analysis) weigh(means linalg.Matrix) linalg.Matrix {
	total := a.scatter.weight()
	for c, prior := range a.priors {
		simd.Scale(means.Row(c), math.Sqrt(total*prior))
	}
	return means
}

func (a *analysis) state(ctx context.Context, components int) (engine.State, error) {
	s, d := a.scatter, len(a.mean)
	between := s.Within.empty()
	if err := between.add(ctx, a.weigh(s.meansLess(a.mean))); err != nil {
		return engine.State{}, err
	}
	directions, err := a.metric.inInputUnits(ctx, a.Vectors)
	if err != nil {
		return engine.State{}, err
	}
	for i := range directions.Rows {
		simd.Scale(directions.Row(i), math.Sqrt(s.degrees()))
		linalg.FixSign(directions.Row(i))
	}
	return engine.State{Classes: s.labels(), Arrays: []engine.Array{
		engine.Grid("components", d, directions.RowRange(0, components).Cells()),
		engine.Vector("eigenvalues", a.Values[:components]),
		engine.Vector("mean", a.mean),
		engine.Grid("means", d, s.meansLess(make([]float64, d)).Cells()),
		engine.Vector("priors", a.priors),
		s.Within.array("within"),
		between.array("between"),
		engine.Grid("discriminants", d, directions.Cells()),
	}}, nil
}

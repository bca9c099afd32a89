package factor

import (
	"context"
	"math"
	"slices"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/gather"
	"github.com/basis/basis/engine/internal/lbfgs"
)

const (
	mostSteps    = 2000
	fewColumns   = 48 // up to which a start takes about a millisecond
	randomStarts = 10
)

// maximizeLikelihood keeps the best of several starts, since the likelihood can
// have several maxima. With many columns it tries a second only after a Heywood
// case, which is the usual mark of a poor one.
func maximizeLikelihood(ctx context.Context, c *correlations, factors int, seed uint64) (*estimate, error) {
	pr := &problem{correlations: c, factors: factors, floors: slices.Repeat([]float64{0.005}, c.order())}
	for j, unexplained := range c.unexplained {
		// R's floor gives way where the other columns alone show that the uniqueness is that small.
		pr.floors[j] = min(pr.floors[j], max(unexplained/10, 1e-8))
	}
	best, err := pr.climb(ctx, 0, seed)
	if err != nil {
		return nil, err
	}
	var others []*estimate
	if c.order() <= fewColumns {
		others = make([]*estimate, 1+randomStarts)
	} else if slices.Contains(best.held, true) {
		others = make([]*estimate, 1)
	}
	again := *pr
	again.known = best
	err = engine.Parallel(ctx, len(others), func(i int) (err error) {
		others[i], err = again.climb(ctx, i+1, seed)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, other := range others {
		if other.misfit < best.misfit-max(1e-7, best.rounding()) {
			best = other
		}
	}
	return best, nil
}

// climb begins at the start with the given number: Jöreskog's, then that of
// principal components, and then random ones.
func (pr *problem) climb(ctx context.Context, start int, seed uint64) (*estimate, error) {
	p := pr.order()
	uniquenesses := slices.Repeat([]float64{0.5}, p)
	for j := range uniquenesses {
		if !pr.singular() {
			uniquenesses[j] = max((1-float64(pr.factors)/float64(2*p))*pr.unexplained[j], pr.floors[j])
		}
		if start == 1 {
			uniquenesses[j] = 1
		} else if start > 1 {
			uniquenesses[j] = max(math.Pow(uniquenesses[j]/4, gather.Uniform(seed, start*p+j)), pr.floors[j])
		}
	}
	first, err := pr.at(ctx, uniquenesses, nil)
	if err != nil {
		return nil, err
	}
	last, steps, err := lbfgs.Minimize(ctx, first, mostSteps)
	last.steps = steps
	return last, err
}

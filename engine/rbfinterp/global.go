package rbfinterp

import (
	"context"
	"errors"
	"fmt"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/gather"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/simd"
	"github.com/basis/basis/engine/internal/sites"
)

// global fits one surface to all the sites.
type global struct {
	points   sites.Sites
	sizes    []float64 // see targetSizes
	reserved int       // the order of the largest matrix reserved
}

// trials fits ever larger samples of the sites.
func (g *global) trials(ctx context.Context, axes int) []trial {
	var trials []trial
	for _, count := range []int{exactSites / 4, exactSites, g.points.Len()}[2-axes:] {
		sample := g.points.Pick(gather.Choose(g.points.Len(), count, 0))
		trials = append(trials, func(s settings) (diagnosis, error) {
			_, found, err := g.solve(ctx, sample, s, sample.Len())
			return found, err
		})
		if count >= g.points.Len() {
			break
		}
	}
	return trials
}

func (g *global) fit(ctx context.Context, s settings) (engine.State, diagnosis, error) {
	fitted, found, err := g.solve(ctx, g.points, s, g.points.Len())
	if err != nil {
		return engine.State{}, found, err
	}
	return fitted.state(), found, nil
}

// solve fits a surface to points, and examines it at the first so many.
func (g *global) solve(ctx context.Context, points sites.Sites, s settings, examined int) (*surface, diagnosis, error) {
	sys, err := newSystem(ctx, points, s)
	if err != nil {
		return nil, diagnosis{}, err
	}
	fitted, stiffness, err := g.iterate(ctx, sys)
	if errors.Is(err, errSlow) {
		fitted, stiffness, err = g.factor(ctx, sys)
	}
	if err != nil {
		return nil, diagnosis{}, err
	}
	found, err := sys.examine(ctx, fitted, stiffness[:examined], g.sizes)
	return fitted, found, err
}

func (g *global) iterate(ctx context.Context, sys *system) (*surface, []float64, error) {
	if !suitsIteration(sys.count, sys.points.Points.Columns, len(g.sizes), len(sys.terms)) {
		return nil, nil, errSlow
	}
	root, err := sys.sparseRoot(ctx)
	if err != nil {
		return nil, nil, err
	}
	fitted, err := sys.solveIteratively(ctx, root, g.sizes)
	return fitted, root.stiffness(&sys.anchors), err
}

func (g *global) factor(ctx context.Context, sys *system) (*surface, []float64, error) {
	if err := g.reserveMatrix(ctx, sys.count); err != nil {
		return nil, nil, err
	}
	cells, release, err := simd.Lease(sys.count * sys.count)
	if err != nil {
		return nil, nil, err
	}
	defer release()
	u := linalg.View(cells, sys.count)
	fitted, err := sys.solveDirectly(ctx, u)
	if err != nil {
		return nil, nil, err
	}
	stiffness, err := sys.stiffness(ctx, u)
	return fitted, stiffness, err
}

// reserveMatrix reserves the matrix of n sites, unless one as large is reserved already.
func (g *global) reserveMatrix(ctx context.Context, n int) error {
	if n <= max(g.reserved, exactSites) {
		return nil
	}
	g.reserved = n
	return engine.Reserve(ctx, engine.Float64s(n, n), fmt.Sprintf("the equations of %d sites", n), "set neighbors to fit locally")
}

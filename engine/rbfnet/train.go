package rbfnet

import (
	"context"
	"math"
	"slices"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/lsq"
)

// train finds the output layer, given the design of the sample.
func (t *task) train(ctx context.Context, hidden *layer, data engine.Dataset, sample linalg.Matrix) (outputLayer, error) {
	if t.params.Solver == Perceptron {
		return t.perceptron(ctx, hidden, data)
	}
	factor, err := t.factorize(ctx, hidden, data, sample)
	if err != nil {
		return outputLayer{}, err
	}
	var output outputLayer
	if output.factor, output.ridge, err = t.penalize(ctx, factor, t.rows, 1); err != nil {
		return output, err
	}
	solution, err := output.factor.Solve(ctx, t.floor())
	if err != nil {
		return output, err
	}
	output.weights, output.rank, output.condition = solution.X, solution.Rank, solution.Condition
	output.squaredError = factor.SquaredError(solution.X)
	return output, nil
}

// floor is the length of a column whose Gaussian reaches one row. A shorter one
// is far from all the rows, and must not be made to count by a huge weight.
func (t *task) floor() float64 { return math.Sqrt(t.weight / float64(t.rows)) }

// penalize adds the ridge to a factor of so many rows, which hold the given
// share of the dataset's weight.
func (t *task) penalize(ctx context.Context, factor *lsq.Factor, rows int, share float64) (_ *lsq.Factor, ridge float64, err error) {
	switch {
	case t.params.Solver == Perceptron:
		// When widths are tried, this stands for what the perceptron cannot reach.
		ridge = 1e-4 * t.weight * share
	case t.params.RidgeRule == Auto:
		ridge, err = factor.BestRidge(ctx, rows)
	case t.params.Ridge != nil:
		ridge = *t.params.Ridge * share
	}
	if err != nil || ridge == 0 {
		return factor, 0, err
	}
	penalty := slices.Repeat([]float64{ridge}, factor.Unknowns)
	penalty[0] = 0
	factor, err = factor.Penalized(ctx, penalty)
	return factor, ridge, err
}

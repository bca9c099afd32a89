package rbfnet

import (
	"context"
	"math"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
)

// The codes of the network's own warnings.
const (
	RankDeficient = "rank_deficient"
	PoorFit       = "poor_fit"
)

// report judges the network by the design of the sample.
func (t *task) report(ctx context.Context, hidden *layer, output outputLayer, design linalg.Matrix) (engine.Report, error) {
	unseen, err := t.unseen(ctx, hidden, output, design)
	if err != nil {
		return engine.Report{}, err
	}
	var seen, blind marks
	mark(design, output.weights, t.sample, &seen)
	mark(design, t.blindWeights(hidden), t.sample, &blind)

	report := engine.Report{Rows: t.shape.Rows, Converged: !output.unfinished, Iterations: output.epochs, Figures: map[string]float64{}}
	poor := unseen.squaredError > 0.99*blind.squaredError && blind.squaredError > 0
	if t.Classes != nil {
		report.Figures["training_accuracy"], report.Figures["unseen_accuracy"] = seen.right/seen.weight, unseen.right/unseen.weight
		poor = unseen.right <= blind.right
	} else {
		report.Figures["training_rmse"] = math.Sqrt(output.squaredError / t.weight / float64(t.Outputs))
		report.Figures["unseen_rmse"] = math.Sqrt(unseen.squaredError / unseen.weight / float64(t.Outputs))
	}
	if t.params.Solver == SVD {
		report.Figures["rank"], report.Figures["condition"] = float64(output.rank), output.condition
		// Normalized Gaussians sum to the bias, so one dimension is always missing.
		full := output.weights.Rows
		if hidden.Normalized {
			full--
		}
		if output.rank < full && t.params.WidthRule != Auto {
			report.Warn(RankDeficient, "the activations and the bias have rank %d of %d, so the smallest weights that fit were chosen; "+
				"fewer centers, or another width, would do as well", output.rank, full)
		}
	}
	if output.unfinished {
		report.Warn(engine.NotConverged, "the perceptron had not converged after %d epochs, and its best weights were kept; "+
			"raise epochs, or use the svd solver", output.epochs)
	}
	if poor {
		report.Warn(PoorFit, "on unseen rows the network does no better than ignoring the features; try standardize, width auto or ridge auto")
	}
	t.spread.WarnOfScale(&report, t.shape)
	return report, nil
}

// unseen estimates the marks on new rows, given the centers and their widths.
func (t *task) unseen(ctx context.Context, hidden *layer, output outputLayer, design linalg.Matrix) (marks, error) {
	switch {
	case t.params.Solver == Perceptron:
		return t.crossValidate(ctx, hidden, func(ctx context.Context, hidden *layer, rows engine.Rows) (linalg.Matrix, error) {
			found, err := t.perceptron(ctx, hidden, engine.NewTable(rows.Shape(), rows))
			return found.weights, err
		})
	case t.crowded(hidden):
		return t.crossValidate(ctx, hidden, t.quickWeights)
	}
	factor, err := output.factor.Regular(ctx, t.floor())
	if err != nil {
		return marks{}, err
	}
	return t.leaveOneOut(ctx, design, factor)
}

// blindWeights give every row the mean outputs.
func (t *task) blindWeights(hidden *layer) linalg.Matrix {
	weights := linalg.New(1+len(hidden.Widths), t.Outputs)
	copy(weights.Row(0), t.means)
	return weights
}

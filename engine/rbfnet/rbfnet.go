// Package rbfnet is the radial basis function network: a hidden layer of
// Gaussians exp(-|x-c|²/2σ²), and linear outputs with a bias.
//
// Its arrays are centers, widths (σ of each center), weights (a row for each
// center, a column for each target or class) and bias. Its operations are
// predict, transform (the activations), and class_scores or gradient.
package rbfnet

import (
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"math"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/lsq"
	"github.com/basis/basis/engine/kmeans"
)

func init() { gob.Register(Params{}) }

// Placement is a way to choose centers.
type Placement string

// The placements.
const (
	KMeans Placement = "kmeans"
	Random Placement = "random" // distinct rows
)

// Rule is a way to choose a number.
type Rule string

// The rules for the width. The ridge has only Auto.
const (
	Auto     Rule = "auto"     // by the error on unseen rows
	Textbook Rule = "textbook" // d/√(2M), for M centers at most d apart
	Nearest  Rule = "nearest"  // for each center, from its two nearest
)

// Solver is a way to find the output weights.
type Solver string

// The solvers.
const (
	SVD        Solver = "svd"        // least squares, by the pseudo-inverse
	Perceptron Solver = "perceptron" // for targets, the delta rule
)

// Params are the parameters of an RBF network.
type Params struct {
	Centers      int           // by default 100, or a quarter of the rows if that is fewer
	Placement    Placement     // by default KMeans
	Init         engine.Matrix // the centers, to be used as they are; optional
	Normalized   bool          // divide each Gaussian by the sum of all
	Width        float64       // σ
	WidthRule    Rule          // by default Auto, unless Width is set
	Solver       Solver        // by default SVD
	Ridge        *float64      // the penalty on squared weights, but not on the bias; by default 0
	RidgeRule    Rule
	Epochs       int     // the perceptron's most passes; by default 200
	LearningRate float64 // the perceptron's first step size; by default 0.5
	Seed         uint64
}

// MapPoints implements [engine.Initialized].
func (p Params) MapPoints(through func(engine.Matrix) (engine.Matrix, error)) (_ engine.Algorithm, err error) {
	if p.Init.Rows() > 0 {
		p.Init, err = through(p.Init)
	}
	return p, err
}

// Fit places the centers, sets their widths, and then solves for the weights.
func (p Params) Fit(ctx context.Context, data engine.Dataset) (*engine.Model, error) {
	shape := data.Shape()
	if err := p.check(shape); err != nil {
		return nil, err
	}
	exactly := p.Centers > 0
	p = p.withDefaults(shape.Rows)
	if err := p.reserve(ctx, shape); err != nil {
		return nil, err
	}
	task, err := newTask(ctx, p, data)
	if err != nil {
		return nil, err
	}
	centers, err := p.place(ctx, data, exactly)
	if err != nil {
		return nil, err
	}
	hidden, err := task.hiddenLayer(ctx, centers)
	if err != nil {
		return nil, err
	}
	sample, err := task.designOf(ctx, hidden, task.sample)
	defer sample.Return()
	if err != nil {
		return nil, err
	}
	output, err := task.train(engine.Phase(ctx, "weights"), hidden, data, sample)
	if err != nil {
		return nil, err
	}
	report, err := task.report(engine.Phase(ctx, "validation"), hidden, output, sample)
	if err != nil {
		return nil, err
	}

	model, err := p.chosen(hidden, output).Load(engine.State{Classes: task.Classes, Arrays: []engine.Array{
		engine.Grid("centers", shape.Columns, centers.Cells()),
		engine.Vector("widths", hidden.Widths),
		engine.Grid("weights", task.Outputs, output.weights.Cells()[task.Outputs:]),
		engine.Vector("bias", output.weights.Row(0)),
	}})
	if err != nil {
		return nil, err
	}
	model.Report = report
	return model, nil
}

func (p Params) check(shape engine.Shape) error {
	switch given := p.Init.Rows(); {
	case shape.Labeled == (shape.Targets > 0):
		return engine.BadData("an RBF network needs either targets or labels, and not both")
	case shape.Rows < 2:
		return engine.BadData("an RBF network needs at least 2 rows, and the dataset has %d", shape.Rows)
	case p.Centers < 0 || given == 0 && p.Centers > shape.Rows:
		return engine.BadParameter("centers", "is %d, and must be from 1 to the %d rows", p.Centers, shape.Rows)
	case given > 0 && p.Centers > 0 && p.Centers != given:
		return engine.BadParameter("centers", "is %d, and init has %d rows; leave centers unset", p.Centers, given)
	case given > 0 && p.Placement != "":
		return engine.BadParameter("placement", "cannot go with init, which gives the centers")
	case p.Placement != "" && p.Placement != KMeans && p.Placement != Random:
		return engine.BadParameter("placement", "is %q, and must be kmeans or random", p.Placement)
	case p.Width != 0 && !(p.Width >= narrowest && p.Width <= 1/narrowest):
		return engine.BadParameter("width", "is %g, and must be from %g to %g", p.Width, narrowest, 1/narrowest)
	case p.WidthRule != "" && (p.Width != 0 || p.WidthRule != Auto && p.WidthRule != Textbook && p.WidthRule != Nearest):
		return engine.BadParameter("width", "must be one of a number, auto, textbook and nearest")
	}
	return cmp.Or(p.checkSolver(), shape.CheckPoints("init", p.Init))
}

func (p Params) checkSolver() error {
	switch {
	case p.Solver != "" && p.Solver != SVD && p.Solver != Perceptron:
		return engine.BadParameter("solver", "is %q, and must be svd or perceptron", p.Solver)
	case p.Ridge != nil && !(*p.Ridge >= 0 && *p.Ridge <= engine.MaxFloat64Cell):
		return engine.BadParameter("ridge", "is %g, and must be from 0 to %g", *p.Ridge, engine.MaxFloat64Cell)
	case p.RidgeRule != "" && (p.Ridge != nil || p.RidgeRule != Auto):
		return engine.BadParameter("ridge", "must be either a number or auto")
	case p.Solver == Perceptron && (p.Ridge != nil || p.RidgeRule != ""):
		return engine.BadParameter("ridge", "applies only to the svd solver")
	case p.Solver != Perceptron && p.Epochs != 0:
		return engine.BadParameter("epochs", "applies only to the perceptron solver")
	case p.Solver != Perceptron && p.LearningRate != 0:
		return engine.BadParameter("learning_rate", "applies only to the perceptron solver")
	case p.Epochs < 0:
		return engine.BadParameter("epochs", "is %d, and must be at least 1", p.Epochs)
	case !(p.LearningRate >= 0 && p.LearningRate <= 1):
		return engine.BadParameter("learning_rate", "is %g, and must be above 0 and at most 1", p.LearningRate)
	}
	return nil
}

func (p Params) withDefaults(rows int) Params {
	p.Centers, p.Solver = cmp.Or(p.Centers, p.Init.Rows(), min(100, rows, max(4, rows/4))), cmp.Or(p.Solver, SVD)
	if p.Init.Rows() == 0 {
		p.Placement = cmp.Or(p.Placement, KMeans)
	}
	if p.Width == 0 {
		p.WidthRule = cmp.Or(p.WidthRule, Auto)
	}
	if p.Solver == Perceptron {
		p.Epochs, p.LearningRate = cmp.Or(p.Epochs, 200), cmp.Or(p.LearningRate, 0.5)
	}
	return p
}

// chosen fills in what the fit chose.
func (p Params) chosen(hidden *layer, output outputLayer) Params {
	p.Centers, p.Init = len(hidden.Widths), engine.Matrix{}
	if p.WidthRule != Nearest {
		p.Width, p.WidthRule = hidden.Widths[0], ""
	}
	if p.Solver == SVD {
		p.Ridge, p.RidgeRule = &output.ridge, ""
	}
	return p
}

// commonClasses are reserved for before the labels have been seen.
const commonClasses = 32

func (p Params) reserve(ctx context.Context, shape engine.Shape) error {
	need := p.memory(ctx, shape, cmp.Or(shape.Targets, commonClasses))
	if p.Placement == KMeans {
		need += kmeans.Params{Clusters: p.Centers}.Memory(ctx, shape)
	}
	return engine.Reserve(ctx, need, fmt.Sprintf("%d centers of %d columns", p.Centers, shape.Columns), "ask for fewer centers")
}

func (p Params) memory(ctx context.Context, shape engine.Shape, outputs int) engine.Bytes {
	unknowns, threads := p.Centers+1, engine.Threads(ctx)
	factors := min(threads, shape.Rows/shape.BlockRows()+1) + int(math.Log2(float64(shape.Rows/shape.BlockRows()+1)))/2
	return engine.Float64s(min(shape.Rows, sampleSize(p.Centers)), 2*shape.Columns+2*unknowns+4*outputs) +
		engine.Float64s(4*p.Centers+threads*2*batchRows, shape.Columns) +
		engine.Bytes(factors)*lsq.AddMemory(unknowns, outputs) + lsq.SolveMemory(unknowns, outputs)
}

// outputLayer is what a solver finds.
type outputLayer struct {
	weights linalg.Matrix // the bias, then a row for each center

	// From least squares.
	factor    *lsq.Factor // with the ridge
	ridge     float64
	rank      int
	condition float64

	// From the perceptron.
	epochs     int
	unfinished bool

	squaredError float64 // over the training rows, unless the perceptron classes them
}

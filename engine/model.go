package engine

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/basis/basis/engine/internal/simd"
)

// Operation is something that a model does to rows.
type Operation string

// The operations.
const (
	Predict     Operation = "predict"
	Transform   Operation = "transform"
	Inverse     Operation = "inverse"
	Reconstruct Operation = "reconstruct"
	Score       Operation = "score"
	ClassScores Operation = "class_scores"
	Gradient    Operation = "gradient" // for each target in turn, a column for each feature

	// Pullback turns gradients with respect to an affine transform's outputs
	// into gradients with respect to its inputs. Only pipelines use it.
	Pullback Operation = "pullback"
)

// Model is a fitted algorithm. It is immutable, and safe for concurrent use.
type Model struct {
	Params Algorithm // with every automatic choice filled in
	State
	Report    Report     // set by Fit, not by Load
	Operators []Operator // the first is the default, and takes the features
	Points    []string   // the arrays whose rows are points in the space of the features
}

// Output is the kind of an operator's result.
type Output uint8

// An operator gives numbers, or else one index for each row.
const (
	Numbers Output = iota
	ClusterIndex
	ClassIndex
)

// Operator is how a model carries out one operation.
type Operator struct {
	Operation Operation
	Inputs    int
	Outputs   int
	Output    Output
	Names     []string // of the outputs, unless they follow from the features, targets or classes
	Run       func(context.Context, Batch) error
}

// Batch is a few hundred rows at most, for an operator to work on in one
// thread. A row's result must not depend on the rows beside it.
type Batch struct {
	In      Matrix
	Out     []float64 // to be overwritten, row by row
	First   int       // the number of the first row in the request, for messages
	Exclude []int     // valid and distinct components, for Reconstruct
}

// Request chooses what Apply does. The zero value is the model's default.
type Request struct {
	Operation Operation
	Exclude   []int // components for Reconstruct to leave out, counted from 0
	First     int   // the number of the first row, for messages
}

// Result has one of its fields set, according to the operator's [Output].
type Result struct {
	Values   Matrix // in the precision of the input
	Clusters []int32
	Labels   []string
}

// Numbered returns the names prefix0, prefix1, and so on.
func Numbered(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i)
	}
	return names
}

// Named reports whether columns have names, and not just the positions that stand in
// for them. Numbers that start from 1000 or more, as years do, are names.
func Named(columns []string) bool {
	return len(columns) > 0 && len(columns[0]) > 3 || slices.ContainsFunc(columns, func(name string) bool { return strings.Trim(name, "0123456789") != "" })
}

// Columns returns the number of features.
func (m *Model) Columns() int { return m.Operators[0].Inputs }

// Operator returns the operator for op, the default for "", or nil.
func (m *Model) Operator(op Operation) *Operator {
	for i := range m.Operators {
		if op == "" || m.Operators[i].Operation == op {
			return &m.Operators[i]
		}
	}
	return nil
}

// batchRows shares a few hundred rows evenly among the threads. A batch stays in
// cache, and is a multiple of the product tile's height.
func batchRows(ctx context.Context, rows int) int {
	const step, fewest, most = 12, 96, 240
	each := (rows + Threads(ctx) - 1) / Threads(ctx)
	return min(max((each+step-1)/step*step, fewest), most)
}

// Apply carries out an operation on rows.
func (m *Model) Apply(ctx context.Context, rows Matrix, req Request) (Result, error) {
	op := m.Operator(req.Operation)
	if err := m.check(op, rows, req); err != nil {
		return Result{}, err
	}
	var result Result
	switch n := rows.Rows(); op.Output {
	case Numbers:
		result.Values = NewMatrix(n, op.Outputs, rows.Precision())
	case ClusterIndex:
		result.Clusters = make([]int32, n)
	case ClassIndex:
		result.Labels = make([]string, n)
	}
	err := ParallelRanges(ctx, rows.Rows(), batchRows(ctx, rows.Rows()), func(lo, hi int) error {
		batch := Batch{In: rows.Slice(lo, hi), First: req.First + lo, Exclude: req.Exclude}
		if err := batch.In.Check("features", batch.First); err != nil {
			return err
		}
		if result.Values.F64 != nil {
			batch.Out = result.Values.Slice(lo, hi).F64
		} else {
			batch.Out = simd.Borrow[float64]((hi - lo) * op.Outputs)
			defer simd.Return(batch.Out)
		}
		if err := op.Run(ctx, batch); err != nil {
			return err
		}
		return m.deliver(result, lo, hi, batch)
	})
	if err != nil {
		return Result{}, err
	}
	return result, nil
}

// deliver puts a batch's output into its rows of the result.
func (m *Model) deliver(result Result, lo, hi int, batch Batch) error {
	switch {
	case result.Clusters != nil:
		for i, index := range batch.Out {
			result.Clusters[lo+i] = int32(index)
		}
	case result.Labels != nil:
		for i, index := range batch.Out {
			result.Labels[lo+i] = m.Classes[int(index)]
		}
	default:
		values := result.Values.Slice(lo, hi)
		simd.Convert(values.F32, batch.Out)
		if Finite(values.F64) && Finite(values.F32) {
			return nil
		}
		for i := range hi - lo {
			if row := values.Slice(i, i+1); !Finite(row.F64) || !Finite(row.F32) {
				return BadData("the result for row %d overflows; the row is far outside the data of the fit", batch.First+i)
			}
		}
	}
	return nil
}

func (m *Model) check(op *Operator, rows Matrix, req Request) error {
	switch {
	case op == nil:
		return &Error{Kind: ErrOperation, Message: fmt.Sprintf("the model has no operation %q", req.Operation)}
	case rows.Columns != op.Inputs:
		return BadData("%s takes rows of %d columns, and these have %d", op.Operation, op.Inputs, rows.Columns)
	case len(rows.F64)+len(rows.F32) != rows.Rows()*rows.Columns:
		return rows.Check("features", req.First)
	case len(req.Exclude) > 0 && op.Operation != Reconstruct:
		return BadParameter("exclude", "applies to reconstruct, not to %s", op.Operation)
	}
	for i, component := range req.Exclude {
		if n := m.Operator(Transform).Outputs; component < 0 || component >= n {
			return BadParameter("exclude", "names component %d, but the model's are 0 to %d", component, n-1)
		}
		if slices.Contains(req.Exclude[:i], component) {
			return BadParameter("exclude", "names component %d twice", component)
		}
	}
	return nil
}

// Reconstructor returns the usual Reconstruct: there and back, with the
// excluded components set to zero in between.
func Reconstructor(transform, inverse Operator) Operator {
	run := func(ctx context.Context, b Batch) error {
		k := transform.Outputs
		scores := simd.Borrow[float64](b.In.Rows() * k)
		defer simd.Return(scores)
		if err := transform.Run(ctx, Batch{In: b.In, Out: scores, First: b.First}); err != nil {
			return err
		}
		for row := range slices.Chunk(scores, k) {
			for _, component := range b.Exclude {
				row[component] = 0
			}
		}
		return inverse.Run(ctx, Batch{In: Matrix{Columns: k, F64: scores}, Out: b.Out, First: b.First})
	}
	return Operator{Operation: Reconstruct, Inputs: transform.Inputs, Outputs: inverse.Outputs, Run: run}
}

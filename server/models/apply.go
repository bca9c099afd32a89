package models

import (
	"context"
	"slices"
	"strings"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/pipeline"
	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/server/datasets"
	"github.com/basis/basis/server/fault"
	"github.com/basis/basis/wire"
)

const (
	operationPrefix = "OPERATION_"
	// workingBytes bounds the memory of one call's intermediate results.
	workingBytes = 32 << 20
	// textFraming is the tag and length of a string in a message.
	textFraming = 4
)

// signature is what every call of one operation needs, worked out once.
type signature struct {
	pipeline.Signature
	names      []string // of the outputs, unless they are too many to send
	nameBytes  int
	classBytes int // of the longest class
	rowsAtOnce int
}

func (m *Model) signature(operation basisv1.Operation) (*signature, error) {
	if known, ok := m.signatures.Load(operation); ok {
		return known.(*signature), nil
	}
	var op engine.Operation
	if operation != basisv1.Operation_OPERATION_UNSPECIFIED {
		op = engine.Operation(strings.ToLower(strings.TrimPrefix(operation.String(), operationPrefix)))
	}
	if columns := len(m.Pipeline.Features) * len(m.Pipeline.Targets); op == engine.Gradient && columns > datasets.MaxFeatures {
		return nil, fault.LimitExceeded.Errorf("a gradient would have %d columns, and the limit is %d; fit fewer targets at a time", columns, datasets.MaxFeatures)
	}
	found, err := m.Pipeline.Signature(op)
	if err != nil {
		return nil, err
	}
	s := &signature{Signature: found, classBytes: longest(m.Description.Classes), rowsAtOnce: max(1, int(workingBytes/m.Pipeline.RowBytes()))}
	if size := textBytes(found.Outputs); size <= datasets.MaxSchemaBytes {
		s.names, s.nameBytes = found.Outputs, size
	}
	m.signatures.Store(operation, s)
	return s, nil
}

func textBytes(texts []string) (size int) {
	for _, text := range texts {
		size += len(text) + textFraming
	}
	return size
}

func longest(texts []string) (size int) {
	for _, text := range texts {
		size = max(size, len(text)+textFraming)
	}
	return size
}

// Applier carries out one operation on the rows of one call, in their order.
type Applier struct {
	*signature
	model   *Model
	request engine.Request
	given   int   // the number of named columns, or 0
	picks   []int // which of them the model takes, unless it takes all as they come
}

// Applier prepares an operation on rows whose columns have the given names, which may be none.
func (m *Model) Applier(operation basisv1.Operation, columns []string, exclude []uint32) (*Applier, error) {
	s, err := m.signature(operation)
	if err != nil {
		return nil, err
	}
	a := &Applier{signature: s, model: m, request: engine.Request{Operation: s.Operation}, given: len(columns)}
	for _, component := range exclude {
		a.request.Exclude = append(a.request.Exclude, int(component))
	}
	if len(columns) > 0 && !slices.Equal(columns, s.Inputs) {
		a.picks, err = match(columns, s.Inputs)
	}
	return a, err
}

// match finds the wanted columns among those given. If the names on either side
// are only numbers, and do not match, columns go by position.
func match(given, wanted []string) ([]int, error) {
	if len(given) != len(wanted) && !engine.Named(given) {
		return nil, fault.InvalidData.Errorf("the rows have %d columns without names, and the model takes %d", len(given), len(wanted))
	}
	const repeated = -1
	places := make(map[string]int, len(given))
	for i, name := range given {
		if _, seen := places[name]; seen {
			i = repeated
		}
		places[name] = i
	}
	picks := make([]int, len(wanted))
	for i, name := range wanted {
		place, ok := places[name]
		switch {
		case !ok && len(given) == len(wanted) && (!engine.Named(given) || !engine.Named(wanted)):
			return nil, nil
		case !ok:
			return nil, fault.InvalidData.Errorf("the rows have no column %.80q, which the model needs; it takes %.600s", name, strings.Join(wanted, ", "))
		case place == repeated:
			return nil, fault.InvalidData.Errorf("the column name %.80q is used twice; give the columns distinct names, or the model's own order", name)
		}
		picks[i], places[name] = place, repeated
	}
	return picks, nil
}

// Names returns the names of the results' columns.
func (a *Applier) Names() []string { return a.names }

// rowBytes bounds the size of one row's result.
func (a *Applier) rowBytes(features *basisv1.Matrix) int {
	const varint = 5
	switch a.Output {
	case engine.ClusterIndex:
		return varint
	case engine.ClassIndex:
		return a.classBytes
	}
	return len(a.Outputs) * wire.RowBytes(features) / int(features.Columns)
}

// Apply returns the results of a chunk of sound shape, if they fit in one reply.
func (a *Applier) Apply(ctx context.Context, c *basisv1.Chunk) (*basisv1.Result, error) {
	rows := wire.Rows(c.Features)
	if size := rows*a.rowBytes(c.Features) + textBytes(c.Ids) + a.nameBytes; size > replyBytes {
		return nil, fault.ReplyTooLarge.Errorf("the results of %d rows take %v, more than a message holds; use StreamApply, or send fewer rows",
			rows, engine.Bytes(size))
	}
	features, err := a.pick(datasets.MatrixOf(c.Features))
	if err != nil {
		return nil, err
	}
	var all engine.Result
	for lo := 0; lo == 0 || lo < rows; lo += a.rowsAtOnce {
		hi := min(lo+a.rowsAtOnce, rows)
		some, err := a.model.Pipeline.Apply(ctx, features.Slice(lo, hi), a.request)
		if err != nil {
			return nil, err
		}
		if a.request.First += hi - lo; lo > 0 {
			some = engine.Result{Values: all.Values.Append(some.Values), Clusters: append(all.Clusters, some.Clusters...), Labels: append(all.Labels, some.Labels...)}
		}
		all = some
	}
	result := &basisv1.Result{Labels: all.Labels, Clusters: wire.FromBytes[uint32](wire.AsBytes(all.Clusters)), Ids: c.Ids}
	if values := all.Values; values.F32 != nil {
		result.Values = wire.Like(c.Features, values.Columns, values.F32)
	} else if a.Output == engine.Numbers {
		result.Values = wire.Like(c.Features, values.Columns, values.F64)
	}
	return result, nil
}

// ApplyInPieces is Apply for a chunk of any size: it cuts it so that each result makes a good message.
func (a *Applier) ApplyInPieces(ctx context.Context, c *basisv1.Chunk, deliver func(piece *basisv1.Chunk, result *basisv1.Result) error) error {
	rows, step := wire.Rows(c.Features), max(1, wire.ChunkBytes/(a.rowBytes(c.Features)+longest(c.Ids)))
	for lo := 0; lo < rows; lo += step {
		piece := wire.SliceChunk(c, lo, min(lo+step, rows))
		result, err := a.Apply(ctx, piece)
		if err != nil {
			return err
		}
		if err := deliver(piece, result); err != nil {
			return err
		}
	}
	return nil
}

func (a *Applier) pick(m engine.Matrix) (engine.Matrix, error) {
	switch {
	case a.given > 0 && a.given != m.Columns:
		return m, fault.InvalidRequest.Errorf("column_names has %d names, and the rows have %d columns", a.given, m.Columns)
	case a.picks == nil:
		return m, nil
	}
	return engine.Matrix{Columns: len(a.picks), F64: pickCells(m.F64, m.Columns, a.picks), F32: pickCells(m.F32, m.Columns, a.picks)}, nil
}

func pickCells[T wire.Float](cells []T, columns int, picks []int) []T {
	if cells == nil {
		return nil
	}
	picked := make([]T, 0, len(cells)/columns*len(picks))
	for row := range slices.Chunk(cells, columns) {
		for _, column := range picks {
			picked = append(picked, row[column])
		}
	}
	return picked
}

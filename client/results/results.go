// Package results turns the server's replies into blocks that package table can write, with each
// result beside the text of the row that it belongs to.
package results

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/basis/basis/client"
	"github.com/basis/basis/client/table"
	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/wire"
)

// Blocks is a stream of rows to write. An error ends it.
type Blocks = iter.Seq2[table.Block, error]

// A Request is what to do with a model.
type Request struct {
	Model     *basisv1.Model
	Operation basisv1.Operation // by default the model's
	Exclude   []uint32
	Dataset   string // the stored rows to read, where there is no table
	ByName    bool   // whether the server must match a table's columns to the model's by name
}

// Header returns the request as StreamApply takes it. The input may be nil.
func (r Request) Header(input *table.Table) *client.ApplyHeader {
	header := &client.ApplyHeader{
		Model: r.Model.Name, ModelUid: r.Model.Uid, Operation: r.Operation, Exclude: r.Exclude, Dataset: r.Dataset,
	}
	if r.ByName {
		header.ColumnNames = input.Features
	}
	return header
}

// Predicts reports whether the results are targets, classes or cluster numbers.
func (r Request) Predicts() bool {
	const predict = basisv1.Operation_OPERATION_PREDICT
	return r.Operation == predict || r.Operation == basisv1.Operation_OPERATION_UNSPECIFIED && r.Model.DefaultOperation == predict
}

// OfTable applies a model to the rows of a table. The text of each row stays on this side, and so
// do its targets and label, against which the results are entered in score, unless that is nil.
func OfTable(ctx context.Context, c *client.Client, r Request, input *table.Table, score *Score) Blocks {
	return func(yield func(table.Block, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		waiting := newBacklog()
		features := func(yield func(*basisv1.Chunk, error) bool) {
			for batch, err := range input.Batches(ctx) {
				if err == nil {
					err = waiting.push(ctx, batch)
				}
				if !yield(&basisv1.Chunk{Features: batch.Chunk.GetFeatures()}, err) {
					return
				}
				wire.Recycle(batch.Chunk.GetFeatures().GetRaw())
			}
		}
		var names []string
		for reply, err := range c.StreamApply(ctx, r.Header(input), features) {
			if err != nil {
				yield(table.Block{}, err)
				return
			}
			if reply.Result == nil {
				names = resultNames(reply.ColumnNames, slices.Concat(input.Text, input.Targets), r)
				continue
			}
			rows, err := waiting.take(rowsOf(reply.Result))
			if err == nil && score != nil {
				score.add(rows, reply.Result)
			}
			if !yield(join(input.Text, rows.text, names, reply.Result, r), err) || err != nil {
				return
			}
		}
	}
}

// OfDataset applies a model to the stored dataset that the request names.
func OfDataset(ctx context.Context, c *client.Client, r Request) Blocks {
	return func(yield func(table.Block, error) bool) {
		input, err := c.Datasets.GetDataset(ctx, &basisv1.GetDatasetRequest{Name: r.Dataset})
		if err != nil {
			yield(table.Block{}, err)
			return
		}
		var names []string
		for reply, err := range c.StreamApply(ctx, r.Header(nil), nil) {
			if err != nil {
				yield(table.Block{}, err)
				return
			}
			if reply.Result == nil {
				names = reply.ColumnNames
				continue
			}
			block := join(nil, nil, names, reply.Result, r)
			if ids := reply.Result.Ids; len(ids) > 0 {
				block = join([]string{cmp.Or(input.Dataset.GetSchema().GetId(), "id")}, [][]string{ids}, names, reply.Result, r)
			}
			if !yield(block, nil) {
				return
			}
		}
	}
}

// resultNames keeps a prediction's name apart from that of the true class or target.
func resultNames(names, taken []string, r Request) []string {
	for i, name := range names {
		if r.Predicts() && slices.Contains(taken, name) {
			names[i] = "predicted_" + name
		}
	}
	return names
}

func rowsOf(result *basisv1.Result) int {
	return wire.Rows(result.Values) + len(result.Labels) + len(result.Clusters)
}

// join puts a result after columns of text.
func join(textNames []string, text [][]string, names []string, result *basisv1.Result, r Request) table.Block {
	block := table.Block{TextNames: textNames, Text: text, ValueNames: names, Values: result.Values, Flat: r.Predicts()}
	switch {
	case len(result.Labels) > 0:
		return table.Block{TextNames: slices.Concat(textNames, names), Text: append(text, result.Labels)}
	case len(result.Clusters) > 0:
		numbers := make([]float64, len(result.Clusters))
		for i, cluster := range result.Clusters {
			numbers[i] = float64(cluster)
		}
		block.Values, block.Integers = wire.Raw(1, numbers), true
	}
	return block
}

package results

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/basis/basis/client"
	"github.com/basis/basis/client/table"
	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/wire"
)

// Download returns a dataset's rows: id, label, features, targets and weight.
func Download(ctx context.Context, c *client.Client, request *basisv1.DownloadDatasetRequest) Blocks {
	return func(yield func(table.Block, error) bool) {
		var schema *basisv1.Schema
		for reply, err := range c.Download(ctx, request) {
			if err != nil {
				yield(table.Block{}, err)
				return
			}
			if schema = cmp.Or(schema, reply.GetDataset().GetSchema()); reply.Chunk != nil && !yield(blockOf(reply.Chunk, schema), nil) {
				return
			}
		}
	}
}

func blockOf(chunk *basisv1.Chunk, schema *basisv1.Schema) table.Block {
	features, targets := schema.GetFeatures(), schema.GetTargets()
	if len(features) == 0 {
		features = Positions(int(chunk.Features.Columns))
	}
	for i := len(targets); i < int(chunk.Targets.GetColumns()); i++ {
		targets = append(targets, "target"+strconv.Itoa(i))
	}
	b := table.Block{ValueNames: slices.Concat(features, targets), Values: chunk.Features}
	if len(chunk.Ids) > 0 {
		b.TextNames, b.Text = append(b.TextNames, cmp.Or(schema.GetId(), "id")), append(b.Text, chunk.Ids)
	}
	if len(chunk.Labels) > 0 {
		b.TextNames, b.Text = append(b.TextNames, cmp.Or(schema.GetLabel(), "label")), append(b.Text, chunk.Labels)
	}
	if len(chunk.Weights) > 0 {
		b.ValueNames = append(b.ValueNames, cmp.Or(schema.GetWeight(), "weight"))
	}
	if width := len(b.ValueNames); width > int(chunk.Features.Columns) {
		rows, values := wire.Rows(chunk.Features), []float64(nil)
		parts := [][]float64{wire.Values[float64](chunk.Features), wire.Values[float64](chunk.Targets), chunk.Weights}
		for left := rows; left > 0; left-- {
			for i := range parts {
				values = append(values, cut(&parts[i], 1, left)...)
			}
		}
		b.Values = wire.Raw(width, values)
	}
	return b
}

// Array returns the rows of a learned array.
func Array(ctx context.Context, c *client.Client, model *basisv1.Model, name string) Blocks {
	return func(yield func(table.Block, error) bool) {
		for rows, err := range c.ReadArray(ctx, model, name) {
			block := table.Block{ValueNames: ArrayColumns(model, name, int(rows.GetColumns())), Values: rows, Flat: true}
			if !yield(block, err) {
				return
			}
		}
	}
}

// ArrayColumns names the columns of a learned array: by the model's features where it has one for each.
func ArrayColumns(model *basisv1.Model, array string, columns int) []string {
	features := model.GetSchema().GetFeatures()
	base, inInputUnits := strings.CutPrefix(array, "input_")
	byFeature := slices.Contains([]string{"centers", "components", "unmixing", "means", "within", "between", "within_root", "between_root"}, base)
	switch {
	case byFeature && columns == len(features) && (inInputUnits || model.GetSpec().GetThrough() == ""):
		return features
	case columns == 1 && !byFeature:
		return []string{array}
	}
	return Positions(columns)
}

// Positions returns the names of columns that have none: 0, 1, 2, ...
func Positions(columns int) []string {
	names := make([]string, columns)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	return names
}

// Timer times one fit, and then each operation of its model, in the engine
// alone. It is the Basis side of bench/width.py, which gives it a job as JSON
// and reads the seconds back as JSON.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"runtime"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/basis/basis/client/table"
	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/pca"
	"github.com/basis/basis/engine/pipeline"
	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/server/algorithms"
	"github.com/basis/basis/server/datasets"
)

type job struct {
	Spec          json.RawMessage // a FitSpec
	Through       int             // components of a PCA to go through, whose fit is timed too
	Rows, Queries string          // files
	Roles         table.Options
}

func main() {
	var j job
	must(json.NewDecoder(os.Stdin).Decode(&j))
	ctx, message := context.Background(), new(basisv1.FitSpec)
	must(protojson.Unmarshal(j.Spec, message))
	algorithm, err := algorithms.Params(message, engine.Matrix{})
	must(err)
	rows, queries := read(ctx, j.Rows, j.Roles), read(ctx, j.Queries, table.Options{}).Features

	var model *pipeline.Pipeline
	seconds := map[engine.Operation]float64{"fit": fastest(func() {
		data, err := engine.InMemory(rows)
		must(err)
		spec := pipeline.Spec{Algorithm: algorithm, Standardize: message.Standardize}
		if j.Through > 0 {
			spec.Through, err = pipeline.Fit(ctx, data, pipeline.Spec{Algorithm: pca.Params{Components: j.Through}})
			must(err)
		}
		model, err = pipeline.Fit(ctx, data, spec)
		must(err)
	})}
	apply := func(op engine.Operation, input engine.Matrix) engine.Matrix {
		result, err := model.Apply(ctx, input, engine.Request{Operation: op})
		must(err)
		return result.Values
	}
	for _, op := range model.Operations() {
		input := queries
		if op == engine.Inverse {
			input = apply(engine.Transform, queries)
		}
		seconds[op] = fastest(func() { apply(op, input) })
	}
	must(json.NewEncoder(os.Stdout).Encode(seconds))
}

func read(ctx context.Context, path string, roles table.Options) (rows engine.Rows) {
	file, err := table.Open([]string{path}, roles)
	must(err)
	defer file.Close()
	for chunk, err := range file.Chunks(ctx) {
		must(err)
		rows = rows.Append(datasets.RowsOf(chunk))
	}
	return rows
}

// fastest repeats as width.py does: up to three times, while that takes under 2 s.
func fastest(work func()) float64 {
	best, began := time.Hour, time.Now()
	for round := 0; round < 3 && time.Since(began) < 2*time.Second; round++ {
		if best > 10*time.Millisecond {
			runtime.GC() // so that a large result reuses memory, as it does in Python
		}
		start := time.Now()
		work()
		best = min(best, time.Since(start))
	}
	return best.Seconds()
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

package enginetest

import (
	"bytes"
	"context"
	"encoding/gob"
	"io"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/pipeline"
)

func sameFit(t *testing.T, how string, got, want *pipeline.Pipeline) {
	t.Helper()
	if !reflect.DeepEqual(got.Last().State, want.Last().State) || !reflect.DeepEqual(got.Last().Report, want.Last().Report) {
		t.Errorf("%s: the fit differs\n got %+v\nwant %+v", how, got.Last().Report, want.Last().Report)
	}
}

func (s Subject) sameBits(t *testing.T) {
	rows := s.training()
	want := s.fit(t, Dataset(t, rows), false)
	for chunk, threads := range map[int]int{1: 1, 7: 8} {
		var parts []engine.Part
		for lo := 0; lo < rows.Len(); lo += chunk {
			parts = append(parts, rows.Slice(lo, min(lo+chunk, rows.Len())))
		}
		ctx := engine.WithPool(t.Context(), engine.NewPool(threads))
		got, err := pipeline.Fit(ctx, engine.NewTable(rows.Shape(), parts...), pipeline.Spec{Algorithm: s.Algorithm})
		Must(t, err)
		sameFit(t, "in chunks", got, want)

		if streamer, ok := s.Algorithm.(engine.Streamer); ok && s.Rows > streamer.StreamAfter(s.Columns) {
			stream := engine.NewStream(rows.Shape(), func() (next engine.Rows, err error) {
				if len(parts) == 0 {
					return next, io.EOF
				}
				next, parts = parts[0].(engine.Rows), parts[1:]
				return next, nil
			})
			sameFit(t, "as a standardized stream", s.fit(t, stream, true), s.fit(t, Dataset(t, rows), true))
		}
	}
	if !reflect.DeepEqual(rows, s.training()) {
		t.Error("the fit changed its input")
	}
}

// distant runs passes as another machine would: they and their partials go
// through gob, and there is no cache.
type distant struct{ engine.Dataset }

func (d distant) Run(ctx context.Context, pass engine.Pass) (engine.Partial, error) {
	pass, err := travel(pass)
	if err != nil {
		return nil, err
	}
	return d.Dataset.Run(ctx, distantPass{pass})
}

type distantPass struct{ engine.Pass }

func (p distantPass) Map(ctx context.Context, block engine.Block) (engine.Partial, error) {
	block.Cache = nil
	partial, err := p.Pass.Map(ctx, block)
	if err != nil {
		return nil, err
	}
	return travel(partial)
}

func travel[T any](value T) (arrived T, err error) {
	var wire bytes.Buffer
	if err := gob.NewEncoder(&wire).Encode(&value); err != nil {
		return arrived, err
	}
	return arrived, gob.NewDecoder(&wire).Decode(&arrived)
}

func (s Subject) serialization(t *testing.T) {
	data := Dataset(t, s.training())
	sameFit(t, "serialized", s.fit(t, distant{data}, true), s.fit(t, data, true))
}

func (s Subject) reload(t *testing.T) {
	fitted := s.fit(t, Dataset(t, s.training()), true)
	var stages []*engine.Model
	for _, stage := range fitted.Stages {
		state, err := travel(stage.State)
		Must(t, err)
		loaded, err := stage.Params.Load(state)
		Must(t, err)
		stages = append(stages, loaded)
	}
	loaded, err := pipeline.New(stages, fitted.Features, fitted.Targets)
	Must(t, err)
	if !reflect.DeepEqual(results(t, loaded, s.unseen()), results(t, fitted, s.unseen())) {
		t.Error("the loaded model answers differently")
	}
}

func (s Subject) damagedState(t *testing.T) {
	model := Fit(t, s.Algorithm, s.training())
	for i, original := range model.Arrays {
		for name, damage := range map[string]func(*engine.Array){
			"missing":   func(a *engine.Array) { a.Name = "other" },
			"truncated": func(a *engine.Array) { a.Values = a.Values[1:] },
			"NaN":       func(a *engine.Array) { a.Values[0] = math.NaN() },
			"negative":  func(a *engine.Array) { a.Values[0] = -1e9 },
			"zero":      func(a *engine.Array) { clear(a.Values) },
			"shorter": func(a *engine.Array) {
				a.Values = a.Values[len(a.Values)/a.Shape[0]:]
				a.Shape[0]--
			},
		} {
			state, err := travel(model.State)
			Must(t, err)
			damage(&state.Arrays[i])
			// Damage may go unnoticed in an array that is only for reading, but never crashes.
			err = engine.Guard(func() error {
				loaded, err := model.Params.Load(state)
				for j := 0; err == nil && j < len(loaded.Operators); j++ {
					op := loaded.Operators[j]
					_, err = loaded.Apply(t.Context(), Normal(1, 3, op.Inputs), engine.Request{Operation: op.Operation})
				}
				return err
			})
			if err != nil && !refusal(err) {
				t.Errorf("%s %s: %v", name, original.Name, err)
			}
		}
	}
	_, err := model.Params.Load(engine.State{})
	Refusal(t, err, "")
}

func (s Subject) independentRows(t *testing.T) {
	fitted := s.fit(t, Dataset(t, s.training()), false)
	for _, precision := range []engine.Precision{engine.Float64, engine.Float32} {
		rows := s.sample(3, 300, s.Columns).Features.As(precision)
		together := results(t, fitted, rows)
		for _, i := range []int{0, 7, 299} {
			for op, alone := range results(t, fitted, rows.Slice(i, i+1)) {
				all := together[op]
				Close(t, string(op), alone.Values.F64, all.Values.Slice(i, i+1).F64, 1e-10)
				if all.Clusters != nil && alone.Clusters[0] != all.Clusters[i] || all.Labels != nil && alone.Labels[0] != all.Labels[i] {
					t.Errorf("%s of row %d depends on the rows beside it", op, i)
				}
			}
		}
	}
	for _, op := range fitted.Operations() {
		signature, err := fitted.Signature(op)
		Must(t, err)
		if len(signature.Outputs) != fitted.Last().Operator(op).Outputs || slices.Contains(signature.Outputs, "") {
			t.Errorf("%s names its outputs %q", op, signature.Outputs)
		}
	}
}

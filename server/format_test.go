package server_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/basis/basis/client"
	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/server"
	"github.com/basis/basis/server/algorithms"
	"github.com/basis/basis/server/safetensors"
	"github.com/basis/basis/wire"
)

// Each folder under testdata/formats is what a release stored, and is never changed.
var recordFormat = flag.Bool("record-format", false, "add the current storage format to testdata/formats")

// storedModels has a model of every algorithm, and of every kind that keeps other arrays.
// They are well conditioned, so that every processor gives their answers.
var storedModels = []string{
	`{"pca":{"components":2,"whiten":true}}`,
	`{"kmeans":{"clusters":3},"through":"0","standardize":true}`,
	`{"kmeans":{"clusters":3,"metric":"METRIC_COSINE"}}`,
	`{"rbf_network":{"centers":5,"normalized":true}}`,
	`{"rbf_interpolator":{"kernel":"KERNEL_MATERN","width":0.5}}`,
	`{"rbf_interpolator":{"neighbors":12}}`,
	`{"spline":{"smoothing":0.1,"extrapolate":"EXTRAPOLATE_CUBIC"}}`,
	`{"kernel_pca":{}}`,
	`{"kernel_pca":{"kernel":"KERNEL_POLYNOMIAL","landmarks":10}}`,
	`{"lda":{"shrinkage":0.1}}`,
	`{"factor_analysis":{"components":2,"rotation":"ROTATION_PROMAX","scores":"SCORES_BARTLETT"}}`,
	`{"ica":{"method":"METHOD_INFOMAX"}}`,
	`{"mds":{}}`,
	`{"mds":{"metric":"METRIC_MANHATTAN"}}`,
	`{"isomap":{}}`,
	`{"isomap":{"landmarks":10}}`,
	`{"lle":{}}`,
}

// recording is what a server said of the store beside it. Messages are in binary.
type recording struct {
	Datasets map[string][]byte // a Chunk by name
	Models   map[string][]byte // a Model by name
	Calls    [][2][]byte       // an ApplyRequest and its Result
}

func TestEveryReleasedFormatOpens(t *testing.T) {
	current := filepath.Join("testdata", "formats", safetensors.Format)
	if _, err := os.Stat(current); err != nil && *recordFormat {
		record(t, current)
	} else if err != nil {
		t.Fatalf("%v; run this test with -record-format", err)
	}
	for _, folder := range must(filepath.Glob("testdata/formats/*")) {
		t.Run(filepath.Base(folder), func(t *testing.T) { replay(t, folder) })
	}
}

func decode[T any, M interface {
	*T
	proto.Message
}](encoded []byte) M {
	message := M(new(T))
	return must(message, proto.Unmarshal(encoded, message))
}

func replay(t *testing.T, folder string) {
	var said recording
	data := t.TempDir()
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(folder, "answers.json"))), &said))
	must(0, os.CopyFS(data, os.DirFS(filepath.Join(folder, "store"))))
	f := start(t, server.Config{Data: data})

	for name, rows := range said.Datasets {
		f.equal(must(f.rowsOf(name)), decode[basisv1.Chunk](rows))
	}
	for name, encoded := range said.Models {
		got, want := must(f.Model(f.ctx, name)), decode[basisv1.Model](encoded)
		// Arrays that are derived on loading depend on the processor's rounding; the calls below cover them.
		got.Arrays, want.Arrays = got.Arrays[:1], want.Arrays[:1]
		f.equal(got, want)
		must(f.Import(f.ctx, &client.ImportHeader{}, bytes.NewReader(must(f.export(name)))))
	}
	for _, call := range said.Calls {
		request, want := decode[basisv1.ApplyRequest](call[0]), decode[basisv1.Result](call[1])
		got := must(f.Models.Apply(f.ctx, request)).Result
		near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(1, math.Abs(b)) }
		if !slices.EqualFunc(wire.Values[float64](got.Values), wire.Values[float64](want.Values), near) ||
			!slices.Equal(got.Labels, want.Labels) || !slices.Equal(got.Clusters, want.Clusters) {
			t.Errorf("%v of model %s is %v, and was %v", request.Operation, request.Model, got, want)
		}
	}
	if fit := must(f.awaitEnd("queued")); fit.Model.GetReport().GetRows() != 40 {
		t.Errorf("the fit that was waiting ended as %v", fit)
	}
}

func record(t *testing.T, folder string) {
	f := startAcceptOnly(t, filepath.Join(folder, "store"))
	said := recording{Datasets: map[string][]byte{}, Models: map[string][]byte{}}
	for name, rows := range map[string]*basisv1.Chunk{
		"everything": everything(1, 40),
		"float32":    {Features: wire.Raw(2, []float32{1, 2, 3, 4})},
	} {
		must(f.beginUpload(&client.UploadHeader{Name: name}).send(rows).finish(wire.Rows(rows.Features)))
		said.Datasets[name] = must(proto.Marshal(rows))
	}
	for i, text := range storedModels {
		rows := rowsFor(algorithms.Name(spec(text)), 40)
		model := must(f.fitInline(strconv.Itoa(i), text, rows))
		said.Models[model.Name] = must(proto.Marshal(model))
		for _, op := range model.Operations {
			request := &basisv1.ApplyRequest{Model: model.Name, Operation: op, Features: noise(3, 2, int(model.FeatureCount)).Features}
			if op == basisv1.Operation_OPERATION_INVERSE {
				request.Operation = basisv1.Operation_OPERATION_TRANSFORM
				request.Features, request.Operation = must(f.Models.Apply(f.ctx, request)).Result.Values, op
			}
			said.Calls = append(said.Calls, [2][]byte{must(proto.Marshal(request)), must(proto.Marshal(must(f.Models.Apply(f.ctx, request)).Result))})
		}
	}
	must(f.submit("queued", `{"pca":{}}`, "everything"))
	f.drain()
	f.ok(os.WriteFile(filepath.Join(folder, "answers.json"), must(json.Marshal(said)), 0o600))
}

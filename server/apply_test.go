package server_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc"

	"github.com/basis/basis/client"
	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/server"
	"github.com/basis/basis/server/fault"
	"github.com/basis/basis/wire"
)

// fitAxes stores a PCA whose transform of (x, y) is (x, y).
func (f *fixture) fitAxes() *basisv1.Model {
	return must(f.Models.Fit(f.ctx, parse[basisv1.FitRequest](`{"name":"m","replace":true,"spec":{"pca":{}},"schema":{"features":["x","y"]},
		"chunk":{"features":{"columns":2,"values":[2,0, -2,0, 0,1, 0,-1]}}}`))).Model
}

func TestApplyKeepsTheEncodingAndMatchesNames(t *testing.T) {
	f := start(t, server.Config{})
	f.fitAxes()
	for _, features := range []*basisv1.Matrix{{Columns: 2, Values: []float64{3, 4}}, wire.Raw(2, []float64{3, 4}), wire.Raw(2, []float32{3, 4})} {
		reply := must(f.Models.Apply(f.ctx, &basisv1.ApplyRequest{Model: "m", Features: features, Ids: []string{"a"}}))
		f.equal(reply.Result, &basisv1.Result{Values: features, Ids: []string{"a"}})
	}
	apply := func(fields string) ([]float64, error) {
		reply, err := f.Models.Apply(f.ctx, parse[basisv1.ApplyRequest](`{"model":"m",`+fields+`}`))
		return reply.GetResult().GetValues().GetValues(), err
	}
	const two, three = `"features":{"columns":2,"values":[3,4]}`, `"features":{"columns":3,"values":[4,9,3]}`
	for fields, want := range map[string][]float64{
		three + `,"columnNames":["y","other","x"]`:                 {3, 4},
		two + `,"columnNames":["0","1"]`:                           {3, 4},
		two + `,"operation":"OPERATION_RECONSTRUCT","exclude":[0]`: {0, 4},
		`"features":{"columns":2}`:                                 nil,
	} {
		if got := must(apply(fields)); !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-15 }) {
			t.Errorf("%s: got %v", fields, got)
		}
	}
	f.refused(only(apply(two+`,"columnNames":["x","z"]`)), fault.InvalidData, `no column "y"`)
	f.refused(only(apply(three+`,"columnNames":["x","y","x"]`)), fault.InvalidData, "twice")
	f.refused(only(apply(three+`,"columnNames":["x","y"]`)), fault.InvalidRequest, "2 names")
	f.refused(only(apply(three)), fault.InvalidData, "2 columns")
	f.refused(only(apply(two+`,"operation":"OPERATION_GRADIENT"`)), fault.UnsupportedOperation, "transform")
	f.refused(only(apply(two+`,"operation":99`)), fault.UnsupportedOperation, "99")
	f.refused(only(apply(two+`,"modelUid":"old"`)), fault.ModelChanged, "not old")
	f.refused(only(apply(`"features":{"columns":2,"values":[3,"NaN"]}`)), fault.InvalidData, "row 0, column 1")
}

func TestLargeResultsNeedTheStream(t *testing.T) {
	f, rows := start(t, server.Config{}), noise(1, 9000, 1)
	must(f.fitInline("m", `{"kmeans":{"clusters":100,"maxIterations":1}}`, rows))
	request := &basisv1.ApplyRequest{Model: "m", Features: rows.Features, Operation: basisv1.Operation_OPERATION_TRANSFORM}
	f.refused(only(f.Models.Apply(f.ctx, request)), fault.ReplyTooLarge, "StreamApply")
	distances := wire.Values[float64](must(f.Apply(f.ctx, request)).Result.Values)
	centres := must(f.Model(f.ctx, "m")).Arrays[0].Values
	for i, x := range wire.Values[float64](rows.Features) {
		if got, want := distances[100*i+7], math.Abs(x-centres[7]); math.Abs(got-want) > 1e-9 {
			t.Fatalf("row %d: got %v, want %v", i, got, want)
		}
	}
}

func applyChunk(c *basisv1.Chunk) *basisv1.StreamApplyRequest {
	return &basisv1.StreamApplyRequest{Message: &basisv1.StreamApplyRequest_Chunk{Chunk: c}}
}

func TestStreamKeepsOneModel(t *testing.T) {
	f, rows := start(t, server.Config{}), noise(1, 5, 2)
	model := f.fitAxes()
	stream := must(f.Models.StreamApply(f.ctx))
	f.ok(stream.Send(parse[basisv1.StreamApplyRequest](`{"header":{"model":"m"}}`)))
	must(stream.Recv())
	must(f.fitInline("m", `{"kmeans":{"clusters":1}}`, rows))
	must(f.Models.DeleteModel(f.ctx, &basisv1.DeleteModelRequest{Name: "m"}))
	f.ok(stream.Send(applyChunk(rows)))
	f.equal(must(stream.Recv()), &basisv1.StreamApplyResponse{ModelUid: model.Uid, Result: &basisv1.Result{Values: rows.Features}})
	f.ok(stream.Send(applyChunk(&basisv1.Chunk{Features: wire.Raw(2, []float64{math.Inf(1), 0})})))
	f.refused(only(stream.Recv()), fault.InvalidData, "row 5, column 0")
}

func TestApplyFromADatasetIntoAnother(t *testing.T) {
	f, rows := start(t, server.Config{}), everything(1, segmentRows+9)
	must(f.upload("in", rows))
	must(f.fit("pca", `{"pca":{"components":2}}`, "in"))
	must(f.fit("lda", `{"lda":{}}`, "in"))
	store := func(model string, op basisv1.Operation) *basisv1.Chunk {
		header := &client.ApplyHeader{Model: model, Operation: op, Dataset: "in", Output: &basisv1.StreamApplyRequest_Output{Name: "out", Replace: true}}
		for _, err := range f.StreamApply(f.ctx, header, nil) {
			f.ok(err)
		}
		return must(f.rowsOf("out"))
	}
	want := everything(1, segmentRows+9)
	want.Features = must(f.apply("pca", rows)).Result.Values
	f.equal(store("pca", basisv1.Operation_OPERATION_TRANSFORM), want)
	want.Features = rows.Features
	want.Labels = must(f.Models.Apply(f.ctx, &basisv1.ApplyRequest{Model: "lda", Features: rows.Features, Operation: basisv1.Operation_OPERATION_PREDICT})).Result.Labels
	f.equal(store("lda", basisv1.Operation_OPERATION_PREDICT), want)
}

func TestClientThatSendsEverythingFirstDoesNotHang(t *testing.T) {
	f := start(t, server.Config{StallTimeout: 20 * time.Millisecond}, grpc.WithStaticStreamWindowSize(64<<10))
	f.fitAxes()
	stream, chunk := must(f.Models.StreamApply(f.ctx)), applyChunk(noise(1, 60_000, 2))
	f.ok(stream.Send(parse[basisv1.StreamApplyRequest](`{"header":{"model":"m"}}`)))
	for range 20 {
		f.ok(stream.Send(chunk))
	}
	f.refused(only(readAll(stream, stream.CloseSend())), fault.StreamStalled, "read them while sending")
}

func TestStreamLimits(t *testing.T) {
	f := start(t, server.Config{Streams: 1})
	first := f.beginUpload(&client.UploadHeader{UploadToken: "t"}).send(noise(1, segmentRows, 1))
	f.eventually("the first stream is at work", func() bool { return f.storedRows("t") > 0 })
	f.refused(only(f.beginUpload(&client.UploadHeader{}).end()), fault.Busy, "--streams")
	must(first.finish(segmentRows))

	f = start(t, server.Config{IdleTimeout: 20 * time.Millisecond})
	f.refused(only(must(f.Models.StreamFit(f.ctx)).Recv()), fault.StreamStalled, "sent nothing")
}

func TestModelCacheIsBounded(t *testing.T) {
	f, metrics := startWithMetrics(t, server.Config{Memory: 1 << 20})
	rows := &basisv1.Chunk{Features: wire.Raw(1, []float64{0, 1, 2}), Targets: wire.Raw(1, []float64{0, 1, 2})}
	var names []string
	for range 30 {
		names = append(names, must(f.fitInline("", `{"spline":{}}`, rows)).Name)
	}
	for _, name := range names {
		f.equal(must(f.apply(name, rows)).Result.Values, rows.Targets)
	}
	if size := metrics("basis_model_cache_bytes"); size == 0 || size > float64(f.config.CacheBytes()) {
		t.Errorf("the cache holds %v bytes", size)
	}
}

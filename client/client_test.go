package client_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/basis/basis/client"
	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/server"
	"github.com/basis/basis/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A fixture is a client of a server on loopback that can be restarted.
type fixture struct {
	*client.Client
	folder, addr string
	stop         func()
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{folder: t.TempDir(), addr: "127.0.0.1:0"}
	f.start()
	f.Client = must(client.New(f.addr, client.Config{}))
	t.Cleanup(func() {
		f.Close()
		f.stop()
	})
	return f
}

func (f *fixture) start() {
	listener := must(net.Listen("tcp", f.addr))
	s := must(server.New(server.Config{Data: f.folder, SegmentBytes: 256 << 10}))
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan struct{})
	go func() {
		_ = s.Serve(ctx, listener) // it may be closed before it starts
		close(served)
	}()
	f.addr, f.stop = listener.Addr().String(), func() {
		s.Close()
		cancel()
		<-served
	}
}

func (f *fixture) restart() {
	f.stop()
	f.start()
}

func noise(n int) []float64 {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float64, n)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	return values
}

func pca() *basisv1.FitSpec {
	return &basisv1.FitSpec{Algorithm: &basisv1.FitSpec_Pca{Pca: &basisv1.PcaParams{}}}
}

func kmeans(params *basisv1.KMeansParams) *basisv1.FitSpec {
	return &basisv1.FitSpec{Algorithm: &basisv1.FitSpec_Kmeans{Kmeans: params}}
}

// interrupted yields chunks, and calls interrupt before the last one of each reading.
func interrupted(chunks []*basisv1.Chunk, interrupt func(reading int)) client.Rows {
	reading := 0
	return func(yield func(*basisv1.Chunk, error) bool) {
		reading++
		for i, chunk := range chunks {
			if i == len(chunks)-1 {
				interrupt(reading)
			}
			if !yield(chunk, nil) {
				return
			}
		}
	}
}

func labelledChunks() (chunks []*basisv1.Chunk, values []float64, ids []string) {
	const columns, step = 10, 7001
	values = noise(8 * step * columns)
	for row := range len(values) / columns {
		ids = append(ids, fmt.Sprint("row ", row))
	}
	for row := 0; row < len(ids); row += step {
		chunks = append(chunks, &basisv1.Chunk{Features: wire.Raw(columns, values[row*columns:][:step*columns]), Ids: ids[row:][:step]})
	}
	return chunks, values, ids
}

// restartOnceStored waits until the upload under way has stored rows, and restarts the server.
func (f *fixture) restartOnceStored(t *testing.T, token *string) {
	for {
		reply, _ := f.Datasets.GetDataset(t.Context(), &basisv1.GetDatasetRequest{UploadToken: *token})
		if reply.GetDataset().GetRows() > 0 {
			f.restart()
			return
		}
		time.Sleep(time.Millisecond)
	}
}

// spy records the headers of uploads.
type spy struct {
	basisv1.DatasetServiceClient
	token   string
	offsets []uint64
}

type spiedStream struct {
	basisv1.DatasetService_UploadDatasetClient
	*spy
}

func (s *spy) UploadDataset(ctx context.Context, _ ...grpc.CallOption) (basisv1.DatasetService_UploadDatasetClient, error) {
	stream, err := s.DatasetServiceClient.UploadDataset(ctx)
	return spiedStream{stream, s}, err
}

func (s spiedStream) Send(request *basisv1.UploadDatasetRequest) error {
	if header := request.GetHeader(); header != nil {
		s.token, s.offsets = header.UploadToken, append(s.offsets, header.RowOffset)
	}
	return s.DatasetService_UploadDatasetClient.Send(request)
}

func (f *fixture) spy() *spy {
	s := &spy{DatasetServiceClient: f.Datasets}
	f.Datasets = s
	return s
}

func TestUploadResumesAfterRestarts(t *testing.T) {
	f := newFixture(t)
	seen := f.spy()
	chunks, values, ids := labelledChunks()
	must(f.Upload(t.Context(), &client.UploadHeader{Name: "d"}, interrupted(chunks, func(reading int) {
		if reading <= 2 {
			f.restartOnceStored(t, &seen.token)
		}
	})))
	if len(seen.offsets) != 3 || seen.offsets[1] == 0 {
		t.Errorf("the streams started at rows %v, want two that resume", seen.offsets)
	}
	var gotValues []float64
	var gotIDs []string
	for reply, err := range f.Download(t.Context(), &basisv1.DownloadDatasetRequest{Name: "d"}) {
		chunk := must(reply, err).GetChunk()
		gotValues, gotIDs = append(gotValues, wire.Values[float64](chunk.GetFeatures())...), append(gotIDs, chunk.GetIds()...)
	}
	if !slices.Equal(gotValues, values) || !slices.Equal(gotIDs, ids) {
		t.Errorf("the %d stored rows are not the %d that were sent", len(gotIDs), len(ids))
	}
}

func TestUploadNeverSplicesSources(t *testing.T) {
	for name, change := range map[string]func([]*basisv1.Chunk){
		"another start":  func(chunks []*basisv1.Chunk) { chunks[0] = chunks[1] },
		"another middle": func(chunks []*basisv1.Chunk) { chunks[1] = chunks[2] },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			seen := f.spy()
			chunks, _, _ := labelledChunks()
			chunks = append([]*basisv1.Chunk{wire.SliceChunk(chunks[3], 0, 1)}, chunks...)
			_, err := f.Upload(t.Context(), &client.UploadHeader{Name: "d"}, interrupted(chunks, func(reading int) {
				if reading == 1 {
					f.restartOnceStored(t, &seen.token)
					change(chunks)
				}
			}))
			_, lookup := f.Datasets.GetDataset(t.Context(), &basisv1.GetDatasetRequest{Name: "d"})
			if err == nil || status.Code(lookup) != codes.NotFound {
				t.Errorf("the upload gave %v, and its name %v", err, lookup)
			}
		})
	}
}

func TestUploadToNoServerFailsAtOnce(t *testing.T) {
	f := newFixture(t)
	f.stop()
	defer f.start()
	if _, err := f.Upload(t.Context(), nil, client.FromSlice(1, noise(1))); status.Code(err) != codes.Unavailable {
		t.Errorf("got %v", err)
	}
}

func TestFailingSourceStoresNothing(t *testing.T) {
	f := newFixture(t)
	rows := func(yield func(*basisv1.Chunk, error) bool) {
		_ = yield(&basisv1.Chunk{Features: wire.Raw(2, noise(20))}, nil) && yield(nil, io.EOF)
	}
	_, uploadErr := f.Upload(t.Context(), nil, rows)
	_, fitErr := f.Fit(t.Context(), &client.FitHeader{Spec: pca()}, rows, nil)
	if !errors.Is(uploadErr, io.EOF) || !errors.Is(fitErr, io.EOF) {
		t.Errorf("got %v and %v, want the source's error", uploadErr, fitErr)
	}
	for dataset, err := range f.ListDatasets(t.Context()) {
		t.Errorf("stored %v", must(dataset, err))
	}
	for model, err := range f.ListModels(t.Context()) {
		t.Errorf("stored %v", must(model, err))
	}
}

func TestServersErrorComesThroughALongStream(t *testing.T) {
	f := newFixture(t)
	chunk := &basisv1.Chunk{Features: wire.Raw(10, noise(100_000))}
	endless := func(yield func(*basisv1.Chunk, error) bool) {
		for yield(chunk, nil) {
			continue
		}
	}
	_, uploadErr := f.Upload(t.Context(), &client.UploadHeader{Name: "a/b"}, endless)
	_, fitErr := f.Fit(t.Context(), &client.FitHeader{Name: "a/b", Spec: pca()}, endless, nil)
	if status.Code(uploadErr) != codes.InvalidArgument || status.Code(fitErr) != codes.InvalidArgument {
		t.Errorf("got %v and %v", uploadErr, fitErr)
	}
}

func TestMalformedRows(t *testing.T) {
	f := newFixture(t)
	for _, rows := range []client.Rows{
		client.FromSlice(2, noise(3)),
		client.FromSlice(0, noise(3)),
		client.FromSeq(slices.Values([][]float64{{1, 2}, {3}, {4}})),
		client.FromChunks(&basisv1.Chunk{Features: wire.Raw(1, noise(2)), Labels: []string{"a"}}),
	} {
		if dataset, err := f.Upload(t.Context(), nil, rows); err == nil {
			t.Errorf("stored %v", dataset)
		}
	}
}

func TestSizesPastOneMessage(t *testing.T) {
	const clusters, columns = 600, 1000
	f := newFixture(t)
	centers := noise(clusters * columns)
	params := &basisv1.KMeansParams{Start: &basisv1.KMeansParams_Init{Init: wire.Raw(columns, centers)}}
	model := must(f.Fit(t.Context(), &client.FitHeader{Spec: kmeans(params)}, client.FromSlice(columns, centers), nil))
	if params.GetInit() == nil {
		t.Error("the caller's spec was changed")
	}
	for dataset, err := range f.ListDatasets(t.Context()) {
		t.Errorf("left %v", must(dataset, err))
	}
	if got := must(f.Array(t.Context(), model, "centers")); wire.Rows(got) != clusters {
		t.Errorf("got %d centres", wire.Rows(got))
	}

	var file bytes.Buffer
	must(0, f.Export(t.Context(), model.Name, &file))
	imported := must(f.Import(t.Context(), &client.ImportHeader{}, &file))
	reply := must(f.Apply(t.Context(), &basisv1.ApplyRequest{Model: imported.Name, Features: wire.Raw(columns, centers)}))
	if got := reply.Result.Clusters; len(got) != clusters || !slices.IsSorted(got) || got[clusters-1] != clusters-1 {
		t.Errorf("the centres fall into the clusters %v", got)
	}
}

func TestSmallRequestWithLargeReply(t *testing.T) {
	f := newFixture(t)
	spec := kmeans(&basisv1.KMeansParams{Clusters: new(uint32(100))})
	model := must(f.Fit(t.Context(), &client.FitHeader{Spec: spec}, client.FromSlice(1, noise(200)), nil))
	reply := must(f.Apply(t.Context(), &basisv1.ApplyRequest{
		Model: model.Name, Features: wire.Raw(1, noise(10_000)), Operation: basisv1.Operation_OPERATION_TRANSFORM,
	}))
	if wire.Rows(reply.Result.Values) != 10_000 || len(reply.ColumnNames) != 100 || reply.ModelUid != model.Uid {
		t.Errorf("got %d rows of %v", wire.Rows(reply.Result.Values), reply.ColumnNames)
	}
}

func TestWatch(t *testing.T) {
	f := newFixture(t)
	dataset := must(f.Upload(t.Context(), nil, client.FromSlice(1, []float64{1, 1, 1})))
	watch := func(spec *basisv1.FitSpec) (*basisv1.WatchFitResponse, error) {
		started := must(f.FitStored(t.Context(), &basisv1.FitRequest{Spec: spec, Datasets: []string{dataset.Name}, Background: true}, nil))
		return f.Watch(t.Context(), &basisv1.WatchFitRequest{Uid: started.Fit.Uid}, nil)
	}
	if news, err := watch(kmeans(&basisv1.KMeansParams{Clusters: new(uint32(1))})); err != nil || news.Model == nil {
		t.Errorf("got %v and %v", news, err)
	}
	if _, err := watch(pca()); client.Reason(err) != basisv1.ErrorReason_ERROR_REASON_INVALID_DATA || status.Code(err) != codes.InvalidArgument {
		t.Errorf("a fit of constant rows gave %v", err)
	}
}

func TestListsSpanPages(t *testing.T) {
	const datasets = 101
	f := newFixture(t)
	for range datasets {
		must(f.Upload(t.Context(), nil, client.FromSlice(1, noise(1))))
	}
	names := map[string]bool{}
	for dataset, err := range f.ListDatasets(t.Context()) {
		names[must(dataset, err).Name] = true
	}
	if len(names) != datasets {
		t.Errorf("listed %d", len(names))
	}
}

// New does not connect, so no address here is ever looked up or dialled.
func TestTokenStaysOffPlainNetworks(t *testing.T) {
	for _, c := range []struct {
		addr      string
		plaintext bool
		want      error
	}{
		{"localhost:1", false, nil},
		{"[::1]:1", false, nil},
		{"basis.invalid:1", false, client.ErrTokenInClear},
		{"localhost.invalid:1", false, client.ErrTokenInClear},
		{"basis.invalid:1", true, nil},
	} {
		made, err := client.New(c.addr, client.Config{Token: "secret", Plaintext: c.plaintext})
		if !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", c.addr, err, c.want)
		} else if err == nil {
			made.Close()
		}
	}
}

package server_test

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/basis/basis/client"
	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/server"
	"github.com/basis/basis/server/fault"
	"github.com/basis/basis/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("os/signal.loop")) }

// segmentRows is the length of a segment of narrow rows on a test's server.
const segmentRows = 4096

// fixture is a real server on loopback, with a client.
type fixture struct {
	*client.Client
	t       testing.TB
	ctx     context.Context
	config  server.Config
	address string
	drain   func() // as on SIGTERM; returns when the server has closed
}

// start runs a server until the test ends. It has its own folder, unless config names one.
func start(t testing.TB, config server.Config, dial ...grpc.DialOption) *fixture {
	t.Helper()
	if config.Data == "" {
		config.Data = t.TempDir()
	}
	config.SegmentBytes = cmp.Or(config.SegmentBytes, 1)
	s := must(server.New(config))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- s.Serve(ctx, listener) }()
	f := &fixture{t: t, ctx: t.Context(), config: config, address: listener.Addr().String()}
	f.drain = sync.OnceFunc(func() {
		stop()
		f.ok(<-served)
		s.Close()
	})
	t.Cleanup(f.drain)
	return f.as(client.Config{DialOptions: dial})
}

// as returns the fixture with another client.
func (f *fixture) as(config client.Config) *fixture {
	other := *f
	other.Client = must(client.New(f.address, config))
	f.t.Cleanup(func() { other.Close() })
	return &other
}

func (f *fixture) restart() *fixture {
	f.drain()
	return start(f.t, f.config)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// only returns the error of a call.
func only[T any](_ T, err error) error { return err }

func (f *fixture) ok(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func is(err error, kind fault.Kind) bool { return client.Reason(err) == kind.Reason }

// refused checks an error's reason, and that its text has some words.
func (f *fixture) refused(err error, kind fault.Kind, words string) {
	f.t.Helper()
	if !is(err, kind) || !strings.Contains(err.Error(), words) {
		f.t.Errorf("got %v (%v), want %v and %q", err, client.Reason(err), kind, words)
	}
}

func (f *fixture) equal(got, want proto.Message) {
	f.t.Helper()
	if !proto.Equal(got, want) {
		f.t.Errorf("got %.600v\nwant %.600v", got, want)
	}
}

// eventually waits for something that the server does in its own time.
func (f *fixture) eventually(what string, holds func() bool) {
	f.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatalf("it never happened that %s", what)
		}
	}
}

// parse reads a message as grpcurl's users write it.
func parse[T any, M interface {
	*T
	proto.Message
}](text string) M {
	message := M(new(T))
	return must(message, protojson.Unmarshal([]byte(text), message))
}

var spec = parse[basisv1.FitSpec, *basisv1.FitSpec]

// noise returns rows of standard normal features.
func noise(seed uint64, rows, columns int) *basisv1.Chunk {
	random, cells := rand.New(rand.NewPCG(seed, 0)), make([]float64, rows*columns)
	for i := range cells {
		cells[i] = random.NormFloat64()
	}
	return &basisv1.Chunk{Features: wire.Raw(columns, cells)}
}

// everything returns rows that set every field of a chunk. The target is the first feature squared.
func everything(seed uint64, rows int) *basisv1.Chunk {
	c := noise(seed, rows, 3)
	cells, targets := wire.Values[float64](c.Features), make([]float64, rows)
	for i := range rows {
		targets[i] = cells[3*i] * cells[3*i]
		c.Labels = append(c.Labels, strconv.FormatBool(cells[3*i] > 0))
		c.Weights, c.Ids = append(c.Weights, float64(1+i%3)), append(c.Ids, "row "+strconv.Itoa(i))
	}
	c.Targets = wire.Raw(1, targets)
	return c
}

func (f *fixture) upload(name string, rows *basisv1.Chunk) (*basisv1.Dataset, error) {
	return f.Upload(f.ctx, &client.UploadHeader{Name: name, Replace: true}, client.FromChunks(rows))
}

// download returns the rows that a request asks for, as one chunk.
func (f *fixture) download(request *basisv1.DownloadDatasetRequest) (*basisv1.Chunk, error) {
	replies, err := readAll(f.Datasets.DownloadDataset(f.ctx, request))
	all := new(basisv1.Chunk)
	var features, targets []byte
	for _, reply := range replies {
		features, targets = append(features, reply.Chunk.GetFeatures().GetRaw()...), append(targets, reply.Chunk.GetTargets().GetRaw()...)
		proto.Merge(all, reply.Chunk)
	}
	if all.Features != nil {
		all.Features.Raw = features
	}
	if all.Targets != nil {
		all.Targets.Raw = targets
	}
	return all, err
}

func (f *fixture) rowsOf(name string) (*basisv1.Chunk, error) {
	return f.download(&basisv1.DownloadDatasetRequest{Name: name})
}

func readAll[T any](stream grpc.ServerStreamingClient[T], err error) (all []*T, _ error) {
	for err == nil {
		var reply *T
		if reply, err = stream.Recv(); err == nil {
			all = append(all, reply)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return all, err
}

// fit fits stored datasets, and replaces any model of that name.
func (f *fixture) fit(name, text string, datasets ...string) (*basisv1.Model, error) {
	reply, err := f.Models.Fit(f.ctx, &basisv1.FitRequest{Name: name, Replace: true, Spec: spec(text), Datasets: datasets})
	return reply.GetModel(), err
}

func (f *fixture) fitInline(name, text string, rows *basisv1.Chunk) (*basisv1.Model, error) {
	reply, err := f.Models.Fit(f.ctx, &basisv1.FitRequest{Name: name, Replace: true, Spec: spec(text), Chunk: rows})
	return reply.GetModel(), err
}

func (f *fixture) apply(model string, rows *basisv1.Chunk) (*basisv1.ApplyResponse, error) {
	return f.Models.Apply(f.ctx, &basisv1.ApplyRequest{Model: model, Features: rows.Features})
}

func (f *fixture) export(name string) (file []byte, err error) {
	replies, err := readAll(f.Models.ExportModel(f.ctx, &basisv1.ExportModelRequest{Name: name}))
	for _, reply := range replies {
		file = append(file, reply.Data...)
	}
	return file, err
}

// objects returns the uids that have a folder on disk.
func (f *fixture) objects() (uids []string) {
	for _, entry := range must(os.ReadDir(filepath.Join(f.config.Data, "objects"))) {
		uids = append(uids, entry.Name())
	}
	return uids
}

// files returns the paths of all files beneath a folder.
func files(folder string) (paths []string) {
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	})
	return must(paths, err)
}

// uploading is an upload that a test drives message by message.
type uploading struct {
	stream basisv1.DatasetService_UploadDatasetClient
	vanish context.CancelFunc
}

func (f *fixture) beginUpload(header *client.UploadHeader) uploading {
	ctx, vanish := context.WithCancel(f.ctx)
	u := uploading{must(f.Datasets.UploadDataset(ctx)), vanish}
	u.write(&basisv1.UploadDatasetRequest{Message: &basisv1.UploadDatasetRequest_Header_{Header: header}})
	return u
}

func (u uploading) write(message *basisv1.UploadDatasetRequest) {
	_ = u.stream.Send(message) // the cause of a failure comes from end
}

func (u uploading) send(rows *basisv1.Chunk) uploading {
	for piece := range wire.Split(rows) {
		u.write(&basisv1.UploadDatasetRequest{Message: &basisv1.UploadDatasetRequest_Chunk{Chunk: piece}})
	}
	return u
}

func (u uploading) finish(rows int) (*basisv1.Dataset, error) {
	u.write(&basisv1.UploadDatasetRequest{Message: &basisv1.UploadDatasetRequest_Finish{Finish: &basisv1.Finish{Rows: uint64(rows)}}})
	return u.end()
}

func (u uploading) end() (*basisv1.Dataset, error) {
	defer u.vanish()
	reply, err := u.stream.CloseAndRecv()
	return reply.GetDataset(), err
}

// storedRows returns how far the upload with a token has got.
func (f *fixture) storedRows(token string) int {
	reply, _ := f.Datasets.GetDataset(f.ctx, &basisv1.GetDatasetRequest{UploadToken: token})
	return int(reply.GetDataset().GetRows())
}

func checksum(rows *basisv1.Chunk, count int) uint32 {
	var sum wire.Checksum
	sum.Add(wire.SliceChunk(rows, 0, count))
	return sum.Sum()
}

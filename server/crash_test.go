//go:build long

package server_test

import (
	"context"
	"math/rand/v2"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/basis/basis/client"
	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/server/fault"
	"github.com/basis/basis/wire"
)

// A writer replaces one name with version after version, each of which can be told from its content.
type writer struct {
	name string
	// write stores a version, and returns once the server has promised it.
	write func(f *fixture, version int) error
	// read checks what is visible, and returns its version, or 0 if there is none.
	read func(f *fixture) int

	acknowledged int
}

func uploader(resumed *int) *writer {
	const total = 140_000 // two segments and a bit
	ids := make([]string, total)
	rowsOf := func(version int) *basisv1.Chunk {
		rows := noise(uint64(version), total, 1)
		rows.Ids = ids
		return rows
	}
	return &writer{
		name: "upload",
		write: func(f *fixture, version int) error {
			rows, token := rowsOf(version), strconv.Itoa(version)
			offset := f.storedRows(token)
			*resumed += min(offset, 1)
			stream, err := f.Datasets.UploadDataset(f.ctx)
			if err != nil {
				return err
			}
			u := uploading{stream, func() {}}
			u.write(&basisv1.UploadDatasetRequest{Message: &basisv1.UploadDatasetRequest_Header_{Header: &client.UploadHeader{
				Name: "d", Replace: true, Schema: &basisv1.Schema{Id: token}, UploadToken: token, RowOffset: uint64(offset), Checksum: checksum(rows, offset),
			}}})
			return only(u.send(wire.SliceChunk(rows, offset, total)).finish(total))
		},
		read: func(f *fixture) int {
			reply, err := f.Datasets.GetDataset(f.ctx, &basisv1.GetDatasetRequest{Name: "d"})
			if is(err, fault.NotFound) {
				return 0
			}
			version := must(strconv.Atoi(must(reply, err).Dataset.Schema.Id))
			if !proto.Equal(must(f.rowsOf("d")), rowsOf(version)) {
				f.t.Fatalf("version %d of the dataset has other rows", version)
			}
			return version
		},
	}
}

// fitter's models are splines whose value everywhere is their version.
func fitter(name string, fit func(f *fixture, request *basisv1.FitRequest) error) *writer {
	x := noise(1, 5000, 1)
	return &writer{
		name: name,
		write: func(f *fixture, version int) error {
			y := make([]float64, 5000)
			for i := range y {
				y[i] = float64(version)
			}
			return fit(f, &basisv1.FitRequest{Name: name, Replace: true, Spec: spec(`{"spline":{}}`), Chunk: &basisv1.Chunk{Features: x.Features, Targets: wire.Raw(1, y)}})
		},
		read: func(f *fixture) int {
			if _, err := f.awaitEnd(name); is(err, fault.NotFound) {
				return 0
			} else if err != nil {
				f.t.Fatal(err)
			}
			return int(wire.Values[float64](must(f.apply(name, noise(2, 1, 1))).Result.Values)[0] + 0.5)
		},
	}
}

func TestKillsLoseNothing(t *testing.T) {
	const kills = 200
	var resumed int
	writers := []*writer{
		uploader(&resumed),
		fitter("waiting", func(f *fixture, r *basisv1.FitRequest) error { return only(f.Models.Fit(f.ctx, r)) }),
		fitter("streamed", func(f *fixture, r *basisv1.FitRequest) error {
			return only(f.Fit(f.ctx, &client.FitHeader{Name: r.Name, Replace: true, Spec: r.Spec}, client.FromChunks(r.Chunk), nil))
		}),
		fitter("background", func(f *fixture, r *basisv1.FitRequest) error {
			if _, err := f.awaitEnd(r.Name); err != nil && !is(err, fault.NotFound) { // so that versions land in order
				return err
			}
			r.Background = true
			return only(f.Models.Fit(f.ctx, r))
		}),
	}
	folder, random := t.TempDir(), rand.New(rand.NewPCG(1, 0))
	for kill := 0; ; kill++ {
		p := spawn(t, folder)
		for _, w := range writers {
			if visible := w.read(p.fixture); visible != w.acknowledged && visible != w.acknowledged+1 {
				t.Fatalf("after kill %d, %s shows version %d, and %d was acknowledged", kill, w.name, visible, w.acknowledged)
			}
		}
		if kill == kills {
			// An upload that can still be resumed keeps its files.
			p.eventually("the leftovers are swept", func() bool { return len(p.objects()) <= len(writers)+1 })
			break
		}
		var stop context.CancelFunc
		p.ctx, stop = context.WithCancel(p.ctx)
		var writing sync.WaitGroup
		for _, w := range writers {
			writing.Go(func() {
				err := w.write(p.fixture, w.acknowledged+1)
				for ; err == nil; err = w.write(p.fixture, w.acknowledged+1) {
					w.acknowledged++
				}
				if client.Reason(err) != basisv1.ErrorReason_ERROR_REASON_UNSPECIFIED {
					t.Errorf("%s: %v", w.name, err)
				}
			})
		}
		time.Sleep(time.Duration(random.Int64N(int64(120 * time.Millisecond))))
		p.signal(syscall.SIGKILL)
		stop()
		writing.Wait()
		p.Close()
	}
	t.Logf("%d kills, %d resumed uploads", kills, resumed)
	for _, w := range writers {
		t.Logf("%s: %d acknowledged", w.name, w.acknowledged)
		if w.acknowledged == 0 {
			t.Errorf("%s never got through", w.name)
		}
	}
}

package server_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/basis/basis/client"
	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/server"
	"github.com/basis/basis/server/fault"
	"github.com/basis/basis/server/store"
)

func TestEachFileOperationFailsInTurn(t *testing.T) {
	oldRows, newRows := noise(1, 9, 2), noise(2, segmentRows+1, 2)
	for name, change := range map[string]func(f *fixture, id string) error{
		"upload": func(f *fixture, id string) error {
			return only(f.beginUpload(&client.UploadHeader{Name: "d", Replace: true, UploadToken: id}).send(newRows).finish(segmentRows + 1))
		},
		"fit": func(f *fixture, id string) error {
			return only(f.Models.Fit(f.ctx, &basisv1.FitRequest{Name: "m", Replace: true, RequestId: id, Spec: spec(`{"pca":{}}`), Datasets: []string{"d"}}))
		},
		"background fit": func(f *fixture, _ string) error {
			fit, err := f.submit("m", `{"pca":{}}`, "d")
			if err == nil {
				err = only(f.Models.CancelFit(f.ctx, &basisv1.CancelFitRequest{Uid: fit.Uid}))
			}
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var countdown atomic.Int64
			var cause atomic.Value
			folder := t.TempDir()
			disk := must(store.OpenDisk(folder, 0))
			disk.Fail = func(string) error {
				if countdown.Add(-1) == 0 {
					return cause.Load().(error)
				}
				return nil
			}
			f := start(t, server.Config{Data: folder, Backend: disk})
			turn := int64(1)
			for ; countdown.Load() <= 0; turn++ {
				must(f.upload("d", oldRows))
				old := must(f.fit("m", `{"pca":{}}`, "d"))
				cause.Store([]error{syscall.EIO, syscall.ENOSPC}[turn%2])
				countdown.Store(turn)
				err := change(f, store.NewUID())
				left := countdown.Swap(0)
				if err != nil && !is(err, fault.Unavailable) && !is(err, fault.OutOfDisk) || err != nil && strings.Contains(err.Error(), folder) {
					t.Fatalf("operation %d: got %v", turn, err)
				}
				f = f.restart()
				rows, model := must(f.rowsOf("d")), must(f.Model(f.ctx, "m"))
				isNew := proto.Equal(rows, newRows)
				if !isNew && !proto.Equal(rows, oldRows) || err == nil && (name == "upload" && !isNew || name == "fit" && model.Uid == old.Uid) {
					t.Fatalf("operation %d: something was lost after %v", turn, err)
				}
				countdown.Store(min(left, 1) << 40)
			}
			t.Logf("failed each of %d operations", turn-2)
		})
	}
}

func TestQuota(t *testing.T) {
	f := start(t, server.Config{Disk: 200 << 10})
	rows := noise(1, 4*segmentRows, 1)
	must(f.upload("a", rows))
	f.refused(only(f.beginUpload(&client.UploadHeader{Name: "b"}).send(rows).finish(4*segmentRows)), fault.OutOfDisk, "quota of 200 KiB")
	f.equal(must(f.rowsOf("a")), rows)
	must(f.Datasets.DeleteDataset(f.ctx, &basisv1.DeleteDatasetRequest{Name: "a"}))
	f.eventually("there is room again", func() bool { return len(f.objects()) == 0 })
	must(f.upload("b", rows))
}

func TestDamageStaysWithItsObject(t *testing.T) {
	f, rows := start(t, server.Config{}), everything(1, segmentRows+1)
	owners := map[string]string{}
	for _, name := range []string{"a", "b"} {
		owners[must(f.beginUpload(&client.UploadHeader{Name: name}).send(rows).finish(segmentRows+1)).Uid] = "dataset " + name
		owners[must(f.fit(name, `{"pca":{}}`, name)).Uid] = "model " + name
	}
	use := func() map[string]error {
		f = f.restart()
		must(f.Models.ListModels(f.ctx, &basisv1.ListModelsRequest{}))
		return map[string]error{
			"dataset a": only(f.rowsOf("a")), "dataset b": only(f.rowsOf("b")),
			"model a": only(f.apply("a", rows)), "model b": only(f.export("b")),
		}
	}
	for _, path := range files(f.config.Data) {
		if filepath.Dir(path) == f.config.Data {
			continue // the marker, of which only the name counts
		}
		sound := must(os.ReadFile(path))
		flipped := bytes.Clone(sound)
		flipped[len(sound)*2/3] ^= 4
		owner, inObject := owners[filepath.Base(filepath.Dir(path))]
		for uid, name := range owners {
			if !inObject && bytes.Contains(sound, []byte(uid)) {
				owner = name
			}
		}
		for _, damaged := range [][]byte{flipped, sound[:len(sound)-1], nil} {
			f.ok(os.WriteFile(path, damaged, 0o600))
			if damaged == nil && inObject {
				f.ok(os.Remove(path))
			}
			for name, err := range use() {
				if name == owner {
					f.refused(err, fault.Damaged, "is damaged")
				} else {
					f.ok(err)
				}
			}
		}
		f.ok(os.WriteFile(path, sound, 0o600))
	}
}

// startDownload returns a download of a large dataset that the server cannot finish until it is read.
func startDownload(t *testing.T) (*fixture, *basisv1.Dataset, basisv1.DatasetService_DownloadDatasetClient) {
	f := start(t, server.Config{SegmentBytes: 4 << 20}, grpc.WithStaticStreamWindowSize(64<<10))
	dataset := must(f.upload("d", noise(1, 1<<20, 1)))
	stream := must(f.Datasets.DownloadDataset(f.ctx, &basisv1.DownloadDatasetRequest{Name: "d"}))
	must(stream.Recv())
	return f, dataset, stream
}

func TestReaderOutlivesReplaceAndDelete(t *testing.T) {
	f, _, stream := startDownload(t)
	must(f.upload("d", noise(2, 1, 1)))
	must(f.Datasets.DeleteDataset(f.ctx, &basisv1.DeleteDatasetRequest{Name: "d"}))
	var got []byte
	for _, reply := range must(readAll(stream, nil)) {
		got = append(got, reply.Chunk.Features.Raw...)
	}
	if !bytes.Equal(got, noise(1, 1<<20, 1).Features.Raw) {
		t.Error("the rows changed")
	}
	f.eventually("the files are gone", func() bool { return len(f.objects()) == 0 })
}

func TestFileCutShortUnderAReaderIsAnError(t *testing.T) {
	f, dataset, stream := startDownload(t)
	must(stream.Recv())
	f.ok(os.Truncate(filepath.Join(f.config.Data, "objects", dataset.Uid, "0.safetensors"), 0))
	f.refused(only(readAll(stream, nil)), fault.Damaged, "cut short")
}

func TestSweepTakesLeftovers(t *testing.T) {
	f := start(t, server.Config{SweepInterval: time.Millisecond})
	kept := must(f.upload("d", noise(1, 9, 2)))
	dead := must(must(store.OpenDisk(f.config.Data, 0)).Claim(context.Background(), store.NewUID()))
	must(dead.Create(f.ctx, "0.safetensors")).Close()
	dead.Close()
	f.eventually("only the dataset is left", func() bool { return slices.Equal(f.objects(), []string{kept.Uid}) })
}

func TestFilesArePrivate(t *testing.T) {
	f := start(t, server.Config{Data: filepath.Join(t.TempDir(), "new", "data")})
	must(f.upload("d", noise(1, 9, 2)))
	must(f.fit("m", `{"pca":{}}`, "d"))
	for _, path := range files(f.config.Data) {
		for _, p := range []string{path, filepath.Dir(path), f.config.Data} {
			if mode := must(os.Stat(p)).Mode(); mode.Perm()&0o077 != 0 {
				t.Errorf("%s has mode %v", p, mode)
			}
		}
	}
}

func TestSweepGoesOnPastStrayAndDamagedFiles(t *testing.T) {
	f := start(t, server.Config{SweepInterval: time.Millisecond})
	damaged := must(f.fitInline("m", `{"pca":{}}`, noise(1, 9, 2)))
	f.ok(os.Truncate(files(filepath.Join(f.config.Data, "model"))[0], 9))
	f.ok(os.WriteFile(filepath.Join(f.config.Data, "objects", ".DS_Store"), nil, 0o600))
	must(f.Upload(f.ctx, &client.UploadHeader{Ttl: durationpb.New(50 * time.Millisecond)}, client.FromChunks(noise(1, 9, 2))))
	f.eventually("the dataset alone is gone", func() bool { return slices.Equal(f.objects(), []string{".DS_Store", damaged.Uid}) })
}

func TestSomeoneElsesFolderIsLeftAlone(t *testing.T) {
	folder := t.TempDir()
	must(0, os.Mkdir(filepath.Join(folder, "model"), 0o700))
	if _, err := server.New(server.Config{Data: folder}); err == nil || !strings.Contains(err.Error(), `"model" that Basis did not make`) {
		t.Errorf("got %v", err)
	}
}

func TestFailedUploadGivesItsSpaceBack(t *testing.T) {
	f := start(t, server.Config{Disk: 200 << 10})
	f.refused(only(f.upload("large", noise(1, 8*segmentRows, 1))), fault.OutOfDisk, "quota")
	must(f.upload("small", noise(1, 4*segmentRows, 1)))
}

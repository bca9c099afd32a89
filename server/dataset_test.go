package server_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/basis/basis/client"
	"github.com/basis/basis/engine"
	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/server"
	"github.com/basis/basis/server/datasets"
	"github.com/basis/basis/server/fault"
	"github.com/basis/basis/wire"
)

func TestDatasetComesBackAfterARestart(t *testing.T) {
	f, rows := start(t, server.Config{}), everything(1, 2*segmentRows+5)
	stored := must(f.upload("d", rows))
	if stored.Rows != 2*segmentRows+5 || stored.ClassCount != 2 || !stored.Complete || !stored.HasIds {
		t.Errorf("got %v", stored)
	}
	f = f.restart()
	f.equal(must(f.Datasets.GetDataset(f.ctx, &basisv1.GetDatasetRequest{Name: "d"})).Dataset, stored)
	f.equal(must(f.rowsOf("d")), rows)
	part := must(f.download(&basisv1.DownloadDatasetRequest{Name: "d", RowOffset: segmentRows - 2, RowLimit: new(uint64(7))}))
	f.equal(part, wire.SliceChunk(rows, segmentRows-2, segmentRows+5))
}

func TestUploadsThatStoreNothing(t *testing.T) {
	f := start(t, server.Config{})
	begin := func() uploading {
		return f.beginUpload(&client.UploadHeader{Name: "d"}).send(noise(1, segmentRows+1, 2))
	}
	f.refused(only(begin().end()), fault.UnfinishedStream, "without finish")
	f.refused(only(begin().finish(7)), fault.UnfinishedStream, "counts 7 rows, and 4097 arrived")
	f.refused(only(begin().send(noise(1, 1, 3)).end()), fault.InvalidRequest, "from 4097 on have 3 float64 features")
	f.refused(only(begin().send(&basisv1.Chunk{Features: wire.Raw(2, []float64{0, math.NaN()})}).end()), fault.InvalidData, "row 4097, column 1")
	f.refused(only(f.beginUpload(&client.UploadHeader{}).finish(0)), fault.InvalidData, "no rows")
	f.refused(only(f.beginUpload(&client.UploadHeader{Name: "../up"}).end()), fault.InvalidRequest, "cannot be a dataset's name")
	f.refused(only(f.beginUpload(&client.UploadHeader{Schema: &basisv1.Schema{Features: []string{"a"}}}).send(noise(1, 1, 2)).end()),
		fault.InvalidRequest, "names 1 features")
	f.refused(only(f.upload("d", noise(1, 1, datasets.MaxFeatures+1))), fault.LimitExceeded, "limit is 262144")

	labelled := noise(1, engine.MaxClasses+1, 1)
	for i := range engine.MaxClasses + 1 {
		labelled.Labels = append(labelled.Labels, strconv.Itoa(i))
	}
	f.refused(only(f.upload("d", labelled)), fault.InvalidData, "classes")
	labelled.Labels[3] = strings.Repeat("x", datasets.MaxLabelBytes+1)
	f.refused(only(f.upload("d", labelled)), fault.LimitExceeded, "labels: row 3")

	if listed := must(f.Datasets.ListDatasets(f.ctx, &basisv1.ListDatasetsRequest{})); len(listed.Datasets) > 0 {
		t.Errorf("got %v", listed)
	}
}

func TestNamesAndPages(t *testing.T) {
	f := start(t, server.Config{})
	names := []string{"..", "A", "a", "a.b", strings.Repeat("z", 128)}
	for _, name := range slices.Backward(names) {
		must(f.upload(name, noise(1, 1, 1)))
	}
	f.refused(only(f.beginUpload(&client.UploadHeader{Name: "a"}).end()), fault.NameTaken, "set replace")
	var listed []string
	for request := (&basisv1.ListDatasetsRequest{PageSize: 2}); ; {
		page := must(f.Datasets.ListDatasets(f.ctx, request))
		for _, d := range page.Datasets {
			listed = append(listed, d.Name)
		}
		if request.PageToken = page.NextPageToken; request.PageToken == "" {
			break
		}
	}
	if !slices.Equal(listed, names) {
		t.Errorf("got %q", listed)
	}
	for _, name := range names {
		must(f.Datasets.DeleteDataset(f.ctx, &basisv1.DeleteDatasetRequest{Name: name}))
	}
	f.refused(only(f.Datasets.DeleteDataset(f.ctx, &basisv1.DeleteDatasetRequest{Name: "a"})), fault.NotFound, `no dataset named "a"`)
	f.eventually("the files are gone", func() bool { return len(f.objects()) == 0 })
}

func TestUploadResumes(t *testing.T) {
	const total, stored = 3*segmentRows + 9, 2 * segmentRows
	f, rows := start(t, server.Config{}), everything(1, total)
	header := func(offset int, of *basisv1.Chunk) *client.UploadHeader {
		return &client.UploadHeader{Name: "d", UploadToken: "t", RowOffset: uint64(offset), Checksum: checksum(of, offset)}
	}
	first := f.beginUpload(header(0, rows)).send(wire.SliceChunk(rows, 0, stored+100))
	f.eventually("two segments are stored", func() bool { return f.storedRows("t") == stored })
	f.refused(only(f.beginUpload(header(stored, rows)).end()), fault.UploadBusy, "another stream")
	f.refused(only(f.rowsOf("d")), fault.NotFound, "")
	first.vanish()

	f = f.restart()
	relabelled := everything(1, total)
	relabelled.Labels[5] = "other"
	f.refused(only(f.beginUpload(header(stored, relabelled)).end()), fault.UploadMismatch, "not those that are stored")
	f.refused(only(f.beginUpload(header(stored+1, rows)).end()), fault.UploadMismatch, "from row 8192")
	f.refused(only(f.beginUpload(&client.UploadHeader{Name: "e", UploadToken: "t"}).end()), fault.UploadMismatch, "another header")
	done := must(f.beginUpload(header(stored, rows)).send(wire.SliceChunk(rows, stored, total)).finish(total))
	f.equal(must(f.rowsOf("d")), rows)

	// A client that missed the reply gets it again, whichever way it asks.
	f.equal(must(f.Datasets.GetDataset(f.ctx, &basisv1.GetDatasetRequest{UploadToken: "t"})).Dataset, done)
	f.equal(must(f.beginUpload(header(total, rows)).finish(total)), done)
	f.equal(must(f.beginUpload(header(3*segmentRows, rows)).send(wire.SliceChunk(rows, 3*segmentRows, total)).finish(total)), done)
}

func TestUploadRetry(t *testing.T) {
	f, header := start(t, server.Config{}), &client.UploadHeader{RequestId: "r"}
	first := must(f.Upload(f.ctx, header, client.FromChunks(noise(1, 9, 2))))
	f.equal(must(f.Upload(f.ctx, header, client.FromChunks(noise(1, 9, 2)))), first)
	f.refused(only(f.Upload(f.ctx, header, client.FromChunks(noise(2, 9, 2)))), fault.RequestIDReused, "other content")
}

func TestTimeToLive(t *testing.T) {
	f, ttl := start(t, server.Config{SweepInterval: time.Millisecond}), durationpb.New(50*time.Millisecond)
	kept := must(f.upload("kept", noise(1, 9, 2)))
	must(f.Upload(f.ctx, &client.UploadHeader{Name: "brief", Ttl: ttl}, client.FromChunks(noise(1, 9, 2))))
	model := must(f.Models.Fit(f.ctx, &basisv1.FitRequest{Name: "brief", Ttl: ttl, Spec: spec(`{"pca":{}}`), Datasets: []string{"kept"}})).Model
	if lifetime := model.ExpireTime.AsTime().Sub(model.CreateTime.AsTime()); lifetime != ttl.AsDuration() {
		t.Errorf("the model lives for %v", lifetime)
	}
	f.eventually("only the lasting dataset is left", func() bool { return slices.Equal(f.objects(), []string{kept.Uid}) })
	f.refused(only(f.rowsOf("brief")), fault.NotFound, "")
	f.refused(only(f.apply("brief", noise(1, 1, 2))), fault.NotFound, "")
	f.refused(only(f.beginUpload(&client.UploadHeader{Ttl: durationpb.New(0)}).end()), fault.InvalidRequest, "ttl")
}

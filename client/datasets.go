package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/wire"
)

// UploadHeader says what [Client.Upload] stores. The client sets its token, row offset and checksum.
type UploadHeader = basisv1.UploadDatasetRequest_Header

// Upload stores rows as a dataset.
//
// If the connection breaks or the server restarts, Upload goes on from the rows that are safely
// stored, for as long as it makes progress within a minute. To do so it ranges over rows again,
// which must then start from the first row or yield an error.
func (c *Client) Upload(ctx context.Context, header *UploadHeader, rows Rows) (*basisv1.Dataset, error) {
	header = proto.CloneOf(cmp.Or(header, &UploadHeader{}))
	header.UploadToken, header.RowOffset = rand.Text(), 0
	dataset, err := c.upload(ctx, header, replayed(rows))
	if err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
		_, _ = c.Datasets.DeleteDataset(ctx, &basisv1.DeleteDatasetRequest{UploadToken: header.UploadToken}) // or else its rows are kept for a day
	}
	return dataset, err
}

func (c *Client) upload(ctx context.Context, header *UploadHeader, rows Rows) (*basisv1.Dataset, error) {
	var retry backoff
	for reached := false; ; {
		reply, err := deliver(ctx, c.Datasets.UploadDataset, func(send func(*basisv1.UploadDatasetRequest) error) error {
			reached = true
			return sendUpload(header, rows, send)
		})
		if err == nil || !reached { // a wrong address must fail at once
			return reply.GetDataset(), err
		}
		stored, err := c.awaitStored(ctx, header.UploadToken, &retry, err)
		if err != nil || stored.GetComplete() {
			return stored, err
		}
		if stored.GetRows() > header.RowOffset {
			retry = backoff{}
		}
		header.RowOffset = stored.GetRows()
	}
}

// replayed checks that rows starts with the same chunk each time that it is read. The server's
// checksum covers only what it stored, which may be nothing, and a source that cannot start over
// would then lose its first rows unnoticed.
func replayed(rows Rows) Rows {
	var first *uint32
	return func(yield func(*basisv1.Chunk, error) bool) {
		checked := false
		for chunk, err := range rows {
			if err == nil && !checked {
				var sum wire.Checksum
				sum.Add(chunk)
				if first, checked = cmp.Or(first, new(sum.Sum())), true; *first != sum.Sum() {
					err = errSourceChanged
				}
			}
			if !yield(chunk, err) {
				return
			}
		}
		if first != nil && !checked {
			yield(nil, errSourceChanged)
		}
	}
}

// awaitStored returns what the server has of an upload that failed with err, or nil if it has nothing.
func (c *Client) awaitStored(ctx context.Context, token string, retry *backoff, err error) (*basisv1.Dataset, error) {
	for retry.again(ctx, err) {
		c.conn.ResetConnectBackoff()
		var reply *basisv1.GetDatasetResponse
		reply, err = c.Datasets.GetDataset(ctx, &basisv1.GetDatasetRequest{UploadToken: token})
		if err == nil || status.Code(err) == codes.NotFound {
			return reply.GetDataset(), nil
		}
	}
	return nil, err
}

// sendUpload reads past the rows that are stored, and sends their checksum and then the rest.
func sendUpload(header *UploadHeader, rows Rows, send func(*basisv1.UploadDatasetRequest) error) error {
	var skipped wire.Checksum
	left, started := header.RowOffset, false
	start := func() error {
		if started || left > 0 {
			return nil
		}
		header := proto.CloneOf(header)
		header.Checksum, started = skipped.Sum(), true
		return send(&basisv1.UploadDatasetRequest{Message: &basisv1.UploadDatasetRequest_Header_{Header: header}})
	}
	if err := start(); err != nil {
		return err
	}
	finish, err := sendRows(rows, func(chunk *basisv1.Chunk) error {
		count := wire.Rows(chunk.Features)
		skip := int(min(left, uint64(count)))
		skipped.Add(wire.SliceChunk(chunk, 0, skip))
		left -= uint64(skip)
		if err := start(); err != nil || skip == count {
			return err
		}
		rest := wire.SliceChunk(chunk, skip, count)
		return send(&basisv1.UploadDatasetRequest{Message: &basisv1.UploadDatasetRequest_Chunk{Chunk: rest}})
	})
	if err != nil {
		return err
	}
	if left > 0 {
		return fmt.Errorf("%w: it now has %d rows, and %d are stored", errSourceChanged, finish.Rows, header.RowOffset)
	}
	return send(&basisv1.UploadDatasetRequest{Message: &basisv1.UploadDatasetRequest_Finish{Finish: finish}})
}

var errSourceChanged = errors.New("the upload broke, and cannot resume because its rows do not come again as before")

// Download reads a dataset. The first reply describes it, and the others hold its rows.
func (c *Client) Download(
	ctx context.Context, request *basisv1.DownloadDatasetRequest,
) iter.Seq2[*basisv1.DownloadDatasetResponse, error] {
	return receive(ctx, c.Datasets.DownloadDataset, request)
}

// ListDatasets yields every dataset, in the order of their names.
func (c *Client) ListDatasets(ctx context.Context) iter.Seq2[*basisv1.Dataset, error] {
	return pages(func(token string) ([]*basisv1.Dataset, string, error) {
		page, err := c.Datasets.ListDatasets(ctx, &basisv1.ListDatasetsRequest{PageToken: token})
		return page.GetDatasets(), page.GetNextPageToken(), err
	})
}

package server

import (
	"context"
	"errors"
	"io"
	"time"

	"google.golang.org/protobuf/proto"

	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/server/fault"
	"github.com/basis/basis/server/store"
	"github.com/basis/basis/wire"
)

type datasetService struct {
	basisv1.UnsafeDatasetServiceServer
	*Server
}

func (s datasetService) UploadDataset(stream basisv1.DatasetService_UploadDatasetServer) error {
	ctx, client := stream.Context(), s.link(stream)
	header, err := receiveHeader(ctx, client, (*basisv1.UploadDatasetRequest).GetHeader)
	if err != nil {
		return err
	}
	draft, err := s.beginUpload(ctx, header)
	if err != nil {
		return err
	}
	defer draft.Close()
	if dataset := new(basisv1.Dataset); draft.Earlier != nil && draft.Earlier.Repeat(header.Checksum, dataset) == nil && dataset.Rows == header.RowOffset {
		return client.send(&basisv1.UploadDatasetResponse{Dataset: dataset}) // resumed at its very end
	}
	account := s.memory.Open()
	defer account.Close()
	upload := s.shelf.Upload(draft, header.Schema, account, header.UploadToken != "")
	defer upload.Close()
	for err = upload.Seek(ctx, header.RowOffset, header.Checksum); err == nil; {
		var chunk *basisv1.Chunk
		if chunk, err = receiveChunk[basisv1.UploadDatasetRequest](ctx, client, upload.Rows); err == nil {
			err = upload.Append(ctx, chunk)
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	dataset, err := upload.Publish(ctx)
	if err != nil {
		return err
	}
	return client.send(&basisv1.UploadDatasetResponse{Dataset: dataset})
}

func (s datasetService) beginUpload(ctx context.Context, header *basisv1.UploadDatasetRequest_Header) (*store.Draft, error) {
	if header.UploadToken == "" && header.RowOffset > 0 {
		return nil, fault.InvalidRequest.Errorf("row_offset needs the upload_token of the upload to resume")
	}
	lasting := proto.CloneOf(header)
	lasting.UploadToken, lasting.RowOffset, lasting.Checksum = "", 0, 0
	t, err := ticket(ctx, s.store.Datasets, lasting, header.RequestId, header.UploadToken)
	if err != nil {
		return nil, err
	}
	if header.UploadToken == "" {
		return s.store.Datasets.Await(ctx, t)
	}
	// A sweep, or a stream that has just broken, lets go in a moment.
	draft, err := s.store.Datasets.AwaitUntil(ctx, t, time.After(time.Second))
	if errors.Is(err, store.ErrInUse) {
		return nil, fault.UploadBusy.Errorf("another stream is writing to this upload; try again once it has ended")
	}
	return draft, err
}

func (s datasetService) DownloadDataset(request *basisv1.DownloadDatasetRequest, stream basisv1.DatasetService_DownloadDatasetServer) error {
	client := s.link(stream)
	dataset, err := s.shelf.Open(stream.Context(), request.Name)
	if err != nil {
		return err
	}
	defer dataset.Close()
	from, to := request.RowOffset, uint64(dataset.Rows)
	if from > to {
		return fault.InvalidRequest.Errorf("row_offset is %d, and the dataset has %d rows", from, to)
	}
	if request.RowLimit != nil {
		to = from + min(to-from, *request.RowLimit)
	}
	if err := client.send(&basisv1.DownloadDatasetResponse{Dataset: dataset.Describe()}); err != nil {
		return err
	}
	return dataset.Scan(int(from), int(to), func(rows *basisv1.Chunk) error {
		for chunk := range wire.Split(rows) {
			if err := client.send(&basisv1.DownloadDatasetResponse{Chunk: chunk}); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s datasetService) GetDataset(ctx context.Context, request *basisv1.GetDatasetRequest) (*basisv1.GetDatasetResponse, error) {
	if request.UploadToken != "" {
		dataset, err := s.shelf.Progress(ctx, request.UploadToken)
		return &basisv1.GetDatasetResponse{Dataset: dataset}, err
	}
	dataset, err := s.shelf.Open(ctx, request.Name)
	if err != nil {
		return nil, err
	}
	defer dataset.Close()
	return &basisv1.GetDatasetResponse{Dataset: dataset.Describe()}, nil
}

func (s datasetService) ListDatasets(ctx context.Context, request *basisv1.ListDatasetsRequest) (*basisv1.ListDatasetsResponse, error) {
	all, next, err := page(ctx, s.store.Datasets, request.PageSize, request.PageToken, func(name string) *basisv1.Dataset {
		return &basisv1.Dataset{Name: name}
	})
	return &basisv1.ListDatasetsResponse{Datasets: all, NextPageToken: next}, err
}

func (s datasetService) DeleteDataset(ctx context.Context, request *basisv1.DeleteDatasetRequest) (*basisv1.DeleteDatasetResponse, error) {
	if request.UploadToken != "" {
		return new(basisv1.DeleteDatasetResponse), s.store.Datasets.Abandon(ctx, request.UploadToken)
	}
	return new(basisv1.DeleteDatasetResponse), s.store.Datasets.Delete(ctx, request.Name)
}

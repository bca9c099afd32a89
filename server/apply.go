package server

import (
	"context"
	"errors"
	"io"

	"github.com/basis/basis/engine"
	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/server/datasets"
	"github.com/basis/basis/server/fault"
	"github.com/basis/basis/server/models"
	"github.com/basis/basis/server/security"
	"github.com/basis/basis/wire"
)

func (s modelService) Apply(ctx context.Context, request *basisv1.ApplyRequest) (*basisv1.ApplyResponse, error) {
	model, err := s.library.Get(ctx, request.Model, request.ModelUid)
	if err != nil {
		return nil, err
	}
	applier, err := model.Applier(request.Operation, request.ColumnNames, request.Exclude)
	if err != nil {
		return nil, err
	}
	chunk := &basisv1.Chunk{Features: request.Features, Ids: request.Ids}
	if err := wire.CheckChunk(chunk); err != nil {
		return nil, fault.InvalidRequest.Errorf("%v", err)
	}
	result, err := applier.Apply(engine.WithPool(ctx, s.threads), chunk)
	return &basisv1.ApplyResponse{ModelUid: model.Description.Uid, ColumnNames: applier.Names(), Result: result}, err
}

// applyStream is one call of StreamApply.
type applyStream struct {
	*Server
	client  *link
	header  *basisv1.StreamApplyRequest_Header
	dataset *datasets.Dataset // the input, unless the client sends it
	uid     string
	applier *models.Applier
}

func (s modelService) StreamApply(stream basisv1.ModelService_StreamApplyServer) (err error) {
	ctx, a := engine.WithPool(stream.Context(), s.threads), applyStream{Server: s.Server, client: s.link(stream)}
	if a.header, err = receiveHeader(ctx, a.client, (*basisv1.StreamApplyRequest).GetHeader); err != nil {
		return err
	}
	model, err := s.library.Get(ctx, a.header.Model, a.header.ModelUid)
	if err != nil {
		return err
	}
	columns := a.header.ColumnNames
	if a.header.Dataset != "" {
		if a.dataset, err = s.shelf.Open(ctx, a.header.Dataset); err != nil {
			return err
		}
		defer a.dataset.Close()
		if len(columns) == 0 {
			columns = a.dataset.Schema.GetFeatures()
		}
	}
	a.uid = model.Description.Uid
	if a.applier, err = model.Applier(a.header.Operation, columns, a.header.Exclude); err != nil {
		return err
	}
	if a.header.Output != nil {
		return a.storeResults(ctx, columns)
	}
	return a.sendResults(ctx)
}

// run answers the header, and then delivers the results of every row.
func (a *applyStream) run(ctx context.Context, deliver func(*basisv1.Chunk, *basisv1.Result) error) error {
	if err := a.client.send(&basisv1.StreamApplyResponse{ModelUid: a.uid, ColumnNames: a.applier.Names()}); err != nil {
		return err
	}
	apply := func(chunk *basisv1.Chunk) error { return a.applier.ApplyInPieces(ctx, chunk, deliver) }
	if a.dataset != nil {
		return a.dataset.Scan(0, a.dataset.Rows, apply)
	}
	var checker datasets.Checker
	for {
		chunk, err := receiveChunk[basisv1.StreamApplyRequest](ctx, a.client, checker.Rows)
		if errors.Is(err, io.EOF) || (errors.Is(err, errUnfinished) && a.header.Output == nil) {
			return nil
		} else if err != nil {
			return err
		}
		if err := checker.Count(chunk); err != nil {
			return err
		}
		if err := apply(chunk); err != nil {
			return err
		}
	}
}

func (a *applyStream) sendResults(ctx context.Context) error {
	return a.run(ctx, func(_ *basisv1.Chunk, result *basisv1.Result) error {
		reply := &basisv1.StreamApplyResponse{ModelUid: a.uid, Result: result}
		if a.dataset != nil {
			return a.client.send(reply)
		}
		err := a.client.sendWithin(a.config.StallTimeout, reply)
		if !errors.Is(err, fault.StreamStalled) {
			return err
		}
		// The error queues behind the unread results, so a client that is stuck
		// in sending would never see it. Let it finish.
		for err = nil; err == nil; {
			_, err = receive[basisv1.StreamApplyRequest](ctx, a.client)
		}
		return fault.StreamStalled.Errorf("the client read no results for %v; read them while sending, or name an output", a.config.StallTimeout)
	})
}

func (a *applyStream) storeResults(ctx context.Context, columns []string) error {
	if err := security.CheckWrite(ctx); err != nil {
		return err
	}
	draft, err := begin(ctx, a.store.Datasets, a.header.Output, "")
	if err != nil {
		return err
	}
	defer draft.Close()
	input := a.header.Output.InputSchema
	if a.dataset != nil {
		input = a.dataset.Schema
	}
	schema := &basisv1.Schema{Features: a.applier.Names(), Targets: input.GetTargets(), Label: input.GetLabel(), Weight: input.GetWeight(), Id: input.GetId()}
	if a.applier.Output == engine.ClassIndex {
		schema.Features, schema.Label = columns, a.applier.Names()[0]
	}
	account := a.memory.Open()
	defer account.Close()
	upload := a.shelf.Upload(draft, schema, account, false)
	defer upload.Close()
	var told news
	err = a.run(ctx, func(input *basisv1.Chunk, result *basisv1.Result) error {
		if alive := (&basisv1.StreamApplyResponse{ModelUid: a.uid}); told.isDue(alive) && upload.Rows > 0 {
			a.client.offer(alive)
		}
		return upload.Append(ctx, withResult(input, result))
	})
	if err != nil {
		return err
	}
	dataset, err := upload.Publish(ctx)
	if err != nil {
		return err
	}
	return a.client.send(&basisv1.StreamApplyResponse{ModelUid: a.uid, Dataset: dataset})
}

// withResult puts a result in the place of a chunk's features, or of its labels.
func withResult(c *basisv1.Chunk, result *basisv1.Result) *basisv1.Chunk {
	switch {
	case result.Labels != nil:
		c.Labels = result.Labels
	case result.Values != nil:
		c.Features = result.Values
	default:
		c.Features = &basisv1.Matrix{Columns: 1}
		for _, cluster := range result.Clusters {
			c.Features.Values = append(c.Features.Values, float64(cluster))
		}
	}
	return c
}

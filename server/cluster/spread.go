package cluster

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"golang.org/x/sync/errgroup"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/server/jobs"
)

// scanners are the algorithms that do their work in passes. The rest gather the rows on one machine anyway.
var scanners = []string{"factor_analysis", "ica", "kernel_pca", "kmeans", "lda", "pca", "rbf_network"}

// spread is an [engine.Dataset] whose passes run on the workers.
type spread struct {
	cluster *Cluster
	job     *jobs.Job
	fit     fitID
	inputs  jobs.Inputs
	shape   engine.Shape
	bytes   int64
	plan    plan
	passes  atomic.Int64 // that have ended
}

// over returns the dataset to fit: s, or the order's own if spreading would not gain.
func (s *spread) over(order *jobs.Order) engine.Dataset {
	s.inputs, s.shape = order.Inputs, order.Data.Shape()
	for _, d := range order.Datasets {
		s.bytes += d.Bytes
	}
	if s.bytes < s.cluster.config.SpreadBytes || !slices.Contains(scanners, s.job.Status().Algorithm) {
		return order.Data
	}
	return s
}

func (s *spread) Shape() engine.Shape { return s.shape }

func (s *spread) Run(ctx context.Context, pass engine.Pass) (engine.Partial, error) {
	c, start := s.cluster, time.Now()
	id := passID{Fit: s.fit, Digest: digest(s.inputs, pass), Memory: s.job.Reserved()}
	workers, err := c.workers(ctx)
	if err != nil {
		return nil, err
	}
	if workers = max(workers, 1); s.plan.outgrownBy(workers) {
		s.plan = newPlan(s.shape.Blocks(), s.bytes, workers)
	}
	if err := save(ctx, c.config.Bucket, id.key(), pass); err != nil {
		return nil, err
	}
	if err := s.mapRanges(ctx, id); err != nil {
		return nil, err
	}
	partial, err := s.merge(ctx, id)
	if err == nil {
		number := s.passes.Add(1)
		c.config.Logger.Debug("pass ended", "uid", s.fit.UID, "pass", id.Digest, "number", number,
			"ranges", len(s.plan.Homes), "seconds", time.Since(start).Seconds())
	}
	return partial, err
}

// mapRanges starts the pass's workflow, or finds the one that an earlier try started, and adopts its plan.
func (s *spread) mapRanges(ctx context.Context, id passID) error {
	c := s.cluster
	var run client.WorkflowRun
	err := ask(ctx, func(ctx context.Context) (err error) {
		run, err = c.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID: id.workflowID(), TaskQueue: c.queue,
			WorkflowIDReusePolicy:    enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY,
			WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		}, passWorkflow, id, s.plan)
		return err
	})
	if err != nil {
		return err
	}
	defer every(ctx, time.Second, func(ctx context.Context) {
		var share float64
		if reply, err := c.temporal.QueryWorkflow(ctx, id.workflowID(), "", doneQuery); err == nil && reply.Get(&share) == nil {
			engine.Advance(ctx, int(share*float64(s.shape.Rows)), s.shape.Rows)
		}
	})()
	if err = run.Get(ctx, &s.plan); err == nil {
		return nil
	}
	if refusal := refusalIn(err); refusal != nil {
		return refusal
	}
	if errors.Is(context.Cause(ctx), jobs.ErrCancelled) {
		_ = ask(context.WithoutCancel(ctx), func(ctx context.Context) error { // or else it fails when its file is deleted
			return c.temporal.TerminateWorkflow(ctx, id.workflowID(), "", "the fit was cancelled")
		})
	}
	return outage(ctx, err)
}

func (s *spread) merge(ctx context.Context, id passID) (engine.Partial, error) {
	var merger engine.Merger
	fetches, ctx := errgroup.WithContext(ctx)
	fetches.SetLimit(2 * engine.Threads(ctx))
	for i := range s.plan.Homes {
		fetches.Go(func() error {
			return engine.Guard(func() error {
				partial, err := load[engine.Partial](ctx, s.cluster.config.Bucket, id.partialKey(s.plan.span(i)))
				if err == nil {
					merger.Add(i, partial)
				}
				return err
			})
		})
	}
	if err := fetches.Wait(); err != nil {
		return nil, err
	}
	return merger.Result(len(s.plan.Homes))
}

package engine

import (
	"context"
	"errors"
	"io"
)

// Stream is a dataset whose rows are seen once, as they arrive, and not kept.
// Only a [Streamer] can be fitted to it.
type Stream struct {
	shape Shape
	next  func() (Rows, error)
	rest  Rows       // of the last chunk
	spare chan *Rows // visited blocks; a sync.Pool would hide some from the thread that fills
}

// NewStream returns the dataset of the chunks that next gives before io.EOF.
// They have passed [Rows.Check], and each is needed only until the next call.
func NewStream(shape Shape, next func() (Rows, error)) *Stream {
	shape.Rows = UnknownRows
	return &Stream{shape: shape, next: next}
}

// Shape implements [Dataset].
func (t *Stream) Shape() Shape { return t.shape }

// Run implements [Dataset]. The calling goroutine does all the waiting for
// chunks, so a stalled sender holds none of the pool's threads.
func (t *Stream) Run(ctx context.Context, pass Pass) (Partial, error) {
	if t.next == nil {
		return nil, errors.New("engine: a stream allows only one pass")
	}
	defer func() { t.next = nil }()

	s := scan{pass: pass, shape: t.shape}
	team := newTeam(ctx)
	t.spare = make(chan *Rows, Threads(ctx))
	blocks := 0
	for more := true; more && team.ok(); {
		var rows *Rows
		team.run(func() (err error) {
			rows, more, err = t.fill()
			return err
		})
		if !team.ok() || rows.Len() == 0 {
			break
		}
		number, block := blocks, Block{Rows: *rows, First: blocks * t.shape.BlockRows()}
		blocks++
		visit := func() error {
			defer t.offer(rows)
			return s.visit(ctx, number, block)
		}
		if !team.recruit(visit) {
			team.run(visit)
		}
	}
	if err := team.wait(); err != nil {
		return nil, err
	}
	return s.Result(blocks)
}

func (t *Stream) offer(block *Rows) {
	select {
	case t.spare <- block:
	default:
	}
}

// fill copies chunks into a block, and reports whether more may follow.
func (t *Stream) fill() (block *Rows, more bool, err error) {
	size := t.shape.BlockRows()
	select {
	case block = <-t.spare:
	default:
		block = &Rows{Features: NewMatrix(size, t.shape.Columns, t.shape.Precision)}
	}
	block.Features.F64, block.Features.F32 = block.Features.F64[:0], block.Features.F32[:0]
	block.Targets.F64, block.Labels, block.Weights = block.Targets.F64[:0], block.Labels[:0], block.Weights[:0]
	for block.Len() < size {
		if t.rest.Len() == 0 {
			if t.rest, err = t.next(); errors.Is(err, io.EOF) {
				return block, false, nil
			} else if err != nil {
				return nil, false, err
			}
			t.rest.Features, t.rest.Targets = t.rest.Features.As(t.shape.Precision), t.rest.Targets.As(Float64)
		}
		n := min(size-block.Len(), t.rest.Len())
		*block = block.Append(t.rest.Slice(0, n))
		t.rest = t.rest.Slice(n, t.rest.Len())
	}
	return block, true, nil
}

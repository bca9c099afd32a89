package store

import (
	"bytes"
	"context"
	"encoding/base32"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/basis/basis/server/safetensors"
)

// The kinds of record.
const (
	modelKind   = "model"   // the names of models
	datasetKind = "dataset" // the names of datasets
	requestKind = "request" // requests that may be retried or resumed
	TaskKind    = "task"    // background fits that have not ended
	FitKind     = "fit"     // how background fits ended
)

var kinds = []string{modelKind, datasetKind, requestKind, TaskKind, FitKind}

// keyEncoding keeps the order of names, and suits file systems that ignore case.
var keyEncoding = base32.NewEncoding("0123456789abcdefghijklmnopqrstuv").WithPadding(base32.NoPadding)

func keyOf(name string) string { return keyEncoding.EncodeToString([]byte(name)) }

// Record is a value that can change, unlike an object.
type Record[T any] struct {
	Format  string    `json:"format"`
	Objects []string  `json:"objects,omitempty"` // the uids that it keeps from being removed
	Expires time.Time `json:"expires,omitzero"`  // from then on it counts as absent
	Value   T         `json:"value"`
}

// live returns the record, or nil if it has expired.
func (r *Record[T]) live() *Record[T] {
	if r == nil || (!r.Expires.IsZero() && time.Now().After(r.Expires)) {
		return nil
	}
	return r
}

// Table is the records of one kind, whose values are T as JSON.
type Table[T any] struct {
	backend Backend
	kind    string
}

// TableOf returns a table of the store.
func TableOf[T any](s *Store, kind string) Table[T] { return Table[T]{s.backend, kind} }

// Get returns a record, or nil if there is none.
func (t Table[T]) Get(ctx context.Context, name string) (*Record[T], error) {
	stored, err := t.backend.Read(ctx, t.kind, keyOf(name))
	if err != nil {
		return nil, err
	}
	record, err := t.decode(name, stored)
	return record.live(), err
}

// Update replaces a record by what change makes of it. Nil stands for no record.
func (t Table[T]) Update(ctx context.Context, name string, change func(*Record[T]) (*Record[T], error)) error {
	return t.swap(ctx, name, func(old *Record[T], unreadable error) (*Record[T], error) {
		if unreadable != nil {
			return nil, unreadable
		}
		return change(old.live())
	})
}

// Put sets a record whatever was there, or deletes it if record is nil.
func (t Table[T]) Put(ctx context.Context, name string, record *Record[T]) error {
	return t.swap(ctx, name, func(*Record[T], error) (*Record[T], error) { return record, nil })
}

// swap is Update for those who must see records that are expired or unreadable.
func (t Table[T]) swap(ctx context.Context, name string, change func(*Record[T], error) (*Record[T], error)) error {
	return t.backend.Update(ctx, t.kind, keyOf(name), func(stored []byte) ([]byte, error) {
		record, err := change(t.decode(name, stored))
		if err != nil || record == nil {
			return nil, err
		}
		record.Format = safetensors.Format
		text, err := json.Marshal(record)
		return sealed(text), err
	})
}

// Names lists the records in order, with any that have expired.
func (t Table[T]) Names(ctx context.Context) ([]string, error) {
	keys, err := t.backend.Keys(ctx, t.kind)
	var names []string
	for _, key := range keys {
		if name, err := keyEncoding.DecodeString(key); err == nil {
			names = append(names, string(name))
		}
	}
	return names, err
}

// sealed returns a line of text followed by a line with its checksum.
func sealed(text []byte) []byte {
	return fmt.Appendf(nil, "%s\n%08x\n", text, crc32.ChecksumIEEE(text))
}

func (t Table[T]) decode(name string, stored []byte) (*Record[T], error) {
	if stored == nil {
		return nil, nil
	}
	what := fmt.Sprintf("%s %q", t.kind, name)
	text, _, _ := bytes.Cut(stored, []byte("\n"))
	if !bytes.Equal(stored, sealed(text)) {
		return nil, Unreadable(what, safetensors.ErrChecksum)
	}
	record := new(Record[T])
	if json.Unmarshal(text, record) != nil || record.Format != safetensors.Format {
		return nil, Unreadable(what, safetensors.ErrFormat)
	}
	return record, nil
}

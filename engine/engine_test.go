package engine_test

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/basis/basis/engine"
	et "github.com/basis/basis/engine/internal/enginetest"
	"github.com/basis/basis/engine/internal/moments"
)

func TestEveryAlgorithmRunsTheCommonChecks(t *testing.T) {
	tests, err := filepath.Glob("*/*_test.go")
	et.Must(t, err)
	checked := map[string]bool{"pipeline": true}
	for _, test := range tests {
		source, err := os.ReadFile(test)
		et.Must(t, err)
		checked[filepath.Dir(test)] = checked[filepath.Dir(test)] || strings.Contains(string(source), ".Subject{")
	}
	sources, err := filepath.Glob("*/*.go")
	et.Must(t, err)
	for _, source := range sources {
		if !checked[filepath.Dir(source)] {
			t.Fatalf("package %s does not call enginetest.Check", filepath.Dir(source))
		}
	}
}

// tree is a partial that spells out the order of its merges.
type tree string

func (a *tree) Merge(next engine.Partial) { *a = "(" + *a + " " + *next.(*tree) + ")" }

func TestMergerIgnoresTheOrderOfArrival(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		var merger engine.Merger
		for _, number := range random.Perm(7) {
			merger.Add(number, new(tree(strconv.Itoa(number))))
		}
		got, err := merger.Result(7)
		et.Must(t, err)
		if want := tree("(((0 1) (2 3)) ((4 5) 6))"); *got.(*tree) != want {
			t.Fatalf("got %s, want %s", *got.(*tree), want)
		}
	}
}

func TestParallelKeepsToThePoolWhenNested(t *testing.T) {
	ctx := engine.WithPool(t.Context(), engine.NewPool(1))
	var order []int
	et.Must(t, engine.Parallel(ctx, 3, func(i int) error {
		return engine.Parallel(ctx, 2, func(j int) error {
			order = append(order, 2*i+j)
			return nil
		})
	}))
	if !slices.Equal(order, []int{0, 1, 2, 3, 4, 5}) {
		t.Errorf("one thread ran %v", order)
	}
}

func TestParallelStopsAtAPanic(t *testing.T) {
	var ran atomic.Int64
	err := engine.Parallel(engine.WithPool(t.Context(), engine.NewPool(4)), 1<<40, func(i int) error {
		if ran.Add(1); i == 100 {
			panic("boom")
		}
		return nil
	})
	if panicked, ok := errors.AsType[*engine.PanicError](err); !ok || panicked.Value != "boom" || !strings.Contains(panicked.Place, t.Name()) || ran.Load() <= 100 {
		t.Errorf("got %v after %d tasks", err, ran.Load())
	}
}

func TestLongFloat32SumsLoseNothing(t *testing.T) {
	const chunk, rows = 1 << 15, 1 << 25
	for _, cell := range []float32{1, 0.1} {
		ones, sent := engine.Rows{Features: engine.Matrix{Columns: 1, F32: slices.Repeat([]float32{cell}, chunk)}}, 0
		stats, err := moments.Of(t.Context(), engine.NewStream(ones.Shape(), func() (engine.Rows, error) {
			if sent += chunk; sent > rows {
				return engine.Rows{}, io.EOF
			}
			return ones, nil
		}))
		et.Must(t, err)
		et.Close(t, "rows, mean, scatter", []float64{float64(stats.Rows), stats.Mean[0], stats.Squares[0]}, []float64{rows, float64(cell), 0}, 0)
	}
}

func TestStreamPassesOnItsSendersFailure(t *testing.T) {
	rows, calls := et.Features(1, make([]float64, 5000)...), 0
	_, err := moments.Of(t.Context(), engine.NewStream(rows.Shape(), func() (engine.Rows, error) {
		if calls++; calls == 3 {
			return engine.Rows{}, context.DeadlineExceeded
		}
		return rows, nil
	}))
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestRowsMustAgreeInLength(t *testing.T) {
	two := et.Matrix(1, 1, 2)
	for words, rows := range map[string]engine.Rows{
		"whole rows":   et.Features(2, 1, 2, 3),
		"1 labels":     {Features: two, Labels: []string{"a"}},
		"3 weights":    {Features: two, Weights: []float64{1, 1, 1}},
		"of targets":   {Features: two, Targets: et.Matrix(2, 1, 2)},
		"send float64": {Features: engine.Matrix{Columns: 1, F32: []float32{1e20}}},
	} {
		et.Refusal(t, rows.Check(0), words)
	}
}

package enginetest

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/basis/basis/engine"
)

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Dataset returns rows as a dataset.
func Dataset(t testing.TB, rows engine.Rows) engine.Dataset {
	t.Helper()
	data, err := engine.InMemory(rows)
	Must(t, err)
	return data
}

// Fit fits an algorithm that must succeed.
func Fit(t testing.TB, algorithm engine.Algorithm, rows engine.Rows) *engine.Model {
	t.Helper()
	model, err := algorithm.Fit(t.Context(), Dataset(t, rows))
	Must(t, err)
	return model
}

// Apply carries out an operation that must succeed. Its values come in float64.
func Apply(t testing.TB, model Applier, op engine.Operation, rows engine.Matrix) engine.Result {
	t.Helper()
	result, err := model.Apply(t.Context(), rows, engine.Request{Operation: op})
	Must(t, err)
	result.Values = result.Values.As(engine.Float64)
	return result
}

// Refused checks that a fit fails with a refusal that has the given words.
func Refused(t testing.TB, algorithm engine.Algorithm, rows engine.Rows, words string) {
	t.Helper()
	_, err := algorithm.Fit(t.Context(), Dataset(t, rows))
	Refusal(t, err, words)
}

// Refusal checks that err is a refusal that has the given words.
func Refusal(t testing.TB, err error, words string) {
	t.Helper()
	if _, ok := errors.AsType[*engine.Error](err); !ok || !strings.Contains(err.Error(), words) {
		t.Errorf("got error %v, want a refusal with %q", err, words)
	}
}

// Warning returns the message of the model's warning with the given code, or "".
func Warning(model *engine.Model, code string) string {
	i := slices.IndexFunc(model.Report.Warnings, func(w engine.Warning) bool { return w.Code == code })
	if i < 0 {
		return ""
	}
	return model.Report.Warnings[i].Message
}

// Close checks each value to within tolerance, relative to those above 1.
func Close(t testing.TB, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Errorf("%s: got %d values, want %d", what, len(got), len(want))
		return
	}
	for i := range got {
		if !(math.Abs(got[i]-want[i]) <= tolerance*max(1, math.Abs(want[i]))) {
			t.Errorf("%s[%d] = %v, want %v within %g", what, i, got[i], want[i], tolerance)
			return
		}
	}
}

// Near is [Close] for one value.
func Near(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	Close(t, what, []float64{got}, []float64{want}, tolerance)
}

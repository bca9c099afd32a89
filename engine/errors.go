package engine

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

// The kinds of refusal, for use with [errors.Is].
var (
	ErrParameter = errors.New("bad parameter")
	ErrData      = errors.New("bad data")
	ErrOperation = errors.New("unsupported operation")
	ErrMemory    = errors.New("not enough memory")
)

// The refusals of a dataset that has nothing to fit. Each is of the kind [ErrData].
var (
	ErrNoRows   = BadData("the dataset has no rows")
	ErrNoWeight = BadData("every weight is 0; give some rows a positive weight")
	ErrNoSpread = BadData("every column is constant, so there is no direction of variance")
)

// Error is a refusal. Its message names the cause and the way out.
type Error struct {
	Kind    error
	Field   string // the parameter at fault, as the API spells it, if any
	Message string
}

func (e *Error) Error() string {
	if e.Field == "" {
		return e.Message
	}
	return e.Field + " " + e.Message
}

func (e *Error) Unwrap() error { return e.Kind }

// BadParameter refuses a parameter. The message continues a sentence that
// starts with the field's name.
func BadParameter(field, format string, args ...any) error {
	return &Error{Kind: ErrParameter, Field: field, Message: fmt.Sprintf(format, args...)}
}

// BadData refuses rows, or the arrays of a stored model.
func BadData(format string, args ...any) error {
	return &Error{Kind: ErrData, Message: fmt.Sprintf(format, args...)}
}

// PanicError is a recovered panic. Value has an Addr method if the cause was a
// fault in mapped memory.
type PanicError struct {
	Value any
	Place string // the function and line that panicked
}

// Recovered describes a panic, from the deferred function that recovered it.
func Recovered(value any) error {
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for unwinding, more := false, true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if unwinding && !strings.HasPrefix(frame.Function, "runtime.") {
			return &PanicError{value, fmt.Sprintf("%s, line %d", frame.Function, frame.Line)}
		}
		unwinding = unwinding || frame.Function == "runtime.gopanic"
	}
	return &PanicError{Value: value}
}

func (e *PanicError) Error() string { return fmt.Sprintf("panic: %v (in %s)", e.Value, e.Place) }

// Guard runs f and turns a panic or a memory fault into a [PanicError].
func Guard(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if value := recover(); value != nil {
			err = Recovered(value)
		}
	}()
	return f()
}

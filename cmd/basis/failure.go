package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/basis/basis/client"
	"github.com/basis/basis/client/summary"
	"github.com/basis/basis/client/table"
	basisv1 "github.com/basis/basis/gen/basis/v1"
)

// The exit codes, which docs/command.md lists.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitBadData     = 3
	exitNotFound    = 4
	exitConflict    = 5
	exitUnavailable = 6
	exitDenied      = 7
	exitInterrupted = 130
)

// A usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// reportFailure prints err, if there is one, and returns the exit code.
func reportFailure(cmd *cobra.Command, err error) int {
	if err == nil {
		return 0
	}
	if cmd.Context() != nil && cmd.Context().Err() != nil {
		cmd.PrintErrln("basis: interrupted")
		return exitInterrupted
	}
	lines := []string{status.Convert(err).Message()}
	if errors.As(err, new(usageError)) {
		lines = append(strings.Split(strings.TrimSpace(err.Error()), "\n"), fmt.Sprintf("See '%s --help'.", cmd.CommandPath()))
	}
	if status.Code(err) == codes.Unavailable && client.Reason(err) == basisv1.ErrorReason_ERROR_REASON_UNSPECIFIED {
		lines = append(lines, "Is a server listening at --addr, and do both ends agree on --tls?")
	}
	cmd.PrintErr("basis: ")
	for _, line := range lines {
		cmd.PrintErrln(summary.Printable(strings.TrimLeft(line, "\t")))
	}
	return exitCode(err)
}

// exitCodes has the reasons whose status code alone would mislead.
var exitCodes = map[basisv1.ErrorReason]int{
	basisv1.ErrorReason_ERROR_REASON_INVALID_DATA:       exitBadData,
	basisv1.ErrorReason_ERROR_REASON_INVALID_MODEL_FILE: exitBadData,
	basisv1.ErrorReason_ERROR_REASON_LIMIT_EXCEEDED:     exitBadData,
	basisv1.ErrorReason_ERROR_REASON_MODEL_CHANGED:      exitConflict,
	basisv1.ErrorReason_ERROR_REASON_SUPERSEDED:         exitConflict,
	basisv1.ErrorReason_ERROR_REASON_BUSY:               exitUnavailable,
	basisv1.ErrorReason_ERROR_REASON_UPLOAD_BUSY:        exitUnavailable,
}

func exitCode(err error) int {
	switch code, listed := exitCodes[client.Reason(err)]; {
	case errors.As(err, new(usageError)), errors.Is(err, table.ErrExtension):
		return exitUsage
	case errors.As(err, new(*table.InputError)):
		return exitBadData
	case listed:
		return code
	}
	switch status.Code(err) {
	case codes.InvalidArgument:
		return exitUsage
	case codes.NotFound:
		return exitNotFound
	case codes.AlreadyExists:
		return exitConflict
	case codes.Unavailable, codes.DeadlineExceeded:
		return exitUnavailable
	case codes.Unauthenticated, codes.PermissionDenied:
		return exitDenied
	}
	return exitFailure
}

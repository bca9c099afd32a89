package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/basis/basis/client"
	"github.com/basis/basis/client/table"
	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/wire"
)

// input holds the flags that say how to read files.
type input struct {
	options                     table.Options
	missing, separator, decimal string
	header                      bool
	flags                       *pflag.FlagSet
}

// inputFlags gives the flags to cmd and the commands beneath it.
func inputFlags(cmd *cobra.Command) *input {
	in := &input{flags: pflag.NewFlagSet("input", pflag.ContinueOnError)}
	o, flags := &in.options, in.flags
	flags.StringSliceVar(&o.Targets, "target", nil, "a `COLUMN` of values to predict; may be repeated")
	flags.StringVar(&o.Label, "label", "", "the `COLUMN` of classes")
	flags.StringVar(&o.Weight, "weight", "", "the `COLUMN` that says how much each row counts")
	flags.StringVar(&o.ID, "id", "", "the `COLUMN` that names each row")
	flags.StringSliceVar(&o.Columns, "columns", nil, "the `COLUMNS` to use as features, as in a,b or first:last (default: all that are numeric)")
	flags.StringSliceVar(&o.Drop, "drop", nil, "`COLUMNS` to leave out")
	flags.StringVar(&in.missing, "missing", "error", "what a missing value means: `error|drop` its row")
	flags.StringVar(&o.Encoding, "encoding", "", "the text's `ENCODING`, such as windows-1252 (default: UTF-8, or as its byte-order mark says)")
	flags.StringVar(&in.separator, "separator", "", "the `CHARACTER` between fields, or tab or space (default: inferred)")
	flags.StringVar(&in.decimal, "decimal", "", "the decimal `MARK`, . or , (default: inferred)")
	flags.BoolVar(&in.header, "header", false, "a row names the columns; --header=false if none does (default: inferred)")
	cmd.PersistentFlags().AddFlagSet(flags)
	return in
}

// open opens files as one table, whose features are the expected ones if it has them.
func (in *input) open(s *session, paths, expected []string) (*table.Table, error) {
	o := in.options
	o.Expected, o.Stdin, o.Note, o.DropMissing = expected, s.cmd.InOrStdin(), s.note, in.missing == "drop"
	separator := strings.NewReplacer("tab", "\t", `\t`, "\t", "space", " ").Replace(in.separator)
	switch {
	case in.missing != "error" && in.missing != "drop":
		return nil, usagef("--missing is %q, and must be error or drop", in.missing)
	case len(separator) > 1 || strings.ContainsAny(separator, "\"\r\n.-0123456789"):
		return nil, usagef("--separator is %q, and must be tab, space, or one ASCII character that is not part of a number", in.separator)
	case in.decimal != "" && in.decimal != "." && in.decimal != ",":
		return nil, usagef("--decimal is %q, and must be . or ,", in.decimal)
	}
	o.Separator, o.Decimal = (separator + "\x00")[0], (in.decimal + "\x00")[0]
	if in.flags.Changed("header") {
		o.Header = &in.header
	}
	t, err := table.Open(paths, o)
	if err == nil {
		s.meter.follow(t)
	}
	return t, err
}

// chunksToSend reuses each chunk's memory once the client has sent it.
func (s *session) chunksToSend(rows *table.Table) client.Rows {
	return func(yield func(*basisv1.Chunk, error) bool) {
		for chunk, err := range rows.Chunks(s.ctx) {
			if !yield(chunk, err) {
				return
			}
			wire.Recycle(chunk.GetFeatures().GetRaw())
		}
	}
}

// checkSource makes sure that rows come from either files or datasets, with flags that suit them.
func (in *input) checkSource(files []string, stored bool) (err error) {
	if stored == (len(files) > 0) {
		return usagef("give either FILE... (- for standard input) or --dataset")
	}
	in.flags.VisitAll(func(flag *pflag.Flag) {
		if stored && typed(flag) {
			err = usagef("--%s is for files; a dataset's columns were settled when it was uploaded", flag.Name)
		}
	})
	return err
}

package main

import (
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/basis/basis/client"
	"github.com/basis/basis/client/results"
	"github.com/basis/basis/client/table"
	"github.com/basis/basis/engine"
	basisv1 "github.com/basis/basis/gen/basis/v1"
)

type applyFlags struct {
	naming                  // of the dataset to make
	input                   *input
	output                  *string
	dataset, operation, uid string
	exclude                 []uint
}

func applyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply MODEL (FILE... | --dataset NAME)",
		Short: "Apply a model to rows",
		Long: `Apply a model to rows, and write each row's text and then its results.

Columns are matched to the model's by name, or by position where there are no names.
Given --target or --label, it also prints RMSE and R², or accuracy, on standard error.`,
		Example: `  basis fit lda examples/data/iris.csv --label species --name species
  basis apply species examples/data/iris.csv --label species -o predicted.csv
  basis apply species examples/data/iris.csv --op class-scores`,
		Args: takes(1, -1),
	}
	connection, f, flags := connectionFlags(cmd), &applyFlags{input: inputFlags(cmd), output: outputFlag(cmd)}, cmd.Flags()
	operations := enumWords(basisv1.Operation(0).Descriptor())
	flags.StringVar(&f.dataset, "dataset", "", "read the stored dataset of this `NAME`")
	flags.StringVar(&f.operation, "op", "", "the `OPERATION`: "+strings.Join(operations, ", ")+" (default: the model's)")
	flags.UintSliceVar(&f.exclude, "exclude", nil, "the `COMPONENTS` that reconstruct leaves out, counted from 0")
	flags.StringVar(&f.uid, "uid", "", "fail unless the model has this `UID`")
	flags.StringVar(&f.name, "to-dataset", "", "store the results as a dataset of this `NAME`")
	f.register(flags, "dataset")
	_ = cmd.RegisterFlagCompletionFunc("op", cobra.FixedCompletions(operations, cobra.ShellCompDirectiveNoFileComp))
	cmd.RunE, cmd.ValidArgsFunction = connection.run(f.apply), connection.completeNames(modelNames)
	return cmd
}

func (f *applyFlags) apply(s *session, args []string) error {
	files := args[1:]
	if err := f.input.checkSource(files, f.dataset != ""); err != nil {
		return err
	}
	request, err := f.request(s, args[0])
	if err != nil {
		return err
	}
	if f.dataset != "" && f.name != "" {
		return f.store(s, request.Header(nil), nil, nil)
	} else if f.dataset != "" {
		return s.write(*f.output, results.OfDataset(s.ctx, s.Client, request))
	}

	rows, err := f.input.openFor(s, files, &request)
	if err != nil {
		return err
	}
	defer rows.Close()
	if f.name != "" {
		return f.store(s, request.Header(rows), rows.Proto(), s.chunksToSend(rows))
	}
	score, err := results.NewScore(request, rows.Schema)
	if err != nil {
		return usageError{err}
	}
	if err = s.write(*f.output, results.OfTable(s.ctx, s.Client, request, rows, score)); err == nil && score != nil {
		s.cmd.PrintErrln(score)
	}
	return err
}

func (f *applyFlags) request(s *session, model string) (r results.Request, err error) {
	switch flags := s.cmd.Flags(); {
	case f.name != "" && *f.output != "":
		return r, usagef("--output cannot go with --to-dataset")
	case f.name == "" && (typed(flags.Lookup("replace")) || typed(flags.Lookup("ttl"))):
		return r, usagef("--replace and --ttl are for --to-dataset")
	case f.operation != "":
		number, err := parseEnum(r.Operation.Descriptor(), f.operation)
		if r.Operation = basisv1.Operation(number); err != nil {
			return r, usagef("--op is %q, and must be %w", f.operation, err)
		}
	}
	for _, component := range f.exclude {
		r.Exclude = append(r.Exclude, uint32(min(component, math.MaxUint32)))
	}
	r.Dataset = f.dataset
	if r.Model, err = s.Model(s.ctx, model); err == nil && f.uid != "" {
		r.Model.Uid = f.uid // for the server to insist on
	}
	return r, err
}

// openFor opens the files to which a model is applied, and settles how their columns are matched.
func (in *input) openFor(s *session, files []string, r *results.Request) (*table.Table, error) {
	expected, inverse := r.Model.GetSchema().GetFeatures(), r.Operation == basisv1.Operation_OPERATION_INVERSE
	if inverse {
		expected = nil // the rows are in the model's space
	}
	in.options.Usual.ID = r.Model.GetSchema().GetId()
	rows, err := in.open(s, files, expected)
	if err != nil {
		return nil, err
	}
	standIn := len(in.options.Columns) > 0 && slices.ContainsFunc(expected, func(name string) bool {
		return !slices.Contains(rows.Features, name)
	})
	r.ByName = rows.Named && (engine.Named(expected) && !standIn || inverse && len(in.options.Columns) == 0)
	return rows, nil
}

func (f *applyFlags) store(s *session, header *client.ApplyHeader, schema *basisv1.Schema, rows client.Rows) error {
	header.Output = &basisv1.StreamApplyRequest_Output{Name: f.name, Replace: f.replace, Ttl: f.timeToLive(), InputSchema: schema}
	var stored *basisv1.Dataset
	for reply, err := range s.StreamApply(s.ctx, header, rows) {
		if err != nil {
			return err
		}
		stored = reply.Dataset
	}
	return s.printDataset(stored)
}

package main

import (
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/basis/basis/client"
	"github.com/basis/basis/client/outfile"
	"github.com/basis/basis/client/results"
	"github.com/basis/basis/client/summary"
	"github.com/basis/basis/client/table"
	basisv1 "github.com/basis/basis/gen/basis/v1"
)

func modelsCommand() *cobra.Command {
	cmd := group("models", "Look at stored models, move them, and follow their fits")
	c := connectionFlags(cmd)
	for _, named := range []*cobra.Command{
		{Use: "show MODEL", Short: "Print a model's summary", Args: takes(1, 1), RunE: c.run(showModel)},
		{Use: "watch MODEL", Short: "Wait for a fit to end, and print its model", Args: takes(1, 1), RunE: c.run(watchFit)},
		{Use: "cancel MODEL", Short: "Stop a fit; an older model of that name stays", Args: takes(1, 1), RunE: c.run(cancelFit)},
		{Use: "delete MODEL...", Short: "Delete models", Args: takes(1, -1), RunE: c.run(deleteModels)},
		arrayCommand(c), exportCommand(c),
	} {
		named.ValidArgsFunction = c.completeNames(modelNames)
		cmd.AddCommand(named)
	}
	cmd.AddCommand(importCommand(c), &cobra.Command{Use: "list", Short: "List the models", Args: takes(0, 0), RunE: c.run(listModels)})
	return cmd
}

func modelNames(s *session) ([]string, error) { return namesOf(s.ListModels(s.ctx)) }

func listModels(s *session, _ []string) error {
	models, err := collect(s.ListModels(s.ctx))
	if err != nil {
		return err
	}
	return s.print(&basisv1.ListModelsResponse{Models: models}, summary.Models(models))
}

func showModel(s *session, args []string) error {
	model, err := s.Model(s.ctx, args[0])
	if err != nil {
		return err
	}
	return s.printModel(model)
}

func watchFit(s *session, args []string) error {
	news, err := s.Watch(s.ctx, &basisv1.WatchFitRequest{Name: args[0]}, s.meter.progress())
	switch {
	case err != nil:
		return err
	case news.GetModel() == nil:
		return s.print(news, summary.Fit(news.GetFit()))
	}
	return s.printModel(news.Model)
}

func cancelFit(s *session, args []string) error {
	reply, err := s.Models.CancelFit(s.ctx, &basisv1.CancelFitRequest{Name: args[0]})
	if err != nil {
		return err
	}
	return s.print(reply, summary.Fit(reply.Fit))
}

func deleteModels(s *session, names []string) error {
	for _, name := range names {
		if _, err := s.Models.DeleteModel(s.ctx, &basisv1.DeleteModelRequest{Name: name}); err != nil {
			return err
		}
	}
	return s.print(&basisv1.DeleteModelResponse{}, "")
}

func arrayCommand(c *connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "array MODEL NAME",
		Short:   "Write one of a model's learned arrays",
		Example: "  basis fit kmeans examples/data/iris.csv --clusters 3 --name groups\n  basis models array groups centers -o centers.npy",
		Args:    takes(2, 2),
	}
	output := outputFlag(cmd)
	cmd.RunE = c.run(func(s *session, args []string) error {
		model, err := s.Model(s.ctx, args[0])
		if err != nil {
			return err
		}
		return s.write(*output, results.Array(s.ctx, s.Client, model, args[1]))
	})
	return cmd
}

func exportCommand(c *connection) *cobra.Command {
	cmd := &cobra.Command{Use: "export MODEL -o FILE", Short: "Write a model as one safetensors file", Args: takes(1, 1)}
	output := cmd.Flags().StringP("output", "o", "", "the `FILE` to write, or - for standard output")
	cmd.RunE = c.run(func(s *session, args []string) error {
		export := func(w io.Writer) error { return s.Export(s.ctx, args[0], w) }
		switch *output {
		case "":
			return usagef("give the file to write, as in -o %s.safetensors", args[0])
		case "-":
			return export(cmd.OutOrStdout())
		}
		return outfile.Write(*output, export)
	})
	return cmd
}

func importCommand(c *connection) *cobra.Command {
	cmd := &cobra.Command{Use: "import MODEL FILE", Short: "Store an exported model under a name", Args: takes(2, 2)}
	var stored naming
	stored.register(cmd.Flags(), "model")
	cmd.RunE = c.run(func(s *session, args []string) error {
		source := cmd.InOrStdin()
		if args[1] != "-" {
			file, err := os.Open(args[1])
			if err != nil {
				return &table.InputError{File: args[1], Err: errors.Unwrap(err)}
			}
			defer file.Close()
			source = file
		}
		model, err := s.Import(s.ctx, &client.ImportHeader{Name: args[0], Replace: stored.replace, Ttl: stored.timeToLive()}, source)
		if err != nil {
			return err
		}
		return s.printModel(model)
	})
	return cmd
}

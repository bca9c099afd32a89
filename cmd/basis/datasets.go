package main

import (
	"github.com/spf13/cobra"

	"github.com/basis/basis/client"
	"github.com/basis/basis/client/results"
	"github.com/basis/basis/client/summary"
	basisv1 "github.com/basis/basis/gen/basis/v1"
)

func datasetsCommand() *cobra.Command {
	cmd := group("datasets", "Store rows, to fit them many times or in the background")
	c := connectionFlags(cmd)
	names := c.completeNames(datasetNames)
	cmd.AddCommand(uploadCommand(c), downloadCommand(c), &cobra.Command{
		Use: "list", Short: "List the datasets", Args: takes(0, 0), RunE: c.run(listDatasets),
	}, &cobra.Command{
		Use: "show NAME", Short: "Describe a dataset", Args: takes(1, 1), RunE: c.run(showDataset), ValidArgsFunction: names,
	}, &cobra.Command{
		Use: "delete NAME...", Short: "Delete datasets", Args: takes(1, -1), RunE: c.run(deleteDatasets), ValidArgsFunction: names,
	})
	return cmd
}

func datasetNames(s *session) ([]string, error) { return namesOf(s.ListDatasets(s.ctx)) }

func uploadCommand(c *connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "upload NAME FILE...",
		Short:   "Store the rows of files as a dataset",
		Long:    "Store the rows of files as a dataset. If the connection breaks, the upload resumes by itself.",
		Example: "  basis datasets upload wine examples/data/wine.csv --label cultivar\n  basis fit lda --dataset wine",
		Args:    takes(2, -1),
	}
	in, stored := inputFlags(cmd), naming{}
	stored.register(cmd.Flags(), "dataset")
	cmd.RunE = c.run(func(s *session, args []string) error {
		rows, err := in.open(s, args[1:], nil)
		if err != nil {
			return err
		}
		defer rows.Close()
		header := &client.UploadHeader{Name: args[0], Replace: stored.replace, Ttl: stored.timeToLive(), Schema: rows.Proto()}
		dataset, err := s.Upload(s.ctx, header, s.chunksToSend(rows))
		if err != nil {
			return err
		}
		return s.printDataset(dataset)
	})
	return cmd
}

func downloadCommand(c *connection) *cobra.Command {
	cmd := &cobra.Command{
		Use: "download NAME", Short: "Write a dataset's rows", Args: takes(1, 1), ValidArgsFunction: c.completeNames(datasetNames),
	}
	output := outputFlag(cmd)
	offset := cmd.Flags().Uint64("offset", 0, "leave out the first `N` rows")
	limit := cmd.Flags().Uint64("limit", 0, "write at most `N` rows")
	cmd.RunE = c.run(func(s *session, args []string) error {
		request := &basisv1.DownloadDatasetRequest{Name: args[0], RowOffset: *offset}
		if cmd.Flags().Changed("limit") {
			request.RowLimit = limit
		}
		return s.write(*output, results.Download(s.ctx, s.Client, request))
	})
	return cmd
}

func listDatasets(s *session, _ []string) error {
	datasets, err := collect(s.ListDatasets(s.ctx))
	if err != nil {
		return err
	}
	return s.print(&basisv1.ListDatasetsResponse{Datasets: datasets}, summary.Datasets(datasets))
}

func showDataset(s *session, args []string) error {
	reply, err := s.Datasets.GetDataset(s.ctx, &basisv1.GetDatasetRequest{Name: args[0]})
	if err != nil {
		return err
	}
	return s.printDataset(reply.Dataset)
}

func deleteDatasets(s *session, names []string) error {
	for _, name := range names {
		if _, err := s.Datasets.DeleteDataset(s.ctx, &basisv1.DeleteDatasetRequest{Name: name}); err != nil {
			return err
		}
	}
	return s.print(&basisv1.DeleteDatasetResponse{}, "")
}

// Basis fits and serves radial basis function models, splines, k-means and the classic
// dimensionality reductions. Run "basis --help", or see docs/command.md.
package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// version is set by the linker in a release.
var version string

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run carries out a command line and returns its exit code.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root, parsed := rootCommand(), false
	prepare := root.PersistentPreRunE
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		err := prepare(cmd, args)
		parsed = err == nil
		return err
	}
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !parsed { // cobra does not mark its own errors
		err = usageError{err}
	}
	return reportFailure(cmd, err)
}

func rootCommand() *cobra.Command {
	fit := fitCommand()
	root := &cobra.Command{
		Use:   "basis",
		Short: "Fit and serve k-means, RBF models, splines and dimensionality reductions",
		Long: `Basis fits and serves k-means, RBF models, splines and dimensionality reductions.

Commands work on a local folder of models, or with --addr on a server.
Every flag can be set in the environment: --max-iterations is BASIS_MAX_ITERATIONS.`,
		Example: `  basis fit pca examples/data/iris.csv --standardize --name iris
  basis apply iris examples/data/iris.csv -o scores.csv`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Name() == cobra.ShellCompRequestCmd {
				explainAlgorithms(fit)
			}
			return setFromEnvironment(cmd.Flags())
		},
	}
	root.AddCommand(serveCommand(), workerCommand(), fit, applyCommand(), datasetsCommand(), modelsCommand(), plotCommand())
	help := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		explainAlgorithms(fit)
		help(cmd, args)
	})
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

// setFromEnvironment gives each flag that is not on the command line its variable's value.
func setFromEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := "BASIS_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(variable); value != "" && !flag.Changed && err == nil {
			if err = cmp.Or(flags.Set(flag.Name, value), flags.SetAnnotation(flag.Name, fromEnvironment, []string{variable})); err != nil {
				err = fmt.Errorf("%s: %w", variable, err)
			}
		}
	})
	return err
}

const fromEnvironment = "from_environment"

// typed reports whether a flag is on the command line. A variable is meant for many commands, and so conflicts with none.
func typed(flag *pflag.Flag) bool { return flag.Changed && flag.Annotations[fromEnvironment] == nil }

// group returns a command that only holds others, and that fails on a word that is not one of them.
func group(use, short string) *cobra.Command {
	return &cobra.Command{
		Use:                use,
		Short:              short,
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true}, // the mistyped word is the cause to name
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			var names []string
			for _, child := range cmd.Commands() {
				names = append(names, child.Name())
			}
			return usagef("%q is not one of %s", args[0], strings.Join(names, ", "))
		},
	}
}

// takes checks a command's arguments against those in its usage line. most is -1 for any number.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}

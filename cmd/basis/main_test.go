package main

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/basis/basis/server"
)

// repository is the root of the checkout.
var repository, _ = filepath.Abs("../..")

// A shell runs command lines in a folder of its own, where examples/ is at hand.
type shell struct {
	*testing.T
	stdin string
}

func newShell(t *testing.T) *shell {
	t.Chdir(t.TempDir())
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "BASIS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("BASIS_DATA", "store")
	check(t, os.Symlink(filepath.Join(repository, "examples"), "examples"))
	return &shell{T: t}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve starts a server on loopback for the length of the test, and returns its address.
func (sh *shell) serve(config server.Config) string {
	config.Data = sh.TempDir()
	s, err := server.New(config)
	check(sh.T, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(sh.T, err)
	served := make(chan error)
	go func() { served <- s.Serve(sh.Context(), listener) }()
	sh.Cleanup(func() {
		defer s.Close()
		check(sh.T, <-served)
	})
	return listener.Addr().String()
}

var word = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)

// split cuts a line into words, which may be quoted.
func split(line string) []string {
	words := word.FindAllString(line, -1)
	for i, w := range words {
		words[i] = strings.Trim(w, `'"`)
	}
	return words
}

func (sh *shell) exec(ctx context.Context, args []string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	code = run(ctx, args, strings.NewReader(sh.stdin), &out, &errs)
	return code, out.String(), errs.String()
}

// expect runs a line, requires its exit code and each piece of output, and returns standard output.
// A run of spaces in the output counts as one.
func (sh *shell) expect(code int, line string, pieces ...string) string {
	sh.Helper()
	got, stdout, stderr := sh.exec(sh.Context(), split(line))
	if got != code {
		sh.Fatalf("basis %s: exit code %d, want %d\n%s%s", line, got, code, stdout, stderr)
	}
	output := regexp.MustCompile(` +`).ReplaceAllString(stdout+stderr, " ")
	for _, piece := range pieces {
		if !strings.Contains(output, piece) {
			sh.Errorf("basis %s: the output lacks %q\n%s", line, piece, output)
		}
	}
	return stdout
}

func (sh *shell) ok(line string, pieces ...string) string {
	sh.Helper()
	return sh.expect(0, line, pieces...)
}

func (sh *shell) write(name, text string) { check(sh.T, os.WriteFile(name, []byte(text), 0o600)) }

func (sh *shell) read(name string) string {
	text, err := os.ReadFile(name)
	check(sh.T, err)
	return string(text)
}

const iris = "examples/data/iris.csv"

func TestExitCodes(t *testing.T) {
	sh := newShell(t)
	sh.write("bad.csv", "x,y\n1,2\n3,oops\n5,6\n")
	sh.write("flat.csv", "x\n1\n1\n")
	sh.ok("fit pca --name p " + iris)
	for _, c := range []struct {
		code          int
		line, message string
	}{
		{exitUsage, "fitt", "Did you mean"},
		{exitUsage, "fit pcaa --components 2", "is not one of"},
		{exitUsage, "fit pca", "give either FILE"},
		{exitUsage, "fit pca --clusters 2 " + iris, "unknown flag"},
		{exitUsage, "fit pca --components -1 " + iris, "must be a count"},
		{exitUsage, "fit pca --components 9 " + iris, "components"},
		{exitUsage, "fit rbf-network --width wide " + iris, "a number, or auto or textbook or nearest"},
		{exitUsage, "fit pca --dataset d --label x", "--label is for files"},
		{exitUsage, "fit pca --background " + iris, "--addr"},
		{exitUsage, "fit pca --missing skip " + iris, "error or drop"},
		{exitUsage, "apply p --op explode " + iris, "reconstruct"},
		{exitUsage, "apply p --op predict " + iris, "predict"},
		{exitUsage, "models show", "usage: basis models show MODEL"},
		{exitBadData, "fit pca bad.csv", `bad.csv: line 3, column "y"`},
		{exitBadData, "fit pca absent.csv", "absent.csv"},
		{exitBadData, "fit pca flat.csv", "constant"},
		{exitBadData, "models import m " + iris, "model"},
		{exitNotFound, "apply absent " + iris, `"absent"`},
		{exitNotFound, "models array p absent", "components"},
		{exitConflict, "fit pca --name p " + iris, "replace"},
		{exitConflict, "apply p --uid another " + iris, "uid"},
		{exitUsage, "apply p -o out.xlsx " + iris, ".parquet"},
		{exitBadData, "models import m absent.safetensors", "no such file"},
		{exitFailure, "fit isomap --memory 1MiB examples/data/digits.csv", "1 MiB"},
	} {
		sh.expect(c.code, c.line, c.message)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if code, _, _ := sh.exec(ctx, split("fit pca "+iris)); code != exitInterrupted {
		t.Errorf("an interrupted fit gave exit code %d", code)
	}
}

func TestEnvironment(t *testing.T) {
	sh := newShell(t)
	t.Setenv("BASIS_CLUSTERS", "3")
	t.Setenv("BASIS_MAX_ITERATIONS", "7")
	t.Setenv("BASIS_DROP", "sepal_width")
	sh.ok("fit kmeans --max-iterations 9 "+iris, "--clusters 3", "--max-iterations 9", "3 features")
	t.Setenv("BASIS_REPLACE", "true")
	sh.ok("datasets upload d " + iris)
	sh.ok("fit kmeans --dataset d --name k")
	sh.ok("apply k --dataset d")
	t.Setenv("BASIS_CLUSTERS", "many")
	sh.expect(exitUsage, "fit kmeans "+iris, "BASIS_CLUSTERS")
}

func TestHelpAndCompletion(t *testing.T) {
	sh := newShell(t)
	sh.ok("--version", "basis version")
	sh.ok("fit --help", "kernel-pca Find principal components")
	sh.ok("help fit rbf-network", "--width X|auto|textbook|nearest The standard deviation")
	sh.ok("completion bash", "__start_basis")
	sh.ok("__complete fit ker", "kernel-pca\tFind")
	sh.ok("__complete fit spline --boundary ''", "not-a-knot")
	sh.ok("fit pca --name flowers " + iris)
	sh.ok("__complete apply ''", "flowers")
}

package main

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"

	"github.com/basis/basis/client"
	"github.com/basis/basis/server"
)

// connection holds the flags that every command but serve has.
type connection struct {
	addr, data, token string
	tls, plaintext    bool
	ca, cert, key     string
	json              bool
	memory            byteSize
	threads           int
}

// connectionFlags gives the flags to cmd and the commands beneath it.
func connectionFlags(cmd *cobra.Command) *connection {
	c, flags := &connection{}, cmd.PersistentFlags()
	flags.StringVar(&c.addr, "addr", "", "the server's `HOST:PORT`; without it, the command works on --data by itself")
	flags.StringVar(&c.data, "data", defaultData(), "the `FOLDER` of models and datasets, where there is no --addr")
	flags.Var(&c.memory, "memory", "the memory that a fit may reserve, where there is no --addr (default 60% of the machine's)")
	flags.IntVar(&c.threads, "threads", 0, "threads for numerical work, where there is no --addr (default all processors)")
	flags.StringVar(&c.token, "token", "", "a bearer `TOKEN`; set BASIS_TOKEN instead, to keep it out of process lists")
	flags.BoolVar(&c.tls, "tls", false, "connect with TLS")
	flags.StringVar(&c.ca, "ca", "", "connect with TLS, trusting the certificates in this `FILE` and no others")
	flags.StringVar(&c.cert, "client-cert", "", "connect with mutual TLS, showing the certificate in this `FILE`")
	flags.StringVar(&c.key, "client-key", "", "the `FILE` with the key of --client-cert")
	flags.BoolVar(&c.plaintext, "plaintext", false, "send the token without TLS, for a mesh that encrypts by itself")
	flags.BoolVar(&c.json, "json", false, "print the server's reply as JSON")
	return c
}

// defaultData is where models and datasets are kept unless --data says otherwise.
func defaultData() string {
	if shared := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(shared) {
		return filepath.Join(shared, "basis")
	}
	home, _ := os.UserHomeDir() // without one, the folder is under the working directory
	return filepath.Join(home, ".local", "share", "basis")
}

// run makes a command's body of a function that needs a server.
func (c *connection) run(body func(s *session, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		addr := c.addr
		config, err := c.config()
		if err != nil {
			return err
		}
		if addr == "" {
			const never = math.MaxInt64 // a pipe may take its time, since nobody else is waiting
			local, err := server.New(server.Config{Data: c.data, Memory: int64(c.memory), Threads: c.threads, IdleTimeout: never, StallTimeout: never})
			if err != nil {
				return err
			}
			defer local.Close()
			defer local.Sweep(cmd.Context())
			addr, config = server.InProcessTarget, client.Config{DialOptions: []grpc.DialOption{local.InProcess()}}
		}
		connected, err := client.New(addr, config)
		if errors.Is(err, client.ErrTokenInClear) {
			return usagef("%w; add --tls, or --plaintext inside a mesh", err)
		} else if err != nil {
			return err
		}
		defer connected.Close()
		s := newSession(cmd, connected, c)
		defer s.meter.stop()
		return body(s, args)
	}
}

func (c *connection) config() (client.Config, error) {
	config := client.Config{Token: c.token, Plaintext: c.plaintext}
	switch secure := c.tls || c.ca != "" || c.cert != ""; {
	case (c.cert == "") != (c.key == ""):
		return config, usagef("--client-cert and --client-key go together")
	case secure && c.plaintext:
		return config, usagef("--plaintext cannot go with --tls, --ca or --client-cert")
	case !secure:
		return config, nil
	}
	config.TLS = &tls.Config{}
	if c.ca != "" {
		trusted, err := os.ReadFile(c.ca)
		if err != nil {
			return config, usagef("--ca: %w", err)
		}
		if config.TLS.RootCAs = x509.NewCertPool(); !config.TLS.RootCAs.AppendCertsFromPEM(trusted) {
			return config, usagef("--ca: %s holds no certificate in PEM form", c.ca)
		}
	}
	if c.cert != "" {
		pair, err := tls.LoadX509KeyPair(c.cert, c.key)
		if err != nil {
			return config, usageError{fmt.Errorf("--client-cert: %w", err)}
		}
		config.TLS.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// completeNames completes the first argument with the names that list gives.
func (c *connection) completeNames(list func(*session) ([]string, error)) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		if len(args) > 0 || setFromEnvironment(cmd.Flags()) != nil {
			return nil, cobra.ShellCompDirectiveDefault
		}
		err := c.run(func(s *session, _ []string) (err error) {
			names, err = list(s)
			return err
		})(cmd, nil)
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

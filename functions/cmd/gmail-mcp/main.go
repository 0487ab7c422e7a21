// Command gmail-mcp runs the function's handler as a plain process. It is set up
// through the environment; see docs/settings.md.
package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/gmail-mcp/gmail-mcp/shared/server"
)

func main() {
	if err := run(); err != nil {
		server.Fatal(err)
	}
}

func run() error {
	if len(os.Args) > 1 {
		return fmt.Errorf("it takes no arguments; set GMAIL_MCP_CLIENT_IDS and the other variables of docs/settings.md")
	}
	handler, settings, err := server.FromEnvironment()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := net.Listen("tcp", settings.ListenAddress)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "gmail-mcp is listening on http://%s/mcp\n", listener.Addr())
	return server.Serve(ctx, listener, handler)
}

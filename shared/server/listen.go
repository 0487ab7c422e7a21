package server

import (
	"context"
	"net"
	"net/http"
	"time"

	"github.com/gmail-mcp/gmail-mcp/shared/toolkit"
)

// Serve answers on listener until ctx ends, and then lets the calls in flight finish.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	const uploadTime = time.Minute
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       uploadTime,
		WriteTimeout:      2*uploadTime + toolkit.CallTimeout,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), toolkit.CallTimeout)
	defer cancel()
	return server.Shutdown(ctx)
}

// Package memory admits large work only while the instance has room for it.
package memory

import (
	"context"
	"sync"
	"time"

	"github.com/gmail-mcp/gmail-mcp/shared/failure"
)

// patience bounds a wait for room. It also ends the rare stand-off in which
// every holder waits for more.
const patience = 25 * time.Second

// Pool is the memory that the requests of one instance share.
type Pool struct {
	size int64

	mu    sync.Mutex
	free  int64
	freed chan struct{} // closed and replaced whenever room appears
}

// NewPool returns a pool of size bytes.
func NewPool(size int64) *Pool {
	return &Pool{size: size, free: size, freed: make(chan struct{})}
}

// Lease is one HTTP request's share of the pool. It is safe for concurrent use.
type Lease struct {
	pool   *Pool
	held   int64 // guarded by pool.mu, like closed
	closed bool
}

// Lease returns an empty lease. Close it when the response has been written.
func (p *Pool) Lease() *Lease { return &Lease{pool: p} }

// Grow adds n bytes to the lease, waiting for room if need be. There is no
// queue, so small work passes large work that is waiting. Ask once for all
// that a job needs: two jobs that each hold half can block each other.
func (l *Lease) Grow(ctx context.Context, n int64) error {
	deadline := time.Now().Add(patience)
	for {
		freed, err := l.tryGrow(n)
		if freed == nil {
			return err
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Until(deadline)):
			return failure.New(failure.Unavailable, "The server is busy with other large mail. Try again in a few seconds.")
		}
	}
}

// tryGrow returns a channel to wait on when there is no room yet.
func (l *Lease) tryGrow(n int64) (<-chan struct{}, error) {
	p := l.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case l.closed:
		return nil, context.Canceled
	case l.held+n > p.size:
		return nil, failure.Invalidf("This is too much mail for one call. Ask for fewer or smaller items.")
	case n > p.free:
		return p.freed, nil
	}
	p.free -= n
	l.held += n
	return nil, nil
}

// Shrink gives n bytes back early.
func (l *Lease) Shrink(n int64) {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	l.release(min(n, l.held))
}

// Close gives everything back.
func (l *Lease) Close() {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	l.closed = true
	l.release(l.held)
}

func (l *Lease) release(n int64) {
	if n <= 0 {
		return
	}
	l.held -= n
	l.pool.free += n
	close(l.pool.freed)
	l.pool.freed = make(chan struct{})
}

// Package memory admits large work only while the instance has room for it.
package memory

import (
	"context"
	"sync"
	"time"

	"github.com/gmail-mcp/gmail-mcp/shared/failure"
)

// patience bounds a wait for room, and leaves time for the work itself.
const patience = 25 * time.Second

var (
	errBusy    = failure.New(failure.Unavailable, "The server is busy with other large mail. Try again in a few seconds.")
	errTooMuch = failure.Invalidf("This is too much mail for one call. Ask for fewer or smaller items.")
)

// Pool is the memory that the requests of one instance share.
type Pool struct {
	size int64

	mu      sync.Mutex
	free    int64
	waiting map[*Lease]int // how many of each lease's goroutines wait
	freed   chan struct{}  // closed and replaced whenever room appears
}

// NewPool returns a pool of size bytes.
func NewPool(size int64) *Pool {
	return &Pool{size: size, free: size, waiting: map[*Lease]int{}, freed: make(chan struct{})}
}

// Lease is one HTTP request's share of the pool. It is safe for concurrent use.
type Lease struct {
	pool *Pool

	// pool.mu guards these.
	kept, borrowed int64
	closed         bool
}

// Lease returns an empty lease. Close it when the response has been written.
func (p *Pool) Lease() *Lease { return &Lease{pool: p} }

// Grow takes n bytes until the lease is closed, waiting for room if need be.
// There is no queue, so small work passes large work that is waiting.
func (l *Lease) Grow(ctx context.Context, n int64) error {
	settle, err := l.Borrow(ctx, n)
	if err == nil {
		settle(n)
	}
	return err
}

// Borrow is Grow for one step of the work. Call settle after the step, with the part of n that
// stays in use. A step that itself waits for memory holds n meanwhile, for at most the patience.
func (l *Lease) Borrow(ctx context.Context, n int64) (settle func(keep int64), err error) {
	p := l.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	for deadline := time.Now().Add(patience); n > p.free && !l.closed; {
		if err := l.wait(ctx, n, deadline); err != nil {
			return nil, err
		}
	}
	if l.closed {
		return nil, context.Canceled
	}
	p.free, l.borrowed = p.free-n, l.borrowed+n
	return func(keep int64) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if !l.closed {
			l.borrowed, l.kept = l.borrowed-n, l.kept+keep
			p.release(n - keep)
		}
	}, nil
}

// During runs a step that takes n bytes and keeps none, once there is room for it.
func (l *Lease) During(ctx context.Context, n int64, step func() error) error {
	settle, err := l.Borrow(ctx, n)
	if err != nil {
		return err
	}
	defer settle(0)
	return step()
}

// wait unlocks the pool until room appears, unless there is no hope of enough.
func (l *Lease) wait(ctx context.Context, n int64, deadline time.Time) error {
	p := l.pool
	p.waiting[l]++
	defer func() {
		if p.waiting[l]--; p.waiting[l] == 0 {
			delete(p.waiting, l)
		}
	}()
	// What waiting leases keep does not come back, so they could all be waiting for each other.
	var stuck int64
	for lease := range p.waiting {
		stuck += lease.kept
	}
	switch {
	case l.kept+n > p.size:
		return errTooMuch
	case l.kept > 0 && stuck+n > p.size:
		return errBusy
	}

	freed := p.freed
	p.mu.Unlock()
	defer p.mu.Lock()
	select {
	case <-freed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Until(deadline)):
		return errBusy
	}
}

// Close gives everything back.
func (l *Lease) Close() {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	l.pool.release(l.kept + l.borrowed)
	l.kept, l.borrowed, l.closed = 0, 0, true
}

func (p *Pool) release(n int64) {
	if p.free += n; n > 0 && len(p.waiting) > 0 {
		close(p.freed)
		p.freed = make(chan struct{})
	}
}

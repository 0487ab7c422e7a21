package gmailapi

import (
	"context"
	"sync"
)

// Width is the most requests that one caller has in flight. Gmail publishes no
// figure; 20 is reported to run clean, and 30 to draw refusals.
const Width = 20

// lanes keeps a lane for each caller that has a request running or waiting.
type lanes struct {
	mu       sync.Mutex
	byCaller map[string]*lane
}

type lane struct {
	slots chan struct{}
	users int
}

// enter waits for a slot in the caller's lane. Call leave to free it.
func (l *lanes) enter(ctx context.Context, caller string) (leave func(), err error) {
	joined := l.join(caller)
	select {
	case joined.slots <- struct{}{}:
		return func() {
			<-joined.slots
			l.part(caller, joined)
		}, nil
	case <-ctx.Done():
		l.part(caller, joined)
		return nil, ctx.Err()
	}
}

func (l *lanes) join(caller string) *lane {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byCaller == nil {
		l.byCaller = map[string]*lane{}
	}
	joined := l.byCaller[caller]
	if joined == nil {
		joined = &lane{slots: make(chan struct{}, Width)}
		l.byCaller[caller] = joined
	}
	joined.users++
	return joined
}

func (l *lanes) part(caller string, joined *lane) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if joined.users--; joined.users == 0 {
		delete(l.byCaller, caller)
	}
}

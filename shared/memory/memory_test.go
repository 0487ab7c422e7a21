package memory

import (
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gmail-mcp/gmail-mcp/shared/failure"
)

func TestLargeWorkWaitsAndSmallWorkPasses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewPool(100)
		first, second := pool.Lease(), pool.Lease()
		if err := first.Grow(t.Context(), 70); err != nil {
			t.Fatal(err)
		}
		admitted := make(chan error, 1)
		go func() { admitted <- second.Grow(t.Context(), 70) }()
		synctest.Wait()
		if err := pool.Lease().Grow(t.Context(), 30); err != nil || len(admitted) > 0 {
			t.Fatalf("small work: %v; large work admitted: %v", err, len(admitted) > 0)
		}
		first.Close()
		if err := <-admitted; err != nil {
			t.Fatal(err)
		}
		if err := pool.Lease().Grow(t.Context(), 1); !failure.Is(err, failure.Unavailable) {
			t.Errorf("a wait without end: %v", err)
		}
		if err := second.Grow(t.Context(), 31); !failure.Is(err, failure.Invalid) {
			t.Errorf("more than the pool: %v", err)
		}
		if second.Close(); first.Grow(t.Context(), 1) == nil {
			t.Error("a closed lease took memory that nobody would give back")
		}
	})
}

func TestStepsOfOneRequestTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lease := NewPool(100).Lease()
		var steps sync.WaitGroup
		for range 5 {
			steps.Go(func() {
				settle, err := lease.Borrow(t.Context(), 60)
				if err != nil {
					t.Error(err)
					return
				}
				time.Sleep(time.Second)
				settle(10)
			})
		}
		steps.Wait()
		if err := lease.Grow(t.Context(), 51); !failure.Is(err, failure.Invalid) {
			t.Errorf("what the steps kept was forgotten: %v", err)
		}
	})
}

func TestStandOffEndsAtOnceWithOneWinner(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, started := NewPool(100), time.Now()
		first, second := pool.Lease(), pool.Lease()
		if err := errors.Join(first.Grow(t.Context(), 40), second.Grow(t.Context(), 40)); err != nil {
			t.Fatal(err)
		}
		admitted := make(chan error, 1)
		go func() { admitted <- first.Grow(t.Context(), 50) }()
		synctest.Wait()
		refused := second.Grow(t.Context(), 50)
		second.Close()
		if err := <-admitted; err != nil || !failure.Is(refused, failure.Unavailable) || time.Since(started) > 0 {
			t.Errorf("first: %v; second: %v; after %v", err, refused, time.Since(started))
		}
	})
}

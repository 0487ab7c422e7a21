package memory

import (
	"testing"
	"testing/synctest"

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
		if second.Shrink(70); first.Grow(t.Context(), 1) == nil {
			t.Error("a closed lease took memory that nobody would give back")
		}
	})
}

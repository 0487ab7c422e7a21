package config

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

const version = "projects/p/secrets/sealing-key/versions/latest"

// secretAt returns a reference that the real Secret Manager client resolves at a local server.
func secretAt(t *testing.T, status func() int) *Secret {
	local := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/"+version+":access" {
			t.Errorf("asked for %s", r.URL.Path)
		}
		if code := status(); code != http.StatusOK {
			http.Error(w, fmt.Sprintf(`{"error":{"code":%d,"message":"no"}}`, code), code)
			return
		}
		fmt.Fprintf(w, `{"payload":{"data":%q}}`, base64.StdEncoding.EncodeToString([]byte("the value\n")))
	}))
	t.Cleanup(local.Close)
	c, err := load("GOOGLE_URL="+local.URL, "KEY=sm://"+version)
	if err != nil {
		t.Fatal(err)
	}
	return c.Key
}

func TestSecretIsFetchedOnFirstNeedAndAgainAfterAFailure(t *testing.T) {
	var requests atomic.Int32
	answers := []int{http.StatusForbidden, http.StatusNotFound, http.StatusOK}
	secret := secretAt(t, func() int { return answers[requests.Add(1)-1] })
	if requests.Load() != 0 {
		t.Fatal("fetched at start")
	}
	for _, says := range []string{"secretAccessor", "does not exist"} {
		if _, err := secret.Value(t.Context()); err == nil || !strings.Contains(err.Error(), says) || !strings.Contains(err.Error(), "sealing-key") {
			t.Errorf("want %q, got %v", says, err)
		}
	}
	for range 2 {
		if value, err := secret.Value(t.Context()); value != "the value" || err != nil || requests.Load() != 3 {
			t.Errorf("got %q, %v after %d requests", value, err, requests.Load())
		}
	}
}

func TestSlowSecretDoesNotHoldACallerThatLeaves(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	answer := make(chan int, 1)
	secret := secretAt(t, func() int { leave(); return <-answer })
	if _, err := secret.Value(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	// The one fetch goes on, and serves the next caller.
	answer <- http.StatusOK
	if value, err := secret.Value(t.Context()); value != "the value" {
		t.Errorf("got %q, %v", value, err)
	}
}

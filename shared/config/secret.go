package config

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	secretmanager "cloud.google.com/go/secretmanager/apiv1"
	"cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"
	"golang.org/x/sync/singleflight"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"

	"github.com/gmail-mcp/gmail-mcp/shared/failure"
	"github.com/gmail-mcp/gmail-mcp/shared/seal"
)

const (
	secretScheme  = "sm://"
	secretTimeout = 10 * time.Second
)

// Secret is a setting given as a value or as a Secret Manager reference. A
// reference is fetched on first need, so that no other request waits for it.
type Secret struct {
	version  string // projects/P/secrets/S/versions/V
	standIn  string // see Endpoints.SecretManager
	value    atomic.Pointer[string]
	fetching singleflight.Group
}

func parseSecret(value, standIn string) (*Secret, error) {
	version, isReference := strings.CutPrefix(value, secretScheme)
	if !isReference {
		secret := &Secret{}
		secret.value.Store(&value)
		return secret, nil
	}
	p := strings.Split(version, "/")
	if len(p) != 6 || p[0] != "projects" || p[2] != "secrets" || p[4] != "versions" || p[1] == "" || p[3] == "" || p[5] == "" {
		return nil, errors.New("a reference has the form sm://projects/P/secrets/S/versions/V")
	}
	return &Secret{version: version, standIn: standIn}, nil
}

func parseKey(value string, c *Config) (*Secret, error) {
	switch {
	case value == "" && c.OnCloudRun:
		return nil, errors.New("required on Cloud Run, where instances must open each other's tokens")
	case value == "":
		value = seal.NewKey()
	case !strings.HasPrefix(value, secretScheme):
		if err := seal.CheckKeys(value); err != nil {
			return nil, err
		}
	}
	return parseSecret(value, c.Google.SecretManager)
}

// Value returns the secret. A success is kept for the life of the process; a
// failure is not, so the next need tries again.
func (s *Secret) Value(ctx context.Context) (string, error) {
	if value := s.value.Load(); value != nil {
		return *value, nil
	}
	// The fetch outlives a caller that leaves, since others may be waiting for it.
	fetched := s.fetching.DoChan("", func() (any, error) { return s.fetch(context.WithoutCancel(ctx)) })
	select {
	case result := <-fetched:
		return result.Val.(string), result.Err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (s *Secret) fetch(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, secretTimeout)
	defer cancel()

	// The client's own logger would print the secret at debug level.
	options := []option.ClientOption{option.WithLogger(slog.New(slog.DiscardHandler))}
	if s.standIn != "" {
		options = append(options, option.WithEndpoint(s.standIn), option.WithHTTPClient(&http.Client{}))
	}
	client, err := secretmanager.NewRESTClient(ctx, options...)
	if err != nil {
		return "", s.unreadable("the server has no Google credentials")
	}
	defer client.Close()

	version, err := client.AccessSecretVersion(ctx, &secretmanagerpb.AccessSecretVersionRequest{Name: s.version})
	if err != nil {
		return "", s.unreadable(secretProblem(err))
	}
	value := strings.TrimSpace(string(version.GetPayload().GetData()))
	if value == "" {
		return "", s.unreadable("it is empty")
	}
	s.value.Store(&value)
	return value, nil
}

func (s *Secret) unreadable(why string) error {
	name := strings.Split(s.version, "/")[3]
	return failure.New(failure.Unavailable, "The server cannot read its secret %s: %s. Tell its operator.", name, why)
}

func secretProblem(err error) string {
	answer, ok := errors.AsType[*googleapi.Error](err)
	switch {
	case !ok:
		return "Secret Manager did not answer"
	case answer.Code == http.StatusForbidden:
		return "its service account lacks roles/secretmanager.secretAccessor on it"
	case answer.Code == http.StatusNotFound:
		return "the secret or its version does not exist"
	}
	return fmt.Sprintf("Secret Manager answered %d", answer.Code)
}

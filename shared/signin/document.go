package signin

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"code.dny.dev/ssrf"

	"github.com/gmail-mcp/gmail-mcp/shared/failure"
	"github.com/gmail-mcp/gmail-mcp/shared/gmailapi"
)

const (
	maxDocumentBytes = 16 << 10
	maxDocumentURL   = 500
	documentTimeout  = 5 * time.Second
	// dialTimeout leaves time for a host's next address when the first is dead.
	dialTimeout = 2 * time.Second
)

// Network is how Client ID Metadata Documents are reached. The zero value is the real network.
type Network struct {
	Lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)
	Roots  *x509.CertPool
}

// client fetches URLs that strangers choose, so it has no proxy, follows no redirect and dials only public addresses.
func (n Network) client() *http.Client {
	if n.Lookup == nil {
		n.Lookup = net.DefaultResolver.LookupNetIP
	}
	if n.Dial == nil {
		n.Dial = (&net.Dialer{Timeout: dialTimeout}).DialContext
	}
	return &http.Client{
		Transport: &http.Transport{
			DialContext:            n.dialPublic,
			TLSClientConfig:        &tls.Config{RootCAs: n.Roots},
			TLSHandshakeTimeout:    documentTimeout,
			DisableKeepAlives:      true,
			MaxResponseHeaderBytes: maxDocumentBytes,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Timeout:       documentTimeout,
	}
}

// dialPublic dials the very addresses that it has checked, so a second DNS answer cannot swap them.
func (n Network) dialPublic(ctx context.Context, network, hostPort string) (net.Conn, error) {
	// The transport lets a dial outlive its request.
	ctx, cancel := context.WithTimeout(ctx, documentTimeout)
	defer cancel()
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	addresses, err := n.Lookup(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	for _, address := range addresses {
		if err := ssrf.New().SafeAddr(address.Unmap()); err != nil {
			return nil, err
		}
	}
	for _, address := range addresses {
		if connection, err := n.Dial(ctx, network, net.JoinHostPort(address.Unmap().String(), port)); err == nil {
			return connection, nil
		}
	}
	return nil, errors.New("no address answered")
}

// fetchClient reads the document that a client ID names. It is needed once per sign-in, so nothing is cached.
func (s *Server) fetchClient(ctx context.Context, id string) (client, error) {
	document, err := s.fetchDocument(ctx, id)
	switch {
	case err != nil:
	case document.ID != id:
		err = errors.New("its client_id differs from its address")
	case document.client().Name == "" || len(document.Redirects) == 0:
		err = errors.New("it lacks client_name or redirect_uris")
	case document.AuthMethod != "" && document.AuthMethod != publicClient && !slices.Contains(document.AuthMethods, publicClient):
		err = errors.New("it demands client authentication, and this server has only public clients")
	default:
		return document.client(), nil
	}
	return client{}, refuse(invalidClient, "The app's description at %s cannot be used: %v. Try again; if it persists, tell the app's maker.", failure.Clip(id), err)
}

// fetchDocument words its errors itself: the network's would tell a stranger which private names exist.
func (s *Server) fetchDocument(ctx context.Context, id string) (document clientMetadata, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, id, nil)
	if err != nil || !isDocumentURL(id, request.URL) {
		return document, errors.New("its address must be a plain https URL with a path")
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", gmailapi.UserAgent)
	response, err := s.documents.Do(request)
	if err != nil {
		return document, errors.New("no public server answered there in time")
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return document, fmt.Errorf("its server answered HTTP %d", response.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxDocumentBytes+1))
	if err != nil {
		return document, errors.New("its server did not send all of it in time")
	}
	if len(body) > maxDocumentBytes || json.Unmarshal(body, &document) != nil {
		return document, fmt.Errorf("it is not client metadata in JSON of at most %d KiB", maxDocumentBytes>>10)
	}
	return document, nil
}

func isDocumentURL(id string, u *url.URL) bool {
	segments := strings.Split(u.Path, "/")
	return len(id) <= maxDocumentURL && isPlain(id, u) && u.Scheme == "https" && u.Hostname() != "" && len(u.Path) > 1 &&
		!slices.Contains(segments, ".") && !slices.Contains(segments, "..")
}

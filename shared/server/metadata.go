package server

import (
	"net/http"
	"strings"

	sdkauth "github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/gmail-mcp/gmail-mcp/shared/auth"
	"github.com/gmail-mcp/gmail-mcp/shared/config"
)

// googleIssuer has no trailing slash: strict clients compare it with Google's own metadata.
const googleIssuer = "https://accounts.google.com"

// resourceMetadata tells a client where to get a token for the endpoint (RFC 9728).
type resourceMetadata struct{ config *config.Config }

func (m resourceMetadata) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	origin, issuer := publicOrigin(m.config, r), googleIssuer
	if m.config.SignIn() {
		issuer = origin
	}
	path := strings.TrimPrefix(r.URL.EscapedPath(), auth.MetadataPath)
	if path == "" {
		path = "/mcp"
	}
	// A strict client compares the resource with the address that it was given, query and all.
	if r.URL.RawQuery != "" {
		path += "?" + r.URL.RawQuery
	}
	access, _ := m.config.Access.Narrowed(r.URL.Query()) // the endpoint itself reports a wrong level
	sdkauth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
		Resource:               origin + path,
		ResourceName:           "Gmail",
		AuthorizationServers:   []string{issuer},
		ScopesSupported:        auth.ScopesFor(access),
		BearerMethodsSupported: []string{"header"},
	}).ServeHTTP(w, r)
}

// publicOrigin is the origin that the client sees. Cloud Run ends TLS in front of the process.
func publicOrigin(c *config.Config, r *http.Request) string {
	switch {
	case c.PublicURL != "":
		return c.PublicURL
	case c.OnCloudRun || r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https":
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

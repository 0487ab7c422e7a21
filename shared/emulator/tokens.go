package emulator

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// DefaultClientID is the OAuth client of a token that names none.
const DefaultClientID = "emulator-client.apps.googleusercontent.com"

const scopePrefix = "https://www.googleapis.com/auth/gmail."

// The Gmail scopes in common use.
const (
	ScopeAll      = "https://mail.google.com/"
	ScopeModify   = scopePrefix + "modify"
	ScopeReadonly = scopePrefix + "readonly"
	ScopeCompose  = scopePrefix + "compose"
	ScopeSend     = scopePrefix + "send"
	ScopeLabels   = scopePrefix + "labels"
	ScopeMetadata = scopePrefix + "metadata"
	ScopeSettings = scopePrefix + "settings.basic"
)

// Token describes an access token. The zero value may use every emulated
// method but permanent deletion, never expires and, like most, carries no email.
type Token struct {
	// Value is the bearer string; random when empty.
	Value string
	// ClientID defaults to DefaultClientID.
	ClientID string
	// Scopes defaults to ScopeModify and ScopeSettings.
	Scopes []string
	// VerifiedEmail makes tokeninfo name the account's address. UnverifiedEmail
	// does so with email_verified "false".
	VerifiedEmail, UnverifiedEmail bool
	// Expires is on the emulator's clock.
	Expires time.Time
}

type accessToken struct {
	Token
	account *Account
	offline bool
}

// AddToken issues an access token for the account and returns its bearer string.
func (a *Account) AddToken(token Token) string {
	return a.server.issue(&accessToken{Token: token, account: a})
}

func (s *Server) issue(token *accessToken) string {
	token.Value = cmp.Or(token.Value, "ya29."+rand.Text())
	token.ClientID = cmp.Or(token.ClientID, DefaultClientID)
	if token.Scopes == nil {
		token.Scopes = []string{ScopeModify, ScopeSettings}
	}
	s.update(func() { s.tokens[token.Value] = token })
	return token.Value
}

// RevokeToken makes an access token invalid.
func (s *Server) RevokeToken(value string) {
	s.update(func() { delete(s.tokens, value) })
}

// liveToken returns nil for an unknown or expired token.
func (s *Server) liveToken(value string) *accessToken {
	s.mu.RLock()
	token := s.tokens[value]
	s.mu.RUnlock()
	if token == nil || !token.Expires.IsZero() && !s.Now().Before(token.Expires) {
		return nil
	}
	return token
}

func bearer(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func (t *accessToken) address() string {
	if t == nil {
		return ""
	}
	return t.account.Address
}

// authorize checks a request's token, which is nil if invalid, against scopes of which any one suffices.
func authorize(r *http.Request, token *accessToken, scopes []string) *apiError {
	switch {
	case bearer(r) == "":
		return errNoToken
	case token == nil:
		return errBadToken
	case !slices.ContainsFunc(scopes, token.has):
		return errScope
	}
	return nil
}

func (t *accessToken) has(scope string) bool { return slices.Contains(t.Scopes, scope) }

// gmailScopes expands short names such as "ALL modify".
func gmailScopes(names string) []string {
	scopes := strings.Fields(names)
	for i, name := range scopes {
		scopes[i] = scopePrefix + name
		if name == "ALL" {
			scopes[i] = ScopeAll
		}
	}
	return scopes
}

func oauthError(status int, code, description string) reply {
	return reply{status: status, body: object{"error": code, "error_description": description}}
}

func (s *Server) serveTokeninfo(w http.ResponseWriter, r *http.Request) {
	token := s.liveToken(cmp.Or(r.FormValue("access_token"), bearer(r)))
	call := &Call{API: OAuth, Method: "tokeninfo", Account: token.address(), Query: r.Form}
	s.exchange(w, r, call, func() reply { return s.tokeninfo(token) }, errorReply)
}

func (s *Server) tokeninfo(token *accessToken) reply {
	if token == nil {
		return oauthError(http.StatusBadRequest, "invalid_token", "Invalid Value")
	}
	now := s.Now()
	expires := cmp.Or(token.Expires, now.Add(time.Hour))
	info := map[string]string{
		"azp":         token.ClientID,
		"aud":         token.ClientID,
		"scope":       strings.Join(token.Scopes, " "),
		"exp":         strconv.FormatInt(expires.Unix(), 10),
		"expires_in":  strconv.Itoa(int(expires.Sub(now).Seconds())),
		"access_type": "online",
	}
	if token.offline {
		info["access_type"] = "offline"
	}
	if token.VerifiedEmail || token.UnverifiedEmail {
		info["sub"] = token.account.subject
		info["email"] = token.account.Address
		info["email_verified"] = strconv.FormatBool(token.VerifiedEmail)
	}
	return reply{status: http.StatusOK, body: info}
}

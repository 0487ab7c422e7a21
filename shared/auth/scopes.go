package auth

import "github.com/gmail-mcp/gmail-mcp/shared/config"

// Gmail's OAuth scopes.
const (
	ScopeAll      = "https://mail.google.com/"
	ScopeModify   = ScopePrefix + "modify"
	ScopeReadonly = ScopePrefix + "readonly"
	ScopeMetadata = ScopePrefix + "metadata"
	ScopeCompose  = ScopePrefix + "compose"
	ScopeSend     = ScopePrefix + "send"
	ScopeLabels   = ScopePrefix + "labels"
	ScopeSettings = ScopePrefix + "settings.basic"

	ScopePrefix = "https://www.googleapis.com/auth/gmail."
)

// ScopesFor returns the fewest scopes that cover an access level. It never
// names gmail.metadata, which disables search even beside broader scopes.
func ScopesFor(access config.Access) []string {
	switch access {
	case config.AccessRead:
		return []string{ScopeReadonly}
	case config.AccessDraft:
		return []string{ScopeModify}
	default:
		return []string{ScopeModify, ScopeSettings}
	}
}

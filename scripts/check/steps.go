package main

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gmail-mcp/gmail-mcp/shared/auth"
)

const googleIssuer = "https://accounts.google.com"

func (d *deployment) checkDiscovery() (string, error) {
	var metadata struct {
		Resource string   `json:"resource"`
		Issuers  []string `json:"authorization_servers"`
	}
	if err := d.fetch(auth.MetadataPath+d.endpoint.Path, "", nil, &metadata); err != nil {
		return "", err
	}
	if metadata.Resource == "" || len(metadata.Issuers) == 0 {
		return "", withFix("The metadata names no resource or no authorization server.", notThisServer)
	}
	d.issuer = metadata.Issuers[0]
	return fmt.Sprintf("clients must use %s and get their token from %s", metadata.Resource, d.issuer), nil
}

// checkSignIn registers a client. The server stores nothing for it, but needs its sealing key.
func (d *deployment) checkSignIn() (string, error) {
	if d.issuer == googleIssuer {
		return "", skipped("off; clients forward Google's tokens")
	}
	var metadata struct {
		Registration string `json:"registration_endpoint"`
	}
	if err := d.fetch("/.well-known/oauth-authorization-server", "", nil, &metadata); err != nil {
		return "", err
	}
	endpoint, err := url.Parse(metadata.Registration)
	if err != nil || !strings.HasPrefix(endpoint.Path, "/") {
		return "", withFix("The metadata names no registration endpoint.", notThisServer)
	}

	request := map[string]any{
		"client_name":                "gmail-mcp check",
		"redirect_uris":              []string{"http://127.0.0.1/callback"},
		"token_endpoint_auth_method": "none",
	}
	reply, err := d.send(endpoint.Path, "", request)
	if err != nil {
		return "", err
	}
	if reply.status >= http.StatusInternalServerError {
		return "", withFix(fmt.Sprintf("Registering a client gave HTTP %d.", reply.status),
			"The server probably cannot read its sealing key. Check that key_version names an enabled version of the secret gmail-mcp-key. "+readTheLog)
	}
	if reply.status != http.StatusCreated {
		return "", d.explain(reply)
	}
	return fmt.Sprintf("the key works; the OAuth client must list %s/oauth/callback", d.issuer), nil
}

func (d *deployment) checkTools() (string, error) {
	var list mcp.ListToolsResult
	if err := d.call("tools/list", "", struct{}{}, &list); err != nil {
		return "", err
	}
	for _, tool := range list.Tools {
		d.tools = append(d.tools, tool.Name)
	}
	if len(d.tools) == 0 {
		return "", withFix("No tool is offered.", "Check that the access setting allows the tools that the tools setting names.")
	}
	return fmt.Sprintf("%d offered", len(d.tools)), nil
}

// checkChallenge also sends a false token. That shows that the Authorization header gets
// through whatever stands in front, and that the server can have a token verified.
func (d *deployment) checkChallenge() (string, error) {
	request := rpcRequest("tools/call", toolCall(d.tools[0], map[string]any{}))
	for _, token := range []string{"", "not-a-token"} {
		reply, err := d.send(d.endpoint.RequestURI(), token, request)
		if err != nil {
			return "", err
		}
		if reply.status == http.StatusOK {
			return "", withFix("A call without a valid token was not refused.", "Look for a proxy that adds a token of its own, or changes the status.")
		}
		if reply.status != http.StatusUnauthorized || reply.refusal().Code == "" {
			return "", d.explain(reply)
		}
		if !strings.Contains(reply.header.Get("WWW-Authenticate"), "resource_metadata=") {
			return "", withFix("The 401 has no challenge, so clients cannot begin to sign in.", "Let the WWW-Authenticate header through the proxy in front.")
		}
	}
	return "a missing token and a false one are refused", nil
}

func (d *deployment) checkRead() (string, error) {
	if d.token == "" {
		return "", skipped("set " + tokenVariable + " to try one")
	}
	reads := []*mcp.CallToolParams{
		toolCall("search_threads", map[string]any{"pageSize": 1}),
		toolCall("list_drafts", map[string]any{"pageSize": 1}),
		toolCall("list_labels", map[string]any{}),
	}
	offered := slices.IndexFunc(reads, func(read *mcp.CallToolParams) bool { return slices.Contains(d.tools, read.Name) })
	if offered < 0 {
		return "", skipped("no listing tool is offered")
	}
	var result mcp.CallToolResult
	if err := d.call("tools/call", d.token, reads[offered], &result); err != nil {
		return "", err
	}
	if result.IsError || result.StructuredContent == nil {
		return "", explainResult(&result)
	}
	return reads[offered].Name + " answered", nil
}

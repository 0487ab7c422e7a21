package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gmail-mcp/gmail-mcp/shared/auth"
	"github.com/gmail-mcp/gmail-mcp/shared/failure"
	"github.com/gmail-mcp/gmail-mcp/shared/toolkit"
)

const (
	readTheLog    = "The log has the cause: gcloud run services logs read gmail-mcp --region=REGION"
	notThisServer = "Use the URL that scripts/setup.sh printed. A new deployment shows Google's placeholder until a build succeeds: run scripts/deploy.sh."
)

func withFix(finding, fix string) error {
	return fmt.Errorf("%s\n%-16s %s", finding, "      Fix:", fix)
}

// refusal is the body of the server's own 401, 403 and 503.
type refusal struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

// refusal is empty when the answer came from something else.
func (r *response) refusal() refusal {
	var body refusal
	_ = json.Unmarshal(r.body, &body)
	return body
}

func (d *deployment) explain(reply *response) error {
	refusal := reply.refusal()
	finding := fmt.Sprintf("HTTP %d: %s", reply.status, cmp.Or(refusal.Description, "the answer is not gmail-mcp's."))
	return withFix(finding, cmp.Or(fixForRefusal(refusal), d.fixForStatus(reply.status)))
}

func fixForRefusal(r refusal) string {
	switch r.Code {
	case "invalid_token":
		if strings.Contains(r.Description, "GMAIL_MCP_CLIENT_IDS") {
			return "Add the token's OAuth client to client_ids, or get a token from a client that is listed."
		}
		return "Get a new access token. It lasts about an hour, and an ID token or refresh token will not do."
	case "insufficient_scope":
		return "Authorize again with " + auth.ScopeReadonly + " or gmail.modify ticked, and without gmail.metadata."
	case "access_denied":
		return "Add the account or its domain to users, or use another account."
	case "temporarily_unavailable":
		return "Try again. If it lasts, the server cannot reach Google or read its secrets. " + readTheLog
	}
	return ""
}

func (d *deployment) fixForStatus(status int) string {
	blocked := status == http.StatusUnauthorized || status == http.StatusForbidden
	switch {
	case blocked && d.idToken == "":
		return `Cloud Run IAM stands in front. Set invocation = "public", or run this with ` + idTokenVariable + "=$(gcloud auth print-identity-token)."
	case blocked:
		return "Cloud Run IAM refused the ID token. Get a fresh one, for an account that is among the invokers."
	case status/100 == 3:
		return "Something in front redirects, such as a login page, which MCP clients cannot pass. Use the function's own run.app URL."
	case status == http.StatusTooManyRequests:
		return "Cloud Run had no instance free. Try again, or raise max_instances."
	case status >= http.StatusInternalServerError:
		return "The server did not start or has crashed; a wrong setting stops it. " + readTheLog
	}
	return notThisServer
}

func explainResult(result *mcp.CallToolResult) error {
	finding := "The tool gave no result."
	if result.IsError && len(result.Content) > 0 {
		if content, ok := result.Content[0].(*mcp.TextContent); ok {
			finding = content.Text
		}
	}
	outcome, _ := result.Meta[toolkit.OutcomeKey].(string)
	switch failure.Kind(outcome) {
	case failure.APIDisabled:
		return withFix(finding, "In the project that owns the token's OAuth client, run: gcloud services enable gmail.googleapis.com "+
			"(and gmailmcp.googleapis.com with the google-mcp upstream).")
	case failure.Quota:
		return withFix(finding, "Wait a minute. If it lasts, look at the Gmail API's quotas in the project that owns the token's OAuth client.")
	}
	return withFix(finding, readTheLog)
}

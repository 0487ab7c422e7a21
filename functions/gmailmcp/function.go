// Package gmailmcp registers the HTTP function GmailMCP with the Functions Framework.
package gmailmcp

import (
	"github.com/GoogleCloudPlatform/functions-framework-go/functions"

	"github.com/gmail-mcp/gmail-mcp/shared/server"
)

func init() {
	handler, _, err := server.FromEnvironment()
	if err != nil {
		server.Fatal(err)
	}
	functions.HTTP("GmailMCP", handler.ServeHTTP)
}

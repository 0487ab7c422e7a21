package server

import (
	"net/http"

	"github.com/gmail-mcp/gmail-mcp/shared/config"
	"github.com/gmail-mcp/gmail-mcp/shared/signin/page"
)

// home tells a visitor what this is, and how to connect a client.
func home(c *config.Config) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		page.Home{
			Endpoint: publicOrigin(c, r) + "/mcp",
			SignIn:   c.SignIn(),
			Powers:   page.Powers{Access: c.Access.String(), Settings: c.Access >= config.AccessConfirm},
		}.Write(w)
	}
}

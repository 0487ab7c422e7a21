package toolkit

import (
	"context"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gmail-mcp/gmail-mcp/shared/auth"
	"github.com/gmail-mcp/gmail-mcp/shared/budget"
	"github.com/gmail-mcp/gmail-mcp/shared/gmailapi"
	"github.com/gmail-mcp/gmail-mcp/shared/mailbox"
	"github.com/gmail-mcp/gmail-mcp/shared/memory"
	"github.com/gmail-mcp/gmail-mcp/shared/relay"
	"github.com/gmail-mcp/gmail-mcp/shared/seal"
)

// Call is what a tool has to work with.
type Call struct {
	Mailbox *mailbox.Mailbox // nil in relay mode, so that no tool can reach the REST API
	Policy  Policy
	Budget  budget.Budget
	Memory  *memory.Lease
	Now     time.Time

	dispatcher *Dispatcher
	http       *Request
	request    *mcp.CallToolRequest
	tool       *Entry
	caller     *auth.Caller
	usage      *gmailapi.Usage
	relay      *relay.Client // nil in REST mode
	images     []mcp.Content
}

// OfferedTools names the tools that this connection may call.
func (c *Call) OfferedTools() []string { return c.dispatcher.Offered(c.Policy) }

// ShowImage adds an image block to the result.
func (c *Call) ShowImage(mimeType string, data []byte) {
	c.images = append(c.images, &mcp.ImageContent{MIMEType: mimeType, Data: data})
}

// Seal makes a token that Open accepts for the same purpose and mailbox, on any instance.
func (c *Call) Seal(ctx context.Context, purpose string, lifetime time.Duration, value any) (string, error) {
	address, err := c.Mailbox.Address(ctx)
	if err != nil {
		return "", err
	}
	return c.dispatcher.Sealer.Seal(ctx, seal.For(purpose, address), lifetime, value)
}

// Open reads a token that Seal made.
func (c *Call) Open(ctx context.Context, purpose, token string, value any) error {
	address, err := c.Mailbox.Address(ctx)
	if err != nil {
		return err
	}
	return c.dispatcher.Sealer.Open(ctx, seal.For(purpose, address), token, value)
}

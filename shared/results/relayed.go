package results

import (
	"cmp"
	"time"

	"github.com/gmail-mcp/gmail-mcp/shared/mailtext"
)

// Relayed is the format to ask Google's server for. Its own plain text may be a
// stub or hold hidden text, and only the HTML tells; both cost the same.
func (f Format) Relayed() Format {
	if f == PlainText {
		return FullContent
	}
	return f
}

// Adopt turns content from Google's MCP server into ours for the given format.
func (c *Content) Adopt(format Format) {
	if at, err := time.Parse(time.RFC3339, c.Date); err == nil {
		c.setTime(at)
	}
	c.setLabels(c.LabelIDs)
	c.Subject, c.Snippet = c.visible(c.Subject), mailtext.CleanSnippet(c.Snippet)

	c.AttachmentIDs = nil
	for i := range c.Attachments {
		c.Attachments[i].ID = cmp.Or(c.Attachments[i].PartID, mailtext.RootID)
		c.AttachmentIDs = append(c.AttachmentIDs, c.Attachments[i].ID)
	}
	if !format.HasBody() {
		return
	}

	body := mailtext.Choose(c.PlaintextBody, c.HTMLBody)
	// For HTML-only mail the text is Google's own conversion, which may show what the HTML hides.
	if converted, err := mailtext.FromHTML(c.HTMLBody); err == nil && converted.Hidden {
		body = converted
	}
	c.PlaintextBody, c.HiddenText, c.Snippet = body.Text, c.HiddenText || body.Hidden, mailtext.Snippet(body.Text)
	if format == PlainText {
		c.HTMLBody, c.Snippet = "", ""
	}
}

// AdoptMessages is Adopt for the messages of a thread.
func AdoptMessages(messages []ThreadMessage, format Format) {
	for i := range messages {
		messages[i].Adopt(format)
	}
}

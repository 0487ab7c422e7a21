package extract

import (
	"github.com/gmail-mcp/gmail-mcp/shared/extract/internal/content"
)

// parse runs the reader of a format. It may crash or never return, so only the child calls it.
func parse(_ format, f File) (content.Content, error) {
	if text := decode(f.Data, f.ContentType); isText(text) {
		return tidy(content.Content{Text: text}), nil
	}
	return content.Content{Note: noteUnknown(f.ContentType)}, nil
}

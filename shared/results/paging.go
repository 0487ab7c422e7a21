package results

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gmail-mcp/gmail-mcp/shared/budget"
	"github.com/gmail-mcp/gmail-mcp/shared/failure"
)

// cutPrefix starts the token of a page that was cut short: cut~SIZE~LAST_ID~UPSTREAM_TOKEN.
// Any other token is the upstream's own.
const cutPrefix = "cut~"

// Cursor is a place in a listing. When the budget cuts a page, the upstream's
// next token would skip the rest of it, so the cursor lists the same page again
// and goes on after the last row shown. If that row has gone, the page starts
// over: a row may come twice, but none is lost.
type Cursor struct {
	Token string // the upstream's
	Size  int    // how many rows to ask the upstream for

	after string
	limit int // how many rows the caller wants
}

// ParseCursor reads a page token for a page of the given size.
func ParseCursor(pageToken string, size int) (Cursor, error) {
	pageToken = strings.TrimSpace(pageToken)
	rest, isCut := strings.CutPrefix(pageToken, cutPrefix)
	if !isCut {
		return Cursor{Token: pageToken, Size: size, limit: size}, nil
	}
	if parts := strings.SplitN(rest, "~", 3); len(parts) == 3 {
		listed, badSize := strconv.Atoi(parts[0])
		after, badID := url.QueryUnescape(parts[1])
		if badSize == nil && badID == nil && listed > 0 {
			// A token cannot ask for more than a page of this tool, or of the largest size, costs.
			return Cursor{Token: parts[2], Size: min(listed, max(size, MaxPageSize)), after: after, limit: size}, nil
		}
	}
	return Cursor{}, failure.Invalidf("pageToken %q is damaged. Use nextPageToken unchanged, or start again without one.", failure.Clip(pageToken))
}

// MaxPageSize is the most rows that a caller can ask for.
const MaxPageSize = 50

// Rest drops the IDs that earlier results have shown.
func (c Cursor) Rest(ids []string) []string { return ids[slices.Index(ids, c.after)+1:] }

func (c Cursor) resumeAfter(id string) string {
	return fmt.Sprintf("%s%d~%s~%s", cutPrefix, c.Size, strings.ReplaceAll(url.QueryEscape(id), "~", "%7E"), c.Token)
}

// Row is an item of a list.
type Row interface{ RowID() string }

// RowID identifies the row in a page token.
func (t Thread) RowID() string { return t.ID }

// RowID identifies the row in a page token.
func (m Message) RowID() string { return m.ID }

// RowID identifies the row in a page token.
func (d Draft) RowID() string { return d.ID }

// Paged is embedded in the result of every list.
type Paged struct {
	NextPageToken string `json:"nextPageToken,omitempty"`
	Note          string `json:"note,omitempty"`

	Cursor Cursor `json:"-"` // where this page began
}

// AddNote appends a sentence to the result's note.
func (p *Paged) AddNote(sentence string) { addNote(&p.Note, sentence) }

// FitRows keeps as many rows as fit in result, which holds both rows and page.
// It always keeps the first, which the caller may have to cut further.
func FitRows[R Row](result any, rows *[]R, page *Paged, b budget.Budget) {
	skipShown(rows, page.Cursor)
	all, upstreamNext := *rows, page.NextPageToken
	show := func(count int) any {
		*rows, page.NextPageToken = all[:count], upstreamNext
		if count < len(all) {
			page.NextPageToken = page.Cursor.resumeAfter(all[count-1].RowID())
		}
		return result
	}
	if len(all) > 0 {
		show(max(1, b.Most(min(len(all), cmp.Or(page.Cursor.limit, len(all))), show)))
	}
}

func skipShown[R Row](rows *[]R, cursor Cursor) {
	if cursor.after != "" {
		*rows = (*rows)[slices.IndexFunc(*rows, func(row R) bool { return row.RowID() == cursor.after })+1:]
	}
}

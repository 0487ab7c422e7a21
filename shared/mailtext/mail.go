// Package mailtext turns mail into the text that a person would read. It picks
// the body out of a MIME tree, converts HTML to compact Markdown without its
// hidden text, and folds the quotations that a thread repeats. It does no I/O.
package mailtext

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/api/gmail/v1"
)

const (
	maxDepth = 50
	maxParts = 1000
)

// RootID stands for the root part, whose own ID is empty.
const RootID = "root"

// Mail is one message, sorted into its body and its attachments.
type Mail struct {
	// Attachments can grow when the body is read: a body part that cannot be
	// converted is added, so that its bytes stay within reach.
	Attachments []Attachment

	sections []section
}

// Attachment is a part that is not read as the body.
type Attachment struct {
	ID        string // the part ID; RootID for the root part
	Filename  string
	MIMEType  string
	ContentID string // without angle brackets
	Inline    bool
	Part      *gmail.MessagePart
}

// A section is one stretch of the body, in up to two forms that say the same.
type section struct {
	plain, rich []*gmail.MessagePart
	// enclosed is set, in place of both forms, for a message inside the message.
	enclosed *gmail.MessagePart
}

// Parse walks a format=full payload without decoding any body. It fails past
// MIME depth 50 or 1,000 parts.
func Parse(root *gmail.MessagePart) (*Mail, error) {
	var count partCount
	if err := count.addTree(root, 1); err != nil {
		return nil, err
	}
	return sortParts(root), nil
}

func sortParts(root *gmail.MessagePart) *Mail {
	m := &Mail{}
	m.sections = m.walk(root)
	return m
}

// partCount holds a MIME tree to the limits.
type partCount int

func (c *partCount) add(depth int) error {
	*c++
	if depth > maxDepth {
		return fmt.Errorf("the message nests its MIME parts more than %d deep", maxDepth)
	}
	if *c > maxParts {
		return fmt.Errorf("the message has more than %d MIME parts", maxParts)
	}
	return nil
}

func (c *partCount) addTree(part *gmail.MessagePart, depth int) error {
	if err := c.add(depth); err != nil || part == nil {
		return err
	}
	for _, child := range part.Parts {
		if err := c.addTree(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// walk lists the attachments under part and returns the rest as sections.
func (m *Mail) walk(part *gmail.MessagePart) []section {
	if part == nil {
		return nil
	}
	only := []*gmail.MessagePart{part}
	switch kind := mediaType(part); {
	case kind == "message/rfc822":
		m.attach(part)
		return []section{{enclosed: part}}
	case kind == "multipart/alternative" && len(part.Parts) > 0:
		return m.walkAlternatives(part.Parts)
	case kind == "multipart/related" && len(part.Parts) > 0:
		return m.walkRelated(part)
	case (isMultipart(kind) || (isReadable(kind) && !isFile(part))) && len(part.Parts) > 0:
		var sections []section
		for _, child := range part.Parts {
			sections = append(sections, m.walk(child)...)
		}
		return sections
	case isFile(part) || !isReadable(kind):
		m.attach(part)
		return nil
	case kind == "text/html":
		if part.Body != nil && part.Body.Size > maxHTMLBytes {
			m.attach(part)
		}
		return []section{{rich: only}}
	default:
		return []section{{plain: only}}
	}
}

// walkAlternatives keeps the last plain and the last HTML form, since senders
// put their preferred form last.
func (m *Mail) walkAlternatives(children []*gmail.MessagePart) []section {
	var merged section
	var enclosed []section
	for _, child := range children {
		// AMP and watch forms repeat the HTML for devices of their own.
		if kind := mediaType(child); kind == "text/x-amp-html" || kind == "text/watch-html" {
			continue
		}
		var form section
		hasHTML, hasText := false, true
		for _, s := range m.walk(child) {
			if s.enclosed != nil {
				enclosed = append(enclosed, s)
				continue
			}
			hasHTML = hasHTML || s.rich != nil
			hasText = hasText && s.plain != nil
			form.plain = append(form.plain, s.plain...)
			form.rich = append(form.rich, s.richest()...)
		}
		if hasHTML && (merged.rich == nil || hasContent(form.rich)) {
			merged.rich = form.rich
		}
		if hasText && hasContent(form.plain) {
			merged.plain = form.plain
		}
	}
	return append([]section{merged}, enclosed...)
}

func (s section) richest() []*gmail.MessagePart {
	if s.rich != nil {
		return s.rich
	}
	return s.plain
}

// walkRelated reads the start part. Other parts with a Content-ID are resources
// that the start part refers to, even when they hold text.
func (m *Mail) walkRelated(part *gmail.MessagePart) []section {
	start := strings.Trim(typeParameter(part, "start"), "<>")
	var sections []section
	for _, child := range part.Parts {
		id := contentID(child)
		if sections != nil && id != "" && id != start && len(child.Parts) == 0 {
			m.attach(child)
			continue
		}
		sections = append(sections, m.walk(child)...)
	}
	return sections
}

func (m *Mail) attach(part *gmail.MessagePart) {
	id, shown := contentID(part), disposition(part)
	m.Attachments = append(m.Attachments, Attachment{
		ID:        attachmentID(part),
		Filename:  part.Filename,
		MIMEType:  mediaType(part),
		ContentID: id,
		Inline:    shown == "inline" || (shown == "" && id != ""),
		Part:      part,
	})
}

func attachmentID(part *gmail.MessagePart) string {
	return cmp.Or(part.PartId, RootID)
}

// Unfetched returns the body parts that Gmail left behind an attachmentId. The
// caller fills in Body.Data before reading.
func (m *Mail) Unfetched() []*gmail.MessagePart {
	var parts []*gmail.MessagePart
	for _, s := range m.sections {
		for _, part := range slices.Concat(s.plain, s.rich) {
			if isUnfetched(part) && !slices.Contains(parts, part) {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// MemoryNeeded is about the most memory that reading the body takes.
func (m *Mail) MemoryNeeded() int64 {
	largest := 0
	for _, s := range m.sections {
		for _, part := range s.rich {
			largest = max(largest, encodedSize(part)*3/4)
		}
	}
	return MemoryForHTML(largest)
}

func isUnfetched(part *gmail.MessagePart) bool {
	return part.Body != nil && part.Body.Data == "" && part.Body.AttachmentId != ""
}

func hasContent(parts []*gmail.MessagePart) bool {
	return slices.ContainsFunc(parts, func(part *gmail.MessagePart) bool {
		return encodedSize(part) > 0 || isUnfetched(part)
	})
}

func isFile(part *gmail.MessagePart) bool {
	return part.Filename != "" || disposition(part) == "attachment"
}

func isMultipart(kind string) bool {
	return strings.HasPrefix(kind, "multipart/")
}

// isReadable reports whether mail clients show a part of this type as text. A
// multipart gets here only when its boundary is broken and it has no children.
func isReadable(kind string) bool {
	switch kind {
	case "text/plain", "text/html", "text/markdown", "text",
		"message/delivery-status", "message/global-delivery-status",
		"message/disposition-notification", "message/feedback-report":
		return true
	}
	return isMultipart(kind)
}

package emulator

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// These types stand in for those of gmail/v1 where Gmail writes fields that
// are empty, and so that content is encoded after the account is unlocked.

type wireMessage struct {
	ID           string    `json:"id"`
	ThreadID     string    `json:"threadId"`
	LabelIDs     []string  `json:"labelIds,omitempty"`
	Snippet      string    `json:"snippet,omitempty"`
	Payload      any       `json:"payload,omitempty"`
	SizeEstimate int       `json:"sizeEstimate,omitempty"`
	Raw          base64URL `json:"raw,omitempty"`
	HistoryID    uint64    `json:"historyId,omitempty,string"`
	InternalDate int64     `json:"internalDate,omitempty,string"`
}

type wireMetadata struct {
	MimeType string   `json:"mimeType"`
	Headers  []header `json:"headers,omitempty"`
}

type wirePart struct {
	PartID   string     `json:"partId"`
	MimeType string     `json:"mimeType"`
	Filename string     `json:"filename"`
	Headers  []header   `json:"headers,omitempty"`
	Body     wireBody   `json:"body"`
	Parts    []wirePart `json:"parts,omitempty"`
}

type wireBody struct {
	AttachmentID string    `json:"attachmentId,omitempty"`
	Size         int       `json:"size"`
	Data         base64URL `json:"data,omitempty"`
}

type wireThread struct {
	ID        string        `json:"id"`
	Snippet   string        `json:"snippet,omitempty"`
	HistoryID uint64        `json:"historyId,omitempty,string"`
	Messages  []wireMessage `json:"messages,omitempty"`
}

type wireDraft struct {
	ID      string      `json:"id"`
	Message wireMessage `json:"message"`
}

type wireList struct {
	Messages           []wireMessage `json:"messages,omitempty"`
	Threads            []wireThread  `json:"threads,omitempty"`
	Drafts             []wireDraft   `json:"drafts,omitempty"`
	NextPageToken      string        `json:"nextPageToken,omitempty"`
	ResultSizeEstimate int           `json:"resultSizeEstimate"`
}

// base64URL is written with padding and read with or without.
type base64URL []byte

func (b base64URL) MarshalText() ([]byte, error) {
	return base64.URLEncoding.AppendEncode(nil, b), nil
}

func (b *base64URL) UnmarshalText(text []byte) (err error) {
	// Google's JSON parser takes either alphabet.
	normal := strings.NewReplacer("+", "-", "/", "_").Replace(strings.TrimRight(string(text), "="))
	*b, err = base64.RawURLEncoding.DecodeString(normal)
	return err
}

// quoted is a 64-bit number, which Google writes as a string.
type quoted struct{ number any }

func (q quoted) MarshalText() ([]byte, error) { return fmt.Append(nil, q.number), nil }

func (m *stored) reference() wireMessage { return wireMessage{ID: m.id, ThreadID: m.thread.id} }

func (m *stored) labelled() wireMessage {
	return wireMessage{ID: m.id, ThreadID: m.thread.id, LabelIDs: m.labels}
}

func (m *stored) render(req *request) wireMessage {
	out := m.labelled()
	out.Snippet, out.SizeEstimate = m.snippet, len(m.raw)
	out.HistoryID, out.InternalDate = m.historyID, m.date.UnixMilli()
	switch req.format {
	case "metadata":
		out.Payload = wireMetadata{m.root.mimeType, pickHeaders(m.root.headers, req.query["metadataHeaders"])}
	case "full":
		out.Payload = m.renderPart(m.root, req.largeBody)
	case "raw":
		out.Raw = m.raw
	}
	return out
}

func pickHeaders(headers []header, names []string) []header {
	if len(names) == 0 {
		return headers
	}
	var picked []header
	for _, h := range headers {
		if slices.ContainsFunc(names, h.is) {
			picked = append(picked, h)
		}
	}
	return picked
}

func (m *stored) renderPart(p *part, largeBody int) wirePart {
	out := wirePart{PartID: p.id, MimeType: p.mimeType, Filename: p.filename, Headers: p.headers}
	out.Body.Size = len(p.content)
	switch {
	case len(p.content) == 0:
	case p.isBody() && (largeBody == 0 || len(p.content) <= largeBody):
		out.Body.Data = p.text
	default:
		out.Body.AttachmentID = attachmentID(m.id, p.id)
	}
	for _, child := range p.children {
		out.Parts = append(out.Parts, m.renderPart(child, largeBody))
	}
	return out
}

const (
	attachmentPrefix = "ANGjdJ"
	attachmentNoise  = 272
)

// attachmentID is long and new each time, like Gmail's. Earlier ones stay valid.
func attachmentID(messageID, partID string) string {
	token := make([]byte, 0, attachmentNoise+32)
	for len(token) < attachmentNoise {
		token = binary.LittleEndian.AppendUint64(token, rand.Uint64())
	}
	return attachmentPrefix + base64.RawURLEncoding.EncodeToString(append(token, messageID+partID...))
}

// attachment finds the part behind an attachmentID, or nil.
func (m *stored) attachment(id string) *part {
	token, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(id, attachmentPrefix))
	if err != nil || len(token) < attachmentNoise {
		return nil
	}
	for p := range m.root.walk {
		if string(token[attachmentNoise:]) == m.id+p.id {
			return p
		}
	}
	return nil
}

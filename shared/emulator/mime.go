package emulator

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"html"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/emersion/go-message/charset"
	nethtml "golang.org/x/net/html"
	"golang.org/x/text/encoding/charmap"
)

// Gmail shows every mail that it has received, while MIME libraries refuse a
// broken header, boundary or encoding. Hence this reader, which cannot fail.

// part is a node of a message's MIME tree. It never changes once parsed.
type part struct {
	id, mimeType, filename string
	headers                []header
	// content has the transfer encoding undone; text is a body's content in UTF-8.
	content, text []byte
	children      []*part
}

// maxDepth only guards the stack; deeper parts are served as opaque content.
const maxDepth = 1000

func parsePart(raw []byte, id, defaultType string, depth int) *part {
	fields, body := splitHeader(raw)
	mimeType, params := parseParams(headerValue(fields, "Content-Type"))
	_, disposition := parseParams(headerValue(fields, "Content-Disposition"))
	if !strings.Contains(mimeType, "/") {
		mimeType = defaultType
	}
	p := &part{id: id, mimeType: mimeType, headers: decodeHeaders(fields)}
	addChild := func(raw []byte, defaultType string) {
		childID := strings.TrimPrefix(id+"."+strconv.Itoa(len(p.children)), ".")
		p.children = append(p.children, parsePart(raw, childID, defaultType, depth+1))
	}
	if strings.HasPrefix(mimeType, "multipart/") && depth < maxDepth {
		childType := "text/plain"
		if mimeType == "multipart/digest" {
			childType = "message/rfc822"
		}
		for _, section := range splitMultipart(body, params["boundary"]) {
			addChild(section, childType)
		}
		if p.children != nil {
			return p
		}
		p.mimeType = "text/plain"
	}
	p.filename = decodeWords(cmp.Or(disposition["filename"], params["name"]))
	p.content = decodeTransfer(body, headerValue(fields, "Content-Transfer-Encoding"))
	if p.isBody() {
		p.text = toUTF8(p.content, params["charset"])
	}
	if mimeType == "message/rfc822" && depth < maxDepth {
		addChild(p.content, "text/plain")
		if p.filename == "" {
			p.content = nil
		}
	}
	return p
}

// isBody reports whether Gmail serves the part inline, as text.
func (p *part) isBody() bool {
	return p.filename == "" && strings.HasPrefix(p.mimeType, "text/") && p.mimeType != "text/calendar"
}

func (p *part) header(name string) string { return headerValue(p.headers, name) }

// walk yields the part and all below it, those of attached messages included.
func (p *part) walk(yield func(*part) bool) { p.visit(true, yield) }

// ownParts is walk without the insides of attached messages.
func (p *part) ownParts(yield func(*part) bool) { p.visit(false, yield) }

func (p *part) visit(intoMessages bool, yield func(*part) bool) bool {
	if !yield(p) {
		return false
	}
	if p.mimeType == "message/rfc822" && !intoMessages {
		return true
	}
	for _, child := range p.children {
		if !child.visit(intoMessages, yield) {
			return false
		}
	}
	return true
}

// body returns the message's first body of a type.
func (p *part) body(mimeType string) string {
	for candidate := range p.ownParts {
		if candidate.isBody() && candidate.mimeType == mimeType {
			return string(candidate.text)
		}
	}
	return ""
}

// readable returns the plain body or, failing that, the text of the HTML one.
func (p *part) readable() string {
	if text := p.body("text/plain"); strings.TrimSpace(text) != "" {
		return text
	}
	return htmlText(p.body("text/html"))
}

func splitMultipart(body []byte, boundary string) (sections [][]byte) {
	if boundary == "" {
		return nil
	}
	delimiter := []byte("--" + boundary)
	start, offset := -1, 0
	for line := range bytes.Lines(body) {
		lineStart := offset
		offset += len(line)
		rest, found := bytes.CutPrefix(line, delimiter)
		if !found {
			continue
		}
		ending := string(bytes.TrimSpace(rest))
		if ending != "" && ending != "--" {
			continue
		}
		if start >= 0 {
			section := bytes.TrimSuffix(body[start:lineStart], []byte("\n"))
			sections = append(sections, bytes.TrimSuffix(section, []byte("\r")))
		}
		if ending == "--" {
			return sections
		}
		start = offset
	}
	if start >= 0 && len(bytes.TrimSpace(body[start:])) > 0 {
		sections = append(sections, body[start:])
	}
	return sections
}

var quotedPrintableEscape = regexp.MustCompile(`=(?:[0-9A-Fa-f]{2}|[ \t]*(?:\r?\n|$))`)

func decodeTransfer(body []byte, encoding string) []byte {
	switch name, _ := parseParams(encoding); name {
	case "base64":
		return decodeBase64(body)
	case "quoted-printable":
		return quotedPrintableEscape.ReplaceAllFunc(body, func(escape []byte) []byte {
			decoded, _ := hex.AppendDecode(nil, escape[1:]) // a soft line break decodes to nothing
			return decoded
		})
	}
	return body
}

// decodeBase64 skips whatever is not in the alphabet, as RFC 2045 asks.
func decodeBase64(encoded []byte) []byte {
	if decoded, err := base64.StdEncoding.AppendDecode(nil, encoded); err == nil {
		return decoded
	}
	var decoded []byte
	for run := range bytes.SplitSeq(encoded, []byte("=")) {
		clean := bytes.Map(func(r rune) rune {
			if r == '+' || r == '/' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
				return r
			}
			return -1
		}, run)
		decoded, _ = base64.RawStdEncoding.AppendDecode(decoded, clean) // keeps what precedes a stray last letter
	}
	return decoded
}

// toUTF8 transcodes by the declared charset. Without a usable one, bytes that
// are not UTF-8 are taken as Windows-1252.
func toUTF8(content []byte, name string) []byte {
	switch strings.ToLower(name) {
	case "utf-8":
		if !utf8.Valid(content) {
			return bytes.ToValidUTF8(content, []byte("\uFFFD"))
		}
	case "", "us-ascii":
	default:
		if reader, err := charset.Reader(name, bytes.NewReader(content)); err == nil {
			if text, err := io.ReadAll(reader); err == nil {
				return text
			}
		}
	}
	if utf8.Valid(content) {
		return content
	}
	text, _ := charmap.Windows1252.NewDecoder().Bytes(content) // every byte has a meaning
	return text
}

// htmlText drops the tags, and the elements that a browser never shows.
func htmlText(source string) string {
	var text strings.Builder
	tokens := nethtml.NewTokenizer(strings.NewReader(source))
	for hidden := false; ; {
		switch kind := tokens.Next(); kind {
		case nethtml.ErrorToken:
			return strings.TrimSpace(text.String())
		case nethtml.TextToken:
			if !hidden {
				text.Write(tokens.Text())
			}
		default:
			switch name, _ := tokens.TagName(); string(name) {
			case "style", "script", "title":
				hidden = kind == nethtml.StartTagToken
			case "br", "p", "div", "tr", "td", "th", "li", "h1", "h2", "h3", "blockquote":
				text.WriteByte('\n')
			}
		}
	}
}

const snippetLength = 200

func snippetOf(text string) string {
	var snippet []rune
	for word := range strings.FieldsSeq(text) {
		if snippet = append(snippet, []rune(word+" ")...); len(snippet) > snippetLength {
			snippet = snippet[:snippetLength]
			break
		}
	}
	return strings.ReplaceAll(html.EscapeString(strings.TrimSpace(string(snippet))), "&#34;", "&quot;")
}

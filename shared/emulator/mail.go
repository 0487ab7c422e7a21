package emulator

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"maps"
	"mime"
	"mime/quotedprintable"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-message"
	"github.com/emersion/go-message/mail"
	"github.com/emersion/go-message/textproto"
	"golang.org/x/text/encoding/htmlindex"
)

// Mail describes a well-formed message. Every field is optional.
type Mail struct {
	// From, To, Cc and Bcc are written as in a header: "Bob <bob@example.org>, eve@example.org".
	// From defaults to sender@example.org.
	From, To, Cc, Bcc string
	Subject           string
	Text, HTML        string
	// Charset is that of Text and HTML on the wire; UTF-8 by default.
	Charset string
	// Files are attached. Inline images are for HTML to show as cid:ContentID.
	Files, Inline []File
	// Headers are added last, and replace those that the other fields give.
	Headers map[string]string
	// Parent makes this a reply: it gives In-Reply-To, References and the default subject.
	Parent *Message
	// Labels and Date are as in Delivery.
	Labels []string
	Date   time.Time
}

// File is an attachment or an inline image.
type File struct {
	Name string
	// Type is the media type, with any parameters. It defaults to that of the name's extension.
	Type string
	Data []byte
	// ContentID has no angle brackets. For an inline image it defaults to Name.
	ContentID string
}

// MIME returns the mail's source, under a fresh Message-ID.
func (m Mail) MIME() []byte {
	root := m.structure()
	header := mail.Header{Header: root.header}
	header.SetDate(cmp.Or(m.Date, time.Now()))
	header.SetMessageID(rand.Text() + "@mail.example.org")
	for _, field := range [][2]string{{"Bcc", m.Bcc}, {"Cc", m.Cc}, {"To", m.To}, {"From", cmp.Or(m.From, "sender@example.org")}} {
		if field[1] != "" {
			header.Set(field[0], encodeAddresses(field[1]))
		}
	}
	if m.Parent != nil {
		m.Subject = cmp.Or(m.Subject, prefixed("Re: ", m.Parent.Header("Subject")))
		header.Set("In-Reply-To", m.Parent.Header("Message-ID"))
		header.Set("References", strings.TrimSpace(m.Parent.Header("References")+" "+m.Parent.Header("Message-ID")))
	}
	if m.Subject != "" {
		header.SetSubject(m.Subject)
	}
	for _, name := range slices.Sorted(maps.Keys(m.Headers)) {
		header.SetText(name, m.Headers[name])
	}
	header.Set("MIME-Version", "1.0")
	root.header = header.Header
	var out bytes.Buffer
	root.write(&out)
	return out.Bytes()
}

func prefixed(prefix, subject string) string { return prefix + strings.TrimPrefix(subject, prefix) }

// encodeAddresses leaves ASCII as it was written, well-formed or not.
func encodeAddresses(list string) string {
	parsed, err := parseAddresses(list)
	if err != nil || !strings.ContainsFunc(list, func(r rune) bool { return r > '~' }) {
		return list
	}
	written := make([]string, len(parsed))
	for i, address := range parsed {
		written[i] = address.String()
	}
	return strings.Join(written, ", ")
}

// entity is a MIME part to be written.
type entity struct {
	header   message.Header
	content  []byte
	children []entity
}

func (m Mail) structure() entity {
	var bodies []entity
	if m.Text != "" || m.HTML == "" {
		bodies = append(bodies, m.textEntity("text/plain", m.Text))
	}
	if m.HTML != "" {
		bodies = append(bodies, m.textEntity("text/html", m.HTML))
	}
	related := []entity{container("alternative", bodies)}
	for _, image := range m.Inline {
		image.ContentID = cmp.Or(image.ContentID, image.Name)
		related = append(related, image.entity("inline"))
	}
	mixed := []entity{container("related", related)}
	for _, file := range m.Files {
		mixed = append(mixed, file.entity("attachment"))
	}
	return container("mixed", mixed)
}

func container(subtype string, children []entity) entity {
	if len(children) == 1 {
		return children[0]
	}
	e := entity{children: children}
	e.header.SetContentType("multipart/"+subtype, map[string]string{"boundary": rand.Text()})
	return e
}

func (m Mail) textEntity(mimeType, text string) entity {
	e := entity{content: []byte(text)}
	if m.Charset != "" {
		e.content = must(must(htmlindex.Get(m.Charset)).NewEncoder().Bytes(e.content))
	}
	e.header.Set("Content-Transfer-Encoding", "quoted-printable")
	e.header.Set("Content-Type", mimeType+"; charset="+cmp.Or(m.Charset, "utf-8"))
	return e
}

func (f File) entity(disposition string) entity {
	e := entity{content: f.Data}
	mimeType := cmp.Or(f.Type, mime.TypeByExtension(path.Ext(f.Name)), "application/octet-stream")
	if !strings.HasPrefix(mimeType, "message/") {
		e.header.Set("Content-Transfer-Encoding", "base64")
	}
	if f.ContentID != "" {
		e.header.Set("Content-ID", "<"+f.ContentID+">")
	}
	if f.Name != "" {
		disposition = mime.FormatMediaType(disposition, map[string]string{"filename": f.Name})
	}
	e.header.Set("Content-Disposition", disposition)
	e.header.Set("Content-Type", mimeType)
	return e
}

// write encodes by hand because go-message's writer takes no charset but UTF-8.
func (e entity) write(out *bytes.Buffer) {
	must(0, textproto.WriteHeader(out, e.header.Header))
	if e.children != nil {
		_, params, _ := e.header.ContentType()
		for _, child := range e.children {
			out.WriteString("--" + params["boundary"] + "\r\n")
			child.write(out)
			out.WriteString("\r\n")
		}
		out.WriteString("--" + params["boundary"] + "--\r\n")
		return
	}
	switch e.header.Get("Content-Transfer-Encoding") {
	case "base64":
		const bytesPerLine = 57
		for line := range slices.Chunk(e.content, bytesPerLine) {
			out.Write(append(base64.StdEncoding.AppendEncode(out.AvailableBuffer(), line), '\r', '\n'))
		}
	case "quoted-printable":
		encoder := quotedprintable.NewWriter(out)
		must(encoder.Write(e.content))
		must(0, encoder.Close())
	default:
		out.Write(e.content)
	}
}

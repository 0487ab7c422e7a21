package extract

import (
	"bytes"
	"cmp"
	"mime"
	"path"
	"strings"

	"github.com/gabriel-vasile/mimetype"
)

// A format says how a file is read.
type format int

// Nothing is read from the formats before formatText, and those after it need the child.
const (
	formatUnknown format = iota
	formatEmpty
	formatEncrypted
	formatDamaged
	formatImage
	formatText
	formatHTML
	formatCalendar
	formatMail
	formatPDF
	formatZip
)

const (
	octetStream = "application/octet-stream"
	sniffLength = 4096
)

// identify tells a file's format and MIME type. The bytes decide, because senders mislabel
// files; the name and the declared type only choose among the kinds of text.
func identify(f File) (format, string) {
	declared, _, _ := mime.ParseMediaType(f.ContentType)
	declared = cmp.Or(declared, octetStream)
	if len(f.Data) == 0 {
		return formatEmpty, declared
	}

	head := f.Data[:min(len(f.Data), sniffLength)]
	extension := strings.ToLower(path.Ext(strings.TrimSpace(f.Name)))
	sniffed := mimetype.Detect(head)
	for kind := sniffed; kind != nil; kind = kind.Parent() {
		switch name := kind.String(); name {
		case "image/png", "image/jpeg", "image/gif", "image/webp":
			return formatImage, name
		case "application/zip":
			return formatZip, bareType(sniffed)
		case "application/x-ole-storage":
			if bytes.Contains(f.Data, []byte(encryptedPackage)) {
				return formatEncrypted, declared
			}
		}
	}

	// Some servers and scanners put a few lines before a PDF's header, but mail and notes can quote one too.
	calledPDF := extension == ".pdf" || declared == "application/pdf"
	if before, _, found := bytes.Cut(head, []byte("%PDF-")); found && (calledPDF || len(bytes.Trim(before, "\uFEFF \t\r\n")) == 0) {
		return formatPDF, "application/pdf"
	}
	if text := decode(head, f.ContentType).Text; isText(text) {
		return identifyText(text, extension, declared)
	}
	if sniffed.Is("application/pdf") {
		return formatPDF, "application/pdf"
	}
	if !sniffed.Is(octetStream) {
		return formatUnknown, bareType(sniffed)
	}
	if calledPDF || extension == ".docx" || extension == ".xlsx" || extension == ".pptx" {
		return formatDamaged, declared
	}
	return formatUnknown, declared
}

// encryptedPackage names, in UTF-16, the stream that holds a password-protected Office file.
const encryptedPackage = "E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e\x00"

func identifyText(head, extension, declared string) (format, string) {
	switch extension {
	case ".csv":
		return formatText, "text/csv"
	case ".tsv":
		return formatText, "text/tab-separated-values"
	case ".md":
		return formatText, "text/markdown"
	case ".txt", ".log":
		return formatText, "text/plain"
	case ".html", ".htm", ".xhtml":
		return formatHTML, "text/html"
	case ".eml", ".mht", ".mhtml":
		return formatMail, "message/rfc822"
	case ".ics":
		return formatCalendar, "text/calendar"
	}
	sniffed := sniffText(head)
	for _, kind := range []string{declared, sniffed} {
		switch kind {
		case "text/html", "application/xhtml+xml":
			return formatHTML, "text/html"
		case "message/rfc822", "message/global":
			return formatMail, "message/rfc822"
		case "text/calendar", "application/ics":
			return formatCalendar, "text/calendar"
		}
	}
	if strings.HasPrefix(declared, "text/") {
		return formatText, declared
	}
	return formatText, sniffed
}

// sniffText ignores the signatures of binary formats, which text can begin with by chance.
func sniffText(head string) string {
	sniffed := mimetype.Detect([]byte(head))
	for kind := sniffed; kind != nil; kind = kind.Parent() {
		if kind.Is("text/plain") {
			return bareType(sniffed)
		}
	}
	return "text/plain"
}

// isText allows a stray control character, as logs and old exports have them.
func isText(head string) bool {
	controls := 0
	for _, r := range head {
		if r < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1a\x1b", r) {
			controls++
		}
	}
	return controls <= max(len(head)/100, 1)
}

func bareType(m *mimetype.MIME) string {
	name, _, _ := strings.Cut(m.String(), ";")
	return name
}

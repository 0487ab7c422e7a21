package sample

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/gmail-mcp/gmail-mcp/shared/emulator"
)

// pdf is a one-page document. Its lines must be ASCII, without parentheses.
func pdf(name string, lines ...string) emulator.File {
	text := "BT /F1 12 Tf 18 TL 72 760 Td\n(" + strings.Join(lines, ") Tj T*\n(") + ") Tj\nET"
	objects := []string{
		"<< /Type /Catalog /Pages 2 0 R >>",
		"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
		"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
		fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(text), text),
		"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
	}
	out := bytes.NewBufferString("%PDF-1.4\n")
	index := fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		index += fmt.Sprintf("%010d 00000 n \n", out.Len())
		fmt.Fprintf(out, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(out, "%strailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n", index, len(objects)+1, out.Len())
	return emulator.File{Name: name, Type: "application/pdf", Data: out.Bytes()}
}

func invitation(summary string, start time.Time) emulator.File {
	const stamp = "20060102T150405Z"
	lines := []string{
		"BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Example//Calendar//EN", "METHOD:REQUEST", "BEGIN:VEVENT",
		"UID:review@example.com", "DTSTAMP:" + start.Add(-4*day).UTC().Format(stamp),
		"DTSTART:" + start.UTC().Format(stamp), "DTEND:" + start.Add(time.Hour).UTC().Format(stamp),
		"SUMMARY:" + summary, "LOCATION:Studio meeting room", "ORGANIZER;CN=Priya Raman:mailto:priya@example.com",
		"ATTENDEE;CN=Alex Morgan;RSVP=TRUE:mailto:" + Address, "END:VEVENT", "END:VCALENDAR", "",
	}
	return emulator.File{Name: "invite.ics", Type: "text/calendar; method=REQUEST", Data: []byte(strings.Join(lines, "\r\n"))}
}

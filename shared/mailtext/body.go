package mailtext

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/api/gmail/v1"
)

var (
	errUnfetched = errors.New("its content was not fetched")
	errDamaged   = errors.New("its data is damaged")
)

// Body is readable text.
type Body struct {
	Text   string
	Hidden bool // text that the reader would not see was left out
}

// add appends another stretch of the body as a new paragraph.
func (b *Body) add(next Body) {
	b.Hidden = b.Hidden || next.Hidden
	if b.Text != "" && next.Text != "" {
		b.Text += "\n\n"
	}
	b.Text += next.Text
}

// Body returns the body that a person would see. It decodes only the parts it
// needs.
func (m *Mail) Body() Body {
	r := reading{mail: m}
	return r.body()
}

// Full returns the same as Body, and the HTML as sent. Hidden also covers that
// HTML.
func (m *Mail) Full() (Body, string) {
	r := reading{mail: m, full: true}
	body := r.body()
	return body, strings.Join(r.html, "\n")
}

// Choose makes the choice of Mail.Body for bodies that arrive as two strings.
func Choose(text, html string) Body {
	plain := fromPlain(text)
	if html == "" || plainlyComplete(plain.Text, html) {
		return plain
	}
	rich, err := FromHTML(html)
	if err != nil {
		plain.add(Body{Text: fmt.Sprintf("[The HTML body is not shown: %v.]", err)})
		return plain
	}
	return better(plain, rich)
}

type reading struct {
	mail *Mail
	full bool
	html []string
}

func (r *reading) body() Body {
	var body Body
	var enclosed []*gmail.MessagePart
	for _, s := range r.mail.sections {
		if s.enclosed != nil {
			enclosed = append(enclosed, s.enclosed)
			continue
		}
		body.add(r.section(s))
	}
	for _, part := range enclosed {
		if body.Text == "" {
			body.add(Body{Text: "[Attached message " + attachmentID(part) + "]"})
		}
	}
	return body
}

func (r *reading) section(s section) Body {
	plain := r.parts(s.plain)
	if s.rich == nil || (!r.full && len(s.rich) == 1 && len(plain.Text) > 400 && encodedSize(s.rich[0]) < 5*len(plain.Text)) {
		return plain
	}
	rich := r.parts(s.rich)
	body := better(plain, rich)
	body.Hidden = body.Hidden || (r.full && rich.Hidden)
	return body
}

func (r *reading) parts(parts []*gmail.MessagePart) Body {
	var body Body
	for _, part := range parts {
		text, err := decode(part)
		var next Body
		if err == nil && mediaType(part) == "text/html" {
			r.html = append(r.html, text)
			next, err = FromHTML(text)
		} else {
			next = fromPlain(text)
		}
		if err != nil {
			if !slices.ContainsFunc(r.mail.Attachments, func(a Attachment) bool { return a.Part == part }) {
				r.mail.attach(part)
			}
			next.Text = fmt.Sprintf("[Part of the body is not shown: %v. It is attachment %s.]", err, attachmentID(part))
		}
		body.add(next)
	}
	return body
}

func fromPlain(text string) Body {
	return Body{Text: strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))}
}

func plainlyComplete(text, html string) bool { return len(text) > 400 && len(html) < 4*len(text) }

func better(plain, rich Body) Body {
	words, missing := strings.Fields(rich.Text), 0
	have := map[string]bool{}
	for _, w := range strings.Fields(plain.Text) {
		have[w] = true
	}
	for _, w := range words {
		if !have[w] {
			missing++
		}
	}
	if missing*2 > len(words) {
		return rich
	}
	return plain
}

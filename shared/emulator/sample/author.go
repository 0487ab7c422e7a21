package sample

import (
	"encoding/base64"
	"fmt"
	"html"
	"math/rand/v2"
	"strings"

	"github.com/gmail-mcp/gmail-mcp/shared/emulator"
)

// Author writes mail of any size from a seed, for tests and benchmarks. It is not safe for concurrent use.
type Author struct {
	random *rand.Rand
	words  []string
	pick   *rand.Zipf
}

// NewAuthor returns an author whose invented words are as unevenly common as those of a real language.
func NewAuthor(seed uint64) *Author {
	a := &Author{random: rand.New(rand.NewPCG(seed, 0)), words: make([]string, 5000)}
	for i := range a.words {
		for range 1 + a.random.IntN(4) {
			a.words[i] += string("bcdfghklmnprstvw"[a.random.IntN(16)]) + string("aeiou"[a.random.IntN(5)])
		}
	}
	a.pick = rand.NewZipf(a.random, 1.1, 2, uint64(len(a.words)-1))
	return a
}

// Prose returns one line of exactly length characters.
func (a *Author) Prose(length int) string {
	var text strings.Builder
	for text.Len() < length {
		text.WriteString(a.words[a.pick.Uint64()] + " ")
	}
	return text.String()[:length-2] + "o."
}

// Bytes returns data that does not compress.
func (a *Author) Bytes(size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(a.random.Uint32())
	}
	return data
}

// Note is a mail as Gmail's client writes it, with the headers that it gathers on the way.
func (a *Author) Note(from string, length int) emulator.Mail {
	text := a.Prose(length)
	signature := func() string {
		return "v=1; a=rsa-sha256; c=relaxed/relaxed; d=example.org; s=mail; b=" + base64.StdEncoding.EncodeToString(a.Bytes(256))
	}
	return emulator.Mail{
		From: from, Subject: a.Prose(30), Text: text, HTML: asHTML(text),
		Headers: map[string]string{
			"Received":               "from mail.example.org (mail.example.org. [192.0.2.41]) by mx.example.com with ESMTPS",
			"Authentication-Results": "mx.example.com; dkim=pass header.i=@example.org; spf=pass; dmarc=pass",
			"DKIM-Signature":         signature(), "ARC-Seal": signature(), "ARC-Message-Signature": signature(),
		},
	}
}

// Thread delivers count messages of 500 new characters, each quoting all
// before it. It returns the last one, and each one's new words.
func (a *Author) Thread(box *emulator.Account, count int) (last *emulator.Message, written []string) {
	people := []string{box.Address, "Bernhard Lindqvist <bernhard.lindqvist@example.org>", "Chiara Moretti <chiara@example.net>"}
	for i := range count {
		mail := a.Note(people[i%3], 500)
		mail.To, mail.Cc = people[(i+1)%3], people[(i+2)%3]
		written = append(written, mail.Text)
		if last != nil {
			answer(&mail, last)
		}
		last = box.Deliver(mail)
	}
	return last, written
}

// Newsletter is HTML-only mail with about 2.7 KB of markup, 275 visible characters
// and a link for each story. It also returns what a reader must be able to find.
func (a *Author) Newsletter(stories int) (mail emulator.Mail, visible []string) {
	var page strings.Builder
	style := `style="` + strings.Repeat("font-family:Helvetica,Arial,sans-serif;padding:0 24px;line-height:24px;", 8) + `"`
	for i := range stories {
		text, link := a.Prose(266), fmt.Sprintf("https://news.example.com/stories/%d?utm_source=newsletter&utm_medium=email", i)
		visible = append(visible, text, link)
		fmt.Fprintf(&page, `<table role="presentation" %[1]s><tr><td %[1]s><p %[1]s>%[2]s</p><a %[1]s href="%[3]s">Read more</a></td></tr></table>`, style, text, link)
	}
	page.WriteString(`<img src="https://news.example.com/open.gif" width="1" height="1">`)
	return emulator.Mail{
		From: "The Weekly <news@example.com>", Subject: "This week", HTML: page.String(),
		Headers: map[string]string{"List-Unsubscribe": "<https://news.example.com/leave>"},
	}, visible
}

func asHTML(text string) string {
	return `<div dir="ltr">` + strings.ReplaceAll(html.EscapeString(text), "\n", "<br>") + "</div>"
}

// answer makes a mail the reply to parent, which it quotes as Gmail's client does.
func answer(mail *emulator.Mail, parent *emulator.Message) {
	credit := "On " + parent.Date.Format("Mon, Jan 2, 2006 at 3:04 PM") + " " + parent.Header("From") + " wrote:"
	mail.Parent, mail.Subject = parent, ""
	mail.Text += "\n\n" + credit + "\n\n> " + strings.ReplaceAll(parent.Text(), "\n", "\n> ")
	mail.HTML += fmt.Sprintf(`<br><div class="gmail_quote"><div dir="ltr" class="gmail_attr">%s<br></div>`+
		`<blockquote class="gmail_quote" style="margin:0 0 0 .8ex;border-left:1px solid #ccc;padding-left:1ex">%s</blockquote></div>`,
		html.EscapeString(credit), parent.HTML())
}

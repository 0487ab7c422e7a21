package compose

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// The classes and IDs with which mail clients mark what is not the author's text.
var (
	signatureMarks = []string{"gmail_signature", "gmail_signature_prefix", "moz-signature", "Signature", "AppleMailSignature"}
	quoteMarks     = []string{"gmail_quote", "moz-cite-prefix", "moz-forward-container", "yahoo_quoted", "protonmail_quote"}
	// Outlook marks only where its quote begins.
	quoteStartMarks = []string{"appendonsend", "divRplyFwdMsg"}
)

// replacing returns b as the new words of a draft whose body was old: the old
// signature and quote follow it. A model often sends them back with its edit,
// and they must not then stand twice.
func (b Body) replacing(old Body, isReply bool) Body {
	signature, quote := trailers(old, isReply)
	if own, echoed := splitQuote(b.Text); quote.Text != "" && words(echoed) == words(quote.Text) && b == fromText(b.Text) {
		b = fromText(strings.TrimSpace(own)) // the draft's own copy has the formatting
	}
	if firstLine, _, _ := strings.Cut(quote.Text, "\n"); b.Includes(Body{Text: firstLine}) {
		quote = Body{}
	}
	if b.Includes(signature) {
		signature = Body{}
	}
	return b.Then(signature).Then(quote)
}

// trailers finds a body's signature and its quote of earlier mail.
func trailers(body Body, isReply bool) (signature, quote Body) {
	var found markedNodes
	found.collect(parseHTML(body.HTML))
	// HTML that parsed as a whole cannot be past the converter's limits in part.
	signature, _ = fromHTML(render(found.signature))
	quote, _ = fromHTML(render(found.quote))

	_, quotedText := splitQuote(body.Text)
	switch {
	case quote.HTML != "":
		// The draft's own text is better than a conversion, unless answers stand between its quoted lines.
		if quotedText != "" && strings.HasSuffix(words(body.Text), words(quotedText)) {
			quote.Text = quotedText
		}
	case quotedText != "" && (isReply || strings.HasPrefix(quotedText, forwardLine)):
		quote = Body{Text: quotedText, HTML: quoteOpening + textToHTML(quotedText) + `</div>`}
	}
	return signature, quote
}

type markedNodes struct {
	signature, quote []*html.Node
	restIsQuote      bool
}

func (m *markedNodes) collect(parent *html.Node) {
	for node := range parent.ChildNodes() {
		m.restIsQuote = m.restIsQuote || hasMark(node, quoteStartMarks)
		isCitation := node.Data == "blockquote" && slices.Contains(node.Attr, html.Attribute{Key: "type", Val: "cite"})
		switch {
		case m.restIsQuote || isCitation || hasMark(node, quoteMarks):
			m.quote = append(m.quote, node)
		case hasMark(node, signatureMarks):
			m.signature = append(m.signature, node)
		default:
			m.collect(node)
		}
	}
}

func hasMark(node *html.Node, marks []string) bool {
	for _, attribute := range node.Attr {
		if attribute.Key != "class" && attribute.Key != "id" {
			continue
		}
		if slices.ContainsFunc(strings.Fields(attribute.Val), func(name string) bool { return slices.Contains(marks, name) }) {
			return true
		}
	}
	return false
}

// splitQuote divides plain text into the author's words and the quote: a
// forward from its first line on, or the lines marked with > together with the
// line that introduces them. Answers between quoted lines are the author's.
func splitQuote(text string) (own, quote string) {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	first := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, ">") || startsForward(line) })
	if first < 0 {
		return text, ""
	}
	if startsForward(lines[first]) {
		return strings.Join(lines[:first], "\n"), strings.Join(lines[first:], "\n")
	}

	start := attributionStart(lines[:first])
	ownLines, quoteLines := slices.Clone(lines[:start]), slices.Clone(lines[start:first])
	for _, line := range lines[first:] {
		if strings.HasPrefix(line, ">") {
			quoteLines = append(quoteLines, line)
		} else {
			ownLines = append(ownLines, line)
		}
	}
	return strings.Join(ownLines, "\n"), strings.Join(quoteLines, "\n")
}

// startsForward matches a caption between dashes, in any language: "-----Original Message-----".
func startsForward(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "-----") && strings.HasSuffix(line, "-----") && strings.Trim(line, "- ") != ""
}

// attributionStart returns where the "On … wrote:" before a quote begins, or len(lines) if there is none.
func attributionStart(lines []string) int {
	last := len(lines) - 1
	for last >= 0 && strings.TrimSpace(lines[last]) == "" {
		last--
	}
	if last < 0 || !strings.HasSuffix(strings.TrimSpace(lines[last]), ":") {
		return len(lines)
	}
	// Gmail wraps a long attribution; its date is then on the line before.
	if last > 0 && !strings.ContainsAny(lines[last], "0123456789") && strings.ContainsAny(lines[last-1], "0123456789") {
		return last - 1
	}
	return last
}

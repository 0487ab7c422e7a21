package mailtext

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	zeroWidthNonJoiner = '\u200C'
	zeroWidthJoiner    = '\u200D'
	blackFlag          = '\U0001F3F4'
	firstTag           = '\U000E0000'
	cancelTag          = '\U000E007F'
)

// dropInvisible removes the characters that draw nothing. Hidden is set when
// they could spell a message, not when they are mere padding.
func dropInvisible(text string) Body {
	if plainPrefix(text) == len(text) {
		return Body{Text: text}
	}
	var out strings.Builder
	out.Grow(len(text))
	previous := ' '
	hidden, padding, selectors := false, false, 0
	for rest := text; rest != ""; {
		if !padding && plainPrefix(rest[:1]) > 0 {
			n := plainPrefix(rest)
			out.WriteString(rest[:n])
			previous, rest, selectors = rune(rest[n-1]), rest[n:], 0
			continue
		}
		r, size := utf8.DecodeRuneInString(rest)
		rest = rest[size:]
		if isVariationSelector(r) {
			selectors++
		} else {
			selectors = 0
		}
		switch {
		case r == blackFlag:
			tags := flagTags(rest)
			out.WriteString(string(r) + tags)
			previous, rest = r, rest[len(tags):]
		case isTag(r) || selectors > 1:
			hidden = hidden || isTag(r) || selectors > 3
		case isPadding(r) || (isJoiner(r) && !joins(previous, rest)):
			padding = true
		case padding && isSpacing(r) && (isSpacing(previous) || previous == '\n'):
			// Padding alternates with spaces, which go with it.
		default:
			out.WriteRune(r)
			previous, padding = r, padding && isSpacing(r)
		}
	}
	return Body{Text: out.String(), Hidden: hidden}
}

// plainPrefix counts the leading bytes that are printable ASCII or line breaks.
func plainPrefix(text string) int {
	for i := range len(text) {
		if text[i]-' ' > '~'-' ' && text[i] != '\n' {
			return i
		}
	}
	return len(text)
}

func isTag(r rune) bool    { return r >= firstTag && r <= cancelTag }
func isJoiner(r rune) bool { return r == zeroWidthJoiner || r == zeroWidthNonJoiner }

func isSpacing(r rune) bool { return r != '\n' && unicode.IsSpace(r) }

func isVariationSelector(r rune) bool {
	return (r >= 0xFE00 && r <= 0xFE0F) || (r >= 0xE0100 && r <= 0xE01EF)
}

func isPadding(r rune) bool {
	switch r {
	case '\n', '\t':
		return false
	case '\u00AD', '\u034F', '\u061C', '\u200B', '\u200E', '\u200F', '\u3164', '\uFEFF', '\uFFA0':
		return true
	}
	return r < ' ' || r == 0x7F || (r >= 0x202A && r <= 0x202E) || (r >= 0x2060 && r <= 0x206F)
}

// joins reports whether a joiner between previous and rest shapes a script or
// an emoji. Latin, Greek and Cyrillic, which come before Hebrew, use none.
func joins(previous rune, rest string) bool {
	next, _ := utf8.DecodeRuneInString(rest)
	const hebrew = 0x590
	if previous >= hebrew && unicode.In(previous, unicode.L, unicode.M, unicode.S) {
		return true
	}
	return !isJoiner(previous) && unicode.Is(unicode.Arabic, next) && !isPadding(next)
}

// flagTags returns the tag characters at the start of s that make a black flag
// the flag of England, Scotland or Wales. No other sequence is drawn.
func flagTags(s string) string {
	for _, region := range []string{"gbeng", "gbsct", "gbwls"} {
		tags := strings.Map(func(r rune) rune { return firstTag + r }, region) + string(cancelTag)
		if strings.HasPrefix(s, tags) {
			return tags
		}
	}
	return ""
}

// fromPlain cleans a text part. The first line keeps its indentation.
func fromPlain(text string) Body {
	body := dropInvisible(unixLines(text))
	text = strings.TrimRightFunc(body.Text, unicode.IsSpace)
	blank := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
	body.Text = text[strings.LastIndexByte(text[:blank], '\n')+1:]
	return body
}

func unixLines(text string) string {
	if strings.IndexByte(text, '\r') < 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for {
		end := strings.IndexByte(text, '\r')
		if end < 0 {
			out.WriteString(text)
			return out.String()
		}
		out.WriteString(text[:end])
		if text = text[end+1:]; !strings.HasPrefix(text, "\n") {
			out.WriteByte('\n')
		}
	}
}

// unflow joins the soft line breaks of format=flowed text (RFC 3676).
func unflow(text string, deleteSpace bool) string {
	var out strings.Builder
	out.Grow(len(text))
	open, openDepth := false, 0
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		content := strings.TrimLeft(line, ">")
		depth := len(line) - len(content)
		content = strings.TrimPrefix(content, " ")
		signature := content == "-- "
		if !open || depth != openDepth || signature {
			out.WriteByte('\n')
			if depth > 0 {
				out.WriteString(line[:depth] + " ")
			}
		}
		open, openDepth = strings.HasSuffix(content, " ") && !signature, depth
		if content == "" && depth == 0 && !strings.HasSuffix(out.String(), "\n") {
			out.WriteByte('\n') // a stray trailing space must not cost the blank line after it
		}
		if open && deleteSpace {
			content = content[:len(content)-1]
		}
		out.WriteString(content)
	}
	return out.String()
}

package mailtext

import (
	"iter"
	"slices"
	"strings"
)

// plainlyComplete reports, without parsing the HTML, that text is no stub: it is
// about as long as the text of the HTML, has a sample of its words, and has not
// lost its links. False only means that a closer look is needed.
func plainlyComplete(text, html string) bool {
	const maxProbes, probesPerRun = 32, 4
	if text == "" || isMarkup(text) || (!hasLink(text) && hasHyperlink(html)) {
		return false
	}
	length, probes := 0, 0
	for run := range textRuns(html) {
		length += len(run)
		if probes == maxProbes {
			continue
		}
		limit := min(probes+probesPerRun, maxProbes)
		for word := range strings.FieldsSeq(run) {
			if probes == limit {
				break
			}
			probes++
			if !strings.Contains(word, "&") && !strings.Contains(text, word) {
				return false
			}
		}
	}
	return probes > 0 && length <= len(text)+len(text)/4
}

// textRuns yields, roughly, the text between the tags of HTML.
func textRuns(html string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := html; rest != ""; {
			var run, tag string
			run, rest, _ = strings.Cut(rest, "<")
			if run = strings.TrimSpace(run); run != "" && !yield(run) {
				return
			}
			tag, rest, _ = strings.Cut(rest, ">")
			if hasPrefixFold(tag, "style") || hasPrefixFold(tag, "title") {
				_, rest, _ = strings.Cut(rest, "</")
				_, rest, _ = strings.Cut(rest, ">")
			}
		}
	}
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

// isMarkup spots senders that put their HTML in the text part too.
func isMarkup(text string) bool {
	return hasPrefixFold(text, "<!doctype") || hasPrefixFold(text, "<html")
}

func hasLink(text string) bool { return strings.Contains(text, "://") }

func hasHyperlink(html string) bool {
	return hasLink(html) && (strings.Contains(html, "href") || strings.Contains(html, "HREF"))
}

// better returns the text part unless it is a stub. A stub is told by what it
// lacks, so its language does not matter.
func better(plain, rich Body) Body {
	if rich.Text == "" && plain.Text != "" {
		return plain
	}
	if plain.Text == "" || isMarkup(plain.Text) {
		return rich
	}
	var text, html wording
	text.add(plain.Text)
	html.add(rich.Text)
	missing, linked := countMissing(html.words, text.words), hasLink(plain.Text)
	// A pointer to a web version often shares a long footer with the HTML, so
	// text with a link is held to a stricter share.
	if missing*2 > len(html.words) || (linked && missing >= 4 && missing*10 > len(html.words)) {
		// A long text beside little HTML is no stub: the HTML is then mostly pictures.
		const longestStub = 500
		if len(plain.Text) > max(longestStub, 2*len(rich.Text)) {
			return join(plain, rich)
		}
		return rich
	}
	if linked || len(html.links) == 0 || !hasLink(rich.Text) {
		return plain
	}
	// The text has lost its links, as it does when a sender just strips the tags.
	if countMissing(text.words, html.words) == 0 {
		return rich
	}
	links := slices.DeleteFunc(strings.Split(rich.Text, "\n"), func(line string) bool { return !hasLink(line) })
	return join(plain, Body{Text: strings.Join(links, "\n"), Hidden: rich.Hidden})
}

func countMissing(words, from []word) int {
	known := make(map[word]bool, len(from))
	for _, w := range from {
		known[w] = true
	}
	missing := 0
	for _, w := range words {
		if !known[w] {
			missing++
		}
	}
	return missing
}

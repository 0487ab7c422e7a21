package mailtext

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxFoldBytes = 2 << 20 // a longer message is left as it is
	// Fewer words than this recur by chance: a greeting, a sign-off.
	minPartialWords = 12
	// What stays of a quotation, to show what an answer or an edit refers to.
	contextLines, contextBytes = 3, 160
)

// Entry is one message of a thread.
type Entry struct{ ID, Text string }

// Fold returns the texts of a thread, oldest first. A quotation whose words
// stand in an earlier message becomes the marker "[quoted ID]".
func Fold(thread []Entry) []string {
	texts := make([]string, len(thread))
	size := 0
	for i, entry := range thread {
		texts[i] = entry.Text
		size += min(len(entry.Text), maxFoldBytes)
	}
	if len(thread) < 2 {
		return texts
	}
	const bytesPerWord = 6
	f := folder{thread: thread, corpus: corpus{
		wording:    wording{words: make([]word, 0, size/bytesPerWord)},
		lineStarts: make([]bool, 0, size/bytesPerWord),
		newest:     make(map[word]int, min(size/bytesPerWord, 1500)),
		linkOwners: map[word]int{},
	}}
	for i, text := range texts {
		f.starts = append(f.starts, len(f.words))
		if len(text) <= maxFoldBytes {
			f.split(text)
			f.classify()
			texts[i] = f.fold(text)
			f.index(f.lines)
		}
		f.endMessage()
	}
	return texts
}

type span struct{ from, to int }

func (s span) len() int { return s.to - s.from }

type role uint8

const (
	authored     role = iota // the sender's own words
	unmatched                // quoted, but found in no earlier message
	repeated                 // quoted from an earlier message
	introduction             // an attribution line or a quoted header block
	decoration               // a quoted line that says nothing, such as a rule
)

// line is a line of a message that is not blank.
type line struct {
	content      string // without quote marks
	bytes        span   // in the message, with quote marks
	words, links span   // in the corpus
	depth        int
	origin       int // where a repeated line stood in the corpus
	role         role
	opens        bool // a paragraph
	stays        bool // although it is repeated
}

// folder folds one message after another against the corpus of those before.
type folder struct {
	corpus
	thread []Entry
	lines  []line // of the current message
}

func (f *folder) split(text string) {
	f.lines = f.lines[:0]
	offset, opens := 0, true
	for raw := range strings.Lines(text) {
		content := strings.TrimLeft(raw, "> \t")
		l := line{
			content: strings.TrimSpace(content),
			bytes:   span{offset, offset + len(strings.TrimSuffix(raw, "\n"))},
			depth:   strings.Count(raw[:len(raw)-len(content)], ">"),
			opens:   opens,
		}
		offset += len(raw)
		if opens = l.content == ""; !opens {
			f.addLine(&l)
			f.lines = append(f.lines, l)
		}
	}
}

// classify gives each line its role.
func (f *folder) classify() {
	// Outlook and others quote without marks: all that follows the introduction.
	unmarked := false
	expected := nowhere
	for i := 0; i < len(f.lines); i++ {
		l := &f.lines[i]
		quoted := l.depth > 0 || unmarked
		if quoted && f.match(i, expected) {
			if l.words.len() > 0 {
				expected = l.origin + l.words.len()
			}
			// A short line of an introduction, such as "To: Ann", can match by chance.
			if l.role == repeated && (i > 0 && f.lines[i-1].role == repeated || introductionLength(f.lines[i:]) == 0) {
				continue
			}
		}
		if l.role != repeated && isForwardMarker(l.content) {
			return
		}
		if count := introductionLength(f.lines[i:]); count > 0 {
			for j := range count {
				f.lines[i+j].role = introduction
			}
			i += count - 1
			unmarked = unmarked || (l.depth == 0 && i+1 < len(f.lines) && f.lines[i+1].depth == 0)
			expected = nowhere
		} else if quoted && l.role == authored {
			l.role = unmatched
		}
	}
}

// match looks for a quoted line in the earlier messages.
func (f *folder) match(i, expected int) bool {
	l := &f.lines[i]
	l.origin = nowhere
	for _, link := range f.links[l.links.from:l.links.to] {
		owner, known := f.linkOwners[link]
		if !known {
			return false
		}
		l.origin = f.starts[owner]
	}
	if l.words.len() == 0 {
		l.role = repeated
		if l.origin == nowhere {
			l.role = decoration
		}
		return true
	}
	if l.origin = f.find(l.words, expected); l.origin == nowhere {
		return false
	}
	l.role = repeated
	// A jump in the middle of a sentence means that words were taken out.
	if !l.opens && expected != nowhere && l.origin != expected && f.lines[i-1].role == repeated && f.lines[i-1].depth == l.depth {
		if !f.lineStarts[expected] || !f.lineStarts[l.origin] {
			l.stays, f.lines[i-1].stays = true, true
		}
	}
	return true
}

// keepAroundEdits keeps the lines next to a changed one in its paragraph.
func (f *folder) keepAroundEdits() {
	for i, l := range f.lines {
		if l.role != unmatched {
			continue
		}
		near := func(j int) bool { return f.lines[j].role == repeated && f.lines[j].depth == l.depth }
		for j := i - 1; j >= max(0, i-contextLines) && !f.lines[j+1].opens && near(j); j-- {
			f.lines[j].stays = true
		}
		for j := i + 1; j < min(len(f.lines), i+1+contextLines) && !f.lines[j].opens && near(j); j++ {
			f.lines[j].stays = true
		}
	}
}

func (l line) foldable() bool { return l.role >= repeated && !l.stays }
func (l line) repeats() bool  { return l.role == repeated }

// fold replaces each run of repeated lines, with its introductions, by a marker.
func (f *folder) fold(text string) string {
	f.keepAroundEdits()
	var out strings.Builder
	copied := 0
	for next := 0; next < len(f.lines); {
		run := span{next, next}
		for run.to < len(f.lines) && f.lines[run.to].foldable() {
			run.to++
		}
		next = run.to + 1
		run, tail := f.narrow(run)
		lines := f.lines[run.from:run.to]
		first := slices.IndexFunc(lines, line.repeats)
		if first < 0 {
			continue
		}
		out.WriteString(text[copied:lines[0].bytes.from])
		out.WriteString(strings.TrimSpace("[quoted "+f.thread[f.messageAt(lines[first].origin)].ID) + "]")
		out.WriteString(tail)
		copied = lines[len(lines)-1].bytes.to
	}
	if copied == 0 {
		return text
	}
	// Blank quoted lines at the very end belong to the quotation.
	if !hasOnly(text[copied:], "> \t\r\n") {
		out.WriteString(text[copied:])
	}
	return out.String()
}

// narrow returns the part of a run that may fold, and text to put after its marker.
func (f *folder) narrow(run span) (span, string) {
	// An introduction goes with the quotation after it, so it stays if that does.
	end := run.to
	if end < len(f.lines) || slices.ContainsFunc(f.lines[run.from:end], func(l line) bool { return l.role == introduction }) {
		for run.to > run.from && !f.lines[run.to-1].repeats() && (end < len(f.lines) || f.lines[run.to-1].role == introduction) {
			run.to--
		}
	}
	lines := f.lines[run.from:run.to]
	first := slices.IndexFunc(lines, line.repeats)
	if first < 0 {
		return span{}, ""
	}
	words := 0
	for _, l := range lines {
		if l.repeats() {
			words += l.words.len()
		}
	}
	last := lines[len(lines)-1]
	whole := f.isWholeMessage(lines[first], last)
	followed := run.to == end && end < len(f.lines)
	inForeignQuote := (followed && f.lines[end].role != authored) ||
		(first == 0 && run.from > 0 && f.lines[run.from-1].role != authored)
	switch {
	case inForeignQuote && !whole && words < minPartialWords:
		return span{}, ""
	case whole || !followed || !f.isAnswer(f.lines[end], last):
		return run, ""
	}
	return f.leaveContext(run)
}

func (f *folder) isWholeMessage(first, last line) bool {
	return last.repeats() && f.starts[f.messageAt(first.origin)] == first.origin &&
		(last.words.len() == 0 || f.words[last.origin+last.words.len()] == endOfMessage)
}

// isAnswer reports whether the line after a quotation responds to it.
func (f *folder) isAnswer(next, quoted line) bool {
	return next.role < repeated && next.content != "--" && (next.depth < quoted.depth || next.depth == 0)
}

// leaveContext takes the end of a quotation out of a run, to show what the
// answer after it refers to.
func (f *folder) leaveContext(run span) (span, string) {
	last := f.lines[run.to-1]
	if len(last.content) > 2*contextBytes {
		tail := last.content[len(last.content)-contextBytes:]
		if space := strings.IndexFunc(tail[:contextBytes/4], unicode.IsSpace); space >= 0 {
			tail = tail[space:]
		}
		for !utf8.RuneStart(tail[0]) && len(tail) > 1 {
			tail = tail[1:]
		}
		return run, "\n> …" + tail
	}
	for kept := 0; kept < contextBytes && run.len() > 0 && f.lines[run.to-1].repeats(); {
		l := f.lines[run.to-1]
		if kept > 0 && len(l.content) > contextBytes {
			break
		}
		run.to--
		if kept += len(l.content); l.opens {
			break
		}
	}
	for run.len() > 0 && !f.lines[run.to-1].repeats() {
		run.to--
	}
	return run, ""
}

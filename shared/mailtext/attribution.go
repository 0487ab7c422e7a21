package mailtext

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxAttributionBytes = 300
	maxNameWords        = 5
	maxNameRunes        = 48
)

// introductionLength returns how many of the first lines are an attribution
// line or a quoted header block. These are the only words that folding removes
// without finding them elsewhere, so in doubt the answer is none.
func introductionLength(lines []line) int {
	if count := headerBlockLength(lines); count > 0 {
		return count
	}
	// Only a long line with a date in it can have been wrapped.
	const minWrapped, maxLines = 40, 3
	size := 0
	for i, l := range lines[:min(len(lines), maxLines)] {
		if size += len(l.content); size > maxAttributionBytes {
			break
		}
		if i > 0 && (l.opens || len(lines[0].content) < minWrapped || !hasDigit(lines[0].content)) {
			break
		}
		if !endsAttribution(l.content) {
			continue
		}
		text := lines[0].content
		for _, wrapped := range lines[1 : i+1] {
			text += " " + wrapped.content
		}
		if isAttribution(text) {
			return i + 1
		}
	}
	return 0
}

func hasDigit(s string) bool {
	for i := range len(s) {
		if isDigit(s[i]) {
			return true
		}
	}
	return false
}

func endsWithColon(s string) bool { return strings.HasSuffix(s, ":") || strings.HasSuffix(s, "：") }

func endsAttribution(s string) bool {
	return endsWithColon(s) || strings.HasSuffix(s, ">") || strings.HasSuffix(s, " ---") || strings.HasSuffix(s, " ----")
}

type termKind uint8

const (
	unknownTerm termKind = iota // may be part of the sender's name
	dateTerm                    // a month, a weekday or a word that links them
	verbTerm
	numberTerm
	addressTerm
)

type term struct {
	text string
	kind termKind
}

// isLowerCase reports whether a term is a word that a name would not usually have.
func (t term) isLowerCase() bool {
	first, _ := utf8.DecodeRuneInString(t.text)
	return t.kind != addressTerm && unicode.IsLower(first) && !hasField(nameParticles, t.text)
}

// isAttribution recognises lines such as "On 2 May 2025, Ann <a@example.com>
// wrote:". Every word must be part of a date, an address or the verb, except
// for one short name.
func isAttribution(text string) bool {
	if strings.ContainsAny(text, "!?。！？") {
		return false
	}
	terms := readTerms(text)
	name := nameSpan(terms)
	var count [addressTerm + 1]int
	for i, t := range terms {
		if i < name.from || i >= name.to {
			count[t.kind]++
		}
	}
	dated, addressed, verb := count[numberTerm] >= 2, count[addressTerm] > 0, count[verbTerm] > 0
	switch {
	case count[unknownTerm] > 0 || !isName(terms[name.from:name.to], addressed):
		return false
	case strings.HasSuffix(text, "-"):
		return dated && verb // "---- On 2 May 2025 Ann wrote ----"
	case !endsWithColon(text):
		return dated && addressed && terms[0].kind == numberTerm // "2012/4/2 Ann <a@example.com>"
	default:
		return (dated && (verb || addressed)) || (verb && addressed)
	}
}

// nameSpan runs from the first unknown word to the address or verb after it.
func nameSpan(terms []term) span {
	from := slices.IndexFunc(terms, func(t term) bool { return t.kind == unknownTerm })
	if from < 0 {
		return span{}
	}
	to := from
	for to < len(terms) && terms[to].kind != addressTerm && terms[to].kind != verbTerm {
		to++
	}
	if hasField("a ha", terms[to-1].text) {
		to-- // "a écrit", "ha scritto"
	}
	// A word of the vocabulary just before a lower-case name may belong to a sentence.
	if before := max(0, from-1); terms[from].isLowerCase() && terms[before].kind == dateTerm && !hasField("am pm", terms[before].text) && terms[before].isLowerCase() {
		from = before
	}
	return span{from, to}
}

// isName accepts capitalised words, or a user name in lower case. A mixture,
// such as "Ann never", is part of a sentence.
func isName(terms []term, addressed bool) bool {
	upper, lower, runes := 0, 0, 0
	for i, t := range terms {
		first, _ := utf8.DecodeRuneInString(t.text)
		const longestTitle = len("Prof.")
		switch runes += utf8.RuneCountInString(t.text); {
		case i < len(terms)-1 && strings.HasSuffix(t.text, ".") && len(t.text) > longestTitle:
			return false
		case isUnspaced(first) && utf8.RuneCountInString(t.text) > 10:
			return false
		case unicode.IsUpper(first):
			upper++
		case t.isLowerCase():
			lower++
		}
	}
	userName := upper == 0 && (lower == 1 || (lower == 2 && addressed))
	return len(terms) <= maxNameWords && runes <= maxNameRunes && (lower == 0 || userName)
}

func readTerms(text string) []term {
	var terms []term
	// Russian clients leave the sender's gender open.
	for field := range strings.FieldsFuncSeq(strings.Replace(text, "(а)", "", 1), isTermBreak) {
		if strings.Contains(field, "@") {
			terms = append(terms, term{field, addressTerm})
			continue
		}
		// "2025年5月2日" and "10:30am" are several terms; "user7" is one.
		for field != "" {
			end := len(field)
			first, _ := utf8.DecodeRuneInString(field)
			if isDigit(field[0]) {
				end -= len(strings.TrimLeft(field, "0123456789"))
			} else if digit := strings.IndexAny(field, "0123456789"); digit > 0 && (!unicode.IsLetter(first) || kindOf(field[:digit]) != unknownTerm) {
				end = digit
			}
			if piece := field[:end]; strings.ContainsFunc(piece, isSignificant) {
				terms = append(terms, term{piece, kindOf(piece)})
			}
			field = field[end:]
		}
	}
	return terms
}

func isSignificant(r rune) bool { return isLetterOrDigit(r) || unicode.Is(unicode.So, r) }

func isTermBreak(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune(`,:<>()[]"*，：、（）“”«»،`, r)
}

func kindOf(text string) termKind {
	if isDigit(text[0]) {
		return numberTerm
	}
	text = strings.ToLower(strings.Trim(text, ".-+/'"))
	if kind, known := vocabulary()[text]; known {
		return kind
	}
	if hasOnly(text, unspacedDateCharacters) && text != "" {
		return dateTerm
	}
	return unknownTerm
}

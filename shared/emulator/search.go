package emulator

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Pacific time must not depend on the machine
	"unicode"
)

var operators = strings.Fields(`from to cc bcc deliveredto list subject filename rfc822msgid
	label in is category has after before newer older newer_than older_than size larger smaller`)

// searchedHeaders are the headers behind each operator that matches words.
var searchedHeaders = map[string][]string{
	"":            {"Subject", "From", "To", "Cc", "Bcc"},
	"from":        {"From"},
	"to":          {"To", "Cc", "Bcc"},
	"cc":          {"Cc"},
	"bcc":         {"Bcc"},
	"deliveredto": {"Delivered-To"},
	"list":        {"List-Id", "List-Post", "Mailing-List"},
	"subject":     {"Subject"},
}

func nothing(*stored) bool { return false }

func (a *Account) searchTerm(operator, value string) matcher {
	lower := strings.ToLower(value)
	switch operator {
	case "label", "in", "is":
		return a.labelTerm(lower)
	case "category":
		return categoryTerm(lower)
	case "has":
		return hasTerm(lower)
	case "after", "newer", "before", "older":
		return dateTerm(value, operator == "after" || operator == "newer")
	case "newer_than", "older_than":
		return ageTerm(lower, a.server.Now(), operator == "newer_than")
	case "size", "larger", "smaller":
		return sizeTerm(lower, operator == "smaller")
	case "rfc822msgid":
		return func(m *stored) bool {
			return strings.Trim(m.root.header("Message-ID"), "<>") == strings.Trim(value, "<>")
		}
	case "from", "to", "cc", "bcc":
		if lower == "me" {
			return a.ownAddressTerm(operator)
		}
	}
	phrase := searchable(value)
	return func(m *stored) bool { return strings.Contains(m.searchText(operator), phrase) }
}

func (a *Account) ownAddressTerm(operator string) matcher {
	var own []matcher
	for _, alias := range a.sendAs {
		own = append(own, a.searchTerm(operator, alias.SendAsEmail))
	}
	return anyOf(own...)
}

// searchable reduces a text to lower-case words, each between spaces, so that
// a substring match is a match of whole words. Chinese and Japanese have no
// spaces, so each of their characters counts as a word.
func searchable(text string) string {
	var words strings.Builder
	inWord := false
	for _, r := range text {
		if !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) {
			inWord = false
			continue
		}
		alone := r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
		if !inWord || alone {
			words.WriteByte(' ')
		}
		words.WriteRune(unicode.ToLower(r))
		inWord = !alone
	}
	return words.String() + " "
}

func (m *stored) searchText(operator string) string {
	if text, cached := m.words[operator]; cached {
		return text
	}
	var text strings.Builder
	for _, h := range m.root.headers {
		if slices.ContainsFunc(searchedHeaders[operator], h.is) {
			text.WriteString(searchable(h.Value))
		}
	}
	for p := range m.root.walk {
		if operator == "" || operator == "filename" {
			text.WriteString(searchable(p.filename))
		}
		if operator == "" && p.mimeType == "text/html" {
			text.WriteString(searchable(htmlText(string(p.text))))
		} else if operator == "" {
			text.WriteString(searchable(string(p.text)))
		}
	}
	if m.words == nil {
		m.words = map[string]string{}
	}
	m.words[operator] = text.String()
	return text.String()
}

var labelSpelling = strings.NewReplacer(" ", "-", "/", "-")

// labelTerm matches a label's name, never a user label's ID.
func (a *Account) labelTerm(name string) matcher {
	switch name {
	case "anywhere", "all":
		return allOf()
	case "read":
		return not(hasLabel("UNREAD"))
	case "drafts":
		return hasLabel("DRAFT")
	case "chats":
		return hasLabel("CHAT")
	case "archive":
		return not(anyOf(hasLabel("INBOX"), hasLabel("SPAM"), hasLabel("TRASH"), hasLabel("DRAFT")))
	}
	var named []matcher
	for _, label := range a.labels {
		if strings.EqualFold(labelSpelling.Replace(label.Name), labelSpelling.Replace(name)) {
			named = append(named, hasLabel(label.Id))
		}
	}
	return anyOf(named...)
}

func isCategory(label string) bool { return strings.HasPrefix(label, "CATEGORY_") }

func categoryTerm(name string) matcher {
	if name != "primary" {
		return hasLabel("CATEGORY_" + strings.ToUpper(name))
	}
	return func(m *stored) bool {
		return m.has("CATEGORY_PERSONAL") || m.has("INBOX") && !slices.ContainsFunc(m.labels, isCategory)
	}
}

func hasTerm(what string) matcher {
	switch what {
	case "attachment":
		return (*stored).hasNamedFile
	case "userlabels":
		return func(m *stored) bool { return len(except(m.labels, systemLabelIDs)) > 0 }
	case "nouserlabels":
		return not(hasTerm("userlabels"))
	case "yellow-star":
		return hasLabel("STARRED")
	}
	return nothing
}

func (m *stored) hasNamedFile() bool {
	for p := range m.root.walk {
		if p.filename != "" {
			return true
		}
	}
	return false
}

var pacific = sync.OnceValue(func() *time.Location { return must(time.LoadLocation("America/Los_Angeles")) })

// dateTerm takes a day, which begins at midnight Pacific time, or epoch
// seconds, which both directions include.
func dateTerm(value string, after bool) matcher {
	if seconds, err := strconv.ParseInt(value, 10, 64); err == nil {
		if after {
			return func(m *stored) bool { return m.date.Unix() >= seconds }
		}
		return func(m *stored) bool { return m.date.Unix() <= seconds }
	}
	for _, layout := range []string{"2006/1/2", "2006-1-2", "1/2/2006"} {
		if midnight, err := time.ParseInLocation(layout, value, pacific()); err == nil {
			return since(midnight, after)
		}
	}
	return nothing
}

func since(moment time.Time, wanted bool) matcher {
	return func(m *stored) bool { return m.date.Before(moment) != wanted }
}

// cutNumber splits "10d" into 10 and "d".
func cutNumber(value string) (n int, unit string, ok bool) {
	digits := strings.TrimRightFunc(value, unicode.IsLetter)
	n, err := strconv.Atoi(digits)
	return n, value[len(digits):], err == nil
}

func ageTerm(value string, now time.Time, newer bool) matcher {
	n, unit, ok := cutNumber(value)
	moment, known := map[string]time.Time{
		"h": now.Add(-time.Duration(n) * time.Hour),
		"d": now.AddDate(0, 0, -n),
		"m": now.AddDate(0, -n, 0),
		"y": now.AddDate(-n, 0, 0),
	}[unit]
	if !ok || !known {
		return nothing
	}
	return since(moment, newer)
}

func sizeTerm(value string, smaller bool) matcher {
	n, unit, ok := cutNumber(value)
	factor := map[string]int{"b": 1, "k": 1 << 10, "kb": 1 << 10, "m": 1 << 20, "mb": 1 << 20}[cmp.Or(unit, "b")]
	if !ok || factor == 0 {
		return nothing
	}
	if smaller {
		return func(m *stored) bool { return len(m.raw) < n*factor }
	}
	return func(m *stored) bool { return len(m.raw) > n*factor }
}

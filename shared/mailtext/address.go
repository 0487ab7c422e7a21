package mailtext

import "strings"

// Address is one mailbox of a From, To or Cc header.
type Address struct{ Name, Email string }

// Addresses reads an already decoded address header. Unlike net/mail, which
// refuses a whole list for one flaw, it returns every address it can find.
func Addresses(header string) []Address {
	var list addressList
	for rest := header; rest != ""; {
		rest = list.read(rest)
	}
	list.endMailbox()
	return list.found
}

// addressList collects mailboxes from the tokens of a header.
type addressList struct {
	found    []Address
	words    []addressWord // of the mailbox being read
	comment  string
	carried  string // words before a comma that had no address: "Doe, Jane <j@x>"
	adjacent bool   // no space stands between the last word and the next token
	unclosed string // closing delimiters that the rest of the header lacks
}

type addressWord struct {
	text    string // without quotes
	raw     string
	address bool // has an @ outside quotes
}

// read consumes one token and returns what follows it.
func (l *addressList) read(s string) string {
	switch s[0] {
	case ' ', '\t', '\r', '\n', '>', ')':
		l.adjacent = false
	case ',', ';':
		l.endMailbox()
	case ':':
		l.takeBare()
		l.words, l.carried, l.comment = nil, "", "" // the name of a group
	case '(':
		if inside, rest, ok := l.enclosed(s, ')'); ok {
			l.comment = unescape(inside)
			return rest
		}
	case '"':
		if inside, rest, ok := l.enclosed(s, '"'); ok {
			l.addWord(addressWord{text: unescape(inside), raw: s[:len(s)-len(rest)]})
			return rest
		}
	case '<':
		if inside, rest, ok := l.enclosed(s, '>'); ok && !strings.Contains(inside, "<") {
			l.endAngled(inside)
			return rest
		}
		l.adjacent, l.unclosed = false, l.unclosed+">"[:1-strings.Count(l.unclosed, ">")]
	default:
		end := strings.IndexAny(s, " \t\r\n,;:()<>\"")
		if end < 0 {
			end = len(s)
		}
		l.addWord(addressWord{text: s[:end], raw: s[:end], address: strings.Contains(s[:end], "@")})
		return s[end:]
	}
	return s[1:]
}

// enclosed splits s after the delimiter that closes its first byte.
func (l *addressList) enclosed(s string, closer byte) (inside, rest string, ok bool) {
	if strings.IndexByte(l.unclosed, closer) >= 0 {
		return "", "", false
	}
	depth := 1
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case closer:
			if depth--; depth == 0 {
				return s[1:i], s[i+1:], true
			}
		case s[0]:
			depth++
		}
	}
	l.unclosed += string(closer)
	return "", "", false
}

func (l *addressList) addWord(word addressWord) {
	if last := len(l.words) - 1; last >= 0 && (l.adjacent || word.raw[0] == '@' || strings.HasSuffix(l.words[last].raw, "@")) {
		previous := l.words[last]
		word = addressWord{previous.text + word.text, previous.raw + word.raw, previous.address || word.address}
		l.words = l.words[:last]
	}
	l.words, l.adjacent = append(l.words, word), true
}

func (l *addressList) name() string {
	texts := make([]string, len(l.words))
	for i, word := range l.words {
		texts[i] = word.text
	}
	return strings.TrimSpace(strings.Join(texts, " "))
}

func (l *addressList) endAngled(inside string) {
	name := l.name()
	if l.carried != "" {
		name = l.carried + ", " + name
	}
	for _, a := range Addresses(inside) {
		l.found = append(l.found, Address{name, a.Email})
	}
	l.words, l.carried, l.comment = nil, "", ""
}

// takeBare moves out the addresses that stand without angle brackets.
func (l *addressList) takeBare() {
	words := l.words
	l.words = nil
	for _, word := range words {
		if !word.address {
			l.words = append(l.words, word)
			continue
		}
		name := l.name()
		if name == "" {
			name = l.comment
		}
		l.found = append(l.found, Address{name, word.raw})
		l.words = nil
	}
}

func (l *addressList) endMailbox() {
	l.takeBare()
	l.carried = l.name()
	l.words, l.comment = nil, ""
}

func unescape(s string) string {
	return strings.NewReplacer(`\\`, `\`, `\`, "").Replace(s)
}

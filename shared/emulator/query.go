package emulator

import (
	"slices"
	"strings"
	"unicode"
)

// matcher is a condition on one message. Gmail's API never searches a thread as a whole.
type matcher func(*stored) bool

func allOf(conditions ...matcher) matcher {
	return func(m *stored) bool {
		return !slices.ContainsFunc(conditions, func(match matcher) bool { return !match(m) })
	}
}

func anyOf(conditions ...matcher) matcher {
	return func(m *stored) bool {
		return slices.ContainsFunc(conditions, func(match matcher) bool { return match(m) })
	}
}

func not(match matcher) matcher { return func(m *stored) bool { return !match(m) } }

func hasLabel(id string) matcher { return func(m *stored) bool { return m.has(id) } }

// compileQuery reads Gmail's search syntax. Like Gmail it refuses nothing: an
// open bracket or quote ends with the query, and an unknown operator is text.
func (a *Account) compileQuery(query string) matcher {
	parser := queryParser{rest: query, term: a.searchTerm}
	return allOf(parser.sequence("", "")...)
}

type queryParser struct {
	rest string
	term func(operator, value string) matcher
}

// take consumes a prefix if it comes next.
func (p *queryParser) take(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

// keyword consumes a whole word if it comes next.
func (p *queryParser) keyword(word string) bool {
	p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace)
	return p.peekWord() == word && p.take(word)
}

func (p *queryParser) peekWord() string {
	end := strings.IndexFunc(p.rest, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`(){}"`, r) })
	if end < 0 {
		return p.rest
	}
	return p.rest[:end]
}

// sequence reads conditions up to the closing bracket. The operator is that of
// an enclosing group, as in from:(a OR b). OR binds tighter than the space.
func (p *queryParser) sequence(operator, closer string) (conditions []matcher) {
	for or := false; ; {
		switch {
		case p.keyword("OR"), p.keyword("|"):
			or = len(conditions) > 0
		case p.keyword("AND"):
		case p.rest == "", closer != "" && p.take(closer):
			return conditions
		case p.take(")"), p.take("}"):
		case or:
			last := len(conditions) - 1
			conditions[last], or = anyOf(conditions[last], p.condition(operator)), false
		default:
			conditions = append(conditions, p.condition(operator))
		}
	}
}

func (p *queryParser) condition(operator string) matcher {
	switch {
	case p.take("-"):
		return not(p.condition(operator))
	case p.take("("):
		return allOf(p.sequence(operator, ")")...)
	case p.take("{"):
		return anyOf(p.sequence(operator, "}")...)
	case p.take(`"`):
		var phrase string
		phrase, p.rest, _ = strings.Cut(p.rest, `"`)
		return p.term(operator, phrase)
	}
	word := p.peekWord()
	if name, _, found := strings.Cut(word, ":"); found && slices.Contains(operators, strings.ToLower(name)) {
		p.rest = strings.TrimLeft(p.rest[len(name)+1:], " ")
		return p.condition(strings.ToLower(name))
	}
	p.take(word)
	return p.term(operator, word)
}

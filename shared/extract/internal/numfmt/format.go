// Package numfmt shows spreadsheet values as their number formats display them.
package numfmt

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// A Format is a parsed format code, such as `#,##0.00 "€"`. The zero Format is General.
type Format struct {
	sections []section // for positive numbers, negative numbers, zero and text
}

type section struct {
	tokens    []token
	condition string // such as ">=100"
}

type token struct {
	kind kind
	text string
}

type kind int

const (
	literal     kind = iota
	digit            // 0, # or ?
	symbol           // . , % or /
	exponent         // E+ or E-
	general          // the word General
	placeholder      // @
	datePart         // a run of y, m, d, h or s
	elapsed          // [h], [m] or [s]
	meridiem         // AM/PM or A/P
)

// BuiltIn returns the code of a format that files name only by its ID. Dates that follow the
// reader's own regional settings come as year-month-day, the one order that is not ambiguous.
func BuiltIn(id int) string {
	codes := map[int]string{
		1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00",
		12: "# ?/?", 13: "# ??/??", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy",
		18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm",
		32: "h:mm", 33: "h:mm:ss", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0",
	}
	switch {
	case codes[id] != "":
		return codes[id]
	case id == 14, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return "yyyy-mm-dd"
	case slices.Contains([]int{5, 6, 37, 38, 41, 42}, id):
		return "#,##0;(#,##0)"
	case slices.Contains([]int{7, 8, 39, 40, 43, 44}, id):
		return "#,##0.00;(#,##0.00)"
	}
	return "General"
}

// Parse reads a format code. What it does not know, it takes as literal text.
func Parse(code string) Format {
	if code == "" {
		return Format{}
	}
	sections := []section{{}}
	for code != "" {
		if code[0] == ';' {
			sections, code = append(sections, section{}), code[1:]
		} else {
			code = sections[len(sections)-1].readToken(code)
		}
	}
	return Format{sections}
}

// readToken takes one token off the code and returns the rest.
func (s *section) readToken(code string) string {
	take := func(k kind, length int) string {
		s.tokens = append(s.tokens, token{k, code[:length]})
		return code[length:]
	}
	startsWith := func(word string) bool {
		return len(code) >= len(word) && strings.EqualFold(code[:len(word)], word)
	}
	_, width := utf8.DecodeRuneInString(code)
	switch first := code[:width]; {
	case first == `"`:
		text, rest, _ := strings.Cut(code[1:], `"`)
		s.tokens = append(s.tokens, token{literal, text})
		return rest
	case first == "[":
		inside, rest, _ := strings.Cut(code[1:], "]")
		s.readBracket(inside)
		return rest
	case first == `\`:
		code = code[1:]
		_, width = utf8.DecodeRuneInString(code)
		return take(literal, width)
	case first == "_" || first == "*": // padding, as wide as the next character or as the cell
		_, width = utf8.DecodeRuneInString(code[1:])
		return code[1+width:]
	case startsWith("General"):
		return take(general, len("General"))
	case startsWith("AM/PM"):
		return take(meridiem, len("AM/PM"))
	case startsWith("A/P"):
		return take(meridiem, len("A/P"))
	case startsWith("E+") || startsWith("E-"):
		return take(exponent, 2)
	case first == "@":
		return take(placeholder, 1)
	case strings.Contains("0#?", first):
		return take(digit, 1)
	case strings.Contains(".,%/", first):
		return take(symbol, 1)
	case strings.Contains("ymdhsegYMDHSEG", first) || startsWith("aaa"):
		return take(datePart, len(code)-len(strings.TrimLeft(code, strings.ToLower(first)+strings.ToUpper(first))))
	}
	return take(literal, width)
}

// readBracket reads a currency, a condition or an elapsed time, and drops colours and locales.
func (s *section) readBracket(inside string) {
	switch {
	case inside == "":
	case inside[0] == '$':
		currency, _, _ := strings.Cut(inside[1:], "-")
		s.tokens = append(s.tokens, token{literal, currency})
	case strings.Contains("<>=", inside[:1]):
		s.condition = inside
	case strings.Trim(inside, "hmsHMS") == "":
		s.tokens = append(s.tokens, token{elapsed, inside})
	}
}

func (s section) has(k kind) bool {
	return slices.ContainsFunc(s.tokens, func(t token) bool { return t.kind == k })
}

func (s section) isDate() bool { return s.has(datePart) || s.has(elapsed) }

// Text displays a text value.
func (f Format) Text(value string) string {
	if len(f.sections) == 0 || value == "" {
		return value
	}
	last := f.sections[len(f.sections)-1]
	if hides := len(f.sections) == 4 && len(last.tokens) == 0; !hides && !last.has(placeholder) {
		return value
	}
	return last.fill(value)
}

// Date displays a date, or returns "" if the format is not one for dates.
func (f Format) Date(date time.Time) string {
	if len(f.sections) == 0 || !f.sections[0].isDate() {
		return ""
	}
	return f.sections[0].date(float64(date.Unix()-dayZero)/secondsPerDay, false)
}

// Number displays a stored number. Anything else, such as #DIV/0!, comes back unchanged.
// Some workbooks count their days from 1904 rather than 1900.
func (f Format) Number(stored string, from1904 bool) string {
	value, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
	if err != nil || math.IsInf(value, 0) || math.IsNaN(value) {
		return stored
	}
	if len(f.sections) == 0 {
		return plain(value)
	}
	s, showsSign := f.choose(value)
	var shown string
	switch size := math.Abs(value); {
	case s.isDate() && (size > lastDay || value < 0 && !s.has(elapsed) && !from1904):
		return plain(value)
	case s.isDate():
		shown = s.date(size, from1904)
	case s.has(digit):
		shown = s.number(size)
		showsSign = showsSign || !strings.ContainsAny(shown, "123456789") // no minus before a rounded zero
	default:
		shown = s.fill(plain(size))
	}
	shown = strings.TrimSpace(shown)
	if value >= 0 || showsSign || shown == "" {
		return shown
	}
	return "-" + shown
}

// choose returns the section for a value, and whether that section marks negative numbers itself.
// One that does so only by its colour does not count, since text has none.
func (f Format) choose(value float64) (s section, showsSign bool) {
	numeric := f.sections[:min(len(f.sections), 3)]
	if last := len(numeric) - 1; last > 0 && numeric[last].has(placeholder) {
		numeric = numeric[:last]
	}
	index := 0
	switch {
	case numeric[0].condition != "":
		for index < len(numeric)-1 && !meets(value, numeric[index].condition) {
			index++
		}
		// With one condition and three sections, the second is still for negative numbers.
		if index == 1 && len(numeric) == 3 && numeric[1].condition == "" && value >= 0 {
			index = 2
		}
	case value < 0 && len(numeric) > 1:
		index = 1
	case value == 0 && len(numeric) > 2:
		index = 2
	}
	s = numeric[index]
	if index == 0 {
		return s, false
	}
	wording := s.fill("")
	return s, strings.ContainsAny(wording, "-−(") || numeric[0].condition == "" && index == 1 && wording != numeric[0].fill("")
}

func meets(value float64, condition string) bool {
	operand := strings.TrimLeft(condition, "<>=")
	operator := condition[:len(condition)-len(operand)]
	bound, _ := strconv.ParseFloat(operand, 64)
	return condition == "" ||
		value < bound && strings.Contains(operator, "<") ||
		value > bound && strings.Contains(operator, ">") ||
		value == bound && strings.Contains(operator, "=")
}

// fill writes a section's literal text around a value that needs no formatting.
func (s section) fill(value string) string {
	var out strings.Builder
	for _, t := range s.tokens {
		switch t.kind {
		case general, placeholder:
			out.WriteString(value)
		case literal:
			out.WriteString(t.text)
		}
	}
	if value == "" {
		return strings.TrimSpace(out.String())
	}
	return out.String()
}

package pdftext

import (
	"bytes"
	"encoding/hex"
	"iter"
	"strconv"

	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"
)

// An operand is an argument of a command. Arrays and dictionaries are not built: their
// brackets and elements are operands too.
type operand struct {
	kind   operandKind
	number float64
	bytes  []byte // of a string, a name or a bracket
}

type operandKind int

const (
	isNumber operandKind = iota
	isString
	isName
	isBracket
)

type operands []operand

func (o operands) at(i int) operand {
	if i < 0 || i >= len(o) {
		return operand{}
	}
	return o[i]
}

func (o operands) float(i int) float64 { return o.at(i).number }
func (o operands) name(i int) string   { return string(o.at(i).bytes) }

// commands splits a page's content, or a character map, into operators and their operands.
// The operands are valid until the next command.
func commands(source []byte) iter.Seq2[[]byte, operands] {
	return func(yield func([]byte, operands) bool) {
		var stack operands
		for rest := source; len(rest) > 0; {
			length := 1
			switch c := rest[0]; {
			case isSpace(c):
			case c == '%':
				length = lengthUntil(rest, func(c byte) bool { return c == '\n' || c == '\r' })
			case c == '(':
				var text []byte
				text, length = literalString(rest)
				stack = append(stack, operand{kind: isString, bytes: text})
			case bytes.HasPrefix(rest, []byte("<<")):
				length = 2
			case c == '<':
				length = lengthUntil(rest, func(c byte) bool { return c == '>' })
				stack = append(stack, operand{kind: isString, bytes: hexString(rest[1:length])})
			case c == '/':
				length = lengthUntil(rest, endsWord)
				stack = append(stack, operand{kind: isName, bytes: unescapeName(rest[1:length])})
			case c == '[' || c == ']':
				stack = append(stack, operand{kind: isBracket, bytes: rest[:1]})
			case endsWord(c):
			case isNumeric(c):
				length = lengthUntil(rest, func(c byte) bool { return !isNumeric(c) })
				number, _ := strconv.ParseFloat(string(rest[:length]), 64)
				stack = append(stack, operand{number: number})
			default:
				length = lengthUntil(rest, endsWord)
				if !yield(rest[:length], stack) {
					return
				}
				if string(rest[:length]) == "ID" {
					length = inlineImageLength(rest)
				}
				stack = stack[:0]
			}
			rest = rest[length:]
		}
	}
}

func isSpace(c byte) bool {
	return c == ' ' || c == '\n' || c == '\r' || c == '\t' || c == '\f' || c == 0
}

func isNumeric(c byte) bool { return c >= '0' && c <= '9' || c == '-' || c == '+' || c == '.' }

func endsWord(c byte) bool {
	switch c {
	case '(', ')', '<', '>', '[', ']', '{', '}', '/', '%':
		return true
	}
	return isSpace(c)
}

// lengthUntil measures a token of at least one byte.
func lengthUntil(source []byte, ends func(byte) bool) int {
	length := 1
	for length < len(source) && !ends(source[length]) {
		length++
	}
	return length
}

func literalString(source []byte) (text []byte, length int) {
	depth := 0
	for i := 0; i < len(source); i++ {
		switch source[i] {
		case '\\':
			i++
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			text = source[1:i]
			if bytes.IndexByte(text, '\\') >= 0 {
				text, _ = types.Unescape(string(text))
			}
			return text, i + 1
		}
	}
	return nil, len(source)
}

func hexString(digits []byte) []byte {
	if bytes.ContainsAny(digits, " \t\r\n") {
		digits = bytes.Join(bytes.Fields(digits), nil)
	}
	if len(digits)%2 == 1 {
		digits = append(bytes.Clone(digits), '0')
	}
	text, _ := hex.AppendDecode(nil, digits)
	return text
}

func unescapeName(name []byte) []byte {
	if bytes.IndexByte(name, '#') >= 0 {
		if decoded, err := types.DecodeName(string(name)); err == nil {
			return []byte(decoded)
		}
	}
	return name
}

// inlineImageLength finds the EI that ends an image's bytes: one that stands alone and is
// followed by commands, not by more binary data.
func inlineImageLength(source []byte) int {
	for at := 2; ; {
		next := bytes.Index(source[at:], []byte("EI"))
		if next < 0 {
			return len(source)
		}
		at += next + 2
		after := source[at:min(at+8, len(source))]
		binary := bytes.ContainsFunc(after, func(r rune) bool { return r > '~' || r < '\t' })
		if before := source[at-3]; (isSpace(before) || before == '>') && !binary && (len(after) == 0 || isSpace(after[0])) {
			return at
		}
	}
}

package emulator

import (
	"bytes"
	"io"
	"mime"
	"net/mail"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type header struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (h header) is(name string) bool { return strings.EqualFold(h.Name, name) }

func headerValue(headers []header, name string) string {
	for _, h := range headers {
		if h.is(name) {
			return h.Value
		}
	}
	return ""
}

// splitHeader returns the unfolded, undecoded fields and the body. A line
// that is no field is skipped; a text with no field at all is only a body.
func splitHeader(raw []byte) (fields []header, body []byte) {
	for body = raw; len(body) > 0; {
		var field []byte
		field, body = cutField(body)
		if field == nil {
			if fields == nil && len(raw)-len(body) > len("\r\n") {
				return nil, raw
			}
			return fields, body
		}
		if name, value, ok := parseField(field); ok {
			fields = append(fields, header{name, value})
		}
	}
	if fields == nil {
		return nil, raw
	}
	return fields, nil
}

// cutField takes one field with its continuation lines. At the blank line, field is nil.
func cutField(raw []byte) (field, rest []byte) {
	end := 0
	for line := range bytes.Lines(raw) {
		if end == 0 && len(bytes.TrimRight(line, "\r\n")) == 0 {
			return nil, raw[len(line):]
		}
		if end > 0 && line[0] != ' ' && line[0] != '\t' {
			break
		}
		end += len(line)
	}
	return raw[:end], raw[end:]
}

var unfolder = strings.NewReplacer("\r", "", "\n", "")

func parseField(field []byte) (name, value string, ok bool) {
	name, value, ok = strings.Cut(string(field), ":")
	name = strings.TrimRight(name, " \t")
	if !ok || name == "" || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", "", false
	}
	return name, unfolder.Replace(strings.Trim(value, " \t\r\n")), true
}

// withHeader replaces a field of a raw message, leaving all other bytes alone.
func withHeader(raw []byte, name, value string) []byte {
	out := append(make([]byte, 0, len(raw)+len(name)+len(value)+4), name+": "+value+"\r\n"...)
	for len(raw) > 0 {
		field, rest := cutField(raw)
		if field == nil {
			break
		}
		if fieldName, _, _ := parseField(field); !strings.EqualFold(fieldName, name) {
			out = append(out, field...)
		}
		raw = rest
	}
	return append(out, raw...)
}

var wordDecoder = &mime.WordDecoder{CharsetReader: func(name string, input io.Reader) (io.Reader, error) {
	content, err := io.ReadAll(input)
	return bytes.NewReader(toUTF8(content, name)), err
}}

func decodeWords(value string) string {
	value = string(toUTF8([]byte(value), ""))
	if decoded, err := wordDecoder.DecodeHeader(value); err == nil {
		return strings.ToValidUTF8(decoded, "\uFFFD")
	}
	return value
}

var addressFields = []string{"From", "To", "Cc", "Bcc", "Reply-To", "Sender"}

func parseAddresses(list string) ([]*mail.Address, error) {
	return (&mail.AddressParser{WordDecoder: wordDecoder}).ParseList(list)
}

func decodeHeaders(fields []header) []header {
	decoded := make([]header, len(fields))
	for i, field := range fields {
		decoded[i] = header{field.Name, decodeWords(field.Value)}
		if strings.Contains(field.Value, "=?") && slices.ContainsFunc(addressFields, field.is) {
			if list, err := parseAddresses(field.Value); err == nil {
				decoded[i].Value = quoteNames(list)
			}
		}
	}
	return decoded
}

var quoteEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// quoteNames writes addresses as Gmail does once it has decoded their names.
func quoteNames(list []*mail.Address) string {
	written := make([]string, len(list))
	for i, address := range list {
		written[i] = address.Address
		if address.Name != "" {
			written[i] = `"` + quoteEscaper.Replace(decodeWords(address.Name)) + `" <` + address.Address + ">"
		}
	}
	return strings.Join(written, ", ")
}

var (
	parameter    = regexp.MustCompile(`([^\s;=]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"?|([^;]*))`)
	quotedPair   = regexp.MustCompile(`\\(["\\])`)
	extendedHead = regexp.MustCompile(`^([^']*)'[^']*'`)
)

// parseParams splits a Content-Type or Content-Disposition, taking unquoted
// spaces, repeated names and RFC 2231 values in any charset.
func parseParams(value string) (kind string, params map[string]string) {
	end := strings.IndexAny(value+";", "; \t")
	params = map[string]string{}
	for _, match := range parameter.FindAllStringSubmatch(value[end:], -1) {
		text := match[2]
		if strings.Contains(text, `\`) {
			text = quotedPair.ReplaceAllString(text, "$1")
		}
		if name := strings.ToLower(match[1]); params[name] == "" {
			params[name] = text + strings.TrimSpace(match[3])
		}
	}
	for _, name := range []string{"name", "filename", "boundary"} {
		if joined := joinExtended(params, name); joined != "" {
			params[name] = joined
		}
	}
	return strings.ToLower(value[:end]), params
}

func joinExtended(params map[string]string, name string) string {
	var joined []byte
	var charset string
	for i := 0; ; i++ {
		key := name + "*" + strconv.Itoa(i)
		if i == 0 && params[name+"*"] != "" {
			key = name
		}
		piece, encoded := params[key+"*"]
		if encoded {
			if head := extendedHead.FindStringSubmatch(piece); i == 0 && head != nil {
				charset, piece = head[1], piece[len(head[0]):]
			}
			if unescaped, err := url.PathUnescape(piece); err == nil {
				piece = unescaped
			}
		} else if piece = params[key]; piece == "" {
			return string(toUTF8(joined, charset))
		}
		joined = append(joined, piece...)
	}
}

var (
	messageIDPattern = regexp.MustCompile(`<[^<>\s]+>`)
	replyPrefixes    = regexp.MustCompile(`^(?:(?:re|fwd?|aw|wg|sv|tr)\s*:\s*)+`)
)

func messageIDs(value string) []string { return messageIDPattern.FindAllString(value, -1) }

// topic is the subject as threading compares it.
func (p *part) topic() string {
	subject := strings.Join(strings.Fields(strings.ToLower(p.header("Subject"))), " ")
	return replyPrefixes.ReplaceAllString(subject, "")
}

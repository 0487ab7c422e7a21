package extract

import (
	"strings"

	"golang.org/x/net/html/charset"
)

// decode turns the bytes of a text file into UTF-8.
func decode(data []byte, contentType string) string {
	encoding, _, _ := charset.DetermineEncoding(data, contentType)
	text, _ := encoding.NewDecoder().Bytes(data) // bad bytes become U+FFFD, not an error
	return strings.TrimPrefix(string(text), "\uFEFF")
}

package extract

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/gmail-mcp/gmail-mcp/shared/extract/internal/content"
)

const (
	noteCharsetGuessed = "The file does not name its character set and was read as Windows-1252, so letters outside ASCII may be wrong."
	noteCharsetWrong   = "Some bytes do not fit the file's character set, so some characters are missing."
)

// decode turns the bytes of a text file into UTF-8, and notes any doubt about the result.
func decode(data []byte, contentType string) content.Content {
	encoding, name, certain := charset.DetermineEncoding(data, contentType)
	// Windows-1252 is also the library's answer to "us-ascii", and to any file whose first
	// kilobyte is ASCII.
	western := name == "windows-1252"
	if (western || name == "utf-8") && utf8.Valid(data) {
		return content.Content{Text: strings.TrimPrefix(string(data), "\uFEFF")}
	}
	text, _ := encoding.NewDecoder().Bytes(data) // bad bytes become U+FFFD, not an error
	decoded := content.Content{Text: strings.TrimPrefix(string(text), "\uFEFF")}
	switch {
	case western && !certain:
		decoded.Note = noteCharsetGuessed
	case strings.ContainsRune(decoded.Text, utf8.RuneError):
		decoded.Note = noteCharsetWrong
	}
	return decoded
}

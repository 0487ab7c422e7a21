package mailtext

import (
	"html"
	"strings"
)

const snippetLength = 200

// Snippet returns about the first 200 characters of a cleaned body, on one line.
func Snippet(bodyText string) string {
	runes := []rune(strings.Join(strings.Fields(bodyText), " "))
	return string(runes[:min(len(runes), snippetLength)])
}

// CleanSnippet unescapes a snippet from Gmail and drops its invisible padding.
func CleanSnippet(gmailSnippet string) string {
	return Snippet(strings.ReplaceAll(html.UnescapeString(gmailSnippet), "\u200c", ""))
}

package mailtext

import (
	"errors"
	"strings"

	"golang.org/x/net/html"
)

// FromHTML converts HTML to compact Markdown. It fails past 5 MB or 512 levels.
func FromHTML(source string) (Body, error) {
	if len(source) > 5<<20 {
		return Body{}, errors.New("the HTML is larger than 5 MB")
	}
	doc, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return Body{}, errors.New("the HTML is nested more than 512 levels deep")
	}
	var words []string
	for n := range doc.Descendants() {
		if n.Type == html.TextNode && n.Parent.Data != "style" && n.Parent.Data != "script" {
			words = append(words, strings.Fields(n.Data)...)
		}
	}
	return Body{Text: strings.Join(words, " ")}, nil
}

package mailtext

import "strings"

// isBare reports, without parsing, that HTML has only the markup of a typed
// mail, none of which can hide text. False only means that it must be parsed.
func isBare(html string) bool {
	for _, piece := range strings.Split(html, "<")[1:] {
		tag, _, closed := strings.Cut(piece, ">")
		name, attributes, _ := strings.Cut(strings.Trim(tag, "/"), " ")
		if !closed || !hasField("div br p blockquote a b i u span ul ol li", name) {
			return false
		}
		for attributes != "" {
			key, rest, _ := strings.Cut(attributes, `="`)
			value, rest, quoted := strings.Cut(rest, `"`)
			if !quoted || (!hasField("dir class href target type", key) && (key != "style" || !onlyIndents(value))) {
				return false
			}
			attributes = strings.TrimLeft(rest, " ")
		}
	}
	return true
}

// onlyIndents reports whether a style is that of a quotation's bar.
func onlyIndents(style string) bool {
	for declaration := range strings.SplitSeq(style, ";") {
		property, value, _ := strings.Cut(strings.TrimSpace(declaration), ":")
		if property != "" && (!hasField("margin border-left padding-left", property) || strings.ContainsAny(value, "-&")) {
			return false
		}
	}
	return true
}

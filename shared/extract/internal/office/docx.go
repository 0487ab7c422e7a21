package office

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gmail-mcp/gmail-mcp/shared/extract/internal/content"
)

// A document is the state of reading one Word file.
type document struct {
	styles    map[string]*node
	numbering *numbering
	// cited numbers footnotes, endnotes and comments in the order of their references.
	cited map[citation]string
}

type citation struct{ kind, id string }

// A story is one flow of text in a document: the body, a header, the footnotes.
type story struct {
	*document
	part
	fields []field // the fields that are open; one can span paragraphs
}

func readDocument(main part) string {
	d := &document{styles: map[string]*node{}, cited: map[citation]string{}}
	for style := range main.relatedByKind("styles").elements("style") {
		d.styles[style.attr("styleId")] = style
	}
	d.numbering = readNumbering(main.relatedByKind("numbering"))

	var out blocks
	d.writeMargins(&out, main, "header", "Header: ")
	(&story{document: d, part: main}).writeAll(&out)
	d.writeMargins(&out, main, "footer", "Footer: ")
	for _, kind := range []string{"footnote", "endnote", "comment"} {
		d.writeCited(&out, main.relatedByKind(kind+"s"), kind)
	}
	return out.String()
}

// writeMargins writes each different header or footer once.
func (d *document) writeMargins(out *blocks, main part, kind, label string) {
	seen := map[string]bool{"": true}
	for _, name := range main.byKind[kind] {
		var margin blocks
		(&story{document: d, part: main.open(name)}).writeAll(&margin)
		if text := margin.cellText(); !seen[text] {
			seen[text] = true
			out.add(label + text)
		}
	}
}

func (d *document) cite(kind, id string) string {
	key := citation{kind, id}
	if d.cited[key] == "" {
		d.cited[key] = fmt.Sprintf("[^%d]", len(d.cited)+1)
	}
	return d.cited[key]
}

func (d *document) writeCited(out *blocks, notes part, kind string) {
	s := &story{document: d, part: notes}
	for note := range notes.elements(kind) {
		label := d.cited[citation{kind, note.attr("id")}]
		if label == "" {
			continue // a separator line, or a note that nothing visible refers to
		}
		label += ": "
		if kind == "comment" {
			label += "Comment by " + cmp.Or(note.attr("author"), "an unnamed author") + ": "
		}
		out.write(label+s.textWithin(note), true)
	}
}

func (s *story) writeAll(out *blocks) {
	for block := range s.elements("p", "tbl", "altChunk") {
		s.writeBlock(out, block)
	}
}

func (s *story) textWithin(container *node) string {
	var out blocks
	for _, block := range container.find("p", "tbl") {
		s.writeBlock(&out, block)
	}
	return out.cellText()
}

func (s *story) writeBlock(out *blocks, block *node) {
	switch block.name {
	case "p":
		s.writeParagraph(out, block)
	case "tbl":
		out.add(s.table(block))
	default:
		s.found.AddNote("The document embeds content in another format, which is not included.")
	}
}

func (s *story) table(table *node) string {
	var rows [][]content.Cell
	for _, row := range table.find("tr") {
		var cells []content.Cell
		column := row.child("trPr", "gridBefore").number("val", 0)
		for _, cell := range row.find("tc") {
			cells = append(cells, content.Cell{Column: column, Text: s.textWithin(cell)})
			column += max(1, cell.child("tcPr", "gridSpan").number("val", 1))
		}
		rows = append(rows, cells)
	}
	return content.Table(rows)
}

func (s *story) writeParagraph(out *blocks, paragraph *node) {
	properties := paragraph.child("pPr")
	style := properties.child("pStyle").val()
	setting := func(path ...string) *node {
		return cmp.Or(properties.child(path...), s.inherited(style, "pPr", path...))
	}

	runs := runReader{story: s, paragraphStyle: style}
	runs.read(paragraph, marks{})
	text := runs.line.String()

	level := min(max(setting("numPr", "ilvl").number("val", 0), 0), listLevels-1)
	label := s.numbering.next(setting("numPr", "numId").val(), level)
	switch heading := s.headingLevel(style, setting("outlineLvl")); {
	case text == "":
	case heading > 0:
		out.add(strings.Repeat("#", heading) + " " + strings.TrimSpace(label+" "+text))
	case label != "":
		out.write(strings.Repeat("  ", level)+label+" "+text, true)
	default:
		out.add(text)
	}
	for _, floating := range runs.floating {
		out.add(floating)
	}
}

// headingLevel returns 0 for body text. Style IDs are translated, but style names are not.
func (d *document) headingLevel(style string, outline *node) int {
	const bodyText, deepest = 9, 6
	level := outline.number("val", bodyText) + 1
	name := strings.ToLower(d.styles[style].child("name").val())
	if name == "title" {
		return 1
	}
	if digit, ok := strings.CutPrefix(name, "heading "); ok && len(digit) == 1 {
		level = int(digit[0]) - '0'
	}
	if level < 1 || level > bodyText {
		return 0
	}
	return min(level, deepest)
}

// inherited looks a setting up in a style and in those that it is based on.
func (d *document) inherited(style, group string, path ...string) *node {
	var seen []string
	for d.styles[style] != nil && !slices.Contains(seen, style) {
		if setting := d.styles[style].child(group).child(path...); setting != nil {
			return setting
		}
		seen = append(seen, style)
		style = d.styles[style].child("basedOn").val()
	}
	return nil
}

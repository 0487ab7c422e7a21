package office

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gmail-mcp/gmail-mcp/shared/extract/internal/content"
)

func readPresentation(main part) string {
	var out blocks
	number := 0
	for entry := range main.elements("sldId") {
		// Sections list the slides a second time, without a relationship.
		if id := entry.relationship(); id != "" {
			number++
			writeSlide(&out, main.related(id), number)
		}
	}
	return out.String()
}

func writeSlide(out *blocks, slide part, number int) {
	for root := range slide.elements("sld") {
		heading := fmt.Sprintf("## Slide %d", number)
		if root.attr("show") != "" && !root.flag("show") {
			heading += " (skipped in the slide show)"
		}
		var body blocks
		for _, shape := range slide.shapes(root) {
			if kind := placeholder(shape); kind == "title" || kind == "ctrTitle" {
				if title := content.Squeeze(slide.shapeText(shape.child("txBody"), false)); title != "" {
					heading += ": " + title
				}
			} else {
				slide.writeShape(&body, shape)
			}
		}
		out.add(heading)
		out.add(body.String())
	}

	notes := slide.relatedByKind("notesSlide")
	for shape := range notes.elements("sp") {
		if kind := placeholder(shape); kind == "body" || kind == "" {
			if text := notes.shapeText(shape.child("txBody"), false); text != "" {
				out.add("Notes: " + text)
			}
		}
	}
	for comment := range slide.relatedByKind("comments").elements("cm") {
		for _, paragraph := range comment.find("text", "p") {
			out.add("Comment: " + cmp.Or(paragraph.textOf("t"), paragraph.text))
		}
	}
}

// shapes returns the visible shapes, groups opened, in the order that a screen reader takes them.
func (p part) shapes(parent *node) []*node {
	var shapes []*node
	for _, shape := range parent.find("sp", "pic", "graphicFrame", "grpSp") {
		switch {
		case shapeProperties(shape).flag("hidden"):
			p.found.Hidden = p.found.Hidden || shape.textOf("t") != ""
		case shape.name == "grpSp":
			shapes = append(shapes, p.shapes(shape)...)
		default:
			shapes = append(shapes, shape)
		}
	}
	return shapes
}

func shapeProperties(shape *node) *node {
	if len(shape.children) == 0 {
		return nil
	}
	return shape.children[0].child("cNvPr")
}

// placeholder returns the role that the layout gives a shape, or "" for a free shape.
func placeholder(shape *node) string {
	if role := shape.child("nvSpPr", "nvPr", "ph"); role != nil {
		return cmp.Or(role.attr("type"), "body")
	}
	return ""
}

func (p part) writeShape(out *blocks, shape *node) {
	switch shape.name {
	case "pic":
		out.add(altText(shapeProperties(shape)))
	case "sp":
		if role := placeholder(shape); role != "sldNum" {
			out.add(p.shapeText(shape.child("txBody"), role == "body"))
		}
	default:
		for _, inner := range shape.find("tbl", "chart", "relIds") {
			if inner.name == "tbl" {
				out.add(p.shapeTable(inner))
			} else {
				out.add(p.graphic(inner))
			}
		}
	}
}

func (p part) shapeTable(table *node) string {
	var rows [][]content.Cell
	for _, row := range table.find("tr") {
		var cells []content.Cell
		for column, cell := range row.find("tc") {
			cells = append(cells, content.Cell{Column: column, Text: p.shapeText(cell.child("txBody"), false)})
		}
		rows = append(rows, cells)
	}
	return content.Table(rows)
}

// shapeText returns a shape's paragraphs, one a line. bulleted is the default for those that do not say.
func (p part) shapeText(body *node, bulleted bool) string {
	var lines []string
	var counts [listLevels]int
	for _, paragraph := range body.find("p") {
		text := p.shapeLine(paragraph)
		if text == "" {
			continue
		}
		properties := paragraph.child("pPr")
		level := min(max(properties.number("lvl", 0), 0), listLevels-1)
		indent := strings.Repeat("  ", level)
		if numbered := properties.child("buAutoNum"); numbered != nil {
			lines = append(lines, fmt.Sprintf("%s%d. %s", indent, numbered.number("startAt", 1)+counts[level], text))
			counts[level]++
			clear(counts[level+1:])
			continue
		}
		clear(counts[level:])
		if properties.child("buChar") != nil || bulleted && properties.child("buNone") == nil {
			text = indent + "- " + text
		}
		lines = append(lines, text)
	}
	return strings.Join(lines, "\n")
}

func (p part) shapeLine(paragraph *node) string {
	var text line
	for _, run := range paragraph.find("r", "fld", "br") {
		if run.name == "br" {
			text.add("\n", marks{})
			continue
		}
		properties := run.child("rPr")
		m := marks{
			struck: cmp.Or(properties.attr("strike"), "noStrike") != "noStrike",
			raised: properties.number("baseline", 0) > 0,
		}
		if link := properties.child("hlinkClick"); link.attr("action") == "" {
			m.link = p.targets[link.relationship()]
		}
		text.add(run.textOf("t"), m)
	}
	return text.String()
}

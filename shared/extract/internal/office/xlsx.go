package office

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/gmail-mcp/gmail-mcp/shared/extract/internal/content"
	"github.com/gmail-mcp/gmail-mcp/shared/extract/internal/numfmt"
)

const (
	maxColumns = 16384 // Excel's own limit

	noteHiddenCells = "Hidden sheets, and hidden or filtered rows and columns, are left out."
	noteFormulas    = "Some formulas were saved without their results, and are shown as formulas."
)

// A workbook holds what the sheets of an Excel file share.
type workbook struct {
	*archive
	strings  []string
	formats  []numfmt.Format // by cell style
	from1904 bool
}

func readWorkbook(main part) string {
	w := &workbook{archive: main.archive, formats: readFormats(main.relatedByKind("styles"))}
	for item := range main.relatedByKind("sharedStrings").elements("si") {
		w.strings = append(w.strings, cellString(item))
	}

	var out blocks
	for n := range main.elements("workbookPr", "sheet") {
		switch {
		case n.name == "workbookPr":
			w.from1904 = w.from1904 || n.flag("date1904")
		case cmp.Or(n.attr("state"), "visible") != "visible":
			w.leaveOut()
		default:
			out.add("## Sheet: " + n.attr("name"))
			w.writeSheet(&out, main.related(n.relationship()))
		}
	}
	return out.String()
}

func (w *workbook) leaveOut() {
	w.found.Hidden = true
	w.found.AddNote(noteHiddenCells)
}

func readFormats(styles part) []numfmt.Format {
	defined := map[int]numfmt.Format{}
	var formats []numfmt.Format
	for group := range styles.elements("numFmts", "cellXfs") {
		for _, n := range group.children {
			id := n.number("numFmtId", 0)
			if n.name == "numFmt" {
				defined[id] = numfmt.Parse(n.attr("formatCode"))
				continue
			}
			if _, ok := defined[id]; !ok {
				defined[id] = numfmt.Parse(numfmt.BuiltIn(id))
			}
			formats = append(formats, defined[id])
		}
	}
	return formats
}

// A sheet gathers the visible cells of one worksheet.
type sheet struct {
	*workbook
	hiddenColumns [maxColumns]bool
	rows          [][]content.Cell
	rowIndex      map[int]int // by row number
	lastRow       int
}

func (w *workbook) writeSheet(out *blocks, source part) {
	s := &sheet{workbook: w, rowIndex: map[int]int{}}
	for n := range source.elements("col", "row", "hyperlink") {
		switch n.name {
		case "col":
			for column := max(n.number("min", 1), 1); n.flag("hidden") && column <= min(n.number("max", 0), maxColumns); column++ {
				s.hiddenColumns[column-1] = true
			}
		case "row":
			s.addRow(n)
		default:
			s.addLink(n.attr("ref"), source.targets[n.relationship()])
		}
	}
	out.add(content.Table(s.rows))

	drawing := source.relatedByKind("drawing")
	for n := range drawing.elements("txBody", "chart") {
		if n.name == "chart" {
			out.add(drawing.graphic(n))
		} else {
			out.add(drawing.shapeText(n, false))
		}
	}
	for comment := range source.relatedByKind("comments").elements("comment") {
		out.write("Comment on "+comment.attr("ref")+": "+content.Squeeze(cellString(comment)), true)
	}
}

func (s *sheet) addRow(row *node) {
	s.lastRow = row.number("r", s.lastRow+1)
	cells := make([]content.Cell, 0, len(row.children))
	column := -1
	for _, cell := range row.children {
		column++ // the reference is optional
		if stated, _ := position(cell.attr("r")); stated >= 0 {
			column = stated
		}
		switch text := s.display(cell); {
		case text == "":
		case row.flag("hidden") || column < maxColumns && s.hiddenColumns[column]:
			s.leaveOut()
		default:
			cells = append(cells, content.Cell{Column: column, Text: text})
		}
	}
	if len(cells) > 0 {
		s.rowIndex[s.lastRow] = len(s.rows)
		s.rows = append(s.rows, cells)
	}
}

func (s *sheet) addLink(reference, target string) {
	first, _, _ := strings.Cut(reference, ":")
	column, row := position(first)
	index, ok := s.rowIndex[row]
	if !ok {
		return
	}
	for i, cell := range s.rows[index] {
		if cell.Column == column {
			s.rows[index][i].Text = content.Link(cell.Text, target)
		}
	}
}

// position reads a reference such as "AB12". Columns count from 0, and -1 means none.
func position(reference string) (column, row int) {
	digits := strings.IndexAny(reference, "0123456789")
	if digits < 1 || digits > len("XFD") {
		return -1, 0
	}
	for _, letter := range strings.ToUpper(reference[:digits]) {
		column = column*26 + int(letter-'A') + 1
	}
	row, _ = strconv.Atoi(reference[digits:])
	return column - 1, row
}

// display returns a cell's value as the spreadsheet shows it.
func (w *workbook) display(cell *node) string {
	var format numfmt.Format
	if style := cell.number("s", 0); style >= 0 && style < len(w.formats) {
		format = w.formats[style]
	}
	var value string
	if v := cell.child("v"); v != nil {
		value = v.text
	}

	kind := cell.attr("t")
	switch formula := cell.child("f"); {
	case kind == "inlineStr":
		return w.text(format, cellString(cell.child("is")))
	case value == "" && formula != nil && (kind != "str" || cell.child("v") == nil):
		w.found.AddNote(noteFormulas)
		return "=" + cmp.Or(formula.text, "(formula copied from a neighbour)")
	case value == "":
		return ""
	}

	switch kind {
	case "s":
		index, err := strconv.Atoi(strings.TrimSpace(value))
		if err != nil || index < 0 || index >= len(w.strings) {
			w.damage = strconv.ErrRange
			return ""
		}
		return w.text(format, w.strings[index])
	case "str":
		return w.text(format, unescapeCell(value))
	case "b":
		if value == "1" || value == "true" {
			return "TRUE"
		}
		return "FALSE"
	case "d":
		for _, layout := range []string{"2006-01-02T15:04:05", time.DateOnly} {
			if date, err := time.Parse(layout, strings.TrimSuffix(value, "Z")); err == nil {
				return cmp.Or(format.Date(date), value)
			}
		}
	}
	shown := format.Number(value, w.from1904)
	w.found.Hidden = w.found.Hidden || shown == "" && value != "0" // the format ";;;" hides a value
	return shown
}

func (w *workbook) text(format numfmt.Format, value string) string {
	shown := format.Text(value)
	w.found.Hidden = w.found.Hidden || shown == "" && value != ""
	return shown
}

// cellString joins the runs of a string, without the pronunciation hints of Japanese text.
func cellString(item *node) string {
	var text line
	for _, piece := range item.find("t", "r", "rPh") {
		switch piece.name {
		case "t":
			text.add(piece.text, marks{})
		case "r":
			text.add(piece.textOf("t"), marks{
				struck: piece.child("rPr", "strike").on(),
				raised: piece.child("rPr", "vertAlign").val() == "superscript",
			})
		}
	}
	return unescapeCell(text.String())
}

// unescapeCell undoes the _x000D_ spelling of characters that XML cannot hold.
func unescapeCell(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		if len(text) >= len("_x0000_") && strings.HasPrefix(text, "_x") && text[6] == '_' {
			if code, err := strconv.ParseUint(text[2:6], 16, 16); err == nil {
				out.WriteRune(rune(code))
				text = text[7:]
				continue
			}
		}
		out.WriteByte(text[0])
		text = text[1:]
	}
	return out.String()
}

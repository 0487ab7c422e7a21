package pdftext

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Distances between baselines, in ems.
const (
	paragraphPitch = 1.7 // the least that parts two paragraphs
	tablePitch     = 3.5 // the most between two rows of one table
)

// A row is the fragments that share a baseline, from left to right. A block is a row of its own.
type row []fragment

// write returns fragments from top to bottom, with rows of several cells as tables.
func (l layout) write(fragments []fragment) string {
	rows := l.rows(fragments)
	var out strings.Builder
	wasLine := false
	for i := 0; i < len(rows); {
		length := tableLength(rows[i:])
		isLine := length == 0 && rows[i][0].block == ""
		if i > 0 {
			out.WriteByte('\n')
			if !isLine || !wasLine || pitch(rows[i-1], rows[i]) > paragraphPitch {
				out.WriteByte('\n')
			}
		}
		if length > 0 {
			out.WriteString(table(rows[i : i+length]))
		} else {
			out.WriteString(rows[i].text())
		}
		i, wasLine = i+max(length, 1), isLine
	}
	return out.String()
}

func (l layout) rows(fragments []fragment) []row {
	fragments = slices.Clone(fragments)
	slices.SortStableFunc(fragments, func(a, b fragment) int { return cmp.Compare(a.baseline, b.baseline) })
	var rows []row
	for len(fragments) > 0 {
		first := fragments[0]
		length := 1
		for ; first.block == "" && length < len(fragments); length++ {
			next := fragments[length]
			if next.block != "" || next.baseline-first.baseline > min(first.size, next.size)*sameLine {
				break
			}
		}
		rows = append(rows, l.widen(l.joinCells(fragments[:length])))
		fragments = fragments[length:]
	}
	return rows
}

// joinCells joins the fragments of one line that touch, wherever they stand in the file.
func (l layout) joinCells(fragments []fragment) row {
	slices.SortStableFunc(fragments, func(a, b fragment) int { return cmp.Compare(a.left, b.left) })
	cells := row{fragments[0]}
	for _, next := range fragments[1:] {
		last := &cells[len(cells)-1]
		marker := len(fragments) == 2 && len(last.glyphs) < 8 && isListMarker(last.text())
		leaderDot := next.glyphs[0].text == "." && len(next.glyphs) == 1
		if marker || leaderDot || l.adjoins(*last, next) || fillsGap(*last, next) {
			last.glyphs = append(last.glyphs, next.glyphs...)
			last.extend(next)
		} else {
			cells = append(cells, next)
		}
	}
	return cells
}

// fillsGap tells a fragment that lies within another without covering different letters: the
// characters that a second font supplies, or a shadow.
func fillsGap(outer, inner fragment) bool {
	if inner.left >= outer.right {
		return false
	}
	for _, g := range inner.glyphs {
		middle := g.at.x + g.width/2
		covers := func(o glyph) bool {
			return o.at.x < middle && middle < o.at.x+o.width && o.text != " " && !repeats(o, g)
		}
		if g.text != " " && slices.ContainsFunc(outer.glyphs, covers) {
			return false
		}
	}
	return true
}

// isListMarker tells a bullet, or a label such as "3." or "(a)".
func isListMarker(text string) bool {
	if r, size := utf8.DecodeRuneInString(text); size == len(text) {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '#'
	}
	label := strings.Trim(text, "().")
	return !strings.HasSuffix(text, label) && (len(label) == 1 || strings.Trim(label, "0123456789.ivx") == "")
}

func (r row) text() string {
	if r[0].block != "" {
		return r[0].block
	}
	cells := make([]string, len(r))
	for i, cell := range r {
		cells[i] = cell.text()
	}
	return strings.Join(cells, " | ")
}

// drawn returns where in the file a row's first and last cell stand.
func (r row) drawn() (first, last int) {
	first = math.MaxInt
	for _, cell := range r {
		first, last = min(first, cell.order), max(last, cell.order)
	}
	return first, last
}

func pitch(above, below row) float64 {
	return (below[0].baseline - above[0].baseline) / min(above[0].size, below[0].size)
}

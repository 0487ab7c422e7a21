package pdftext

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/gmail-mcp/gmail-mcp/shared/extract/internal/content"
)

// tableLength returns how many of the leading rows form a table, or 0. A table has at least two
// rows of several cells; a row of one cell belongs to it if it keeps within a column.
func tableLength(rows []row) int {
	if len(rows[0]) < 2 {
		return 0
	}
	length, fullRows := 1, 1
	widest := rows[0]
	for i := 1; i < len(rows); i++ {
		r := rows[i]
		distance := pitch(rows[i-1], r)
		if r[0].block != "" || distance > tablePitch {
			break
		}
		if len(r) > 1 {
			length, fullRows = i+1, fullRows+1
			if len(r) > len(widest) {
				widest = r
			}
			continue
		}
		if r[0].left < widest[0].right && r[0].right > widest[1].left || r[0].size > widest[0].size*1.2 {
			break
		}
		_, lastDrawn := rows[length-1].drawn()
		if length == i && distance < paragraphPitch && (r[0].left > widest[0].right || r[0].order < lastDrawn) {
			length++ // the rest of a wrapped cell, which may end the table
		}
	}
	if fullRows < 2 {
		return 0
	}
	return length
}

// table puts each cell in its column, so that an empty cell does not shift the next one:
// an amount stays under Debit or Credit.
func table(rows []row) string {
	columns := findColumns(rows)
	var grid [][]content.Cell
	for len(rows) > 0 {
		length := wrappedLength(rows)
		cells, whole := columns.fill(rows[:length])
		if whole {
			grid = append(grid, cells)
		} else {
			for i := range length {
				cells, _ = columns.fill(rows[i : i+1])
				grid = append(grid, cells)
			}
		}
		rows = rows[length:]
	}
	return content.Table(grid)
}

// wrappedLength returns how many lines may be one row with wrapped cells. The file draws
// such a row cell by cell, so its lines are interleaved there.
func wrappedLength(rows []row) int {
	_, last := rows[0].drawn()
	length := 1
	for ; length < len(rows); length++ {
		first, end := rows[length].drawn()
		if first > last {
			break
		}
		last = max(last, end)
	}
	return length
}

type column struct {
	left, right float64
	rows        []int // those that have a cell in it
}

type columns []column

// findColumns starts from the rows with the most cells, since a cell of any other may span several columns.
func findColumns(rows []row) columns {
	order := make([]int, len(rows))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(rows[b]) - len(rows[a]) })

	var found columns
	for _, i := range order {
		for _, cell := range rows[i] {
			switch at, count := found.under(cell); count {
			case 0:
				found = slices.Insert(found, at, column{cell.left, cell.right, []int{i}})
			case 1:
				c := &found[at]
				c.left, c.right, c.rows = min(c.left, cell.left), max(c.right, cell.right), append(c.rows, i)
			}
		}
	}
	// A heading set to the left of a column may not overlap the numbers set to its right.
	for i := 0; i+1 < len(found); i++ {
		if slices.Equal(found[i].rows, []int{0}) && !slices.Contains(found[i+1].rows, 0) {
			found[i].right = found[i+1].right
			found = slices.Delete(found, i+1, i+2)
		}
	}
	return found
}

// under returns the first column that a cell overlaps, or where one would go, and how many it overlaps.
func (c columns) under(cell fragment) (first, count int) {
	first, _ = slices.BinarySearchFunc(c, cell.left, func(col column, left float64) int { return cmp.Compare(col.right, left) })
	for first+count < len(c) && c[first+count].left <= cell.right {
		count++
	}
	return first, count
}

// fill joins lines into one row. It also tells whether they look like one, and not like
// the rows of a table that was drawn column by column.
func (c columns) fill(lines []row) (cells []content.Cell, whole bool) {
	type stack struct {
		texts   []string
		last    fragment
		numbers int
	}
	stacks := make([]stack, len(c))
	whole = true
	for _, line := range lines {
		for _, cell := range line {
			at, _ := c.under(cell)
			s, text := &stacks[min(at, len(c)-1)], cell.text()
			if !strings.ContainsFunc(text, unicode.IsLetter) {
				s.numbers++
			}
			if len(s.texts) > 0 && (s.numbers > 1 || cell.baseline-s.last.baseline > cell.size*paragraphPitch) {
				whole = false
			}
			s.texts, s.last = append(s.texts, text), cell
		}
	}
	for i, s := range stacks {
		cells = append(cells, content.Cell{Column: i, Text: strings.Join(s.texts, " ")})
	}
	return cells, whole && slices.ContainsFunc(stacks, func(s stack) bool { return len(s.texts) == 1 })
}

package content

import (
	"maps"
	"slices"
	"strings"
)

// A Cell is one value of a table. Rows hold only the cells that they have.
type Cell struct {
	Column int
	Text   string
}

// Table writes rows as a Markdown table, without its empty rows and columns. Titles, which
// are leading rows that fill only the first column, go above it so that the real header heads it.
func Table(rows [][]Cell) string {
	used := map[int]int{}
	for i, row := range rows {
		rows[i] = slices.DeleteFunc(row, func(c Cell) bool { return strings.TrimSpace(c.Text) == "" })
		for _, cell := range rows[i] {
			used[cell.Column] = 0
		}
	}
	rows = slices.DeleteFunc(rows, func(row []Cell) bool { return len(row) == 0 })
	for position, column := range slices.Sorted(maps.Keys(used)) {
		used[column] = position
	}

	var table strings.Builder
	for len(used) > 1 && len(rows[0]) == 1 && used[rows[0][0].Column] == 0 && table.Len() <= MaxText {
		table.WriteString(strings.TrimSpace(rows[0][0].Text) + "\n\n")
		rows = rows[1:]
	}
	escape := strings.NewReplacer("|", `\|`, "\r\n", "<br>", "\n", "<br>", "\r", "<br>")
	line := make([]string, len(used))
	for i, row := range rows {
		clear(line)
		for _, cell := range row {
			line[used[cell.Column]] = cell.Text
		}
		for _, text := range line {
			if table.Len() > MaxText {
				return table.String()
			}
			table.WriteString("| ")
			if text != "" {
				table.WriteString(escape.Replace(strings.TrimSpace(text)))
				table.WriteByte(' ')
			}
		}
		table.WriteString("|\n")
		if i == 0 {
			table.WriteString(strings.Repeat("|---", len(used)) + "|\n")
		}
	}
	return strings.TrimSuffix(table.String(), "\n")
}

// Link writes a Markdown link, or only the text where that says the same.
func Link(text, target string) string {
	label := strings.TrimSpace(text)
	if label == "" || target == "" || label == strings.TrimPrefix(target, "mailto:") || label == strings.TrimSuffix(target, "/") {
		return text
	}
	return strings.Replace(text, label, "["+label+"]("+target+")", 1)
}

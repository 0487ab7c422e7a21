package office

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

const listLevels = 9

// numbering works out the labels of numbered paragraphs. Word does not store them, yet a
// contract refers to its clauses by them.
type numbering struct {
	lists map[string]*list
}

type list struct {
	levels   [listLevels]*node
	restarts map[int]int // the first number of a level, until it has been used
	counters *counters   // shared by the lists of one definition, which continue each other
}

type counters struct {
	value   [listLevels]int
	started [listLevels]bool
}

func readNumbering(source part) *numbering {
	n := &numbering{lists: map[string]*list{}}
	definitions := map[string]list{}
	for element := range source.elements("abstractNum", "num") {
		if element.name == "abstractNum" {
			definition := list{counters: &counters{}}
			definition.setLevels(element)
			definitions[element.attr("abstractNumId")] = definition
			continue
		}
		l, ok := definitions[element.child("abstractNumId").val()]
		if !ok {
			continue
		}
		l.setLevels(element)
		l.restarts = map[int]int{}
		for _, override := range element.find("lvlOverride") {
			if start := override.child("startOverride"); start != nil {
				l.restarts[override.number("ilvl", 0)] = start.number("val", 1)
			}
		}
		n.lists[element.attr("numId")] = &l
	}
	return n
}

func (l *list) setLevels(definition *node) {
	for _, level := range definition.find("lvl") {
		if i := level.number("ilvl", 0); i >= 0 && i < listLevels {
			l.levels[i] = level
		}
	}
}

// next counts a paragraph and returns its label, or "" if it is in no list.
func (n *numbering) next(listID string, level int) string {
	l := n.lists[listID]
	if l == nil {
		return ""
	}
	c := l.counters
	c.value[level]++
	for i := range level + 1 {
		if !c.started[i] {
			c.value[i], c.started[i] = l.levels[i].child("start").number("val", 0), true
		}
	}
	if start, ok := l.restarts[level]; ok {
		c.value[level] = start
		delete(l.restarts, level)
	}
	clear(c.started[level+1:])

	if l.levels[level] == nil || l.levels[level].child("numFmt").val() == "bullet" {
		return "-"
	}
	label := l.levels[level].child("lvlText").val()
	for i := range level + 1 {
		style := cmp.Or(l.levels[i].child("numFmt").val(), "decimal")
		if l.levels[level].child("isLgl").on() {
			style = "decimal"
		}
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(i+1), ordinal(c.value[i], style))
	}
	return strings.TrimSpace(label)
}

func ordinal(n int, style string) string {
	const largestSpelled = 3999
	spelled := n >= 1 && n <= largestSpelled
	switch {
	case style == "none":
		return ""
	case style == "decimalZero":
		return fmt.Sprintf("%02d", n)
	case spelled && style == "lowerLetter":
		return strings.Repeat(string(rune('a'+(n-1)%26)), (n-1)/26+1)
	case spelled && style == "upperLetter":
		return strings.ToUpper(ordinal(n, "lowerLetter"))
	case spelled && style == "lowerRoman":
		return strings.ToLower(roman(n))
	case spelled && style == "upperRoman":
		return roman(n)
	}
	return strconv.Itoa(n)
}

func roman(n int) string {
	values := []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
	var numeral strings.Builder
	for i, letters := range strings.Fields("M CM D CD C XC L XL X IX V IV I") {
		numeral.WriteString(strings.Repeat(letters, n/values[i]))
		n %= values[i]
	}
	return numeral.String()
}

package pdftext

import (
	"cmp"
	"math"
	"slices"
)

// A layout arranges text of one direction, helped by the straight lines that are drawn
// around it. Its y grows down the page.
type layout struct {
	upright []box // from left to right
	level   []box // from top to bottom
	// drawsSpaces tells a page that parts its words with spaces, not only with gaps.
	drawsSpaces bool
}

func newLayout(rules []box, angle int) layout {
	const thickest, shortest = 1, 4 // in points
	var l layout
	if angle%90 != 0 {
		return l
	}
	for _, rule := range rules {
		switch r := boxAround(rule.min.turned(angle), rule.max.turned(angle)); {
		case r.width() < thickest && r.height() > shortest:
			l.upright = append(l.upright, r)
		case r.height() < thickest && r.width() > shortest:
			l.level = append(l.level, r)
		}
	}
	slices.SortFunc(l.upright, func(a, b box) int { return cmp.Compare(a.min.x, b.min.x) })
	slices.SortFunc(l.level, func(a, b box) int { return cmp.Compare(a.min.y, b.min.y) })
	return l
}

// strikes tells whether a line runs through a glyph, as through an old price.
func (l layout) strikes(g glyph) bool {
	top, bottom, middle := g.at.y-g.size*0.42, g.at.y-g.size*0.18, g.at.x+g.width/2
	i, _ := slices.BinarySearchFunc(l.level, top, func(rule box, y float64) int { return cmp.Compare(rule.min.y, y) })
	for ; i < len(l.level) && l.level[i].min.y <= bottom; i++ {
		if l.level[i].min.x < middle && middle < l.level[i].max.x {
			return !g.inkless
		}
	}
	return false
}

// bordersWithin returns the first and last upright line between two x, level with a fragment.
func (l layout) bordersWithin(f fragment, from, to float64) (first, last float64, found bool) {
	middle := f.baseline - f.size/3
	i, _ := slices.BinarySearchFunc(l.upright, from, func(rule box, x float64) int { return cmp.Compare(rule.min.x, x) })
	for ; i < len(l.upright) && l.upright[i].min.x <= to; i++ {
		if rule := l.upright[i]; rule.min.y < middle && middle < rule.max.y {
			if !found {
				first = rule.min.x
			}
			last, found = rule.min.x, true
		}
	}
	return first, last, found
}

// widen makes each cell that has borders on both sides as wide as they are apart, so that its
// column is found however its text is aligned.
func (l layout) widen(cells row) row {
	if len(cells) < 2 || len(l.upright) == 0 {
		return cells
	}
	const inset = 1 // keeps neighbours apart
	widened := slices.Clone(cells)
	for i, cell := range cells {
		from, to := math.Inf(-1), math.Inf(1)
		if i > 0 {
			from = cells[i-1].right
		}
		if i+1 < len(cells) {
			to = cells[i+1].left
		}
		_, left, hasLeft := l.bordersWithin(cell, from, cell.left)
		right, _, hasRight := l.bordersWithin(cell, cell.right, to)
		if hasLeft && hasRight {
			widened[i].left, widened[i].right = left+inset, right-inset
		}
	}
	return widened
}

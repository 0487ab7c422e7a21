package pdftext

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Distances, in ems.
const (
	wordGap   = 0.14 // the narrowest gap that parts two words
	cellGap   = 1.0  // the narrowest gap that parts two cells
	spacedGap = 1.6  // the same where a space is drawn in it, as in justified text
	sameLine  = 0.5  // how far a superscript may leave its line
	overlap   = 0.5  // how far kerning and accents may step back
)

// A layout arranges text of one direction. Its y grows down the page.
type layout struct {
	borders []box // upright lines, from left to right
}

// A fragment is an unbroken piece of one line, or a finished block of several.
type fragment struct {
	glyphs      []glyph
	block       string
	left, right float64
	baseline    float64
	size        float64
	order       int  // its place in the file
	spaced      bool // a space is drawn after it
}

func (f fragment) width() float64 { return f.right - f.left }

// fragments joins the glyphs that follow each other both in the file and on the page.
func (l layout) fragments(glyphs []glyph) []fragment {
	var fragments []fragment
	start := 0
	for i, g := range glyphs {
		next := fragment{glyphs: glyphs[i : i+1 : i+1], left: g.at.x, right: g.at.x + g.width, baseline: g.at.y, size: g.size, order: i}
		if len(fragments) > 0 {
			last := &fragments[len(fragments)-1]
			previous := glyphs[i-1]
			switch {
			case g.text == " ":
				last.spaced = true
				continue
			case isMark(g.text) && math.Abs(g.at.y-last.baseline) < last.size && math.Abs(g.at.x-previous.at.x) < 2*last.size, repeats(previous, g):
				last.glyphs = glyphs[start : i+1 : i+1]
				continue
			case l.adjoins(*last, next) || l.adjoins(next, *last):
				last.extend(next)
				last.glyphs = glyphs[start : i+1 : i+1]
				continue
			}
		}
		if g.text != " " {
			fragments, start = append(fragments, next), i
		}
	}
	return fragments
}

// adjoins tells whether b continues a to its right.
func (l layout) adjoins(a, b fragment) bool {
	size := max(a.size, b.size)
	gap, widest := b.left-a.right, cellGap
	if a.spaced {
		widest = spacedGap
	}
	if math.Abs(a.baseline-b.baseline) > size*sameLine || gap < -size*overlap || gap > min(a.size, b.size)*widest {
		return false
	}
	if gap < size*wordGap {
		return true
	}
	i, _ := slices.BinarySearchFunc(l.borders, a.right, func(border box, x float64) int { return cmp.Compare(border.min.x, x) })
	for ; i < len(l.borders) && l.borders[i].min.x <= b.left; i++ {
		if middle := a.baseline - a.size/3; l.borders[i].min.y < middle && middle < l.borders[i].max.y {
			return false
		}
	}
	return true
}

func (f *fragment) extend(other fragment) {
	if other.size > f.size {
		f.baseline, f.size = other.baseline, other.size
	}
	f.left, f.right = min(f.left, other.left), max(f.right, other.right)
	f.order, f.spaced = min(f.order, other.order), other.spaced
}

func isMark(text string) bool {
	return text[0] > unicode.MaxASCII && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.Is(unicode.Mn, r) })
}

// repeats tells a glyph that is drawn twice, to look bold or to cast a shadow.
func repeats(a, b glyph) bool {
	return a.text == b.text && math.Abs(a.at.x-b.at.x) < a.width/4 && math.Abs(a.at.y-b.at.y) < a.size/4
}

// text spells a fragment out, with spaces where it has gaps.
func (f fragment) text() string {
	var glyphs []glyph
	for _, g := range f.glyphs {
		if last := len(glyphs) - 1; last >= 0 && isMark(g.text) {
			glyphs[last].text += g.text
		} else {
			glyphs = append(glyphs, g)
		}
	}
	slices.SortStableFunc(glyphs, func(a, b glyph) int { return cmp.Compare(a.at.x, b.at.x) })
	glyphs = slices.CompactFunc(glyphs, repeats)

	gap := f.size * (wordGap + tracking(glyphs))
	pieces := make([]string, 0, len(glyphs)*5/4)
	for i, g := range glyphs {
		if i > 0 {
			previous := glyphs[i-1]
			raised := g.size < previous.size*0.9 && g.at.y < previous.at.y-previous.size/5
			if g.at.x-previous.at.x-previous.width > gap {
				pieces = append(pieces, " ")
			} else if raised && isDigit(previous.text) && isDigit(g.text) {
				pieces = append(pieces, "^") // or ten squared would read as 102
			}
		}
		pieces = append(pieces, g.text)
	}
	toLogicalOrder(pieces)
	return norm.NFC.String(strings.Join(strings.Fields(strings.Join(pieces, "")), " "))
}

// tracking returns the gap, in ems, that every letter of a spaced-out heading keeps.
func tracking(glyphs []glyph) float64 {
	const fewestLetters, widest = 4, 0.5
	if len(glyphs) < fewestLetters || !unicode.IsLetter(rune(glyphs[0].text[0])) {
		return 0
	}
	narrowest := math.Inf(1)
	for i, g := range glyphs[1:] {
		if g.text != " " && glyphs[i].text != " " {
			narrowest = min(narrowest, (g.at.x-glyphs[i].at.x-glyphs[i].width)/g.size)
		}
	}
	if narrowest < 0 || narrowest > widest {
		return 0
	}
	return narrowest
}

func isDigit(text string) bool { return text[0] >= '0' && text[0] <= '9' }

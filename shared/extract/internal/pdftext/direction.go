package pdftext

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/bidi"
)

type direction int

const (
	neutral direction = iota
	leftToRight
	rightToLeft
	numeric
)

func directionOf(piece string) direction {
	switch properties, _ := bidi.LookupString(piece); properties.Class() {
	case bidi.L:
		return leftToRight
	case bidi.R, bidi.AL:
		return rightToLeft
	case bidi.EN, bidi.AN, bidi.ET:
		return numeric
	}
	return neutral
}

// toLogicalOrder puts Arabic and Hebrew, which a page holds as they are seen, in the order
// in which they are read. Numbers and Latin words within them keep their own order.
func toLogicalOrder(pieces []string) {
	var counts [4]int
	first, last := -1, -1
	for i, piece := range pieces {
		d := directionOf(piece)
		counts[d]++
		if d == rightToLeft {
			if last = i; first < 0 {
				first = i
			}
		}
	}
	switch {
	case first < 0:
	case counts[rightToLeft] >= counts[leftToRight]:
		reverseRun(pieces)
	default: // right-to-left phrases within a left-to-right line
		for start := first; start <= last; start++ {
			if directionOf(pieces[start]) == rightToLeft {
				end := runEnd(pieces, start, rightToLeft, leftToRight)
				reverseRun(pieces[start:end])
				start = end
			}
		}
	}
}

// runEnd returns the end of the run that starts at start: after the last piece of its
// direction before one of the opposite.
func runEnd(pieces []string, start int, own, opposite direction) int {
	end := start + 1
	for i := end; i < len(pieces) && directionOf(pieces[i]) != opposite; i++ {
		if d := directionOf(pieces[i]); d == own || d == numeric && own == leftToRight {
			end = i + 1
		}
	}
	return end
}

func reverseRun(pieces []string) {
	for start := 0; start < len(pieces); {
		end := start + 1
		switch directionOf(pieces[start]) {
		case leftToRight:
			end = runEnd(pieces, start, leftToRight, rightToLeft)
		case numeric:
			for end < len(pieces) && (directionOf(pieces[end]) == numeric ||
				strings.Contains(".,:/-", pieces[end]) && end+1 < len(pieces) && directionOf(pieces[end+1]) == numeric) {
				end++
			}
		}
		slices.Reverse(pieces[start:end])
		start = end
	}
	slices.Reverse(pieces)
}

package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// cost is what one piece of work takes. Latency is the median; the rest are means.
type cost struct {
	latency, cpu      time.Duration
	units, characters int
}

// measure does work runs times. work returns the text that the model would read. prepare, unless nil, comes before each time, and does not count.
func (w *world) measure(p process, runs int, prepare func(), work func() (string, error)) (cost, error) {
	var total cost
	// Time between calls counts, since the collector works then.
	add := func(sign int) {
		_, units := w.google.Totals()
		total.cpu, total.units = total.cpu+time.Duration(sign)*p.cpu(), total.units+sign*units
	}
	latencies := make([]time.Duration, runs)
	add(-1)
	for i := range runs {
		if prepare != nil {
			add(1)
			prepare()
			add(-1)
		}
		started := time.Now()
		text, err := work()
		if err != nil {
			return cost{}, err
		}
		latencies[i] = time.Since(started)
		total.characters += utf8.RuneCountInString(text)
	}
	add(1)
	return cost{median(latencies), total.cpu / time.Duration(runs), total.units / runs, total.characters / runs}, nil
}

func median[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// heading starts a Markdown table.
func heading(out io.Writer, title string, columns ...string) {
	fmt.Fprintf(out, "\n## %s\n\n| %s |\n|%s\n", title, strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

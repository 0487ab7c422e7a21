package main

import (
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

// measure does work for each index below runs. work returns the text that the model would read.
func (w *world) measure(p process, runs int, work func(i int) (string, error)) (cost, error) {
	latencies, characters := make([]time.Duration, runs), 0
	_, unitsBefore := w.google.Totals()
	cpuBefore := p.cpu()
	for i := range runs {
		started := time.Now()
		text, err := work(i)
		if err != nil {
			return cost{}, err
		}
		latencies[i] = time.Since(started)
		characters += utf8.RuneCountInString(text)
	}
	cpu := p.cpu() - cpuBefore
	_, units := w.google.Totals()
	return cost{median(latencies), cpu / time.Duration(runs), (units - unitsBefore) / runs, characters / runs}, nil
}

func median(values []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// heading starts a Markdown table.
func heading(out io.Writer, title string, columns ...string) {
	fmt.Fprintf(out, "\n## %s\n\n| %s |\n|%s\n", title, strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

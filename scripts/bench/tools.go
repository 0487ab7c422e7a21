package main

import (
	"cmp"
	"fmt"
	"slices"
)

// warmUps are the calls that come before the timed ones.
const warmUps = 3

// everyTool measures each scenario in each mode that offers its tool, on usual and on large input.
func (b *bench) everyTool() error {
	for _, mode := range b.modes {
		if !slices.Contains(allModes, mode) {
			return fmt.Errorf("-modes: %q is not among %v", mode, allModes)
		}
		offered, err := b.offered(mode)
		if err != nil {
			return err
		}
		heading(b.out, "Tools, "+mode+" (usual input / ten times as much)",
			"Tool", "Usual input", "Latency, ms", "CPU, ms", "CPU growth", "Peak, MiB", "Units", "Characters")
		for _, tool := range offered {
			if !slices.ContainsFunc(scenarios(), func(s scenario) bool { return s.tool == tool }) {
				return fmt.Errorf("%s has no scenario", tool)
			}
		}
		for _, s := range scenarios() {
			if !slices.Contains(offered, s.tool) || !b.only.MatchString(s.tool) {
				continue
			}
			usual, err := b.runScenario(s, mode, 1)
			if err != nil {
				return err
			}
			large, err := b.runScenario(s, mode, 10)
			if err != nil {
				return err
			}
			fmt.Fprintf(b.out, "| %s | %s | %.2f / %.2f | %.2f / %.2f | %.1fx | %.0f / %.0f | %d / %d | %d / %d |\n", s.tool, s.input,
				milliseconds(usual.latency), milliseconds(large.latency), milliseconds(usual.cpu), milliseconds(large.cpu),
				float64(large.cpu)/float64(usual.cpu), usual.peak, large.peak, usual.units, large.units, usual.characters, large.characters)
		}
	}
	if slices.Contains(b.modes, relayed) {
		return b.relayOverhead()
	}
	return nil
}

func (b *bench) offered(mode string) ([]string, error) {
	w := b.newWorld()
	defer w.close()
	server, err := w.start(mode)
	if err != nil {
		return nil, err
	}
	defer server.stop()
	return server.tools()
}

type outcome struct {
	cost
	peak mebibytes
}

// runScenario gives the scenario a mailbox and a process of its own.
func (b *bench) runScenario(s scenario, mode string, scale int) (o outcome, err error) {
	w := b.newWorld()
	defer w.close()
	server, err := w.start(mode)
	if err != nil {
		return o, err
	}
	defer server.stop()

	set := &stage{world: w, server: server, scale: scale}
	argumentsFor, calls := s.prepare(set), 0
	var arguments args
	next := func() { arguments, calls = argumentsFor(calls), calls+1 }
	call := func() (string, error) { return server.call(s.tool, arguments) }
	if _, err = w.measure(server.process, warmUps, next, call); err == nil {
		o.cost, err = w.measure(server.process, b.runs, next, call)
	}
	if err := cmp.Or(set.failed, err); err != nil {
		return o, fmt.Errorf("%s (%s, %s, scale %d): %w", s.tool, s.input, mode, scale, err)
	}
	o.peak = server.peak()
	return o, nil
}

// relayOverhead compares calls through the relay with the same calls made straight to Google's server.
func (b *bench) relayOverhead() error {
	heading(b.out, "What the relay adds (median latency)", "Tool", "Input", "Direct, ms", "Relayed, ms", "Added, ms")
	for _, s := range scenarios() {
		if !slices.Contains([]string{"search_threads", "get_message", "get_thread", "send_message", "label_thread"}, s.tool) || !b.only.MatchString(s.tool) {
			continue
		}
		direct, through, err := b.bothWays(s)
		if err != nil {
			return fmt.Errorf("%s: %w", s.tool, err)
		}
		fmt.Fprintf(b.out, "| %s | %s | %.2f | %.2f | %.2f |\n", s.tool, s.input,
			milliseconds(direct.latency), milliseconds(through.latency), milliseconds(through.latency-direct.latency))
	}
	return nil
}

func (b *bench) bothWays(s scenario) (direct, through cost, err error) {
	w := b.newWorld()
	defer w.close()
	server, err := w.start(relayed)
	if err != nil {
		return direct, through, err
	}
	defer server.stop()
	arguments := s.prepare(&stage{world: w, server: server, scale: 1})(0)
	timed := func(c caller) (cost, error) {
		return w.measure(server.process, 10*b.runs, nil, func() (string, error) { return c.call(s.tool, arguments) })
	}
	if direct, err = timed(newEndpoint(w.upstream.URL+"/mcp/v1", w.token)); err == nil {
		through, err = timed(server)
	}
	return direct, through, err
}

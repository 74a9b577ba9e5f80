package report

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"claude-foundation/contracts"
)

var (
	specSign   = pattern(`(?m)^ *[✔✖﹣] .* \(\d+\.\d+ms\)|^ℹ tests \d+`)
	specResult = pattern(`^( *)([✔✖﹣⚠▶]) (.*?)( \([\d.]+ms\))?(?: # (.*))?$`)
)

func isSpec(head string) bool { return specSign().MatchString(uncoloured(head)) }

// specParser reads Node's spec reporter. Tests print into the same stream, so
// the closing totals decide how many passed.
type specParser struct {
	report *Report
	tree   testTree
	totals map[string]int
	// failed has the failing tests by title, for the recap after the totals.
	failed map[string]*testNode
	last   *testNode
	// place is that of the next test in the recap.
	place     contracts.Place
	recap     bool
	concluded bool
}

func readSpec(r *Report, in source) error {
	p := specParser{report: r, totals: map[string]int{}, failed: map[string]*testNode{}}
	err := plainLines(in, p.line)
	if !p.concluded {
		r.incomplete("the output stops before Node's totals")
	}
	p.flush()
	return err
}

func (p *specParser) line(line string) error {
	if total := nodeTotal().FindStringSubmatch(line); total != nil {
		count, _ := strconv.Atoi(total[2])
		p.totals[total[1]] += count
		p.concluded = p.concluded || total[1] == "fail"
		p.recap = false
		p.last = nil
		return nil
	}
	match := specResult().FindStringSubmatch(line)
	switch {
	case line == "✖ failing tests:":
		p.recap = true
	case p.recap && strings.HasPrefix(line, "test at "):
		p.place = placeIn(line)
	case match != nil:
		return p.result(match)
	case p.last != nil && strings.HasPrefix(line, " "):
		p.last.message = extend(p.last.message, line)
	}
	return nil
}

// result reads a line that names a test or a suite, as specResult has split it.
func (p *specParser) result(match []string) error {
	indent, sign, title, took, directive := match[1], match[2], match[3], match[4], match[5]
	p.last = nil
	if p.recap && (sign == "✖" || sign == "⚠") {
		p.last = p.failed[title]
		if p.last != nil {
			p.last.message = ""
			p.last.place = p.place
		}
		return nil
	}
	if sign == "▶" && took == "" {
		return nil // a suite's heading; older versions end the suite with the same sign and a time
	}
	p.concluded, p.recap = false, false
	node := &testNode{indent: len(indent), title: title, outcome: Passed}
	node.duration = parseDuration(strings.Trim(took, " (ms)"), time.Millisecond)
	if directive != "" || sign == "﹣" || sign == "⚠" {
		node.outcome, node.message = Skipped, strings.TrimPrefix(directive, "SKIP")
	} else if sign == "✖" {
		node.outcome = Failed
		p.last = node
		p.failed[title] = node
	}
	return p.tree.add(node)
}

func (p *specParser) flush() {
	var cases []Case
	listed := p.tree.size > 0
	p.tree.flush(func(c Case) { cases = append(cases, c) })
	p.report.addNodeUpTo(p.totals["pass"], cases)
	failures := p.totals["fail"] + p.totals["cancelled"]
	skips := p.totals["skipped"] + p.totals["todo"]
	for _, c := range cases {
		if c.Outcome == Skipped && c.Message != nodeExpectedFailure && skips > 0 {
			skips--
		}
	}
	p.report.Unnamed.Skipped += skips
	if !listed {
		p.report.Unnamed.add(Totals{Passed: p.totals["pass"], Failed: failures})
	} else if failures > 0 && !slices.ContainsFunc(cases, func(c Case) bool { return c.Outcome == Failed }) {
		p.report.unlistedFailure()
	}
}

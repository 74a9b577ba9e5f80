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
// the closing totals have the last word on how many passed.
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
		p.concluded, p.recap, p.last = p.concluded || total[1] == "fail", false, nil
		return nil
	}
	match := specResult().FindStringSubmatch(line)
	switch {
	case line == "✖ failing tests:":
		p.recap = true
	case p.recap && strings.HasPrefix(line, "test at "):
		p.place = placeIn(line)
	case match == nil:
		if p.last != nil && strings.HasPrefix(line, " ") {
			p.last.message = extend(p.last.message, line)
		}
	case p.recap && (match[2] == "✖" || match[2] == "⚠"):
		if p.last = p.failed[match[3]]; p.last != nil {
			p.last.message, p.last.place = "", p.place
		}
	case match[2] == "▶" && match[4] == "":
		p.last = nil // a suite's heading; older versions end the suite with the same sign and a time
	default:
		node := &testNode{indent: len(match[1]), title: match[3], outcome: Passed}
		node.duration = durationOf(strings.Trim(match[4], " (ms)"), time.Millisecond)
		p.concluded, p.recap, p.last = false, false, nil
		if match[5] != "" || match[2] == "﹣" || match[2] == "⚠" {
			node.outcome, node.message = Skipped, strings.TrimPrefix(match[5], "SKIP")
		} else if match[2] == "✖" {
			node.outcome, p.last, p.failed[node.title] = Failed, node, node
		}
		return p.tree.add(node)
	}
	return nil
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

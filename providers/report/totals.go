package report

import (
	"bytes"
	"io"
	"maps"
	"strconv"
	"strings"
)

// Many small runners write no report, and end with their totals: "12 passed, 1 failed", or "Passed: 12"
// with each count on a line of its own. Only lines that hold nothing else are read.

const longestTotalsLine = 120

var (
	countSeparator = pattern(`\s*[,;|/]\s*`)
	namedCount     = pattern(`^([A-Za-z][A-Za-z ]*): +(\d{1,9})$`)
	countedName    = pattern(`^(\d{1,9}) ([A-Za-z][A-Za-z ]*)\.?$`)
	wordForAll     = pattern(`(?i)^(?:total|(?:total )?(?:tests?|specs?|examples?)(?: run)?)$`)
)

// ReadTotals adds up the totals in a command's output, and reports whether it has any.
func (r *Report) ReadTotals(open Opener) (found bool, err error) {
	block := map[countKind]int{}
	endBlock := func() {
		found = r.addTotals(block) || found
		clear(block)
	}
	err = withText(open, func(text io.Reader) error {
		return eachLine(text, func(line []byte) error {
			counts := countsOn(line)
			if len(counts) == 0 || sharesKey(counts, block) {
				endBlock()
			}
			maps.Copy(block, counts)
			return nil
		})
	})
	endBlock()
	return found, err
}

func sharesKey(a, b map[countKind]int) bool {
	for key := range a {
		if _, has := b[key]; has {
			return true
		}
	}
	return false
}

// countsOn gives a line's counts by their kind, or none if it has anything else.
func countsOn(line []byte) map[countKind]int {
	if len(line) > longestTotalsLine || !bytes.ContainsAny(line, "0123456789") {
		return nil
	}
	counts := map[countKind]int{}
	for _, item := range countSeparator().Split(strings.TrimSpace(uncoloured(string(line))), -1) {
		var name, digits string
		if match := namedCount().FindStringSubmatch(item); match != nil {
			name, digits = match[1], match[2]
		} else if match := countedName().FindStringSubmatch(item); match != nil {
			name, digits = match[2], match[1]
		}
		kind := kindOfCount(name)
		if wordForAll().MatchString(name) {
			kind = ofAll
		}
		if kind == ofNothing {
			return nil
		}
		counts[kind], _ = strconv.Atoi(digits) // The pattern admits only small numbers.
	}
	return counts
}

// addTotals takes one run's counts, if they say how many tests passed.
func (r *Report) addTotals(counts map[countKind]int) bool {
	t := totalsOf(counts)
	total, hasTotal := counts[ofAll]
	_, hasFailed := counts[ofFailed]
	passed, hasPassed := counts[ofPassed]
	switch {
	case hasPassed && passed+t.Failed+t.Skipped < total:
		r.incomplete("the output counts %d tests, and does not say what became of %d", total, total-passed-t.Failed-t.Skipped)
		t.Passed = passed
	case hasPassed:
		t.Passed = passed
	case hasTotal && hasFailed:
		t.Passed = max(0, total-t.Failed-t.Skipped)
	case t.Failed > 0 && r.Holds(Tests): // The failures of the run before, on a line apart.
	default:
		return false
	}
	r.Kinds |= Tests
	r.Unnamed.add(t)
	return true
}

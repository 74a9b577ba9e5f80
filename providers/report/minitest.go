package report

import (
	"strconv"
	"strings"
)

// Minitest and test-unit, which rake test runs, write no report.
// Their own output gives the totals, and names the failures.
var (
	minitestStart  = pattern(`(?m)^(?:Run options: .*--seed \d+|Loaded suite \S)`)
	minitestTotals = pattern(`^(\d+) (?:runs|tests), \d+ assertions, (\d+) failures, (\d+) errors, ` +
		`(?:(\d+) skips|(\d+) pendings, (\d+) omissions)`)
	minitestHeading = pattern(`^\s*(?:\d+\) )?(?:Failure|Error):\s*$`)
	minitestFailure = pattern(`^([\w:]+.*#test_.*?)(?: \[.*\])?:$`)
	testUnitFailure = pattern(`^(?:Failure|Error): (test.*?)\(([\w:]+)\)`)
)

func isMinitest(head string) bool { return minitestStart().MatchString(uncoloured(head)) }

func readMinitest(r *Report, in source) error {
	var failures []Case
	var started, ended int
	afterHeading := false
	err := plainLines(in, func(line string) error {
		totals := minitestTotals().FindStringSubmatch(line)
		inTestUnit := testUnitFailure().FindStringSubmatch(line)
		inMinitest := minitestFailure().FindStringSubmatch(line)
		switch {
		case minitestStart().MatchString(line):
			started++
		case totals != nil:
			ended++
			r.addMinitestRun(totals[1:], failures)
			failures = nil
		case inTestUnit != nil:
			failures = append(failures, titled("", inTestUnit[2]+"#"+inTestUnit[1]))
		case afterHeading && inMinitest != nil:
			failures = append(failures, titled("", inMinitest[1]))
		case len(failures) > 0 && strings.Trim(line, "=-") != "" && !minitestHeading().MatchString(line):
			last := &failures[len(failures)-1]
			last.Message = extend(last.Message, line)
		}
		afterHeading = minitestHeading().MatchString(line)
		return nil
	})
	if ended < max(started, 1) {
		r.incomplete("the output stops before the totals of its Ruby tests")
	}
	return err
}

// addMinitestRun is given the number of tests, of failures and of errors, and then those of each kind of skip.
func (r *Report) addMinitestRun(totals []string, failures []Case) {
	var n [6]int
	for i, text := range totals {
		n[i], _ = strconv.Atoi(text) // a kind that this runner lacks is zero
	}
	failed, skipped := n[1]+n[2], n[3]+n[4]+n[5]
	failures = failures[:min(len(failures), failed)]
	for _, c := range failures {
		c.Outcome = Failed
		r.add(c)
	}
	r.Unnamed.add(Totals{Passed: max(n[0]-failed-skipped, 0), Failed: failed - len(failures), Skipped: skipped})
}

package gate

import (
	"fmt"
	"maps"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/providers"
	"claude-foundation/providers/runner"
)

// ChangedLines is what the tests did with the lines of code that a change adds or edits.
type ChangedLines struct {
	Ran         int      `json:"ran"`
	NotRun      LineList `json:"notRun"`
	NotMeasured LineList `json:"notMeasured"`
	// Files has the marks of each.
	Files map[string]runner.Marks `json:"-"`
	// NotWatching labels the providers that could tell more, if they ran again.
	NotWatching []string `json:"-"`
}

// LineList counts some lines, and names them as "file:7" or "file:7-9".
type LineList struct {
	Count  int      `json:"count"`
	Places []string `json:"places"`
}

// NewChangedLines sums marks up.
func NewChangedLines(files map[string]runner.Marks, notWatching []string) *ChangedLines {
	return &ChangedLines{
		Ran: listLines(files, runner.HasRun).Count, NotRun: listLines(files, runner.NotRun, runner.NotLoaded),
		NotMeasured: listLines(files, runner.Unknown), Files: files, NotWatching: notWatching,
	}
}

func listLines(files map[string]runner.Marks, wanted ...runner.Mark) LineList {
	list := LineList{Places: []string{}}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		isWanted := func(line int) bool { return slices.Contains(wanted, files[file].At(line)) }
		for line := 1; line <= len(files[file]); line++ {
			if !isWanted(line) {
				continue
			}
			first, place := line, fmt.Sprintf("%s:%d", file, line)
			for isWanted(line + 1) {
				line++
			}
			if line > first {
				place += fmt.Sprintf("-%d", line)
			}
			list.Count += line - first + 1
			list.Places = append(list.Places, place)
		}
	}
	return list
}

// Count is that of all the changed lines of code.
func (l *ChangedLines) Count() int { return l.Ran + l.NotRun.Count + l.NotMeasured.Count }

// Describe words one of the lists, as in "2 of 9 changed lines: price.go:7-8".
func (l *ChangedLines) Describe(list LineList) string {
	const listed = 8
	return fmt.Sprintf("%d of %s: %s", list.Count, providers.Plural(l.Count(), "changed line"), Few(list.Places, listed))
}

// assessLines answers for changed-quality where no provider is wired to it: every changed line must have run.
func (d *decider) assessLines() (s Assessment) {
	l := d.Lines
	if l == nil {
		s.Result = providers.Blocked(providers.Inconclusive, "it is about the changed lines, and there is no base",
			"work on a branch off the target, or pass --base REV")
		return s
	}
	if l.Ran == l.Count() {
		reason := "tests ran " + providers.Plural(l.Ran, "changed line") + " of code, and missed none"
		s.Result = providers.Result{Status: providers.Pass, Strength: contracts.Strong, Basis: contracts.Measured}
		s.Reason = reason
		return s
	}
	for _, p := range d.Providers {
		if own := d.own(d.evidence[p]); p.RunsTests && own.Status.Blocks() && !own.onlyComparison {
			s.Result = providers.Blocked(providers.Missing, "the changed lines are known once "+p.Label()+" passes", own.Next)
			s.Pending = own.Pending
			return s
		}
	}
	switch {
	case l.NotRun.Count > 0:
		s.Result = providers.Blocked(providers.Fail, "no test ran "+l.Describe(l.NotRun), "add tests that run them")
	case len(l.NotWatching) > 0:
		reason := Few(l.NotWatching, changesInReason) + " ran without watching " + l.Describe(l.NotMeasured)
		s.Result = providers.Blocked(providers.Stale, reason, d.proveAdvice)
	default:
		s.Result = providers.Blocked(providers.Inconclusive, "no run could measure "+l.Describe(l.NotMeasured),
			"have the tests' command write a coverage report (LCOV, Cobertura or Go's) to $FOUNDATION_SCRATCH")
	}
	return s
}

package providers

import (
	"cmp"
	"maps"
	"slices"

	"claude-foundation/providers/report"
)

// tally takes a run's tests one at a time, and keeps only what a verdict needs.
type tally struct {
	required *requirements
	waived   []namePattern

	counts Counts
	// failing counts the failures that are not excused, and retried those that passed on a retry.
	failing, retried int
	// declared counts the passes that are named but are no leaf tests.
	declared int
	failures []Failure
	excused  []string
	skips    map[string]int
}

// maxSkipReasons bounds the distinct reasons that are counted.
const maxSkipReasons = 1000

func newTally(job Job) *tally {
	t := &tally{required: requirementsOf(job), skips: map[string]int{}}
	for _, name := range job.Excused {
		t.waived = append(t.waived, newNamePattern(name))
	}
	return t
}

func (t *tally) add(c report.Case) {
	required := t.required.note(c)
	count := func(n *int) {
		if !c.Uncounted {
			*n++
		}
	}
	switch c.Outcome {
	case report.Passed:
		count(&t.counts.Passed)
		if c.Uncounted {
			t.declared++
		}
	case report.Skipped:
		count(&t.counts.Skipped)
		if reason := cmp.Or(c.Message, "no reason given"); len(t.skips) < maxSkipReasons || t.skips[reason] > 0 {
			t.skips[reason]++
		}
	default:
		count(&t.counts.Failed)
		t.fail(c, required)
	}
}

func (t *tally) fail(c report.Case, required bool) {
	namesIt := func(p namePattern) bool { return p.text == label(c.Name) || p.names(spell(c)) }
	if !required && slices.ContainsFunc(t.waived, namesIt) {
		t.excused = append(t.excused, label(c.Name))
		return
	}
	t.failing++
	if c.Outcome == report.Flaky {
		t.retried++
		c.Message = "passed only on a retry\n" + c.Message
	}
	if len(t.failures) < maxFailures {
		t.failures = append(t.failures, Failure{Name: c.Name, Message: c.Message, Test: true, Place: c.Place, Rerun: c.Rerun})
	}
}

func (t *tally) addUnnamed(n report.Totals) {
	t.counts.Passed += n.Passed
	t.counts.Failed += n.Failed
	t.counts.Skipped += n.Skipped
	t.failing += n.Failed
}

func (t *tally) executed() int { return t.counts.Passed + t.counts.Failed }
func (t *tally) listed() int   { return t.executed() + t.counts.Skipped }

func (t *tally) describeFailures() string {
	how := " failed"
	if t.retried == t.failing {
		how = " passed only on a retry"
	}
	if t.failing == 1 && len(t.failures) == 1 {
		return label(t.failures[0].Name) + how
	}
	return Plural(t.failing, "test") + how
}

func (t *tally) commonSkips() (skips []Skip) {
	for _, reason := range slices.Sorted(maps.Keys(t.skips)) {
		skips = append(skips, Skip{reason, t.skips[reason]})
	}
	slices.SortStableFunc(skips, func(a, b Skip) int { return b.Count - a.Count })
	return skips[:min(len(skips), maxSkips)]
}

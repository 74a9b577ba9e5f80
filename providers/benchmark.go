package providers

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/providers/report"
)

const (
	defaultRuns       = 5
	defaultRegression = 10.0
)

// nextBenchmark alternates the base and the subject, so that a machine's drift
// falls on both. A regression is believed only after twice as many runs.
func nextBenchmark(job Job, done []Observation) (Step, bool) {
	p := job.Provider
	steps := 2 * cmp.Or(max(p.Runs, 0), defaultRuns)
	n := len(done)
	failed := n > 0 && done[n-1].Exit != 0
	switch {
	case failed, n >= 2*steps, n == steps && !worstChange(p, done).regressed():
		return Step{}, false
	case n%2 == 0:
		return stepOn(p, OnBase), true
	}
	return stepOn(p, OnSubject), true
}

// comparison is the median times of one thing, in nanoseconds, and by what percentage they may differ.
type comparison struct {
	name                   string
	base, subject, allowed float64
}

// timed names something that a step timed.
type timed struct{ scope, name, unit string }

// timesIn gives the times that a step reports, with a rate as the time for one. It adds the command's
// own, unless that is a benchmarking tool: such a tool takes as long however slow the code is.
func timesIn(seen Observation) map[timed][]float64 {
	times := map[timed][]float64{}
	if !seen.Report.Holds(report.Measures) {
		times[timed{}] = []float64{float64(seen.DurationNs)}
	}
	for _, m := range seen.Report.Measures {
		key := timed{m.Scope, m.Name, m.Unit}
		u := parseUnit(cmp.Or(m.Unit, unitInName(m.Name)))
		switch {
		case m.NotFinite:
		case u.dimension == "time":
			times[key] = append(times[key], m.Value*u.size)
		case strings.HasSuffix(u.dimension, "/time"):
			times[key] = append(times[key], 1/(m.Value*u.size))
		}
	}
	return times
}

// worstChange compares each time that both sides have, and gives the one that grew most, or nil if there is none.
func worstChange(p *contracts.Provider, seen []Observation) (worst *comparison) {
	base, subject := map[timed][]float64{}, map[timed][]float64{}
	for _, step := range seen {
		side := subject
		if step.Side == OnBase {
			side = base
		}
		for key, samples := range timesIn(step) {
			side[key] = append(side[key], samples...)
		}
	}
	inOrder := func(a, b timed) int {
		return cmp.Or(cmp.Compare(a.scope, b.scope), cmp.Compare(a.name, b.name), cmp.Compare(a.unit, b.unit))
	}
	for _, key := range slices.SortedFunc(maps.Keys(subject), inOrder) {
		if len(base[key]) == 0 {
			continue
		}
		c := &comparison{key.name, median(base[key]), median(subject[key]), AllowedRegression(p)}
		if worst == nil || c.growth() > worst.growth() {
			worst = c
		}
	}
	return worst
}

// AllowedRegression is by what percentage a benchmark may be slower than on the base.
func AllowedRegression(p *contracts.Provider) float64 {
	return *cmp.Or(p.MaxRegressionPercent, new(defaultRegression))
}

// growth is by what percentage the subject is slower.
func (c *comparison) growth() float64 {
	if c.subject == c.base {
		return 0
	}
	return 100 * (c.subject/c.base - 1)
}

func (c *comparison) regressed() bool {
	return c != nil && !withinBound(c.subject, c.base*(1+c.allowed/100))
}

func (c *comparison) String() string {
	of := ""
	if c.name != "" {
		of = " of " + label(c.name)
	}
	return fmt.Sprintf("the median%s is %s against the base's %s (%+.1f%%; %v%% is allowed)",
		of, showTime(c.subject), showTime(c.base), c.growth(), c.allowed)
}

func showTime(nanoseconds float64) string {
	switch t := time.Duration(nanoseconds); {
	case nanoseconds < 1000 || nanoseconds > float64(24*time.Hour):
		return amount(nanoseconds, "ns")
	case t > time.Millisecond:
		return t.Round(10 * time.Microsecond).String()
	default:
		return t.String()
	}
}

func judgeBenchmark(job Job, seen []Observation) Verdict {
	p := job.Provider
	last := seen[len(seen)-1]
	if len(seen)%2 == 1 {
		reason := fmt.Sprintf("the command exited with %d on the base, so there is nothing to compare with", last.Exit)
		verdict := Uniform(p, Blocked(Inconclusive, reason, "use budgets until the base can run this benchmark"))
		verdict.failWithLog(last)
		return verdict
	}
	for _, step := range seen {
		if _, unsound := newRun(job, step).unsound(); unsound && step.Side == OnSubject {
			last = step
		}
	}
	verdict := newRun(job, last).judge()
	times := worstChange(p, seen)
	switch own := verdict.Capabilities[p.Capability]; {
	case own.Status == Fail:
	case times.regressed():
		verdict.Capabilities[p.Capability] = Blocked(Fail, times.String(), "")
	case own.Status == Pass && times == nil:
		verdict.Capabilities[p.Capability] = Blocked(Inconclusive, "the base and the change time nothing of the same name",
			"use budgets until the base has this benchmark")
	case own.Status == Pass:
		verdict.Capabilities[p.Capability] = measured(contracts.Partial, "%v", times)
	}
	return verdict
}

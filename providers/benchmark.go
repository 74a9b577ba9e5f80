package providers

import (
	"cmp"
	"fmt"
	"time"

	"claude-foundation/contracts"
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
	switch n := len(done); {
	case n > 0 && done[n-1].Exit != 0, n >= 2*steps, n == steps && !compareTimes(p, done).regressed():
		return Step{}, false
	case n%2 == 0:
		return stepOn(p, OnBase), true
	}
	return stepOn(p, OnSubject), true
}

// comparison is the median wall times, and by what percentage they may differ.
type comparison struct{ base, subject, allowed float64 }

func compareTimes(p *contracts.Provider, seen []Observation) comparison {
	var times [2][]float64
	for i, step := range seen {
		times[i%2] = append(times[i%2], float64(step.DurationNs))
	}
	return comparison{median(times[0]), median(times[1]), AllowedRegression(p)}
}

// AllowedRegression is by what percentage a benchmark may be slower than on the base.
func AllowedRegression(p *contracts.Provider) float64 {
	return *cmp.Or(p.MaxRegressionPercent, new(defaultRegression))
}

func (c comparison) regressed() bool { return !withinBound(c.subject, c.base*(1+c.allowed/100)) }

func (c comparison) String() string {
	show := func(t float64) time.Duration { return time.Duration(t).Round(10 * time.Microsecond) }
	return fmt.Sprintf("the median is %v against the base's %v (%+.1f%%; %v%% is allowed)", show(c.subject), show(c.base), 100*(c.subject/max(c.base, 1)-1), c.allowed)
}

func judgeBenchmark(job Job, seen []Observation) Verdict {
	p, last := job.Provider, seen[len(seen)-1]
	if len(seen)%2 == 1 {
		reason := fmt.Sprintf("the command exited with %d on the base, so there is nothing to compare with", last.Exit)
		verdict := Uniform(p, Blocked(Inconclusive, reason, "use budgets until the base can run this benchmark"))
		verdict.failWithLog(last)
		return verdict
	}
	verdict := newRun(job, last).judge()
	times := compareTimes(p, seen)
	switch own := verdict.Capabilities[p.Capability]; {
	case own.Status == Fail:
	case times.regressed():
		verdict.Capabilities[p.Capability] = Blocked(Fail, times.String(), "")
	case own.Status == Pass:
		verdict.Capabilities[p.Capability] = measured(contracts.Partial, "%v", times)
	}
	return verdict
}

package providers

import (
	"cmp"
	"fmt"
	"slices"

	"claude-foundation/contracts"
)

// run is one observation being judged for one job: all that a rule may look at.
type run struct {
	Job
	Observation
	tests *tally
	// verdict collects the failures and notes that rules find.
	verdict Verdict
}

func newRun(job Job, seen Observation) *run {
	r := &run{Job: job, Observation: seen, tests: newTally(job)}
	if !r.judgesBy(contracts.RuleCases) && job.Provider.Adapter != contracts.RevertAdapter {
		seen = seen.withoutMetTests()
		r.Observation = seen
	}
	for c := range seen.Tests() {
		r.tests.add(c)
	}
	r.tests.addUnnamed(seen.Report.Unnamed)
	if seen.Report.Declared.IsZero() && (r.judgesBy(contracts.RuleScore) || r.judgesBy(contracts.RuleMutants)) {
		r.Report.Declared = seen.Printed.Declared
		r.Damaged = cmp.Or(seen.Printed.Damaged, seen.Damaged)
		for c := range casesIn(seen.Printed.Groups) {
			r.tests.add(c)
		}
	}
	return r
}

func (r *run) judgesBy(rule contracts.Rule) bool {
	return slices.ContainsFunc(r.Provider.Answers(), func(c contracts.Capability) bool { return c.Entry().Rule == rule })
}

// expectsReport is true when the wiring says that there is more to read than an exit code.
func (r *run) expectsReport() bool {
	return r.ReportPath != "" || r.Provider.ReportFormat != "" || r.Provider.Adapter == contracts.PlaywrightAdapter
}

// failed is the result of a run that showed a failure, whatever the capability.
func (r *run) failed() (Result, bool) {
	exit := r.Exit
	switch {
	case r.tests.failing > 0:
		return Blocked(Fail, r.tests.describeFailures(), ""), true
	case len(r.Report.Problems) > 0:
		return Blocked(Fail, "the run failed: "+label(r.Report.Problems[0].Name), ""), true
	case exit == 0, len(r.tests.excused) > 0, exit == r.Report.NoTestsExit && r.tests.listed() == 0:
		return Result{}, false
	case r.tests.counts.Passed > 0:
		return Blocked(Fail, fmt.Sprintf("the command exited with %d, though no test in its report failed", exit), ""), true
	}
	return Blocked(Fail, fmt.Sprintf("the command exited with %d", exit), ""), true
}

// partial is the result of a run whose report is absent or not whole.
func (r *run) partial() (Result, bool) {
	if result, short := r.shortBuild(); short {
		return result, true
	}
	switch {
	case r.Replay.Why != "":
		return Blocked(Inconclusive, label(r.Replay.Why), r.Replay.Next), true
	case r.Unwritten:
		const next = "make the command write it, or correct report"
		return Blocked(Inconclusive, "the run did not write "+r.ReportPath, next), true
	case r.Damaged != "":
		return Blocked(Inconclusive, label(r.Damaged), ""), true
	case r.Report.Incomplete != "":
		return Blocked(Inconclusive, label(r.Report.Incomplete), r.Report.Next), true
	case r.Unfinished.Why != "" && len(r.tests.excused) > 0 && r.tests.failing == 0:
		return Blocked(Inconclusive, label(r.tests.excused[0]+" is waived, but "+r.Unfinished.Why), r.Unfinished.Next), true
	}
	return Result{}, false
}

// unsound is the result of a run that cannot pass by any rule.
func (r *run) unsound() (Result, bool) {
	if result, failed := r.failed(); failed {
		return result, true
	}
	return r.partial()
}

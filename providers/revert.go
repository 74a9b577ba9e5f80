package providers

import (
	"claude-foundation/contracts"
	"claude-foundation/providers/report"
)

// nextRevert runs the tests with the change and, unless they failed, without it.
func nextRevert(job Job, done []Observation) (Step, bool) {
	switch {
	case len(done) == 0:
		return stepOn(job.Provider, OnSubject), true
	case len(done) == 1 && !job.NothingToRevert && (done[0].Exit == 0 || len(job.Excused) > 0):
		return stepOn(job.Provider, OnReverted), true
	}
	return Step{}, false
}

// judgeRevert passes when tests that pass with the change fail without it.
func judgeRevert(job Job, seen []Observation) Verdict {
	with := newRun(job, seen[0])
	with.describe()
	verdict := with.verdict
	general := with.withCriticalCases(contracts.Mutation, with.byCases(contracts.Mutation))
	if general.Status.Blocks() {
		if len(verdict.Failures) == 0 && seen[0].Exit != 0 {
			verdict.failWithLog(seen[0])
		}
		verdict.Capabilities = Uniform(job.Provider, general).Capabilities
		return verdict
	}
	if job.NothingToRevert {
		return with.withNothingToRevert(general)
	}
	without := newRun(job, seen[1])
	verdict.Capabilities = Uniform(job.Provider, with.lowered(without.noticed())).Capabilities
	for _, failure := range without.tests.failures {
		verdict.addNote("%s fails without the change", failure.Name)
	}
	for _, claim := range with.claimsWithChecks(nil) {
		if own, has := with.byRequiredTests(claim); has {
			if own.Status == Pass {
				own = with.lowered(without.noticedBy(claim, with.tests.required.of(claim)))
			}
			verdict.setClaim(claim, own)
		}
	}
	return verdict
}

// withNothingToRevert is the verdict of the tests alone.
func (r *run) withNothingToRevert(general Result) Verdict {
	explained := func(result Result) Result {
		if result.Status == Pass {
			result.Reason = "the change has nothing to revert, and " + result.Reason
		}
		return r.lowered(result)
	}
	verdict := r.verdict
	verdict.Capabilities = Uniform(r.Provider, explained(general)).Capabilities
	for _, claim := range r.claimsWithChecks(nil) {
		if own, has := r.byRequiredTests(claim); has {
			verdict.setClaim(claim, explained(own))
		}
	}
	return verdict
}

const sharpenTest = "make a test depend on what the change does"

// noticed judges the run without the change, by any test.
func (r *run) noticed() Result {
	if killed := r.tests.failing - r.tests.retried; killed > 0 {
		return measured(contracts.Partial, "%s failed without the change", Plural(killed, "test"))
	}
	if result, broke := r.broke(); broke {
		return result
	}
	if result, partial := r.partial(); partial {
		return result
	}
	if r.Report.Holds(report.Tests) && r.tests.executed() == 0 {
		return notRunReverted()
	}
	return Blocked(Fail, "the tests pass with or without the change", sharpenTest)
}

// noticedBy judges the run without the change by one claim's tests: under each of its patterns, one must fail.
func (r *run) noticedBy(claim contracts.ClaimID, with []*requirement) Result {
	without := r.tests.required.of(claim)
	shown := len(without) == len(with)
	for i, q := range without[:min(len(without), len(with))] {
		if q.results[report.Failed] > 0 {
			continue
		}
		if q.results[report.Passed]+q.results[report.Flaky] >= with[i].matches() {
			return Blocked(Fail, label(with[i].first[report.Passed])+" passes with or without the change", sharpenTest)
		}
		shown = false
	}
	if shown {
		return measured(contracts.Strong, "its tests failed without the change")
	}
	if result, broke := r.broke(); broke {
		return result
	}
	return notRunReverted()
}

// broke is the weak pass of a run that failed, but not in a test.
func (r *run) broke() (Result, bool) {
	var reason string
	switch {
	case len(r.Report.Problems) > 0:
		reason = "without the change the tests do not build or load, which is weaker evidence than a failing test"
	case r.Exit != 0 && r.Exit != r.Report.NoTestsExit && r.tests.failing+len(r.tests.excused) == 0:
		reason = "without the change the command fails, but no report names a failing test, " +
			"as with a build error; that is weaker evidence"
	default:
		return Result{}, false
	}
	return inferred(reason, ""), true
}

func notRunReverted() Result {
	return Blocked(Inconclusive, "the tests did not run without the change", "list the files that hold them in testFiles")
}

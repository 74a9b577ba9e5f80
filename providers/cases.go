package providers

import (
	"cmp"
	"fmt"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/providers/report"
)

// byCases is the rule for tests. The test capability leaves the floor to
// discovery; every other holds its own result to it.
func (r *run) byCases(capability contracts.Capability) Result {
	if capability == contracts.Discovery {
		return r.byDiscovery()
	}
	if result, unsound := r.unsound(); unsound {
		return result
	}
	if result, wrong := wrongInputMode(r.Provider); wrong && capability == contracts.Browser {
		return result
	}
	if !r.Report.Holds(report.Tests) {
		return r.withoutCount(capability)
	}
	if result, under := r.underFloor(); under && (capability != contracts.Test || result.Status == Inconclusive) {
		return result
	}
	return measured(contracts.Partial, "%s passed", Plural(r.tests.counts.Passed, "test"))
}

func (r *run) withoutCount(capability contracts.Capability) Result {
	floor := r.Provider.Minimum
	switch {
	case capability == contracts.Test:
		return exitAlone(reportHint(r.Provider))
	case r.tests.declared > 0 && r.tests.declared >= floor:
		return measured(contracts.Partial, "%s passed", Plural(r.tests.declared, "critical case"))
	case floor > 0:
		return r.uncounted()
	}
	return r.byExit("test count", reportHint(r.Provider))
}

func (r *run) byDiscovery() Result {
	failure, failed := r.failed()
	if failed && !slices.Contains(r.Provider.Answers(), contracts.Test) {
		return failure
	}
	if result, partial := r.partial(); partial {
		return result
	}
	if !r.Report.Holds(report.Tests) {
		return r.uncounted()
	}
	result, under := r.underFloor()
	switch {
	case under && failed: // the failure may be why so few ran, so no edit is advised
		return Blocked(result.Status, result.Reason, "")
	case under:
		return result
	}
	return measured(contracts.Partial, "%s ran", Plural(r.tests.executed(), "test"))
}

func (r *run) uncounted() Result {
	why := cmp.Or(r.Unrecognised, "the report gives no count as a whole number")
	return Blocked(Inconclusive, "the tests cannot be counted: "+label(why), reportHint(r.Provider))
}

// underFloor is the result of a run in which too few tests were executed.
func (r *run) underFloor() (Result, bool) {
	executed, listed := r.tests.executed(), r.tests.listed()
	minimum := r.Provider.Minimum
	const accept = "make the rest run, or set minimum to the number that should"
	switch {
	case listed == 0:
		return Blocked(Inconclusive, "no test ran", "check the command's filters and paths"), true
	case executed == 0:
		return Blocked(Inconclusive, fmt.Sprintf("no test ran: %d skipped", listed), "make the skipped tests run"), true
	case executed == len(r.tests.excused):
		return Blocked(Inconclusive, "every test that ran was set aside as flaky", ""), true
	case executed < minimum:
		reason := fmt.Sprintf("%s ran, and the minimum is %d", Plural(executed, "test"), minimum)
		return Blocked(Fail, reason, "make the missing tests run, or lower minimum"), true
	case minimum == 0 && r.tests.counts.MostlySkipped():
		return Blocked(Fail, fmt.Sprintf("only %d of %d tests ran", executed, listed), accept), true
	}
	return Result{}, false
}

// wrongInputMode refuses a browser run that needed the screen and did not have it.
func wrongInputMode(p *contracts.Provider) (Result, bool) {
	const next = "run it on a desktop, with foregroundRequired and foregroundAvailable both true"
	realInput := p.InputMode == contracts.OSInput || p.InputMode == contracts.BothInputs
	if realInput && !p.ForegroundRequired || p.ForegroundRequired && !p.ForegroundAvailable {
		return Blocked(Inconclusive, "the tests need the foreground, and it is not declared as available", next), true
	}
	return Result{}, false
}

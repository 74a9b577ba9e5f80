package providers

import (
	"fmt"

	"claude-foundation/contracts"
	"claude-foundation/providers/report"
)

// byMutants is the rule for mutation: a Stryker report, or one of Change Loop's protocols.
func (r *run) byMutants() Result {
	const next = "write a Stryker JSON report and name it in report, or set adapter: revert"
	p := r.Provider
	declared := r.Report.Declared
	var result Result
	switch {
	case p.ResultProtocol == mutationV2 || len(p.RequiredMutants) > 0:
		result = r.byRequiredMutants()
	case p.ResultProtocol == mutationV1 || len(declared.MutationResults) > 0:
		result = byMutationResults(declared.MutationResults)
	case r.Report.Holds(report.Mutants):
		result = r.byMutationScore()
	case p.Threshold != nil && !r.judgesBy(contracts.RuleScore):
		return r.lacking("the run gave no mutation report", next)
	default:
		return r.byExit("mutants", next)
	}
	// What the mutants showed explains a non-zero exit better than the exit does.
	explained := result.Status == Error || len(r.verdict.Failures) > 0 && result.Status == Fail
	if unsound, is := r.unsound(); is && !explained {
		return unsound
	}
	return result
}

// KillPercent is the share of its mutants that a provider must catch.
func KillPercent(p *contracts.Provider) float64 {
	switch {
	case p.Threshold == nil:
		return 100
	case *p.Threshold <= 1: // nobody asks for under one percent
		return *p.Threshold * 100
	}
	return *p.Threshold
}

func (r *run) byMutationScore() Result {
	threshold := KillPercent(r.Provider)
	var fates [report.Killed + 1]int
	for _, mutant := range r.Report.Mutants {
		fates[mutant.Fate]++
	}
	total := len(r.Report.Mutants)
	detected := fates[report.Killed] + fates[report.TimedOut]
	if !withinBound(threshold*float64(total), 100*float64(detected)) {
		for _, mutant := range r.Report.Mutants {
			switch mutant.Fate {
			case report.Survived:
				r.verdict.addFailure(Failure{Name: mutant.Name, Message: "survived as " + mutant.Change})
			case report.NotCovered:
				r.verdict.addFailure(Failure{Name: mutant.Name, Message: "no test runs this code"})
			}
		}
		reason := fmt.Sprintf("%d of %s went unnoticed, and %s%% must be caught",
			total-detected, Plural(total, "mutant"), amount(threshold, ""))
		return Blocked(Fail, reason, "add tests that fail for those mutants")
	}
	if fates[report.Killed] == 0 {
		return Blocked(Inconclusive, "no mutant was killed", "check which files the tool mutates")
	}
	return measured(contracts.Partial, "%d of %s caught", detected, Plural(total, "mutant"))
}

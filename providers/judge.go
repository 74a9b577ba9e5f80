package providers

import (
	"cmp"
	"fmt"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/providers/report"
)

// judge applies each capability's rule to the one run.
func (r *run) judge() Verdict {
	v := &r.verdict
	r.describe()
	v.Capabilities = map[contracts.Capability]Result{}
	for _, capability := range r.Provider.Answers() {
		v.Capabilities[capability] = r.lowered(r.withCriticalCases(capability, r.apply(capability)))
	}
	r.refine()
	if len(v.Failures) == 0 && r.Exit != 0 && v.Overall().Status.Blocks() {
		v.failWithLog(r.Observation)
	}
	return *v
}

func (r *run) apply(capability contracts.Capability) Result {
	switch capability.Entry().Rule {
	case contracts.RuleCases:
		return r.byCases(capability)
	case contracts.RuleFindings:
		return r.byFindings()
	case contracts.RuleAxe:
		return r.byAxe()
	case contracts.RuleMeasures:
		return r.byMeasures()
	case contracts.RuleMutants:
		return r.byMutants()
	case contracts.RuleScore:
		return r.byScore()
	case contracts.RuleDigests, contracts.RuleExit:
		return r.byExit("", "")
	}
	return notRecorded()
}

func notRecorded() Result {
	return Blocked(Missing, "this is recorded by a person or a service, and no command shows it", "")
}

// byExit judges a run that did not write what its rule would read. Lacks names
// that, if a report was expected to hold it; next is how to get it.
func (r *run) byExit(lacks, next string) Result {
	if result, unsound := r.unsound(); unsound {
		return result
	}
	if r.Report.Holds(report.Tests) {
		if result, under := r.underFloor(); under {
			return result
		}
	} else if lacks != "" && r.expectsReport() {
		return Blocked(Inconclusive, label(cmp.Or(r.Unrecognised, "the report has no "+lacks)), next)
	}
	return exitAlone(next)
}

func exitAlone(next string) Result {
	return inferred("only the exit code was read", next)
}

// inferred is a weak pass: nothing failed, and nothing was measured against a bound.
func inferred(reason, next string) Result {
	return Result{Status: Pass, Strength: contracts.Weak, Basis: contracts.Inferred, Reason: reason, Next: next}
}

func measured(strength contracts.Strength, format string, args ...any) Result {
	return Result{Status: Pass, Strength: strength, Basis: contracts.Measured, Reason: fmt.Sprintf(format, args...)}
}

// lowered caps a pass that rests on a replay, or on a failure set aside.
func (r *run) lowered(result Result) Result {
	if result.Status != Pass {
		return result
	}
	lower := func(why string) {
		result.Reason += "; " + why
		if contracts.Partial.Below(result.Strength) {
			result.Strength = contracts.Partial
		}
	}
	if r.Report.Cached {
		lower("some were replayed from Go's test cache")
	}
	if excused := len(r.tests.excused); excused > 0 {
		lower(Plural(excused, "flaky test") + " set aside")
	}
	return result
}

// refine gives its own result to each claim that has tests or budgets of its own.
func (r *run) refine() {
	v := &r.verdict
	byClaim := r.budgetsByClaim()
	for _, claim := range r.claimsWithChecks(byClaim) {
		tests, hasTests := r.byRequiredTests(claim)
		budgets, hasBudgets := byClaim.of(claim)
		if !hasTests && !hasBudgets {
			continue
		}
		own := tests
		if !hasTests || hasBudgets && budgets.Status.Worse(tests.Status) {
			own = budgets
		}
		// One result stands for both rules, so it is strong only if both are.
		lacksOne := !hasTests && r.judgesBy(contracts.RuleCases) || !hasBudgets && r.judgesBy(contracts.RuleMeasures)
		if own.Status == Pass && lacksOne {
			continue
		}
		v.setClaim(claim, r.lowered(own))
	}
	for _, capability := range r.Provider.Answers() {
		tied := []contracts.Rule{contracts.RuleCases, contracts.RuleMeasures, contracts.RuleMutants}
		rule := capability.Entry().Rule
		byExitAlone := rule == contracts.RuleMutants && v.Capabilities[capability].Basis == contracts.Inferred
		if len(v.Claims) > 0 && (byExitAlone || !slices.Contains(tied, rule)) {
			v.Untied = append(v.Untied, capability)
		}
	}
}

// claimsWithChecks lists the claims served that have tests or budgets of their own, and OtherClaims for the rest.
func (r *run) claimsWithChecks(budgets budgetResults) (claims []contracts.ClaimID) {
	required := r.tests.required
	if len(required.cases)+len(required.tagged)+len(budgets) > 0 {
		for _, claim := range r.Claims {
			_, hasBudget := budgets[claim.ID]
			if hasBudget || len(required.cases[claim.ID]) > 0 || required.tagged[claim.ID] != nil {
				claims = append(claims, claim.ID)
			}
		}
	}
	if len(claims) < len(r.Claims) {
		claims = append(claims, OtherClaims)
	}
	return claims
}

// describe records what the tests did, whichever rules apply.
func (r *run) describe() {
	v := &r.verdict
	if r.Report.Holds(report.Tests) {
		v.Tests = new(r.tests.counts)
	}
	v.Reached = r.reach(r.Provider.Dir)
	for _, problem := range r.Report.Problems[:min(len(r.Report.Problems), maxFailures/2)] {
		v.addFailure(Failure{Name: problem.Name, Message: problem.Message, Rerun: problem.Rerun})
	}
	for _, failure := range r.tests.failures {
		v.addFailure(failure)
	}
	v.Skips = r.tests.commonSkips()
	v.Excused = sortedSet(r.tests.excused)
}

package providers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/providers/report"
)

const measureHint = "print Go benchmark output, a hyperfine export or named numbers in JSON"

// byMeasures is the rule for performance. A budget that names claims and has no
// measurement blocks only those claims.
func (r *run) byMeasures() Result {
	budgets := r.Provider.Budgets
	general := measured(contracts.Partial, "%s met", Plural(len(budgets), "budget"))
	for _, budget := range budgets {
		check := checkBudget(budget, r.Report.Measures)
		for _, failure := range check.failures {
			r.verdict.addFailure(failure)
		}
		for _, note := range check.notes {
			r.verdict.addNote("%s", note)
		}
		if check.Status.Worse(general.Status) && (check.Status == Fail || len(budget.Claims) == 0) {
			general = check.Result
		} else if check.Status.Blocks() && general.Status == Pass {
			general.Reason = "no budget was exceeded"
		}
	}
	if result, unsound := r.unsound(); unsound {
		return result
	}
	switch {
	case len(budgets) > 0 && (general.Status != Pass || len(r.Report.Measures) > 0):
		return general
	case len(budgets) > 0 || len(r.Report.Measures) == 0 && r.Report.Holds(report.Measures):
		return Blocked(Inconclusive, "the run measured nothing", measureHint)
	case r.Report.Holds(report.Measures) || len(r.Report.Measures) > 0 && r.expectsReport():
		return inferred("measured, but held to no budget", "add budgets")
	}
	return r.byExit("measurement", "add budgets, and "+measureHint)
}

// budgetResults has the worst result of the budgets that name each claim,
// and under OtherClaims of those that name none.
type budgetResults map[contracts.ClaimID]Result

func (r *run) budgetsByClaim() budgetResults {
	results := budgetResults{}
	for _, budget := range r.Provider.Budgets {
		check := checkBudget(budget, r.Report.Measures)
		claims := budget.Claims
		if len(claims) == 0 {
			claims = []contracts.ClaimID{OtherClaims}
		}
		for _, claim := range claims {
			if worst, found := results[claim]; !found || check.Status.Worse(worst.Status) {
				results[claim] = check.Result
			}
		}
	}
	return results
}

// of is the result of the budgets that demonstrate a claim, if any do.
func (b budgetResults) of(claim contracts.ClaimID) (Result, bool) {
	own, hasOwn := b[claim]
	common, hasCommon := b[OtherClaims]
	if hasCommon && (!hasOwn || common.Status.Worse(own.Status)) {
		return common, true
	}
	return own, hasOwn
}

type budgetCheck struct {
	Result
	failures []Failure
	notes    []string
}

// checkBudget holds the median of each matching measure to each bound that is in its kind of unit.
func checkBudget(budget contracts.Budget, measures []report.Measure) budgetCheck {
	isOther := func(m report.Measure) bool { return !isBudgeted(budget.Name, m) }
	matching := slices.DeleteFunc(slices.Clone(measures), isOther)
	if len(matching) == 0 {
		reason := fmt.Sprintf("nothing named %q was measured", budget.Name)
		return budgetCheck{Result: Blocked(Inconclusive, reason, "correct the budget's name, or "+measureHint)}
	}
	var check budgetCheck
	var unmeasured Result
	hold := func(bound *contracts.Quantity, word string, sign float64) {
		if bound == nil {
			return
		}
		found := mediansIn(bound.Unit, matching)
		if len(found) == 0 {
			reason := fmt.Sprintf("%s is measured in %s, and its budget is in %s",
				matching[0].Name, unitName(matching[0].Unit), unitName(bound.Unit))
			unmeasured = Blocked(Inconclusive, label(reason), "write the budget in a unit that is measured")
		}
		for _, m := range found {
			facts := fmt.Sprintf("%s, and the %s is %s", amount(m.Value, bound.Unit), word, amount(bound.Value, bound.Unit))
			if withinBound(sign*m.Value, sign*bound.Value) {
				check.notes = append(check.notes, m.Name+" is "+facts)
			} else {
				check.failures = append(check.failures, Failure{Name: m.Name, Message: facts})
			}
		}
	}
	hold(budget.Max, "max", 1)
	hold(budget.Min, "min", -1)
	switch {
	case len(check.failures) > 0:
		check.Result = Blocked(Fail, label(check.failures[0].Name+" is "+check.failures[0].Message), "")
	case unmeasured.Status != "":
		check.Result = unmeasured
	case len(check.notes) > 0:
		check.Result = measured(contracts.Strong, "%s", label(check.notes[0]))
	default:
		check.Result = Blocked(Inconclusive, fmt.Sprintf("the budget %q has no bound", budget.Name), "give it max or min")
	}
	return check
}

// isBudgeted matches a whole name; a Go benchmark may drop its prefix, and takes its sub-benchmarks.
func isBudgeted(pattern string, m report.Measure) bool {
	names := []string{m.Name, cmp.Or(m.Alias, m.Name)}
	if short, is := strings.CutPrefix(m.Name, "Benchmark"); is {
		return slices.ContainsFunc(append(names, short), func(name string) bool {
			return fits(strings.Split(pattern, "*"), name) || fits(strings.Split(pattern+"/*", "*"), name)
		})
	}
	return slices.ContainsFunc(names, func(name string) bool { return fits(strings.Split(pattern, "*"), name) })
}

// mediansIn gives one value for each measure that can be put in the unit.
func mediansIn(unit string, measures []report.Measure) (medians []report.Measure) {
	samples := map[report.Measure][]float64{}
	for _, m := range measures {
		if value, possible := convert(m, unit); possible {
			m.Value, m.NotFinite = 0, false
			if samples[m] == nil {
				medians = append(medians, m)
			}
			samples[m] = append(samples[m], value)
		}
	}
	for i, m := range medians {
		medians[i].Value = median(samples[m])
	}
	return medians
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

package providers

import (
	"cmp"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/providers/report"
)

// byFindings is the rule for scanners. A scanner's exit code is itself a measurement.
func (r *run) byFindings() Result {
	failOn := cmp.Or(r.Provider.FailOn, "warning")
	if result, found := r.findingsAt(report.Findings, failOn, "none", "note", "warning", "error"); found {
		return result
	}
	if result, unsound := r.unsound(); unsound {
		return result
	}
	switch {
	case r.Report.Holds(report.Findings):
		return measured(contracts.Partial, "no finding at or above %s", failOn)
	case r.Provider.FailOn != "" && !r.judgesBy(contracts.RuleAxe), r.Provider.ReportFormat == contracts.FormatSARIF:
		return Blocked(Inconclusive, "the run gave no SARIF report", sarifHint(r.Provider))
	case r.ReportPath != "" && r.Report.Kinds == 0:
		return Blocked(Inconclusive, label(cmp.Or(r.Unrecognised, "the report is not SARIF")), sarifHint(r.Provider))
	}
	return measured(contracts.Partial, "the scanner exited with 0")
}

// byAxe is the rule for accessibility.
func (r *run) byAxe() Result {
	const next = "save the result of axe.run as JSON and name it in report, " +
		"or attach it as the body of a Playwright attachment"
	failOn := cmp.Or(r.Provider.FailOn, "minor")
	if result, found := r.findingsAt(report.Axe, failOn, "minor", "moderate", "serious", "critical"); found {
		return result
	}
	if !r.Report.Holds(report.Axe) {
		return r.lacking("the run gave no axe results", next)
	}
	if result, unsound := r.unsound(); unsound {
		return result
	}
	for _, f := range r.Report.Undecided {
		r.verdict.addNote("axe could not decide %s at %s", f.Rule, f.Place)
	}
	if r.Report.RulesChecked == 0 {
		return Blocked(Inconclusive, "axe decided no rule",
			"check that the page had loaded, and that runOnly names rules that apply to it")
	}
	rules := Plural(r.Report.RulesChecked, "axe rule")
	result := measured(contracts.Partial, "%s checked, with no violation at or above %s", rules, failOn)
	if undecided := len(r.Report.Undecided); undecided > 0 {
		result.Strength = contracts.Weak
		result.Reason += "; " + Plural(undecided, "rule") + " undecided"
		result.Next = "change the page so that axe can decide, or check those rules by hand and disable them"
	}
	return result
}

// lacking is the result of a run that did not give what the wiring asks to be checked.
func (r *run) lacking(reason, next string) Result {
	if result, unsound := r.unsound(); unsound {
		return result
	}
	return Blocked(Inconclusive, reason, next)
}

// findingsAt fails a run with findings at or above a level. An unknown level
// in a finding is the highest, and in failOn the lowest.
func (r *run) findingsAt(kind report.Kind, failOn string, levels ...string) (Result, bool) {
	least := slices.Index(levels, failOn)
	failing, lesser := 0, 0
	for _, f := range r.Report.Findings {
		if f.Kind != kind {
			continue
		}
		if level := slices.Index(levels, strings.ToLower(f.Level)); level >= 0 && level < least {
			lesser++
			continue
		}
		failing++
		r.verdict.addFailure(Failure{Name: f.Place + " " + f.Rule, Message: f.Message})
	}
	if lesser > 0 {
		r.verdict.addNote("%s below %s", Plural(lesser, "finding"), failOn)
	}
	return Blocked(Fail, Plural(failing, "finding")+" at or above "+failOn, ""), failing > 0
}

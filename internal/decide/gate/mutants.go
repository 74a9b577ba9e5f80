package gate

import (
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/providers"
)

const (
	// CodeMutant is a mutant that no test noticed. A waiver names it by its digest.
	CodeMutant = "mutant"
	// CodeMutation is how mutation went, where no claim asks for it.
	CodeMutation = "mutation"
)

// MutantFindings are the mutants among a provider's failures.
func MutantFindings(failures []providers.Failure) (findings contracts.Findings) {
	for _, f := range failures {
		if f.Digest != "" {
			findings = append(findings, contracts.Finding{
				Level: contracts.Warning, Code: CodeMutant, Place: f.Place, Digest: f.Digest,
				Message: "mutant" + strings.TrimPrefix(f.Name, f.Place.String()), Detail: strings.Split(f.Message, "\n"),
			})
		}
	}
	return findings
}

// advice is what a provider that blocks nothing has to say.
func advice(state ProviderState) contracts.Findings {
	summary := contracts.Finding{Level: contracts.Notice, Code: CodeMutation, Message: state.Label() + ": " + state.Reason}
	if state.Mutants == nil {
		summary.Level = contracts.Warning
		for _, f := range state.Failures {
			summary.Detail = append(summary.Detail, f.Message)
		}
	}
	return append(MutantFindings(state.Failures), summary)
}

// excusedMutant finds the waiver of a mutant that a verdict has set aside, and otherwise says why none holds.
func (d *decider) excusedMutant(digest string, impact contracts.Impact) (*Waiver, string) {
	return d.excuse(topic{finding: digest},
		func(w Waiver) bool { return w.Finding == CodeMutant },
		func(Waiver) string { return digest },
		Unwaivable(d.Policy, impact, contracts.Mutation))
}

// waiveMutants turns a pass that set mutants aside into a waived one, unless the policy forbids that.
func (d *decider) waiveMutants(s Assessment, impact contracts.Impact) Assessment {
	excused := s.Receipt.Verdict.Excused
	if s.Status != providers.Pass || len(excused) == 0 {
		return s
	}
	for _, name := range excused {
		waiver, defect := d.excusedMutant(strings.TrimPrefix(name, providers.MutantPrefix), impact)
		if waiver == nil {
			s.Result = providers.Blocked(providers.Fail, "a mutant went unnoticed ("+defect+")", "add a test that fails for it")
			s.final = true
			return s
		}
	}
	s.Status = providers.Waived
	s.Reason += ", and " + providers.Plural(len(excused), "mutant") + " waived"
	return s
}

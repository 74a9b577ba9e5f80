package providers

import (
	"slices"

	"claude-foundation/contracts"
)

// Verdict is what one run of a provider showed. Receipts store it as JSON.
type Verdict struct {
	// Capabilities has a result for each capability that the provider answers.
	Capabilities map[contracts.Capability]Result `json:"capabilities"`
	// Claims refines those results, except discovery, for claims with checks of their own.
	// The result under OtherClaims is for every claim that has none here.
	Claims map[contracts.ClaimID]Result `json:"claims,omitempty"`
	// Untied are the capabilities that a claim's own checks can block but not
	// strengthen, since another rule judges them.
	Untied []contracts.Capability `json:"untied,omitempty"`

	Tests *Counts `json:"tests,omitempty"`
	// Mutants is set by the built-in mutation provider.
	Mutants *MutantCounts `json:"mutants,omitempty"`
	// Reached is where the tests were.
	Reached Reach `json:"reached,omitempty"`
	// Failures are the first failing tests, findings, mutants or budgets.
	Failures []Failure `json:"failures,omitempty"`
	// Skips are the distinct reasons given for skipped tests.
	Skips []Skip `json:"skips,omitempty"`
	// Excused names the tests whose failure was set aside for a waiver.
	Excused []string `json:"excused,omitempty"`
	// Notes are facts worth showing beside a result, such as measured values.
	Notes []string `json:"notes,omitempty"`
}

// OtherClaims stands for the claims whose only checks are those of all claims, such as criticalCases.
const OtherClaims contracts.ClaimID = "*"

// Result is the answer for one capability.
type Result struct {
	Status   Status             `json:"status"`
	Strength contracts.Strength `json:"strength"`
	Basis    contracts.Basis    `json:"basis,omitempty"`
	Reason   string             `json:"reason,omitempty"`
	// Next is the edit that would help, when running again alone would not.
	Next string `json:"next,omitempty"`
}

// Counts tallies leaf tests.
type Counts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
}

// MostlySkipped reports whether fewer than half of the listed tests, rounded down, ran. Without a minimum, that fails.
func (c Counts) MostlySkipped() bool { return c.Passed+c.Failed < (c.Passed+c.Failed+c.Skipped)/2 }

// Failure is one thing that went wrong in a run.
type Failure struct {
	Name    string `json:"name"`
	Message string `json:"message,omitempty"`
	// Test is true for a named test, as against a build error or a finding.
	Test bool `json:"test,omitempty"`
	// Place is where the test is, or where it failed, as its report spells it.
	Place contracts.Place `json:"place,omitzero"`
	// Rerun is a command that runs just this test, when typed in the root.
	Rerun string `json:"rerun,omitempty"`
	// Digest identifies a mutant to a waiver.
	Digest string `json:"digest,omitempty"`
}

// Skip counts the tests that were skipped for one reason.
type Skip struct {
	Reason string `json:"reason"`
	Count  int    `json:"count"`
}

// Blocked is a result that supports nothing.
func Blocked(status Status, reason, next string) Result {
	return Result{Status: status, Strength: contracts.Absent, Reason: reason, Next: next}
}

// Uniform gives the same result for every capability that a provider answers.
func Uniform(p *contracts.Provider, result Result) Verdict {
	v := Verdict{Capabilities: map[contracts.Capability]Result{}}
	for _, capability := range p.Answers() {
		v.Capabilities[capability] = result
	}
	return v
}

// For is the result for one capability of one claim.
func (v Verdict) For(claim contracts.ClaimID, capability contracts.Capability) Result {
	general, answered := v.Capabilities[capability]
	if !answered {
		return Blocked(Inconclusive, "the run did not answer "+string(capability), "")
	}
	own, refined := v.Claims[claim]
	if !refined {
		own, refined = v.Claims[OtherClaims]
	}
	if refined && capability != contracts.Discovery && !general.Status.Worse(own.Status) {
		if own.Status.Blocks() || !slices.Contains(v.Untied, capability) {
			return own
		}
	}
	return general
}

// Overall is the worst result of any capability, whatever single claims got.
func (v Verdict) Overall() Result {
	worst := Blocked(Inconclusive, "the run answered nothing", "")
	found := false
	for _, entry := range contracts.Catalog {
		if result, answered := v.Capabilities[entry.Name]; answered && (!found || result.Status.Worse(worst.Status)) {
			worst, found = result, true
		}
	}
	return worst
}

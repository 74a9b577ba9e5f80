package gate

import (
	"claude-foundation/contracts"
	"claude-foundation/internal/effects/cell"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/providers"
)

// Decision is the gate's answer. Every renderer reads it, and --json prints it.
type Decision struct {
	Allowed bool `json:"allowed"`
	Scope
	Claims    []ClaimState       `json:"claims"`
	Providers []ProviderState    `json:"providers"`
	Findings  contracts.Findings `json:"findings"`
	// Lines is nil if nothing is known of any changed line of code.
	Lines *ChangedLines `json:"changedLines,omitempty"`
	// Waivers are those that excuse something in this decision.
	Waivers []Waiver `json:"waivers,omitempty"`
}

// Group is claims that share their rows of evidence.
type Group struct {
	Evidence []Row
	Claims   []*ClaimState
}

// Groups sorts the claims by the rows that they share. Reading these, and not each
// claim's rows, keeps the work linear where every provider serves every claim.
func (d Decision) Groups() []Group {
	var groups []Group
	position := map[*Row]int{}
	for i, claim := range d.Claims {
		var first *Row
		if len(claim.Evidence) > 0 {
			first = &claim.Evidence[0]
		}
		if _, known := position[first]; !known {
			position[first] = len(groups)
			groups = append(groups, Group{Evidence: claim.Evidence})
		}
		group := &groups[position[first]]
		group.Claims = append(group.Claims, &d.Claims[i])
	}
	return groups
}

// ByLabel finds the providers' states by their labels.
func (d Decision) ByLabel() map[string]*ProviderState {
	states := make(map[string]*ProviderState, len(d.Providers))
	for i, state := range d.Providers {
		states[state.Label()] = &d.Providers[i]
	}
	return states
}

// ClaimState is a claim and its evidence.
type ClaimState struct {
	ID       contracts.ClaimID `json:"id"`
	Change   string            `json:"change,omitempty"`
	Scenario string            `json:"scenario"`
	Impact   contracts.Impact  `json:"impact"`
	Status   providers.Status  `json:"status"`
	Evidence []Row             `json:"evidence"`
	contracts.Place
}

// Label names the claim across contracts.
func (c ClaimState) Label() string { return receipt.Label(c.Change, c.ID) }

// Row is one piece of a claim's evidence: a capability or an effect, by one provider.
type Row struct {
	Capability contracts.Capability `json:"capability"`
	Provider   string               `json:"provider,omitempty"`
	// ProviderLabel finds the provider in [Decision.Providers].
	ProviderLabel string `json:"-"`
	Assessment
	// Tests are the change's own tests, or else test files, that a packet's claim is tied to.
	Tests []string `json:"tests,omitempty"`

	Effect  *contracts.Effect  `json:"effect,omitempty"`
	Cell    *cell.Cell         `json:"cell,omitempty"`
	Blocked *cell.BlockedClaim `json:"blockedClaim,omitempty"`
}

// EffectCapability stands in the capability column of an effect's row.
const EffectCapability contracts.Capability = "effect"

// Assessment is how a piece of evidence stands, and why.
type Assessment struct {
	providers.Result
	// Changes are the first of the differences that made a receipt stale.
	Changes []receipt.Difference `json:"changes,omitempty"`
	// Pending is true for what is let through because it can only come from elsewhere.
	Pending   bool       `json:"pending,omitempty"`
	ReceiptID receipt.ID `json:"receipt,omitempty"`
	// Receipt is the one that the assessment rests on, if any.
	Receipt *receipt.Receipt `json:"-"`
	// Signer is the name in policy.trust of the key that signed it.
	Signer string `json:"signer,omitempty"`

	// PassedHere is true where only the user's own run has passed, and the policy does not count that.
	PassedHere bool `json:"-"`

	// final is true where running the provider would change nothing.
	final bool
	// onlyComparison is true where the provider has passed, and only its runs on other trees are due.
	onlyComparison bool
	// NeverPassed is true for the failure of a test that has a waiver, and has yet to prove flaky.
	NeverPassed bool `json:"-"`
}

// Blocks reports whether this stands in the way of landing.
func (s Assessment) Blocks() bool { return s.Status.Blocks() && !s.Pending }

// ProviderState is a provider's worst assessment over the claims that it serves.
type ProviderState struct {
	Name   string `json:"name"`
	Change string `json:"change,omitempty"`
	Assessment
	// Reused is true for a pass that this command did not have to run for.
	Reused bool `json:"reused"`
	// Ran is true if this command ran the provider, whatever came of it.
	Ran bool `json:"ran,omitempty"`
	// Advisory is true for a provider that blocks nothing, whatever its status.
	Advisory bool `json:"advisory,omitempty"`
	// Runnable is true if this machine can run the provider, and Due if it has to.
	Runnable bool `json:"-"`
	Due      bool `json:"-"`

	Tests *providers.Counts `json:"tests,omitempty"`
	// TestChanges is how they compare with the base's, if they were compared.
	TestChanges *TestChanges `json:"testChanges,omitempty"`
	// Units says how many ran for this command, and how many did not have to.
	Units      *receipt.UnitCounts     `json:"units,omitempty"`
	Mutants    *providers.MutantCounts `json:"mutants,omitempty"`
	Failures   []providers.Failure     `json:"failures,omitempty"`
	Skips      []providers.Skip        `json:"skips,omitempty"`
	Flaky      []string                `json:"flaky,omitempty"`
	Notes      []string                `json:"notes,omitempty"`
	DurationMs int64                   `json:"durationMs,omitempty"`
	// Log is the path of the run's output, if this machine has it.
	Log string `json:"log,omitempty"`
}

// Blocks reports whether the provider stands in the way of landing.
func (p ProviderState) Blocks() bool { return !p.Advisory && p.Assessment.Blocks() }

// Label names the provider across contracts.
func (p ProviderState) Label() string { return receipt.Label(p.Change, p.Name) }

// Package gate decides whether work may land. [Decide] is a pure function of
// gathered [Facts]: it touches no disk, git, clock or process.
//
// One rule chooses between results, with no clock: a pass counts only if it
// names every failure, inconclusive run and damaged record of its content.
package gate

import (
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/host/environment"
	"claude-foundation/providers"
)

// Facts is everything that a decision rests on.
type Facts struct {
	Scope
	Mode      Mode
	Policy    contracts.Policy
	Claims    []Claim
	Providers []*Provider
	Waivers   []Waiver
	Findings  contracts.Findings
	// Lines is nil if the subject has no base, or if no test has passed and no claim asks about them.
	Lines *ChangedLines
	// OnlyProposes is true for work that adds a proposal and touches only documents.
	OnlyProposes bool

	// Authors are the names and addresses of those who made the change.
	Authors []string
	// Documents digests the contracts and documents that the change touches, if a review is asked for.
	Documents map[string]receipt.Digest
	Machine   Machine
	Now       time.Time
}

// Scope says what was judged. It passes through to the decision.
type Scope struct {
	Workspace string `json:"workspace"`
	// Commit is empty when the subject is the work tree.
	Commit string `json:"commit,omitempty"`
	Target string `json:"target,omitempty"`
	Base   string `json:"base,omitempty"`
	// GivenBase is the --base that the user gave, which each next step repeats.
	GivenBase string `json:"-"`
	// Change is the one that the user named, if any.
	Change string `json:"change,omitempty"`
	// Only, if set, labels the providers that the decision speaks for.
	Only      []string    `json:"only,omitempty"`
	NotJudged []NotJudged `json:"notJudged,omitempty"`
}

// NotJudged is a packet in force that was left out.
type NotJudged struct {
	Change string `json:"change"`
	// Proposal is false for one left out because another change was named.
	Proposal bool `json:"proposal"`
}

// Mode is how the askers differ: the commands, the hooks and land.
type Mode struct {
	// AnyEnvironment is for a server, which has no toolchain to compare with.
	AnyEnvironment bool
	// BareEnvironment takes an absent tool or variable, and a pinned tool, as recorded, for a hook.
	BareEnvironment bool
	// AllowPending lets work through that lacks only what this machine cannot produce.
	AllowPending bool
	// NeedsOwnRun asks for the user's own run even where only CI's counts, so that no failure is left for CI to find.
	NeedsOwnRun bool
}

// Machine is what the computer that asks is able to contribute.
type Machine struct {
	OS, Arch                string
	SignsRuns, SignsWaivers bool
}

// Claim is a claim in force, and the evidence that it needs.
type Claim struct {
	contracts.Claim
	Change string
	Digest receipt.Digest
	// Wiring is a digest of its packet's own providers for it, if it has any.
	Wiring receipt.Digest
	// NeedsWork is true for a claim of a packet whose work is all in this change. IsOnly is true if it has no other.
	NeedsWork, IsOnly bool
	// Needs is shared by all the claims of one Group.
	Needs []Need
	Group int
}

// Need is one capability of a claim, and one provider that must show it.
type Need struct {
	Capability contracts.Capability
	// Provider is nil if nothing is wired to the capability.
	Provider *Provider
	// Known, if set, is an answer that follows from the change itself, and takes no provider.
	Known *providers.Result
}

// Provider is what is known about one provider for the subject's content.
type Provider struct {
	Definition *contracts.Provider
	DependsOn  []*Provider
	// Obstacle, if set, is why the provider can have no evidence for this subject.
	Obstacle Obstacle
	// RunsTests is true if its runs may run changed lines.
	RunsTests bool
	// Advisory is true if it was asked for only to see what it says.
	Advisory bool

	// Evidence has a receipt for each record that is whole.
	Evidence trust.Evidence
	// Environment describes this machine, if there is a run to compare it with.
	Environment environment.Environment
	// Since is how the content differs from that of the provider's nearest record, if Evidence has none.
	Since []receipt.Difference
	// LastTests are the tests of that record.
	LastTests *providers.Counts

	// NotYetCompared says why its tests have yet to be compared with the base's, and TestChanges is how they compare.
	NotYetCompared string
	TestChanges    *TestChanges
	// Own is set if it runs a standing suite for a claim that needs work.
	Own *OwnTests
	// PassedOnce are the tests that a receipt sets aside, and that have passed on this content too.
	PassedOnce []string
}

// Obstacle is a reason, and the way round it.
type Obstacle struct{ Reason, Next string }

// Label names the provider across contracts.
func (p *Provider) Label() string {
	return receipt.Label(p.Definition.Contract.Change, p.Definition.Name)
}

// Waiver is a waiver in a contract in force.
type Waiver struct {
	contracts.Waiver
	Change string `json:"change,omitempty"`
	// Signed is true if it is signed as the policy asks, or need not be.
	Signed bool `json:"-"`
	// Spent is true if it has landed before, with an edit to the contracts.
	Spent bool `json:"-"`
}

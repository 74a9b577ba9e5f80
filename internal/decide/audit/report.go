// Package audit follows a change from scenario to claim to task to provider,
// and back, and reports each broken link with the edit that mends it. It does
// no I/O. The gate calls [Blocking], which is the same code, so the two agree.
package audit

import (
	"claude-foundation/contracts"
	"claude-foundation/internal/repo/packet"
)

// Report is the chain and its findings. Its JSON extends Change Loop's.
type Report struct {
	Version int `json:"version"`
	// ChangeID is empty for the standing claims.
	ChangeID  string             `json:"changeId"`
	Schema    string             `json:"schema"`
	Status    Status             `json:"status"`
	Summary   Summary            `json:"summary"`
	Scenarios []Scenario         `json:"scenarios"`
	Claims    []Claim            `json:"claims"`
	Tasks     []packet.Task      `json:"tasks"`
	Providers []Provider         `json:"providers"`
	Findings  contracts.Findings `json:"findings"`
}

// Status is the level of the worst finding.
type Status string

// The statuses.
const (
	Pass    Status = "pass"
	Warning Status = "warning"
	Error   Status = "error"
)

// Summary counts the parts of the chain.
type Summary struct {
	Scenarios int `json:"scenarios"`
	Claims    int `json:"claims"`
	Tasks     int `json:"tasks"`
	// LinkedTasks name a claim that exists; LinkedClaims are named by a task.
	LinkedTasks         int `json:"linkedTasks"`
	LinkedClaims        int `json:"linkedClaims"`
	ConfiguredProviders int `json:"configuredProviders"`
	Errors              int `json:"errors"`
	Warnings            int `json:"warnings"`
}

// Scenario is a scenario of the specs, with the claims that it matches.
type Scenario struct {
	Name        string `json:"name"`
	Requirement string `json:"requirement"`
	contracts.Place
	// Key is the title's normal form.
	Key      string              `json:"key"`
	ClaimIDs []contracts.ClaimID `json:"claimIds"`
	// Near is the claim that an unmatched scenario may paraphrase. It is no link.
	Near contracts.ClaimID `json:"near,omitempty"`
}

// Claim is a claim with its links in both directions.
type Claim struct {
	ID       contracts.ClaimID `json:"id"`
	Scenario string            `json:"scenario"`
	Impact   contracts.Impact  `json:"impact"`
	contracts.Place
	Capabilities []contracts.Capability `json:"capabilities"`
	// Scenarios are the titles in the specs that match the claim.
	Scenarios []string `json:"scenarios"`
	TaskIDs   []string `json:"taskIds"`
	// Tasks are positions in [Report.Tasks], since a task need not have an id.
	Tasks []int  `json:"-"`
	Needs []Need `json:"needs"`
	// Tests are those of the change that the claim is tied to, once they have passed.
	Tests []string `json:"tests,omitempty"`
}

// Need is one capability that a claim must show, and the providers that serve it.
type Need struct {
	Capability contracts.Capability `json:"capability"`
	Providers  []ProviderRef        `json:"providers"`
	// Unwired is true when a provider is required and there is none.
	Unwired bool `json:"unwired,omitempty"`
}

// ProviderRef names a provider; Change is empty for one of the root's.
type ProviderRef struct {
	Name   string `json:"name"`
	Change string `json:"change,omitempty"`
}

// Provider is one of the contract's own providers, or one of the root's that it uses.
type Provider struct {
	ProviderRef
	contracts.Place
	Capabilities []contracts.Capability `json:"capabilities"`
	Command      string                 `json:"command,omitempty"`
	ClaimIDs     []contracts.ClaimID    `json:"claimIds"`
}

// Passes reports whether there is no error and, if strict, no warning.
func (r Report) Passes(strict bool) bool {
	return r.Status == Pass || r.Status == Warning && !strict
}

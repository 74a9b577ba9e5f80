package contracts

import (
	"cmp"
	"slices"
)

// Policy is what the root evidence.yaml asks of all evidence.
type Policy struct {
	Strength map[Impact]Strength     `json:"strength,omitempty"`
	Require  map[Impact][]Capability `json:"require,omitempty"`
	// CleanCheckout is nil where each provider decides.
	CleanCheckout *bool `json:"cleanCheckout,omitempty"`
	// ForbidWaivers lists the impacts whose claims no waiver excuses.
	ForbidWaivers []Impact     `json:"forbidWaivers,omitempty"`
	Trust         []TrustedKey `json:"trust,omitempty"`

	Place Place `json:"-"`
}

// LeastStrength is the weakest evidence that a claim of this impact accepts.
func (p Policy) LeastStrength(impact Impact) Strength {
	if least, set := p.Strength[impact]; set {
		return least
	}
	if impact == High {
		return Partial
	}
	return Weak
}

// RunsInWorkTree reports whether a provider runs in the user's work tree, and not in a clean checkout.
func (p Policy) RunsInWorkTree(provider *Provider) bool {
	if p.CleanCheckout != nil && *p.CleanCheckout {
		return false
	}
	clean := cmp.Or(provider.CleanCheckout, p.CleanCheckout)
	return clean != nil && !*clean
}

// Needs lists the capabilities that a claim must show: its own, those that the
// policy adds for its impact, and the discovery that a test implies.
func (p Policy) Needs(claim Claim) []Capability {
	var needs []Capability
	for _, capability := range slices.Concat(claim.Capabilities, p.Require[claim.Impact]) {
		needs = append(needs, capability.WithImplied()...)
	}
	return Distinct(needs)
}

// TrustedKey is an SSH public key, its holder, and what it may vouch for.
type TrustedKey struct {
	Name string `json:"name"`
	// Key is "type base64", as in authorized_keys, without the comment.
	Key string `json:"key"`
	For []Role `json:"for"`
}

// Role is a kind of statement that a key may sign.
type Role string

// The roles.
const (
	RoleRuns       Role = "runs"
	RoleReview     Role = "review"
	RoleAcceptance Role = "acceptance"
	RoleWaivers    Role = "waivers"
)

// Waiver excuses one thing: a claim's Capability, a flaky Test, or a Finding.
// Its JSON form without Signature is what is signed.
type Waiver struct {
	Claim      ClaimID    `json:"claim,omitempty"`
	Capability Capability `json:"capability,omitempty"`
	Test       string     `json:"test,omitempty"`
	// Finding is a finding's code; Digest tells which finding of that code.
	Finding string `json:"finding,omitempty"`
	// Digest pins what is excused, so that a waiver does not outlive an edit to it.
	Digest    string `json:"digest"`
	Reason    string `json:"reason"`
	By        string `json:"by"`
	Reference string `json:"reference,omitempty"`
	// Base tells a waiver of a finding from one that was given earlier in the same words.
	Base string `json:"base,omitempty"`
	// Expires is the last day on which the waiver holds, as YYYY-MM-DD in UTC.
	Expires   string `json:"expires"`
	Signature string `json:"signature,omitempty"`

	Place Place `json:"-"`
}

// Equal reports whether two waivers say the same, wherever each is written.
func (w Waiver) Equal(other Waiver) bool {
	other.Place = w.Place
	return w == other
}

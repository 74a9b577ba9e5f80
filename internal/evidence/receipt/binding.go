package receipt

import (
	"claude-foundation/contracts"
	"claude-foundation/internal/host/environment"
)

// Binding is everything that a result holds for. The store finds receipts by
// content; the gate matches the environment and the claims.
type Binding struct {
	Content     Content                 `json:"content"`
	Environment environment.Environment `json:"environment,omitzero"`
	Claims      []Claim                 `json:"claims"`
	// Tree is the git id of the bound files, for naming the ones that changed.
	Tree string `json:"tree,omitempty"`
}

// Content is the part of a binding that the contracts and a tree alone give.
// For a run it is what was executed, and has no Provider and no Workspace.
type Content struct {
	Provider string `json:"provider"`
	Change   string `json:"change,omitempty"`
	Protocol int    `json:"protocol"`
	// Workspace is the hash of the bound files.
	Workspace string `json:"workspace"`
	// Base is their hash before the change, for evidence that compares the two.
	Base string `json:"base,omitempty"`

	Definition   JSON              `json:"definition,omitempty"`
	Setup        contracts.Command `json:"setup,omitzero"`
	Services     map[string]Digest `json:"services,omitempty"`
	DependsOn    map[string]Key    `json:"dependsOn,omitempty"`
	Repositories map[string]string `json:"repositories,omitempty"`
}

// Key digests the content.
func (c Content) Key() Key { return Key(Sum("content/1", c)) }

// Label is the provider's name, with its change if it belongs to a packet.
func (c Content) Label() string { return Label(c.Change, c.Provider) }

// Label names a claim or a provider across contracts.
func Label[Name ~string](change string, name Name) string {
	if change == "" {
		return string(name)
	}
	return change + "/" + string(name)
}

// Claim is a claim as it was worded when the result was recorded.
type Claim struct {
	ID     contracts.ClaimID `json:"id"`
	Digest Digest            `json:"digest"`
	// Wiring is the digest of the packet's own providers for the claim, in a review that has no Documents.
	Wiring Digest `json:"wiring,omitempty"`
}

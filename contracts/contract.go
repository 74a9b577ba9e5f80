// Package contracts reads evidence.yaml, which says what the software promises,
// and execution.yaml, which says how each promise is shown.
//
// [Load] returns one normalised [Contract] for a folder: defaults are filled in
// and Change Loop's older spellings are gone, so no other package knows them.
//
// Loading has four steps. document.go parses a file into YAML's nodes. The tables
// in keys_*.go, made of the shapes in shape.go, read those into values. wiring.go
// fills in the providers' defaults and names, and references.go checks that each
// name refers to something. The same tables write values back for edit*.go, and
// generate the schemas.
package contracts

import "slices"

// The files of a contract, at the repository root or in a change packet.
const (
	EvidenceFile     = "evidence.yaml"
	ExecutionFile    = "execution.yaml"
	RepositoriesFile = "repositories.yaml"
)

// Contract is the pair of files in one folder.
type Contract struct {
	// Change is the packet's id, or empty for the standing contract.
	Change string
	// Dir is the folder, from the repository root; "." for the standing contract.
	Dir string
	// Root is the standing contract that a packet falls back on, else nil.
	Root *Contract
	// Exists reports whether the folder has an evidence.yaml.
	Exists bool

	Claims     []Claim
	Invariants []string
	Policy     Policy
	Waivers    []Waiver

	Setup Command
	// Caches are patterns of what stays in the clean checkout between runs. Only the root's count.
	Caches []string
	// Untested are patterns for tests that no provider is meant to run.
	Untested []string
	// Providers are sorted by name. To rewire a contract, give a copy of it a new slice.
	Providers    []*Provider
	Services     map[string]*Service
	Repositories map[string]Repository

	index servingIndex
}

// Repository is another checkout that providers read, from repositories.yaml.
type Repository struct {
	// Path is relative to the repository root, and may leave it.
	Path     string `json:"path"`
	ReadOnly bool   `json:"readOnly,omitempty"`
}

// RootRepository is the id of the repository that holds the contract.
const RootRepository = "root"

// Claim finds one of the contract's own claims.
func (c *Contract) Claim(id ClaimID) (Claim, bool) {
	for i := range c.Claims {
		if c.Claims[i].ID == id {
			return c.Claims[i], true
		}
	}
	return Claim{}, false
}

// Provider finds a provider by name: the contract's own, else the root's.
func (c *Contract) Provider(name string) *Provider {
	for ; c != nil; c = c.Root {
		if i := slices.IndexFunc(c.Providers, func(p *Provider) bool { return p.Name == name }); i >= 0 {
			return c.Providers[i]
		}
	}
	return nil
}

// Service finds a service by name: the contract's own, else the root's.
func (c *Contract) Service(name string) *Service {
	for ; c != nil; c = c.Root {
		if service := c.Services[name]; service != nil {
			return service
		}
	}
	return nil
}

package ratchet

import (
	"fmt"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/providers"
)

// Floor is a provider's first minimum. It replaces the default floor, which
// follows from the size of the suite, so the contracts alone cannot say which is higher.
type Floor struct {
	Provider *contracts.Provider
	// Finding stands unless [Floor.Weigh] withdraws it.
	Finding contracts.Finding
}

// FirstFloors lists the providers that have a minimum now, and had none in the base.
func FirstFloors(base, now *contracts.Contract) (floors []Floor) {
	for _, was := range base.Providers {
		if is := now.Provider(was.Name); is != nil && was.Minimum == 0 && is.Minimum > 0 {
			var c comparison
			lines := []string{fmt.Sprintf("+ minimum: %d", is.Minimum)}
			c.add(fmt.Sprintf("provider %q lowered its floor", is.Name), is.Place, lines, lines)
			floors = append(floors, Floor{is, c.findings[0]})
		}
	}
	return floors
}

// Weigh withdraws the floor's finding from a list, if a suite of this size had
// no higher floor by default. Otherwise it says which minimum would be free.
func (f Floor) Weigh(findings contracts.Findings, size int) contracts.Findings {
	findings = slices.Clone(findings)
	at := slices.IndexFunc(findings, func(other contracts.Finding) bool { return other.Digest == f.Finding.Digest })
	least := providers.DefaultFloor(size)
	if f.Provider.Minimum >= least {
		return slices.Delete(findings, at, at+1)
	}
	was := fmt.Sprintf("- minimum: %d (the default for %d tests; one at least as high needs no waiver)", least, size)
	findings[at].Detail = append([]string{was}, f.Finding.Detail...)
	return findings
}

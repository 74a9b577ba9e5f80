package gate

import (
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/providers"
)

// Placeholder is the scenario that a new packet starts with. Any passing suite
// would seem to show it, so a claim that still has it is never proven.
const Placeholder = "Say what will be true afterwards"

// IsPlaceholder reports whether a scenario has yet to be written.
func IsPlaceholder(scenario string) bool {
	return strings.EqualFold(strings.Trim(scenario, " ."), Placeholder)
}

// Unwritten is how a claim stands whose scenario is the placeholder.
func Unwritten(claim contracts.Claim, change string) providers.Result {
	next := "reword its scenario at " + claim.Place.String()
	if change != "" {
		next += "; or write the scenarios in specs/, and run " + Invocation("change", "audit", "--fix", change)
	}
	return providers.Blocked(providers.Inconclusive, "the claim is still a placeholder, and promises nothing", next)
}

package run

import (
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/proc"
)

// secrets are the values to mask, also as a JSON or an XML report would spell them.
func (r *runner) secrets(v contracts.Variables) []string {
	var providers []*contracts.Provider
	for _, job := range r.Plan.Jobs {
		providers = append(providers, job.Provider)
	}
	var spellings []string
	for _, secret := range r.Host.Secrets(v, providers...) {
		spellings = append(spellings, proc.InReports(secret)...)
	}
	slices.Sort(spellings)
	return slices.Compact(spellings)
}

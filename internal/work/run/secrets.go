package run

import (
	"slices"
	"sync"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/host/proc"
)

// secrets are the values to mask, also as a JSON or an XML report would spell them.
// They are worked out once for all the commands that have the same variables.
func (r *runner) secrets(v contracts.Variables) []string {
	key := receipt.Sum("variables", v)
	r.mu.Lock()
	if r.masked[key] == nil {
		r.masked[key] = sync.OnceValue(func() []string { return r.findSecrets(v) })
	}
	find := r.masked[key]
	r.mu.Unlock()
	return find()
}

func (r *runner) findSecrets(v contracts.Variables) []string {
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

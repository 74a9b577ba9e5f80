package audit

import (
	"fmt"
	"path"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
)

// NeedsProvider is false for what a person records, what only a release can show, and what is built in.
func NeedsProvider(c contracts.Capability) bool {
	others := []contracts.Capability{contracts.Mutation, contracts.ChangedQuality, contracts.Review, contracts.Acceptance}
	return !slices.Contains(others, c) && c.Entry().Rule != contracts.RuleDeferred
}

func (r *Report) linkProviders(c *contracts.Contract, policy contracts.Policy) {
	listed := slices.Clone(c.Providers)
	served := map[*contracts.Provider][]contracts.ClaimID{}
	for i, claim := range c.Claims {
		for _, p := range r.linkNeeds(c, policy, i) {
			ids := served[p]
			if len(ids) == 0 && p.Contract != c {
				listed = append(listed, p)
			}
			if len(ids) == 0 || ids[len(ids)-1] != claim.ID {
				served[p] = append(ids, claim.ID)
			}
		}
	}
	for _, p := range listed {
		r.Providers = append(r.Providers, Provider{
			ProviderRef: refTo(p), Place: p.Place, Capabilities: p.Answers(), Command: p.Command.String(),
			ClaimIDs: append([]contracts.ClaimID{}, served[p]...),
		})
	}
	r.checkSharedCommands(slices.DeleteFunc(listed, func(p *contracts.Provider) bool { return len(served[p]) == 0 }))
}

// linkNeeds returns the providers that serve any capability of the claim at a position.
func (r *Report) linkNeeds(c *contracts.Contract, policy contracts.Policy, at int) (all []*contracts.Provider) {
	claim := c.Claims[at]
	needs := policy.Needs(claim)
	for _, capability := range needs {
		serving := c.Serving(claim, capability)
		need := Need{Capability: capability, Providers: []ProviderRef{}}
		need.Unwired = len(serving) == 0 && NeedsProvider(capability)
		for _, p := range serving {
			need.Providers = append(need.Providers, refTo(p))
		}
		// A provider that is added for test will serve discovery too.
		if implied := capability == contracts.Discovery && slices.Contains(needs, contracts.Test); need.Unwired && !implied {
			r.unwired(c, r.Claims[at], capability)
		}
		r.Claims[at].Needs = append(r.Claims[at].Needs, need)
		all = append(all, serving...)
	}
	r.checkOwnTests(claim, all)
	return all
}

func refTo(p *contracts.Provider) ProviderRef {
	return ProviderRef{Name: p.Name, Change: p.Contract.Change}
}

func (r *Report) unwired(c *contracts.Contract, claim Claim, capability contracts.Capability) {
	next := fmt.Sprintf("add a provider with capability: %s to %s", capability, path.Join(c.Dir, contracts.ExecutionFile))
	hasCommand := func(i int) bool { return r.Tasks[i].Verify != "" }
	if capability == contracts.Test && slices.ContainsFunc(claim.Tasks, hasCommand) {
		next = gate.Invocation("change", "wire", r.ChangeID)
	}
	r.add(contracts.Finding{
		Level: contracts.Error, Code: "claim-without-provider", Place: claim.Place, ClaimID: claim.ID, Capability: capability,
		Message: fmt.Sprintf("claim %q needs %s, but no provider offers it", claim.ID, capability), Next: next,
	})
}

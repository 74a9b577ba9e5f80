package plan

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/providers"
)

// Claim is a claim in force, and the jobs that must show it.
type Claim struct {
	contracts.Claim
	Change string
	Digest receipt.Digest
	// Needs is shared by all the claims of one Group.
	Needs []Need
	Group int
}

// Need is one capability of a claim. Job is nil if nothing is wired to it.
type Need struct {
	Capability contracts.Capability
	Job        *Job
	// Known, if set, is an answer that takes no job.
	Known *providers.Result
}

// group is the claims of one contract that need the same jobs. Keeping the
// needs once for a group keeps a plan's size linear in claims and providers.
type group struct {
	id     int
	needs  []Need
	claims []*Claim
}

// Served is the claims that a job answers for. Jobs that serve the same claims share one.
type Served struct {
	Claims []contracts.Claim
	// Worded has each with the digest of its wording.
	Worded []receipt.Claim
	// Effects are those of the claims that have any, by claim digest.
	Effects map[receipt.Digest][]contracts.Effect
	// Change is the first claim's.
	Change string
	// Digest covers the claims' wording.
	Digest func() receipt.Digest
}

// claimsOf lists a contract's claims, and tells each job which of them it serves.
func (p *Plan) claimsOf(contract *contracts.Contract, jobOf func(*contracts.Provider) *Job) []*Claim {
	listedBy := providersListing(contract)
	groups := map[string]*group{}
	claims := make([]*Claim, len(contract.Claims))
	for i, stated := range contract.Claims {
		capabilities := p.request.Policy.Needs(stated)
		kind := fmt.Sprintf("%q %q %d", capabilities, stated.Repositories, listedBy[stated.ID])
		if groups[kind] == nil {
			groups[kind] = p.newGroup(p.needsOf(contract, stated, capabilities, jobOf))
		}
		g := groups[kind]
		claims[i] = &Claim{
			Claim: stated, Change: contract.Change, Digest: receipt.ClaimDigest(stated, contract.Invariants),
			Needs: g.needs, Group: g.id,
		}
		g.claims = append(g.claims, claims[i])
	}
	return claims
}

// providersListing numbers the providers that name each claim under `claims`.
func providersListing(contract *contracts.Contract) map[contracts.ClaimID][]int {
	all := contract.Providers
	if contract.Root != nil {
		all = slices.Concat(all, contract.Root.Providers)
	}
	listedBy := map[contracts.ClaimID][]int{}
	for i, provider := range all {
		for _, id := range provider.Claims {
			listedBy[id] = append(listedBy[id], i)
		}
	}
	return listedBy
}

func (p *Plan) needsOf(
	contract *contracts.Contract, claim contracts.Claim, capabilities []contracts.Capability,
	jobOf func(*contracts.Provider) *Job,
) []Need {
	var needs []Need
	for _, capability := range capabilities {
		rule := capability.Entry().Rule
		if rule == contracts.RuleDeferred || IsAboutPatch(capability) && slices.Contains(p.Closed, contract) {
			continue
		}
		serving := contract.Serving(claim, capability)
		if len(serving) == 0 && rule == contracts.RuleAttested {
			serving = append(serving, p.person(capability))
		}
		if len(serving) == 0 && capability == contracts.ChangedQuality && slices.Contains(p.request.Judged, contract) {
			p.planTestsForLines(contract)
		}
		if len(serving) == 0 && capability == contracts.Mutation {
			needs = append(needs, p.mutation.unwired.needs(jobOf)...)
		} else if len(serving) == 0 {
			needs = append(needs, Need{Capability: capability})
		}
		for _, provider := range serving {
			if answer, mutates := p.mutation.wired[provider]; mutates {
				needs = append(needs, answer.needs(jobOf)...)
			} else {
				needs = append(needs, Need{Capability: capability, Job: jobOf(provider)})
			}
		}
	}
	return needs
}

func (p *Plan) newGroup(needs []Need) *group {
	g := &group{id: len(p.groups), needs: needs}
	p.groups = append(p.groups, g)
	for _, need := range needs {
		if job := need.Job; job != nil && (len(job.groups) == 0 || job.groups[len(job.groups)-1] != g) {
			job.groups = append(job.groups, g)
		}
	}
	return g
}

// shareServed gives each job its claims, with one list for all the jobs that have the same.
func (p *Plan) shareServed() {
	known := map[string]*Served{}
	for _, job := range p.Jobs {
		var ids []byte
		for _, g := range job.groups {
			ids = binary.AppendUvarint(ids, uint64(g.id))
		}
		if known[string(ids)] == nil {
			known[string(ids)] = servedOf(job.groups)
		}
		job.Served = known[string(ids)]
	}
}

func servedOf(groups []*group) *Served {
	served := &Served{Effects: map[receipt.Digest][]contracts.Effect{}}
	for _, g := range groups {
		for _, claim := range g.claims {
			served.Claims = append(served.Claims, claim.Claim)
			served.Worded = append(served.Worded, receipt.Claim{ID: claim.ID, Digest: claim.Digest})
			if len(claim.Effects) > 0 {
				served.Effects[claim.Digest] = claim.Effects
			}
		}
	}
	if len(groups) > 0 {
		served.Change = groups[0].claims[0].Change
	}
	served.Digest = sync.OnceValue(func() receipt.Digest { return receipt.Sum("served/1", served.Worded) })
	return served
}

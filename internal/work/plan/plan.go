// Package plan turns the contracts in force into jobs: which providers must
// speak for which claims, and the content that each one's receipt is bound to.
package plan

import (
	"slices"
	"sync"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/repo/tree"
)

// Request is what a plan is made from.
type Request struct {
	// Tree is the subject, and Untracked those of its files that git does not track.
	Tree      *tree.Tree
	Untracked []string
	// Base is nil if the subject has none.
	Base   *tree.Tree
	Policy contracts.Policy
	// Judged are the contracts whose claims are asked about, the standing one first.
	Judged []*contracts.Contract
	// Unjudged are in force too. A provider that runs anyway answers for them as well.
	Unjudged []*contracts.Contract
	// Landed are those of Judged whose packets the base has already, finished.
	Landed []*contracts.Contract
	// Extra are providers to plan even if no claim needs them.
	Extra []*contracts.Provider
	// OtherRepository gives the files of another checkout, by its path.
	OtherRepository func(path string) (*tree.Tree, error)
}

// Plan is the jobs for one subject.
type Plan struct {
	// Tree is the subject without what providers create.
	Tree *tree.Tree
	// Workspace is Tree without the documents.
	Workspace *tree.Tree
	Base      *tree.Tree
	// Untracked lists the files of Tree that git does not track.
	Untracked []string
	Claims    []*Claim
	// Jobs come after the jobs that they depend on.
	Jobs     []*Job
	Findings contracts.Findings
	// Closed are the request's Landed, if the subject changes only documents.
	// A person's word on them was given for a patch that is now part of the base.
	Closed []*contracts.Contract

	request Request
	outputs tree.Patterns
	jobs    map[*contracts.Provider]*Job
	unwired map[contracts.Capability]*contracts.Provider
	// listings has the manifests of each folder that has been looked at.
	listings sync.Map
	// declaredSubmodules are the paths in .gitmodules.
	declaredSubmodules func() []string
}

// Claim is a claim in force, and the jobs that must show it.
type Claim struct {
	contracts.Claim
	Change string
	Digest receipt.Digest
	Needs  []Need
}

// Wiring is a digest of the providers that a packet brings for its claim, or
// empty if it brings none. No ratchet guards those, so a review is bound to them.
func (c *Claim) Wiring() receipt.Digest {
	var wiring []receipt.Digest
	for _, need := range c.Needs {
		if need.Job == nil {
			continue
		}
		for _, job := range append(need.Job.Ancestors(), need.Job) {
			if content := job.Content; content.Change != "" {
				wiring = append(wiring, receipt.Sum("provider", content.Definition, content.Setup, content.Services))
			}
		}
	}
	if len(wiring) == 0 {
		return ""
	}
	slices.Sort(wiring)
	return receipt.Sum("wiring/1", slices.Compact(wiring))
}

// Need is one capability of a claim. Job is nil if nothing is wired to it.
type Need struct {
	Capability contracts.Capability
	Job        *Job
}

// Job is one provider, bound to the subject.
type Job struct {
	Provider  *contracts.Provider
	Claims    []*Claim
	DependsOn []*Job
	// HasDependents is true if another job of the plan depends on this one.
	HasDependents bool

	Content receipt.Content
	Key     receipt.Key
	// Inputs are the bound files.
	Inputs *tree.Tree
	// Copies has the id of each contract copy that exists, by repository.
	Copies map[string]string
	// Obstacle, if set, is why the job cannot be bound, and so cannot run.
	Obstacle gate.Obstacle

	selection tree.Selection
	matcher   func() func(file string) bool
}

// Label names the job's provider across contracts.
func (j *Job) Label() string { return receipt.Label(j.Provider.Contract.Change, j.Provider.Name) }

// Ancestors are the jobs that this one depends on, directly or not.
func (j *Job) Ancestors() []*Job {
	all, seen := []*Job{j}, map[*Job]bool{}
	for i := 0; i < len(all); i++ {
		for _, further := range all[i].DependsOn {
			if !seen[further] {
				all, seen[further] = append(all, further), true
			}
		}
	}
	return all[1:]
}

// Binding is what a result of this job holds for, but for the environment.
func (j *Job) Binding() receipt.Binding {
	b := receipt.Binding{Content: j.Content, Tree: j.Inputs.ID().String(), Claims: []receipt.Claim{}}
	for _, claim := range j.Claims {
		b.Claims = append(b.Claims, receipt.Claim{ID: claim.ID, Digest: claim.Digest})
	}
	return b
}

// New plans a subject. Mistakes that only the tree reveals become findings.
func New(r Request) (*Plan, error) {
	p := &Plan{
		Base: r.Base, request: r, jobs: map[*contracts.Provider]*Job{},
		unwired: map[contracts.Capability]*contracts.Provider{},
	}
	p.declaredSubmodules = sync.OnceValue(p.readSubmodules)
	if err := p.findWorkspace(); err != nil {
		return nil, err
	}
	if len(r.Landed) > 0 {
		if changed, err := p.Changed(); err != nil {
			return nil, err
		} else if len(changed) == 0 || r.Base == nil {
			p.Closed = r.Landed
		}
	}
	for _, contract := range r.Judged {
		p.Claims = append(p.Claims, p.claimsOf(contract, p.job)...)
	}
	for _, provider := range r.Extra {
		p.job(provider)
	}
	for _, contract := range r.Unjudged {
		p.claimsOf(contract, func(provider *contracts.Provider) *Job { return p.jobs[provider] })
	}
	return p, p.bindAll()
}

// claimsOf lists a contract's claims, and tells each job which of them it serves.
func (p *Plan) claimsOf(contract *contracts.Contract, jobOf func(*contracts.Provider) *Job) []*Claim {
	claims := make([]*Claim, len(contract.Claims))
	for i, stated := range contract.Claims {
		claim := &Claim{Claim: stated, Change: contract.Change, Digest: receipt.ClaimDigest(stated, contract.Invariants)}
		var served []*Job
		for _, capability := range p.request.Policy.Needs(stated) {
			rule := capability.Entry().Rule
			if rule == contracts.RuleDeferred || aboutPatch(capability) && slices.Contains(p.Closed, contract) {
				continue
			}
			serving := contract.Serving(stated, capability)
			if len(serving) == 0 && rule == contracts.RuleAttested {
				serving = append(serving, p.person(capability))
			}
			if len(serving) == 0 {
				claim.Needs = append(claim.Needs, Need{Capability: capability})
			}
			for _, provider := range serving {
				job := jobOf(provider)
				claim.Needs = append(claim.Needs, Need{capability, job})
				if job != nil && !slices.Contains(served, job) {
					served, job.Claims = append(served, job), append(job.Claims, claim)
				}
			}
		}
		claims[i] = claim
	}
	return claims
}

// person is the provider that stands for a review or an acceptance that no contract wires.
func (p *Plan) person(capability contracts.Capability) *contracts.Provider {
	if p.unwired[capability] == nil {
		p.unwired[capability] = &contracts.Provider{
			Name:      string(capability),
			Contract:  p.request.Judged[0],
			Execution: contracts.Execution{Adapter: contracts.ExternalAdapter},
			Criteria:  contracts.Criteria{Capability: capability},
		}
	}
	return p.unwired[capability]
}

func (p *Plan) job(provider *contracts.Provider) *Job {
	if job, planned := p.jobs[provider]; planned {
		return job
	}
	job := &Job{Provider: provider}
	job.matcher = sync.OnceValue(func() func(string) bool { return job.selection.Matcher() })
	p.jobs[provider] = job
	for _, name := range provider.DependsOn {
		dependency := p.job(provider.Contract.Provider(name))
		job.DependsOn, dependency.HasDependents = append(job.DependsOn, dependency), true
	}
	p.Jobs = append(p.Jobs, job)
	return job
}

// Job finds a provider's job, or nil if the plan has none.
func (p *Plan) Job(provider *contracts.Provider) *Job { return p.jobs[provider] }

// Keys lists the contents that the plan's jobs are bound to.
func (p *Plan) Keys() []receipt.Key {
	keys := make([]receipt.Key, len(p.Jobs))
	for i, job := range p.Jobs {
		keys[i] = job.Key
	}
	return keys
}

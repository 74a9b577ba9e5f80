// Package plan turns the contracts in force into jobs: which providers must
// show which claims, and the content that each one's receipt is bound to.
package plan

import (
	"slices"
	"sync"

	"claude-foundation/contracts"
	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/providers"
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
	// SkipsSubmodules reports whether the user has told git not to fetch some submodule.
	SkipsSubmodules func() bool
	// Mutate plans the built-in mutation even if no claim needs it.
	Mutate bool
	// Memo remembers the changed lines of files.
	Memo *cachefile.Table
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
	// Notices are shown, and block nothing.
	Notices contracts.Findings
	// NeedsLines is true if a claim asks that tests run every changed line.
	NeedsLines bool
	// Closed are the judged contracts that need no review or acceptance, because the work
	// that they were given for is part of the base: all of them if the subject equals the
	// base, and the request's Landed if it changes only documents.
	Closed []*contracts.Contract

	request  Request
	outputs  tree.Patterns
	jobs     map[*contracts.Provider]*Job
	groups   []*group
	unwired  map[contracts.Capability]*contracts.Provider
	mutation mutation
	// listings has the manifests of each folder that has been looked at.
	listings sync.Map
	// declaredSubmodules are the paths in .gitmodules.
	declaredSubmodules func() []string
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
	for _, provider := range r.Extra {
		if !slices.Contains(provider.Contract.Providers, provider) {
			p.unwired[provider.Capability] = provider
		}
	}
	if err := p.findClosed(); err != nil {
		return nil, err
	}
	if err := p.planMutation(); err != nil {
		return nil, err
	}
	for _, contract := range r.Judged {
		p.Claims = append(p.Claims, p.claimsOf(contract, p.job)...)
	}
	for _, provider := range r.Extra {
		p.job(provider)
	}
	if r.Mutate {
		p.adviseOnMutation()
	}
	for _, contract := range r.Unjudged {
		p.claimsOf(contract, func(provider *contracts.Provider) *Job { return p.jobs[provider] })
	}
	p.shareServed()
	return p, p.bindAll()
}

func (p *Plan) findClosed() error {
	if p.Base != nil && p.Base.ID() == p.Tree.ID() {
		p.Closed = p.request.Judged
		return nil
	}
	if len(p.request.Landed) == 0 {
		return nil
	}
	changed, err := p.Changed()
	if len(changed) == 0 || p.Base == nil {
		p.Closed = p.request.Landed
	}
	return err
}

// Person is the provider that stands for a review or an acceptance that no contract wires.
func Person(root *contracts.Contract, capability contracts.Capability) *contracts.Provider {
	return &contracts.Provider{
		Name:      string(capability),
		Contract:  root,
		Execution: contracts.Execution{Adapter: contracts.ExternalAdapter},
		Criteria:  contracts.Criteria{Capability: capability},
	}
}

// person is the plan's one [Person] for a capability. It may be among those that were asked for.
func (p *Plan) person(capability contracts.Capability) *contracts.Provider {
	if p.unwired[capability] == nil {
		p.unwired[capability] = Person(p.request.Judged[0], capability)
	}
	return p.unwired[capability]
}

func (p *Plan) job(provider *contracts.Provider) *Job {
	if job, planned := p.jobs[provider]; planned {
		return job
	}
	job := &Job{Provider: provider}
	needsCheckout := providers.NeedsBase(provider) || provider.Adapter == contracts.MutateAdapter
	job.InWorkTree = p.request.Policy.RunsInWorkTree(provider) && !provider.Command.IsZero() && !needsCheckout
	job.matcher = sync.OnceValue(func() func(string) bool { return job.selection.Matcher() })
	p.jobs[provider] = job
	for _, name := range provider.DependsOn {
		dependency := p.job(provider.Contract.Provider(name))
		dependency.HasDependents = true
		job.DependsOn = append(job.DependsOn, dependency)
	}
	p.Jobs = append(p.Jobs, job)
	return job
}

// Job finds a provider's job, or nil if the plan has none.
func (p *Plan) Job(provider *contracts.Provider) *Job { return p.jobs[provider] }

// InWorkTree labels the jobs that run in the user's work tree.
func (p *Plan) InWorkTree() (labels []string) {
	for _, job := range p.Jobs {
		if job.InWorkTree {
			labels = append(labels, job.Label())
		}
	}
	return labels
}

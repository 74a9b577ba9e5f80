package plan

import (
	"fmt"
	"maps"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/host/service"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/providers"
)

// Setup is the command that prepares a folder for a provider: its contract's, else the root's.
func Setup(p *contracts.Provider) contracts.Command {
	switch {
	case p.Command.IsZero():
		return contracts.Command{}
	case p.Contract.Setup.IsZero() && p.Contract.Root != nil:
		return p.Contract.Root.Setup
	}
	return p.Contract.Setup
}

// bindAll works out the content that each job's receipt holds for.
func (p *Plan) bindAll() error {
	mistakes := make([]contracts.Findings, len(p.Jobs))
	err := Each(p.Jobs, func(i int, job *Job) (err error) {
		mistakes[i], err = p.bind(job)
		return err
	})
	if err != nil {
		return err
	}
	p.Findings = slices.Concat(mistakes...)
	// A key covers those of the job's dependencies, which come before it.
	for _, job := range p.Jobs {
		if !job.bindsPatch() {
			for _, dependency := range job.DependsOn {
				job.Content.DependsOn[dependency.Provider.Name] = dependency.Key
			}
		}
		job.Key = job.Content.Key()
	}
	return nil
}

func (j *Job) bindsPatch() bool {
	return j.Provider.CI == nil && aboutPatch(j.Provider.Capability)
}

// aboutPatch is true of what a person says of a change, as against the workspace.
func aboutPatch(capability contracts.Capability) bool {
	return capability == contracts.Review || capability == contracts.Acceptance
}

func (p *Plan) bind(job *Job) (contracts.Findings, error) {
	job.Content = receipt.Content{Provider: job.Provider.Name, Protocol: providers.Protocol(job.Provider.Adapter)}
	bind := p.bindRun
	if job.bindsPatch() {
		bind = p.bindPatch
	}
	if err := bind(job); err != nil {
		return nil, err
	}
	job.Content.Workspace = job.Inputs.Hash()
	return p.checkPaths(job)
}

// bindPatch binds a person's word to the before and after of the files that the
// change touches, and to no wiring, so that it survives a rebase.
func (p *Plan) bindPatch(job *Job) error {
	changed, err := p.Changed()
	if err != nil {
		return err
	}
	if p.Base == nil || len(changed) == 0 {
		// One empty patch is like any other, so all that can be vouched for is the whole.
		job.Inputs = p.Workspace
		return nil
	}
	nothing, err := p.nothing()
	if err != nil {
		return err
	}
	before, err := nothing.With(p.Base, changed)
	if err != nil {
		return err
	}
	job.Content.Base = before.Hash()
	job.Inputs, err = nothing.With(p.Workspace, changed)
	return err
}

func (p *Plan) bindRun(job *Job) (err error) {
	provider, content := job.Provider, &job.Content
	content.Change, content.Definition, content.Setup = provider.Contract.Change, receipt.Encode(provider), Setup(provider)
	content.Services, content.DependsOn = map[string]receipt.Digest{}, map[string]receipt.Key{}
	for _, s := range service.Of(provider) {
		content.Services[s.Name] = receipt.Sum("service/1", s)
	}
	if job.selection, err = p.selection(provider); err != nil {
		return err
	}
	if job.Inputs, err = p.Tree.Select(job.selection); err != nil {
		return err
	}
	if err := p.bindBase(job); err != nil {
		return err
	}
	return p.bindRepositories(job)
}

func (p *Plan) bindBase(job *Job) error {
	if !providers.NeedsBase(job.Provider) {
		return nil
	}
	if p.Base == nil {
		job.Obstacle = gate.Obstacle{
			Reason: "it compares the change with its base, and there is none",
			Next:   "work on a branch off the target, or pass --base REV",
		}
		return nil
	}
	before, err := p.Base.Select(job.selection)
	if err == nil {
		job.Content.Base = before.Hash()
	}
	return err
}

// bindRepositories binds the other checkouts that a provider reads, as they are on disk.
func (p *Plan) bindRepositories(job *Job) (err error) {
	provider := job.Provider
	trees := map[string]*tree.Tree{contracts.RootRepository: p.Tree}
	job.Content.Repositories, job.Copies = map[string]string{}, map[string]string{}
	for _, id := range OtherRepositories(provider) {
		path := provider.Contract.Repositories[id].Path
		if trees[id], err = p.request.OtherRepository(path); err != nil {
			job.Obstacle = gate.Obstacle{Reason: fmt.Sprintf("repository %s cannot be read: %v", id, err), Next: "check it out at " + path}
			return nil
		}
		job.Content.Repositories[id] = trees[id].Hash()
	}
	for id, file := range provider.Copies {
		entry, exists, err := trees[id].Lookup(file)
		if err != nil {
			return err
		}
		// Only the copy matters, not the rest of its repository.
		job.Content.Repositories[id] = ""
		if exists {
			job.Copies[id] = entry.ID.String()
			job.Content.Repositories[id] = job.Copies[id]
		}
	}
	return nil
}

// OtherRepositories lists the ids of the repositories, apart from this one, that a provider reads.
func OtherRepositories(p *contracts.Provider) []string {
	if len(p.Copies) == 0 {
		return p.RepositoriesRead()
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.Copies)), func(id string) bool { return id == contracts.RootRepository })
}

// Reverted is the subject with the change's non-test files put back to the base.
func (p *Plan) Reverted(job *Job) (*tree.Tree, error) {
	changed, err := p.Changed()
	if err != nil {
		return nil, err
	}
	return p.Tree.With(p.Base, slices.DeleteFunc(changed, func(file string) bool {
		return providers.IsTestFile(job.Provider, file) || !job.Binds(file)
	}))
}

// Environment asks for the description of this machine that a job's receipts are matched with.
func (p *Plan) Environment(job *Job, where receipt.Location) environment.Request {
	r := environment.Request{
		Provider: job.Provider, Setup: job.Content.Setup, Files: p.Tree, Clean: where == receipt.Checkout, Salt: string(job.Key),
		Submodules: p.submodules(job),
	}
	for _, ancestor := range job.Ancestors() {
		if gate.ComparesEnvironments(ancestor.Provider, gate.Mode{}) {
			r.Dependencies = append(r.Dependencies, ancestor.Provider)
		}
	}
	return r
}

// MovedRepositories names the other repositories that are no longer as the job was bound to them.
func (p *Plan) MovedRepositories(job *Job) ([]string, error) {
	again := *job
	err := p.bindRepositories(&again)
	var moved []string
	for _, id := range OtherRepositories(job.Provider) {
		if again.Content.Repositories[id] != job.Content.Repositories[id] {
			moved = append(moved, "repository "+id)
		}
	}
	return moved, err
}

package plan

import (
	"bytes"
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

// bindAll works out what each job's evidence holds for.
func (p *Plan) bindAll() error {
	mistakes, err := Map(p.Jobs, p.bind)
	if err != nil {
		return err
	}
	p.Findings = append(p.Findings, slices.Concat(mistakes...)...)
	// A key covers those of the job's dependencies, which come before it.
	for _, job := range p.Jobs {
		job.workspace = job.digestWorkspace()
		if !job.bindsPatch() {
			for _, dependency := range job.DependsOn {
				job.Content.DependsOn[dependency.Provider.Name] = job.keyOf(dependency)
			}
		}
		if job.IsStated() {
			job.Key = job.Content.Key()
		} else {
			job.Key = receipt.RunKey{Execution: job.Content.Execution()}.Key()
		}
	}
	return nil
}

// keyOf is what a job's content holds of a dependency. A run has the dependency's
// files in its footprint. A statement has no footprint, and so binds them here.
func (j *Job) keyOf(dependency *Job) receipt.Key {
	switch {
	case j.IsStated() && !dependency.IsStated():
		return receipt.Key(receipt.Sum("dependency/1", dependency.Key, dependency.workspace))
	case !j.IsStated() && dependency.IsStated():
		return "" // It leaves nothing that a run could read.
	}
	return dependency.Key
}

func (p *Plan) bind(job *Job) (contracts.Findings, error) {
	provider := job.Provider
	job.Content.Protocol = providers.Protocol(provider.Adapter)
	bind := p.bindFiles
	if job.bindsPatch() {
		bind = p.bindPatch
	}
	if err := bind(job); err != nil {
		return nil, err
	}
	switch {
	case job.bindsPatch():
		job.Content.Provider = provider.Name
		job.Content.Workspace = job.Inputs.Hash()
	case job.IsStated():
		job.Content.Provider = provider.Name
		job.Content.Workspace = job.Inputs.Hash()
		job.Content.Change = provider.Contract.Change
		job.Content.Definition = receipt.Encode(provider)
	default:
		job.Content.Definition = receipt.Encode(job.execution())
		if p.asksForChange(provider) {
			job.Content.Change = provider.Contract.Change
		}
	}
	return p.checkPaths(job)
}

// execution is the provider's, with one spelling for settings that run alike.
func (j *Job) execution() contracts.Execution {
	e := j.Provider.Execution
	if e.Adapter == contracts.TestDiscoveryAdapter {
		e.Adapter = contracts.CommandAdapter
	}
	e.CleanCheckout = nil
	if j.InWorkTree {
		e.CleanCheckout = new(false)
	}
	return e
}

// The variables that tell a command which change it runs for.
const (
	ChangeVariable       = "FOUNDATION_CHANGE_ID"
	RepositoriesVariable = "FOUNDATION_REPOSITORIES_FILE"
)

// asksForChange reports whether a packet's provider needs to be told its change, going by its
// definition and the scripts that it names. Any other is not told, and so can share its runs.
func (p *Plan) asksForChange(provider *contracts.Provider) bool {
	if provider.Contract.Change == "" {
		return false
	}
	mentions := func(text []byte) bool {
		return bytes.Contains(text, []byte(ChangeVariable)) || bytes.Contains(text, []byte(RepositoriesVariable))
	}
	if len(provider.Contract.Repositories) > 0 || mentions(receipt.Encode(provider.Execution)) {
		return true
	}
	files, _, _ := p.namedBy(provider) // The selection has met any error already.
	return slices.ContainsFunc(files, func(file string) bool {
		text, _ := p.Tree.ReadFile(file) // A pattern is no file.
		return mentions(text)
	})
}

// bindFiles binds a job to its inputs, its setup and services, the base and other repositories.
func (p *Plan) bindFiles(job *Job) (err error) {
	provider, content := job.Provider, &job.Content
	content.Setup = Setup(provider)
	content.Services = map[string]receipt.Digest{}
	content.DependsOn = map[string]receipt.Key{}
	for _, s := range service.Of(provider) {
		content.Services[s.Name] = receipt.Sum("service/1", s)
	}
	job.selection, err = p.selection(provider)
	if err != nil {
		return err
	}
	job.Inputs, err = p.Tree.Select(job.selection)
	if err != nil {
		return err
	}
	if err := p.bindBase(job); err != nil {
		return err
	}
	return p.bindRepositories(job)
}

var noBase = gate.Obstacle{
	Reason: "it compares the change with its base, and there is none",
	Next:   "work on a branch off the target, or pass --base REV",
}

func (p *Plan) bindBase(job *Job) error {
	if job.Provider.Adapter == contracts.MutateAdapter {
		return p.bindMutated(job)
	}
	if !providers.NeedsBase(job.Provider) {
		return nil
	}
	if p.Base == nil {
		job.Obstacle = noBase
		return nil
	}
	before, err := p.Base.Select(job.selection)
	if err != nil {
		return err
	}
	job.Content.Base = before.Hash()
	changes, err := tree.Diff(before, job.Inputs)
	var changed []string
	for _, change := range changes {
		changed = append(changed, change.Path)
	}
	job.nothingToRevert = providers.NothingToRevert(job.Provider, changed)
	return err
}

// bindRepositories binds the other checkouts that a provider reads, as they are on disk.
func (p *Plan) bindRepositories(job *Job) (err error) {
	provider := job.Provider
	trees := map[string]*tree.Tree{contracts.RootRepository: p.Tree}
	job.Content.Repositories, job.Copies = map[string]string{}, map[string]string{}
	for _, id := range OtherRepositories(provider) {
		path := provider.Contract.Repositories[id].Path
		trees[id], err = p.request.OtherRepository(path)
		if err != nil {
			job.Obstacle = gate.Obstacle{
				Reason: fmt.Sprintf("repository %s cannot be read: %v", id, err), Next: "check it out at " + path,
			}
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
	ids := slices.Sorted(maps.Keys(p.Copies))
	return slices.DeleteFunc(ids, func(id string) bool { return id == contracts.RootRepository })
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
func (p *Plan) Environment(job *Job) environment.Request {
	r := environment.Request{
		Provider: job.Provider, Setup: job.Content.Setup, Files: p.Tree, Clean: !job.InWorkTree, Salt: job.salt(),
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

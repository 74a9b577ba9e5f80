package plan

import (
	"path"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/decide/judge"
	"claude-foundation/internal/evidence/lookup"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/repo/footprint"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/mutate/mutant"
	"claude-foundation/providers"
)

// Job is one provider, bound to the subject.
type Job struct {
	Provider  *contracts.Provider
	Served    *Served
	DependsOn []*Job
	// HasDependents is true if another job of the plan depends on this one.
	HasDependents bool
	// InWorkTree is true if it runs in the user's work tree, and not in a clean checkout.
	InWorkTree bool
	// Advisory is true if it blocks nothing.
	Advisory bool
	// Mutated are the changed lines, for a built-in mutation provider.
	Mutated []mutant.File

	// Content is what is executed or, if the job [Job.IsStated], what the statement is about.
	Content receipt.Content
	// Key finds its receipts, or the footprints of its runs.
	Key receipt.Key
	// Inputs are the files that it is bound to where no footprint says better.
	Inputs *tree.Tree
	// Copies has the id of each contract copy that exists, by repository.
	Copies map[string]string
	// Obstacle, if set, is why the job cannot be bound, and so cannot run.
	Obstacle gate.Obstacle

	// workspace digests Inputs, with those of all that the job depends on.
	workspace string
	selection tree.Selection
	matcher   func() func(file string) bool
	groups    []*group

	nothingToRevert bool
}

// Label names the job's provider across contracts.
func (j *Job) Label() string { return receipt.Label(j.Provider.Contract.Change, j.Provider.Name) }

// IsStated is true if a person or a CI system gives the job's evidence, and no run does.
func (j *Job) IsStated() bool { return j.Provider.Adapter == contracts.ExternalAdapter }

// Ancestors are the jobs that this one depends on, directly or not.
func (j *Job) Ancestors() []*Job {
	all, seen := []*Job{j}, map[*Job]bool{}
	for i := 0; i < len(all); i++ {
		for _, further := range all[i].DependsOn {
			if !seen[further] {
				seen[further] = true
				all = append(all, further)
			}
		}
	}
	return all[1:]
}

// WholeBinds reports whether a file matters to a run that is bound to the whole workspace.
func (j *Job) WholeBinds(file string) bool {
	return j.Binds(file) || slices.ContainsFunc(j.Ancestors(), func(ancestor *Job) bool { return ancestor.Binds(file) })
}

// Notices reports whether a change makes a run of the job with this footprint stale.
func (j *Job) Notices(paths footprint.Footprint, change tree.Change) bool {
	return paths.Notices(change) || paths.Whole != "" && j.WholeBinds(change.Path)
}

// Question is what the job's runs are judged for.
func (j *Job) Question(excused []string) judge.Question {
	return judge.Question{
		Job: providers.Job{
			Provider: j.Provider, Claims: j.Served.Claims, Excused: excused, Copies: j.Copies,
			NothingToRevert: j.nothingToRevert,
		},
		Effects: j.Served.Effects,
	}
}

// Query finds the job's runs that count for the subject.
func (p *Plan) Query(job *Job) lookup.Query {
	return lookup.Query{
		Provider: job.Provider, Execution: path.Base(string(job.Key)), Tree: p.Tree, Workspace: job.workspace,
	}
}

// digestWorkspace digests the job's inputs, with those of its dependencies, which must have their own digests already.
func (j *Job) digestWorkspace() string {
	if len(j.DependsOn) == 0 {
		return j.Inputs.Hash()
	}
	all := []string{j.Inputs.Hash()}
	for _, dependency := range j.DependsOn {
		all = append(all, dependency.workspace)
	}
	return string(receipt.Sum("workspaces/1", all))
}

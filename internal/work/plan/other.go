package plan

import (
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/lookup"
	"claude-foundation/internal/repo/tree"
)

// On plans the same executions for another tree, such as the base: some jobs, and all that they depend on.
// [Plan.Job] finds each one's counterpart by its provider.
func (p *Plan) On(other *tree.Tree, jobs ...*Job) (*Plan, error) {
	on := &Plan{
		Tree: other, Base: p.Base, request: p.request, outputs: p.outputs, declaredSubmodules: p.declaredSubmodules,
		jobs: map[*contracts.Provider]*Job{},
	}
	wanted := slices.Clone(jobs)
	for _, job := range jobs {
		wanted = append(wanted, job.Ancestors()...)
	}
	for _, job := range p.Jobs {
		if !slices.Contains(wanted, job) {
			continue
		}
		twin := *job
		twin.DependsOn = nil
		for _, dependency := range job.DependsOn {
			twin.DependsOn = append(twin.DependsOn, on.jobs[dependency.Provider])
		}
		inputs, err := other.Select(job.selection)
		if err != nil {
			return nil, err
		}
		twin.Inputs = inputs
		twin.workspace = twin.digestWorkspace()
		on.jobs[job.Provider] = &twin
		on.Jobs = append(on.Jobs, &twin)
	}
	return on, nil
}

// QueryOn finds the job's runs that count for another tree.
func (p *Plan) QueryOn(job *Job, other *tree.Tree) (lookup.Query, error) {
	on, err := p.On(other, job)
	if err != nil {
		return lookup.Query{}, err
	}
	return on.Query(on.Job(job.Provider)), nil
}

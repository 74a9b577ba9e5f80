package prove

import (
	"cmp"
	"context"
	"slices"

	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/compare"
	"claude-foundation/internal/work/plan"
	"claude-foundation/internal/work/run"
)

// compareTests makes the runs on other trees that compare the change's tests with its base's.
func (p *proof) compareTests(ctx context.Context) error {
	for p.wantsComparison() {
		if err := p.runBatch(ctx, p.nextBatch()); err != nil {
			return err
		}
	}
	return nil
}

func (p *proof) wantsComparison() bool { return len(p.nextBatch().jobs) > 0 }

// trial is a run of a job on another tree.
type trial struct {
	job  *plan.Job
	tree tree.ID
}

// batch is the runs to make on one tree.
type batch struct {
	compare.Wanted
	jobs []*plan.Job
	of   map[*plan.Job]compare.Wanted
}

// nextBatch finds the runs that are due on the first tree that lacks any. What they show decides which come after.
func (p *proof) nextBatch() batch {
	b := batch{of: map[*plan.Job]compare.Wanted{}}
	for i, job := range p.c.Plan.Jobs {
		all := p.evidence.Of[job].Compared.Wanted
		if len(all) == 0 || !p.decision.Providers[i].Runnable || !isAsked(p.c.Plan, p.decision, job) {
			continue
		}
		for _, wanted := range all {
			due := (!wanted.Stored || p.options.Force) && !p.tried[trial{job, wanted.Tree.ID()}]
			if due && (b.Tree == nil || b.Tree.ID() == wanted.Tree.ID()) {
				b.Wanted = wanted
				b.of[job] = wanted
				b.jobs = append(b.jobs, job)
			}
		}
	}
	return b
}

// isAsked reports whether a decision is about a job, or about one that depends on it.
func isAsked(p *plan.Plan, d gate.Decision, job *plan.Job) bool {
	return len(d.Only) == 0 || slices.ContainsFunc(p.Jobs, func(named *plan.Job) bool {
		return slices.Contains(d.Only, named.Label()) && (named == job || slices.Contains(named.Ancestors(), job))
	})
}

func (p *proof) runBatch(ctx context.Context, b batch) (err error) {
	for _, job := range b.jobs {
		p.tried[trial{job, b.Tree.ID()}] = true
	}
	config := p.config
	config.Plan, err = p.c.Plan.On(b.Tree, b.jobs...)
	if err != nil {
		return err
	}
	config.Purpose = string(b.Purpose)
	config.Work = nil
	config.FailFast = false
	if b.Purpose == compare.OnBase {
		config.Head = cmp.Or(config.Base, config.Head)
	}
	states := p.decision.ByLabel()
	var tasks []run.Task
	for _, job := range config.Plan.Jobs {
		task := run.Task{Job: job, Need: run.Met}
		if wanted, due := b.of[p.c.Plan.Job(job.Provider)]; due {
			task.Need, task.Known = run.Due, wanted.Known
		} else if states[job.Label()].Runnable {
			task.Need = run.Outputs
		}
		tasks = append(tasks, task)
	}
	_, err = p.run(ctx, config, tasks)
	return err
}

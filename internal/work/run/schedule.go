package run

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"claude-foundation/internal/decide/judge"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/repo/footprint"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
)

// progress is how a task ended, known once done is closed.
type progress struct {
	done   chan struct{}
	passed bool
	made   made
}

// made is what the jobs that depend on a run need to know of it.
type made struct {
	// footprint is all that its outputs depend on.
	footprint footprint.Footprint
	written   []string
}

func (r *runner) schedule(parent context.Context, tasks []Task) error {
	all := make(map[*plan.Job]*progress, len(tasks))
	for _, task := range tasks {
		all[task.Job] = &progress{done: make(chan struct{})}
	}
	group, ctx := errgroup.WithContext(parent)
	for _, task := range tasks {
		own := all[task.Job]
		own.passed = task.Need == Met
		if task.Need == Outputs {
			own.made, own.passed = r.outputsInPlace(ctx, task.Job)
		}
		if own.passed || task.Need == Unmet {
			close(own.done)
			continue
		}
		r.report(Event{Kind: Queued, Name: task.Job.Label()})
		group.Go(func() error {
			defer close(own.done)
			return r.afterDependencies(ctx, task, all)
		})
	}
	err := group.Wait()
	if parent.Err() != nil {
		return parent.Err()
	}
	return err
}

// afterDependencies waits for all that a task depends on, and proves it if they passed.
func (r *runner) afterDependencies(ctx context.Context, task Task, all map[*plan.Job]*progress) (err error) {
	var before []made
	for _, dependency := range task.Job.Ancestors() {
		<-all[dependency].done
		if !all[dependency].passed {
			r.report(Event{Kind: Skipped, Name: task.Job.Label(), Detail: dependency.Provider.Name + " has not passed"})
			return nil
		}
		before = append(before, all[dependency].made)
	}
	own := all[task.Job]
	own.made, own.passed, err = r.prove(ctx, task, before)
	if err != nil && ctx.Err() != nil {
		r.report(Event{Kind: Skipped, Name: task.Job.Label(), Detail: "stopped"})
	}
	if err == nil && !own.passed && r.FailFast && !task.Job.Advisory {
		return errFailedFast
	}
	return err
}

// result is a run of an execution, as its providers get it.
type result struct {
	made
	pointer store.Pointer
	run     *receipt.Run
	seen    receipt.Seen
	// reused is true if another process made it while this one waited.
	reused bool
}

// prove has the job's execution run, once for all the providers that share it, and says whether the job passed.
func (r *runner) prove(ctx context.Context, task Task, before []made) (made, bool, error) {
	job := task.Job
	r.mu.Lock()
	if r.started[job.Key] == nil {
		r.started[job.Key] = sync.OnceValues(func() (*result, error) { return r.runOrReuse(ctx, task, before) })
	}
	execute := r.started[job.Key]
	r.mu.Unlock()
	got, err := execute()
	if err != nil {
		return made{}, false, err
	}
	verdict := judge.Ask(job.Question(r.Excused), got.seen).Verdict
	overall := verdict.Overall()
	if got.reused {
		r.report(Event{Kind: Reused, Name: job.Label()})
		return got.made, overall.Status == providers.Pass, nil
	}
	if r.Purpose == "" {
		r.Store.Remember(job.Label(), got.pointer, got.run.DurationMs)
	}
	shown := overall
	if len(verdict.Excused) > 0 {
		shown.Status = providers.Fail // Whether its waiver holds is for the gate to say.
	}
	r.mu.Lock()
	r.ran = append(r.ran, job)
	r.mu.Unlock()
	r.report(Event{
		Kind: Finished, Name: job.Label(), Result: shown, Tests: verdict.Tests, Units: got.run.UnitCounts,
		Duration: milliseconds(got.run.DurationMs),
	})
	return got.made, overall.Status == providers.Pass, nil
}

// runOrReuse runs a job under its locks, unless another process has passed it meanwhile.
func (r *runner) runOrReuse(ctx context.Context, task Task, before []made) (*result, error) {
	job := task.Job
	release, err := r.acquire(ctx, job.Label(), r.jobLocks(job))
	if err != nil {
		return nil, err
	}
	defer release()
	earlier, err := r.earlierRuns(ctx, job)
	if err != nil {
		return nil, err
	}
	if newer := earlier.passSince(task.Known); newer != nil && !r.Force && !r.hasDependents(job) {
		if seen, err := r.Finder.Seen(newer); err == nil {
			return &result{run: newer, seen: seen, reused: true}, nil
		}
	}
	r.forgetOutputs(job)
	a := &attempt{runner: r, task: task, job: job, dir: r.workdirOf(job), before: before, earlier: earlier}
	got, err := a.make(ctx)
	if err == nil && got.run.Passed && job.HasDependents && (job.InWorkTree || a.stash()) {
		r.noteOutputs(job, got.pointer.ID)
	}
	return got, err
}

// hasDependents reports whether some job needs the outputs of this one, or of one that shares its run.
func (r *runner) hasDependents(job *plan.Job) bool {
	return slices.ContainsFunc(r.Plan.Jobs, func(other *plan.Job) bool { return other.Key == job.Key && other.HasDependents })
}

func milliseconds(n int64) time.Duration { return time.Duration(n) * time.Millisecond }

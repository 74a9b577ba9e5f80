package run

import (
	"context"

	"golang.org/x/sync/errgroup"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
)

// promise is whether a task passed, known once done is closed.
type promise struct {
	done   chan struct{}
	passed bool
}

func (r *runner) schedule(parent context.Context, tasks []Task) error {
	promises := make(map[*plan.Job]*promise, len(tasks))
	for _, task := range tasks {
		promises[task.Job] = &promise{done: make(chan struct{})}
	}
	group, ctx := errgroup.WithContext(parent)
	for _, task := range tasks {
		own := promises[task.Job]
		if task.Need == Unmet || task.Need == Met || task.Need == Outputs && r.hasOutputs(ctx, task.Job) {
			own.passed = task.Need != Unmet
			close(own.done)
			continue
		}
		r.report(Event{Kind: Queued, Name: task.Job.Label()})
		group.Go(func() (err error) {
			defer close(own.done)
			for _, dependency := range task.Job.Ancestors() {
				if <-promises[dependency].done; !promises[dependency].passed {
					r.report(Event{Kind: Skipped, Name: task.Job.Label(), Detail: dependency.Provider.Name + " has not passed"})
					return nil
				}
			}
			own.passed, err = r.prove(ctx, task.Job)
			if err != nil && ctx.Err() != nil {
				r.report(Event{Kind: Skipped, Name: task.Job.Label(), Detail: "stopped"})
			}
			if err == nil && !own.passed && r.FailFast {
				return errFailedFast
			}
			return err
		})
	}
	err := group.Wait()
	if parent.Err() != nil {
		return parent.Err()
	}
	return err
}

// prove runs one job under its locks, unless it turns out to be proven already.
func (r *runner) prove(ctx context.Context, job *plan.Job) (passed bool, err error) {
	release, err := r.acquire(ctx, job.Label(), r.jobLocks(job))
	if err != nil {
		return false, err
	}
	defer release()
	past, err := r.Past(ctx, job)
	if err != nil {
		return false, err
	}
	if !past.Due && !r.Force && (!job.HasDependents || r.hasOutputs(ctx, job)) {
		r.report(Event{Kind: Reused, Name: job.Label()})
		return true, nil
	}

	r.home.forgetOutputs(job)
	made, err := r.receipt(ctx, job, past)
	if err != nil {
		return false, err
	}
	if err := r.file(job, made); err != nil {
		return false, err
	}
	result := made.Verdict.Overall()
	if passed = result.Status == providers.Pass; passed && job.HasDependents {
		r.home.noteOutputs(job, made.Environment)
	}
	r.report(Event{Kind: Finished, Name: job.Label(), Result: result, Tests: made.Verdict.Tests, Duration: milliseconds(made.DurationMs)})
	return passed, nil
}

func (r *runner) file(job *plan.Job, made *receipt.Receipt) error {
	envelope, err := r.Signer.Seal(made)
	if err != nil {
		return err
	}
	r.Memo.Sealed(r.Signer, envelope)
	if _, err := r.Store.Add(made, envelope); err != nil {
		return err
	}
	if tests := made.Verdict.Tests; tests != nil && made.AllPassed() {
		if err := r.NotePassing(job, tests.Passed); err != nil {
			return err
		}
	}
	_ = r.Trees.Keep(job.Inputs, r.Head) // Without it, a stale receipt only names no file.
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ran = append(r.ran, job)
	return nil
}

func (r *runner) report(e Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Report(e)
}

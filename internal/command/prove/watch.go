package prove

import (
	"context"
	"errors"
	"maps"
	"time"

	"claude-foundation/internal/command/check"
	"claude-foundation/internal/evidence/receipt"
)

const (
	pollTime = 200 * time.Millisecond
	// mostDisturbed is how many runs in a row may see files change before the
	// watch stops answering that with another run. An edit made meanwhile looks
	// just like a provider that writes into the tree, and that must not loop.
	mostDisturbed = 3
)

// Watcher proves the work tree each time that it changes.
type Watcher struct {
	// Examine builds the case from a newly opened project, so that commits and branch switches are seen.
	Examine func(*check.Project) (*check.Case, error)
	// Prove calls [Prove] with the options that it is given, and shows the decision.
	Prove func(*check.Case, Options) error
	// Idle is told that a round is over, why it could not be judged if so, and
	// whether changes made during it are left for the next edit.
	Idle func(fault error, keepsChanging bool)
}

// snapshot is what a look at the work tree finds, as far as a proof depends on it.
type snapshot struct {
	// jobs digests the inputs of each provider, and all everything that a decision reads.
	jobs  map[string]receipt.Digest
	all   receipt.Digest
	fault error
}

// Watch runs until its context ends. A mistake in how it was called ends it at
// once; one in the contracts is shown, and waited out.
func (w Watcher) Watch(ctx context.Context, dir string, o Options) error {
	var tried map[string]receipt.Digest
	for round, disturbed := 0, 0; ; round++ {
		before := w.look(ctx, dir, func(c *check.Case, now snapshot) error {
			// What has had its run, and has not changed since, would only fail again.
			o.failedAlready = map[string]bool{}
			for label, inputs := range tried {
				o.failedAlready[label] = now.jobs[label] == inputs
			}
			return w.Prove(c, o)
		})
		if _, invalid := errors.AsType[*check.InvalidError](before.fault); round == 0 && before.fault != nil && !invalid {
			return before.fault
		}
		after := w.look(ctx, dir, nil)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if before.fault == nil {
			o.Force, tried = false, before.jobs
			maps.DeleteFunc(tried, func(label string, inputs receipt.Digest) bool { return after.jobs[label] != inputs })
		}
		if disturbed++; after.all == before.all {
			disturbed = 0
		}
		keepsChanging, shown := disturbed >= mostDisturbed, before.all
		if keepsChanging {
			shown = after.all
		}
		w.Idle(before.fault, keepsChanging)
		if err := w.await(ctx, dir, shown); err != nil {
			return err
		}
	}
}

// await returns once the tree differs from what was shown and holds still, as after a save of many files.
func (w Watcher) await(ctx context.Context, dir string, shown receipt.Digest) error {
	for last, pause, moved := shown, pollTime, false; ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		began := time.Now()
		now := w.look(ctx, dir, nil).all
		if moved = moved || now != shown; moved && now == last {
			return nil
		}
		// However large the tree, looking takes a small part of the time.
		last, pause = now, min(max(pollTime, 9*time.Since(began)), 10*pollTime)
	}
}

// look reads the work tree afresh, and passes its case to act, if there is one.
func (w Watcher) look(ctx context.Context, dir string, act func(*check.Case, snapshot) error) snapshot {
	p, err := check.Open(dir)
	if err != nil {
		return faulty(err)
	}
	defer p.Close()
	c, err := w.Examine(p)
	if err != nil {
		return faulty(err)
	}
	s := snapshot{jobs: map[string]receipt.Digest{}}
	for _, job := range c.Plan.Jobs {
		var local map[string]string
		if len(job.Provider.LocalInputs) > 0 {
			described, _ := c.Project.Host.Describe(ctx, c.Plan.Environment(job)) // The proof will report a fault.
			local = described.LocalInputs
		}
		s.jobs[job.Label()] = receipt.Sum("watch/job", job.Key, c.Plan.Query(job).Workspace, job.Provider, local, job.Served.Digest())
	}
	parts := []any{s.jobs, c.Plan.Tree.ID().String(), c.Subject.Head, c.Subject.Baseline, c.Scope.NotJudged, c.Findings, c.Policy}
	for _, contract := range c.Contracts() {
		parts = append(parts, contract.Claims, contract.Waivers)
	}
	if s.all = receipt.Sum("watch/all", parts...); act != nil {
		s.fault = act(c, s)
	}
	return s
}

func faulty(err error) snapshot {
	invalid, _ := errors.AsType[*check.InvalidError](err)
	return snapshot{all: receipt.Sum("watch/fault", err.Error(), invalid), fault: err}
}

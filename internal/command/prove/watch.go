package prove

import (
	"context"
	"errors"
	"slices"
	"time"

	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
)

const (
	pollTime = 200 * time.Millisecond
	// mostDisturbed is how many rounds in a row may see files change, where a provider runs in
	// the work tree. That provider may be the one that writes, and the watch must not loop.
	mostDisturbed = 3
)

// Watcher proves the work tree each time that it changes.
type Watcher struct {
	// Examine builds the case from a newly opened project, so that commits and branch switches are seen.
	Examine func(*check.Project) (*check.Case, error)
	// Prove calls [Prove] with what it is given, and shows the decision.
	Prove func(context.Context, *check.Case, Options) error
	// Idle is told that a round is over, why it could not be judged if so, and
	// whether changes made during it are left for the next edit.
	Idle func(fault error, keepsChanging bool)
}

// Watch runs until its context ends. A mistake in how it was called ends it at
// once; one in the contracts is shown, and it waits for the next edit.
func (w Watcher) Watch(ctx context.Context, dir string, o Options) error {
	for round, disturbed := 0, 0; ; round++ {
		var inWorkTree bool
		shown, fault := w.look(ctx, dir, func(c *check.Case) error {
			inWorkTree = len(c.Plan.InWorkTree()) > 0
			return w.proveWhileUseful(ctx, dir, c, o)
		})
		_, invalid := errors.AsType[*check.InvalidError](fault)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(fault, errOutdated):
			continue
		case fault == nil:
			o.Force = false
			o.keepFailures = true
		case round == 0 && !invalid:
			return fault
		}
		now, _ := w.look(ctx, dir, nil)
		disturbed++
		if !inWorkTree || now == shown {
			disturbed = 0
		}
		if disturbed >= mostDisturbed {
			shown = now
		}
		w.Idle(fault, disturbed >= mostDisturbed)
		if err := w.awaitEdit(ctx, dir, shown); err != nil {
			return err
		}
	}
}

// awaitEdit returns once the work tree differs from what was shown and has stopped changing.
func (w Watcher) awaitEdit(ctx context.Context, dir string, shown receipt.Digest) error {
	last, moved := shown, false
	return poll(ctx, func() bool {
		now, _ := w.look(ctx, dir, nil)
		still := now == last
		last = now
		moved = moved || now != shown
		return moved && still
	})
}

// poll asks until the answer is true. However large the tree, asking takes a small part of the time.
func poll(ctx context.Context, done func() bool) error {
	for pause := pollTime; ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		began := time.Now()
		if done() {
			return nil
		}
		pause = min(max(pollTime, 9*time.Since(began)), 10*pollTime)
	}
}

// look reads the work tree afresh, and digests all that a decision would read of it.
// It passes the case to act, if there is one.
func (w Watcher) look(ctx context.Context, dir string, act func(*check.Case) error) (receipt.Digest, error) {
	p, err := check.Open(dir)
	if err != nil {
		return digestOfFault(err), err
	}
	defer p.Close()
	c, err := w.Examine(p)
	if err != nil {
		return digestOfFault(err), err
	}
	digest := receipt.Sum("watch", c.Plan.Tree.ID().String(), executions(ctx, c), c.Subject.Head, c.Subject.Baseline,
		c.Scope.NotJudged, c.Findings, c.Policy)
	if act != nil {
		err = act(c)
	}
	return digest, err
}

func digestOfFault(err error) receipt.Digest {
	invalid, _ := errors.AsType[*check.InvalidError](err)
	return receipt.Sum("watch/fault", err.Error(), invalid)
}

// executions digests, by label, what each job would execute and the local inputs that it would get.
func executions(ctx context.Context, c *check.Case) map[string]receipt.Digest {
	digests := map[string]receipt.Digest{}
	for _, job := range c.Plan.Jobs {
		var local map[string]string
		if len(job.Provider.LocalInputs) > 0 {
			described, _ := c.Project.Host.Describe(ctx, c.Plan.Environment(job)) // The proof will report a fault.
			local = described.LocalInputs
		}
		digests[job.Label()] = receipt.Sum("watch/job", job.Key, local)
	}
	return digests
}

// keepFailures takes the providers that would only fail again off those that are due, with their dependents.
func keepFailures(c *check.Case, evidence check.Evidence, decision gate.Decision) {
	states := decision.ByLabel()
	justFailed := func(job *plan.Job) bool {
		last := c.Project.Store.History(job.Label())
		return states[job.Label()].Status.Worse(providers.Stale) && slices.Contains(evidence.Of[job].IDs(), last.ID)
	}
	for _, job := range c.Plan.Jobs {
		if justFailed(job) || slices.ContainsFunc(job.Ancestors(), justFailed) {
			states[job.Label()].Due = false
		}
	}
}

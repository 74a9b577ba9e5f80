package prove

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"claude-foundation/internal/command/check"
	"claude-foundation/internal/evidence/lookup"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/repo/footprint"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/plan"
	"claude-foundation/internal/work/run"
)

var errOutdated = errors.New("the files have changed since the proof began")

// proveWhileUseful proves a case. It gives up with errOutdated once edits have
// made every run that is still to finish useless.
func (w Watcher) proveWhileUseful(ctx context.Context, dir string, c *check.Case, o Options) error {
	ctx, stop := context.WithCancelCause(ctx)
	proof := &runningProof{of: c, executions: executions(ctx, c), unfinished: map[string]bool{}}
	o.follow = proof.follow
	var watching sync.WaitGroup
	watching.Go(func() {
		_ = poll(ctx, func() bool {
			_, err := w.look(ctx, dir, func(now *check.Case) error { return proof.checkUseful(ctx, now) })
			return errors.Is(err, errOutdated)
		})
		stop(errOutdated)
	})
	err := w.Prove(ctx, c, o)
	stop(nil)
	watching.Wait()
	if err != nil && errors.Is(context.Cause(ctx), errOutdated) {
		return errOutdated
	}
	return err
}

// runningProof knows which providers a proof has still to finish.
type runningProof struct {
	of         *check.Case
	executions map[string]receipt.Digest

	mu sync.Mutex
	// unfinished is empty during setup, which is therefore never cut short.
	unfinished map[string]bool
}

func (p *runningProof) follow(e run.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e.Kind {
	case run.Queued:
		p.unfinished[e.Name] = true
	case run.Finished, run.Reused, run.Skipped:
		delete(p.unfinished, e.Name)
	}
}

// checkUseful gives errOutdated if no unfinished run is likely to count for the work tree as it is now.
func (p *runningProof) checkUseful(ctx context.Context, now *check.Case) error {
	p.mu.Lock()
	unfinished := maps.Clone(p.unfinished)
	p.mu.Unlock()
	changes, err := tree.Diff(p.of.Plan.Tree, now.Plan.Tree)
	if err != nil || len(unfinished) == 0 {
		return err
	}
	current := executions(ctx, now)
	for _, job := range p.of.Plan.Jobs {
		if !unfinished[job.Label()] {
			continue
		}
		// A provider in the work tree may have made the change itself.
		if job.InWorkTree || current[job.Label()] == p.executions[job.Label()] && !lastRunNotices(now, job, changes) {
			return nil
		}
	}
	return errOutdated
}

// lastRunNotices reports whether a change lies in the footprint of the job's last run or, with none, in its inputs.
func lastRunNotices(c *check.Case, job *plan.Job, changes []tree.Change) bool {
	if len(changes) == 0 {
		return false
	}
	paths := footprint.Footprint{Whole: "it has not run"}
	if last := c.Project.Store.History(job.Label()); last.Key.OfRuns() {
		sealed, err := trust.Unseal(c.Project.Records.Get(last.Key, last.ID))
		if err == nil && sealed.Run != nil {
			if seen, err := (lookup.Finder{Records: c.Project.Records}).Footprint(sealed.Run); err == nil {
				paths = seen
			}
		}
	}
	return slices.ContainsFunc(changes, func(change tree.Change) bool { return job.Notices(paths, change) })
}

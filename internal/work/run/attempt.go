package run

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/decide/judge"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/host/service"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
)

// attempt is one job on its way to a run.
type attempt struct {
	*runner
	task    Task
	job     *plan.Job
	dir     *workdir
	before  []made
	earlier earlier

	// sides are the checkouts of a job that compares the subject with another tree.
	sides map[providers.Side]*workdir
	seen  receipt.Seen
	// commands are all that have run on the subject. The last one gives the log and the artifacts.
	commands []*command
	outputs  []output
}

// make runs the job's commands, and stores what they showed.
func (a *attempt) make(ctx context.Context) (*result, error) {
	work, err := a.workTreeBefore()
	if err != nil {
		return nil, err
	}
	run := &receipt.Run{
		Content: a.job.Content, Environment: a.earlier.environment, Location: a.dir.location(),
		Tree: a.Plan.Tree.ID().String(), Clears: a.earlier.ids,
	}
	if copied, inCheckout := a.dir.localInputs[a.job]; inCheckout {
		run.Environment.LocalInputs = copied
	}
	if err := a.inSlot(ctx, run); err != nil {
		return nil, err
	}
	paths, err := a.footprint()
	if err != nil {
		return nil, err
	}
	if err := a.checkUnchanged(ctx, run, paths, work); err != nil {
		return nil, err
	}
	a.readCapture()
	a.noteLines()
	if !a.verdict().AllPassed() {
		a.seen.Lacked = a.lackedFiles()
	}
	a.deliverArtifacts()
	return a.store(run, paths)
}

// inSlot runs the job's commands, as one of those that may run at once.
func (a *attempt) inSlot(ctx context.Context, run *receipt.Run) error {
	if err := a.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer a.slots.Release(1)
	a.sides = map[providers.Side]*workdir{}
	defer func() {
		for _, side := range a.sides {
			side.release()
		}
	}()
	start := time.Now()
	units, err := a.offerUnits()
	if err != nil {
		return err
	}
	if failing := units.untouchedFailures(); len(failing) > 0 && a.Purpose == "" {
		a.report(Event{Kind: StillFailing, Name: a.job.Label(), Detail: gate.Few(failing, 3)})
	}
	err = a.round(ctx, units)
	// A test that has failed on these files must pass twice.
	if failed := a.earlier.failedTests(a.Excused); err == nil && len(failed) > 0 && a.mayPass() {
		for _, c := range slices.Backward(a.commands) {
			c.removeWrites(a.writtenByDependencies())
		}
		err = a.round(ctx, units.withoutPasses())
		if a.mayPass() {
			a.seen.Flaky = failed
		}
	}
	if stopped, is := errors.AsType[notStarted](err); is {
		a.seen = receipt.Seen{NotStarted: stopped.why}
		a.commands = nil
		a.outputs = []output{{receipt.LogName, stopped.log}}
		err = nil
	}
	run.StartedAt = start.UTC().Truncate(time.Millisecond)
	run.DurationMs = time.Since(start).Milliseconds()
	return err
}

// verdict judges what has been seen so far.
func (a *attempt) verdict() *receipt.Receipt {
	answer := judge.Ask(a.job.Question(a.Excused), a.seen)
	return &receipt.Receipt{Verdict: answer.Verdict, Effects: answer.Effects}
}

// mayPass is true if what has been seen is a pass, or would be one by other criteria, such as a lower floor.
func (a *attempt) mayPass() bool {
	wentWrong := func(o providers.Observation) bool {
		return o.Side == providers.OnSubject && (o.Exit != 0 || o.Aborted != "" || len(o.FailedTests()) > 0)
	}
	return !slices.ContainsFunc(a.seen.Steps, wentWrong) || a.verdict().Verdict.Overall().Status == providers.Pass
}

// notStarted is why a job's command could not be started, and the log that tells more.
type notStarted struct{ why, log string }

func (n notStarted) Error() string { return n.why }

func (d *workdir) setupFailure(job *plan.Job) error {
	if p := d.setups[job.Content.Setup.String()]; p.failure != "" {
		return notStarted{p.failure, p.request.Log}
	}
	return nil
}

// round runs the steps that the adapter asks for.
func (a *attempt) round(ctx context.Context, units *offer) error {
	if err := a.dir.setupFailure(a.job); err != nil {
		return err
	}
	running, err := a.startServices(ctx)
	if err != nil {
		return err
	}
	asked := a.job.Question(a.Excused).Job
	a.seen.Steps, a.outputs = nil, nil
	for {
		step, more := providers.Next(asked, a.seen.Steps)
		if !more {
			break
		}
		dir, err := a.workdirFor(ctx, step.On)
		if err != nil {
			return err
		}
		c, err := a.executeUnits(ctx, step, dir, running.Variables, units)
		if err != nil {
			return err
		}
		units = units.withoutPasses()
		a.seen.Steps = append(a.seen.Steps, c.seen)
		if step.On == providers.OnSubject {
			a.commands = append(a.commands, c)
			a.outputs = slices.Concat([]output{c.log}, c.kept, a.attachments(c))
		}
	}
	for _, log := range running.Logs {
		a.outputs = append(a.outputs, output{filepath.Base(log), log})
	}
	return nil
}

func (a *attempt) startServices(ctx context.Context) (service.Running, error) {
	if len(a.job.Provider.Services) > 0 || a.job.Provider.Readiness != nil {
		a.dir.noteWrites(nil, false)
	}
	running, err := a.dir.services.Need(ctx, a.job.Provider)
	if ctx.Err() != nil || err == nil {
		return running, ctx.Err()
	}
	stopped := notStarted{why: err.Error()}
	if len(running.Logs) > 0 {
		stopped.log = running.Logs[len(running.Logs)-1]
	}
	return running, stopped
}

// workdirFor is where a step runs. Each side of a comparison gets a checkout of its
// own, or what another provider left in the subject's could make the difference.
func (a *attempt) workdirFor(ctx context.Context, side providers.Side) (dir *workdir, err error) {
	if !providers.NeedsBase(a.job.Provider) {
		return a.dir, nil
	}
	if dir := a.sides[side]; dir != nil {
		return dir, nil
	}
	slot, files, commit := "head", a.Plan.Tree, a.Head
	switch side {
	case providers.OnBase:
		slot, files, commit = "base", a.Plan.Base, a.Base
	case providers.OnReverted:
		slot = "reverted"
		if files, err = a.Plan.Reverted(a.job); err != nil {
			return nil, err
		}
	}
	if dir, err = a.checkOut(ctx, slot, files, commit); err != nil {
		return nil, err
	}
	a.sides[side] = dir
	if err := a.prepare(ctx, dir, a.job); err != nil {
		return nil, err
	}
	return dir, dir.setupFailure(a.job)
}

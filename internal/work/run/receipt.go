package run

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
)

// untrackedListed bounds a receipt's list of untracked files.
const untrackedListed = 100

// receipt runs a job, and says what that showed.
func (r *runner) receipt(ctx context.Context, job *plan.Job, past Past) (*receipt.Receipt, error) {
	p := job.Provider
	made := &receipt.Receipt{
		Binding: job.Binding(), Adapter: p.Adapter, Execution: receipt.Harness, Location: r.home.location(),
		InputMode: p.InputMode, Clears: past.Clears,
	}
	for _, file := range r.Plan.Untracked {
		if len(made.Untracked) < untrackedListed && job.Binds(file) {
			made.Untracked = append(made.Untracked, file)
		}
	}
	var err error
	if made.Environment, err = r.describe(ctx, job); err != nil {
		return nil, err
	}
	if copied, inCheckout := r.home.localInputs[job]; inCheckout {
		made.Environment.LocalInputs = copied
	}

	a := &attempt{runner: r, job: job, past: past, lineage: append(job.Ancestors(), job), made: made, grounds: grounds{}}
	if err := a.inSlot(ctx); err != nil {
		return nil, err
	}
	if a.last != nil {
		a.judgeCapture()
	}
	if err := a.settle(ctx); err != nil {
		return nil, err
	}
	if made.Verdict.Overall().Status == providers.Error {
		// What setup installed may have been removed since.
		r.home.unstamp(setupStamp(job))
	}
	return made, a.keepArtifacts()
}

// attempt is one job on its way to a receipt.
type attempt struct {
	*runner
	job  *plan.Job
	past Past
	made *receipt.Receipt
	// lineage is the job and all that it depends on.
	lineage []*plan.Job

	grounds grounds
	turns   int
	// last is the last command that ran on the subject, and outputs the files to keep.
	last     *execution
	outputs  []output
	attached []string
}

// inSlot runs the job's commands, as one of those that may run at once.
func (a *attempt) inSlot(ctx context.Context) error {
	defer a.watcher.busy()()
	if err := a.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer a.slots.Release(1)
	defer func() {
		for _, g := range a.grounds {
			g.release()
		}
	}()

	start := time.Now()
	err := a.round(ctx)
	flaky := slices.DeleteFunc(slices.Clone(a.past.FailedTests), func(test string) bool { return slices.Contains(a.Excused, test) })
	if err == nil && len(flaky) > 0 && a.made.Verdict.Overall().Status == providers.Pass {
		if err = a.round(ctx); a.made.Verdict.Overall().Status == providers.Pass {
			a.markFlaky(flaky)
		}
	}
	if f, isFault := errors.AsType[fault](err); isFault {
		a.made.Verdict, a.last, a.outputs, err = providers.Uniform(a.job.Provider, f.Result), nil, []output{{receipt.LogName, f.log}}, nil
	}
	a.made.StartedAt, a.made.DurationMs = start.UTC().Truncate(time.Millisecond), time.Since(start).Milliseconds()
	return err
}

// round runs the steps that the adapter asks for, and has it judge them.
func (a *attempt) round(ctx context.Context) error {
	p := a.job.Provider
	if f, failed := a.home.setupFaults[a.job.Content.Setup.String()]; failed {
		return f
	}
	running, err := a.services.Need(ctx, p)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		f := fault{Result: providers.Blocked(providers.Error, err.Error(), "")}
		if len(running.Logs) > 0 {
			f.log = running.Logs[len(running.Logs)-1]
		}
		return f
	}

	asked := providers.Job{Provider: p, Excused: a.Excused, Copies: a.job.Copies, LastPassing: a.past.LastPassing}
	for _, claim := range a.job.Claims {
		asked.Claims = append(asked.Claims, claim.Claim)
	}
	var outcomes []providers.Observation
	for step, more := providers.Next(asked, nil); more; step, more = providers.Next(asked, outcomes) {
		e, err := a.take(ctx, step, running.Variables)
		if err != nil {
			return err
		}
		seen := providers.Observe(p.Execution, e.Outcome)
		if step.On == providers.OnSubject {
			a.attached = seen.Attachments
		}
		outcomes = append(outcomes, seen)
	}
	a.made.Verdict = providers.Judge(asked, outcomes)

	a.outputs = nil
	if a.last != nil {
		a.outputs = slices.Concat([]output{a.last.log}, a.last.kept, a.attachments())
	}
	for _, log := range running.Logs {
		a.outputs = append(a.outputs, output{filepath.Base(log), log})
	}
	return nil
}

func (a *attempt) take(ctx context.Context, step providers.Step, ports map[string]string) (*execution, error) {
	g, err := a.groundFor(ctx, a.job, step.On, a.grounds)
	if err != nil {
		return nil, err
	}
	if f, failed := g.setupFaults[a.job.Content.Setup.String()]; failed {
		return nil, f
	}
	a.turns++
	e, err := a.step(ctx, a.job, step, a.turns, g, ports)
	if err == nil && step.On == providers.OnSubject {
		a.last = e
	}
	return e, err
}

// markFlaky records that these tests have both failed and passed on this content.
func (a *attempt) markFlaky(tests []string) {
	a.made.Flaky = tests
	a.amend(func(result providers.Result) providers.Result {
		if result.Status == providers.Pass {
			result.Reason = "flaky: " + gate.Few(tests, 3) + " failed on this content before"
			if contracts.Partial.Below(result.Strength) {
				result.Strength = contracts.Partial
			}
		}
		return result
	})
}

// amend rewrites every result of the verdict.
func (a *attempt) amend(change func(providers.Result) providers.Result) {
	v := &a.made.Verdict
	for capability, result := range v.Capabilities {
		v.Capabilities[capability] = change(result)
	}
	for claim, result := range v.Claims {
		v.Claims[claim] = change(result)
	}
}

func milliseconds(n int64) time.Duration { return time.Duration(n) * time.Millisecond }

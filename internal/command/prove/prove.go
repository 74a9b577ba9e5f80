// Package prove checks, runs what the gate says is due, and checks again. It has
// no rule of its own for what may be reused.
package prove

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/command/gc"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/work/plan"
	"claude-foundation/internal/work/run"
	"claude-foundation/providers"
)

// Options say how to prove. The zero value is a plain, silent proof.
type Options struct {
	Mode gate.Mode
	// Force runs providers whose receipts are fresh.
	Force bool
	// Uncounted runs providers even if the policy will not count this user's receipts.
	Uncounted bool
	// Jobs is how many providers may run at once; zero means one for each processor.
	Jobs     int
	FailFast bool
	Report   func(run.Event)

	// spent, if set, says which jobs are not to run again for their own sake.
	spent func(*plan.Job) bool
}

// Prove runs what a case lacks, and gives the decision that follows.
func Prove(ctx context.Context, c *check.Case, o Options) (gate.Decision, error) {
	if o.Report == nil {
		o.Report = func(run.Event) {}
	}
	decision, err := c.Glance(ctx, o.Mode)
	if err != nil {
		return decision, err
	}
	for i, job := range c.Plan.Jobs {
		if state := &decision.Providers[i]; o.spent != nil && state.Status.Worse(providers.Stale) && o.spent(job) {
			state.Due = false
		}
	}
	tasks := Tasks(c, decision, o.Force)
	if len(tasks) == 0 {
		if slices.ContainsFunc(decision.Providers, func(state gate.ProviderState) bool { return state.Status != providers.Pass }) {
			decision, err = c.Decide(ctx, o.Mode)
		}
		return withUntracked(decision, c), err
	}
	keyring, own, err := c.Keyring()
	if err != nil {
		return decision, err
	}
	if _, trusted := keyring.Trusts(own, contracts.RoleRuns); !trusted {
		if !o.Uncounted {
			return withoutRunning(ctx, c, o.Mode)
		}
		o.Report(run.Event{Kind: run.Warned, Detail: gate.KeyUnlisted + ", so these receipts will not count\nnext: " + gate.UseListedKey})
	}
	config, err := configure(c, o)
	if err != nil {
		return decision, err
	}
	summary, err := run.Run(ctx, config, tasks)
	if err != nil {
		return decision, err
	}
	defer gc.NowAndThen(ctx, c.Project)
	if decision, err = c.Decide(ctx, o.Mode); err == nil && decision.Allowed && summary.Moved && c.Subject.Work != nil {
		// The files have moved on where no provider that ran was looking. Answer for them as they are now.
		if c, err = c.Again(); err == nil {
			decision, err = c.Decide(ctx, o.Mode)
		}
	}
	if err != nil {
		return decision, err
	}
	ran := map[string]bool{}
	for _, job := range summary.Ran {
		ran[job.Label()] = true
	}
	for i, state := range decision.Providers {
		decision.Providers[i].Ran = ran[state.Label()]
		decision.Providers[i].Reused = state.Reused && !ran[state.Label()]
	}
	return withUntracked(decision, c), nil
}

// withoutRunning is the decision for a user whose runs could not change it.
func withoutRunning(ctx context.Context, c *check.Case, mode gate.Mode) (gate.Decision, error) {
	d, err := c.Decide(ctx, mode)
	d.Findings = append(d.Findings, contracts.Finding{
		Level: contracts.Warning, Code: gate.CodeKeyUnlisted, Place: c.Policy.Place, Message: gate.KeyUnlisted + ", so nothing was run",
	})
	return d, err
}

// Tasks lists what has to run, with all that it depends on, dependencies first.
// The decision must be the case's own.
func Tasks(c *check.Case, decision gate.Decision, force bool) []run.Task {
	// Going backwards meets every job before those that it depends on.
	asked, needed := map[*plan.Job]bool{}, map[*plan.Job]bool{}
	var tasks []run.Task
	for i, job := range slices.Backward(c.Plan.Jobs) {
		state := decision.Providers[i]
		named := len(decision.Only) == 0 || slices.Contains(decision.Only, job.Label())
		due := state.Due && (named || asked[job]) || force && named && state.Runnable
		for _, dependency := range job.DependsOn {
			asked[dependency] = asked[dependency] || named || asked[job]
			needed[dependency] = needed[dependency] || due || needed[job]
		}
		switch {
		case due:
			tasks = append(tasks, run.Task{Job: job, Need: run.Due})
		case !needed[job]:
		case state.Runnable:
			tasks = append(tasks, run.Task{Job: job, Need: run.Outputs})
		case state.Status.Blocks():
			tasks = append(tasks, run.Task{Job: job, Need: run.Unmet})
		default:
			tasks = append(tasks, run.Task{Job: job, Need: run.Met})
		}
	}
	slices.Reverse(tasks)
	return tasks
}

func configure(c *check.Case, o Options) (run.Config, error) {
	signer, err := trust.OwnOrNew()
	if err != nil {
		return run.Config{}, err
	}
	keyring := trust.NewKeyring(c.Policy, signer).Remembering(c.Memo)
	config := run.Config{
		Repo: c.Repo, Trees: c.Trees, Store: c.Store, Host: c.Host, Signer: signer, Memo: c.Memo,
		Plan: c.Plan, Head: c.Subject.Head, Base: c.Subject.Base, Excused: gate.ExcusedTests(c.Waivers(keyring), time.Now()),
		Jobs: cmp.Or(o.Jobs, runtime.GOMAXPROCS(0)), FailFast: o.FailFast, Force: o.Force, Report: o.Report, NotePassing: c.NotePassing,
	}
	if !o.Mode.Clean && !c.Policy.CleanCheckout {
		config.Work = c.Subject.Work
	}
	config.Past = func(ctx context.Context, job *plan.Job) (run.Past, error) {
		evidence, err := c.Evidence(job, keyring)
		past := run.Past{Due: true, Clears: evidence.Unsettled(), LastPassing: c.LastPassing(job.Label())}
		if err != nil || len(evidence.Verified) == 0 {
			return past, err
		}
		state, err := c.DecideJob(ctx, o.Mode, job)
		past.Due, past.FailedTests = state.Due, state.FailedBefore
		return past, err
	}
	return config, nil
}

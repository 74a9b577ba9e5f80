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
	"claude-foundation/internal/repo/target"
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

	// keepFailures leaves a provider alone if its last run did not pass, and still counts.
	keepFailures bool
	// follow, if set, is told of each event after Report.
	follow func(run.Event)
}

func (o Options) report(e run.Event) {
	if o.Report != nil {
		o.Report(e)
	}
	if o.follow != nil {
		o.follow(e)
	}
}

// Prove runs what a case lacks, and gives the decision that follows.
func Prove(ctx context.Context, c *check.Case, o Options) (gate.Decision, error) {
	evidence, err := c.Gather(ctx, o.Mode)
	if err != nil {
		return gate.Decision{}, err
	}
	decision, err := c.DecideOn(evidence, o.Mode)
	if err != nil {
		return decision, err
	}
	if o.keepFailures {
		keepFailures(c, evidence, decision)
	}
	tasks := Tasks(c.Plan, evidence, decision, o.Force)
	_, counted := evidence.Finder.Keyring.Trusts(evidence.Own, contracts.RoleRuns)
	p := &proof{c: c, options: o, evidence: evidence, decision: decision, tried: map[trial]bool{}}
	mayRun := counted || o.Uncounted
	isUseful := mayRun && (len(tasks) > 0 || p.wantsComparison()) || counted && len(p.lineTasks()) > 0
	if !isUseful {
		return p.withoutRunning(len(tasks) > 0)
	}
	p.config, err = configure(c, evidence, o)
	if err != nil {
		return decision, err
	}
	started := time.Now()
	ran, err := p.runTasks(ctx, tasks)
	if again := p.lineTasks(); err == nil && counted && len(again) > 0 {
		var also []*plan.Job
		also, err = p.run(ctx, p.config, again)
		ran = append(ran, also...)
	}
	if err == nil {
		err = p.compareTests(ctx)
	}
	if err != nil {
		return decision, err
	}
	defer gc.NowAndThen(ctx, c.Project)
	decision = p.decision
	states := decision.ByLabel()
	for _, job := range ran {
		state := states[job.Label()]
		state.Ran, state.Reused = true, false
		if state.Receipt != nil {
			state.Units = state.Receipt.Units
		}
		if state.Status == providers.Fail {
			decision.Findings = append(decision.Findings, absentLocalInputs(c, job)...)
		}
	}
	decision.Findings = append(decision.Findings, untrackedFindings(c)...)
	if time.Since(started) > timeToEdit {
		decision.Findings = append(decision.Findings, editedMeanwhile(c)...)
	}
	return decision, nil
}

// proof is the state of one call of Prove.
type proof struct {
	c       *check.Case
	options Options
	config  run.Config
	// evidence and decision are as of the last run.
	evidence check.Evidence
	decision gate.Decision
	// tried has each run on another tree that has been started, so that none is started twice.
	tried map[trial]bool
}

// run runs some tasks, and decides again.
func (p *proof) run(ctx context.Context, config run.Config, tasks []run.Task) (ran []*plan.Job, err error) {
	ran, err = run.Run(ctx, config, tasks)
	if err != nil {
		return nil, err
	}
	p.evidence, p.decision, err = p.c.DecideWithEvidence(ctx, p.options.Mode)
	return ran, err
}

// triesOfWaivedTest is how many runs a test with a waiver gets, unasked, to show that it is flaky.
const triesOfWaivedTest = 3

// runTasks runs what is due on the subject, and again what fails only in a test that is said to be flaky.
func (p *proof) runTasks(ctx context.Context, tasks []run.Task) (all []*plan.Job, _ error) {
	for try := 0; try < triesOfWaivedTest && len(tasks) > 0; try++ {
		ran, err := p.run(ctx, p.config, tasks)
		if err != nil {
			return nil, err
		}
		all = append(all, ran...)
		states := p.decision.ByLabel()
		for _, job := range p.c.Plan.Jobs {
			state := states[job.Label()]
			state.Due = state.NeverPassed && len(p.evidence.Of[job].Intact()) < triesOfWaivedTest
		}
		tasks = Tasks(p.c.Plan, p.evidence, p.decision, false)
	}
	return all, nil
}

// lineTasks are the tests to run again, whole, because a claim asks about lines that their runs did not watch.
func (p *proof) lineTasks() []run.Task {
	d := p.decision
	if !p.c.Plan.NeedsLines || d.Lines == nil || len(d.Lines.NotWatching) == 0 {
		return nil
	}
	d.Providers = slices.Clone(d.Providers)
	for i, state := range d.Providers {
		d.Providers[i].Due = state.Runnable && slices.Contains(d.Lines.NotWatching, state.Label())
	}
	tasks := Tasks(p.c.Plan, p.evidence, d, false)
	for i := range tasks {
		tasks[i].Whole = true
	}
	return tasks
}

// withoutRunning is the decision where nothing is due, or the user's runs could not change it.
func (p *proof) withoutRunning(due bool) (d gate.Decision, err error) {
	c, d := p.c, p.decision
	if slices.ContainsFunc(d.Providers, func(state gate.ProviderState) bool { return state.Status != providers.Pass }) {
		c.Explain(p.evidence)
		d, err = c.DecideOn(p.evidence, p.options.Mode)
	}
	if due {
		d.Findings = append(d.Findings, contracts.Finding{
			Level: contracts.Warning, Code: gate.CodeKeyUnlisted, Place: c.Policy.Place,
			Message: gate.KeyUnlisted + ", so nothing was run",
		})
	}
	d.Findings = append(d.Findings, untrackedFindings(c)...)
	return d, err
}

// Tasks lists what has to run, with all that it depends on, dependencies first.
func Tasks(p *plan.Plan, evidence check.Evidence, decision gate.Decision, force bool) []run.Task {
	states := decision.ByLabel()
	// Going backwards meets every job before those that it depends on.
	asked, needed := map[*plan.Job]bool{}, map[*plan.Job]bool{}
	var tasks []run.Task
	for _, job := range slices.Backward(p.Jobs) {
		state := states[job.Label()]
		named := len(decision.Only) == 0 || slices.Contains(decision.Only, job.Label())
		due := state.Due && (named || asked[job]) || force && named && state.Runnable
		for _, dependency := range job.DependsOn {
			asked[dependency] = asked[dependency] || named || asked[job]
			needed[dependency] = needed[dependency] || due || needed[job]
		}
		if due || needed[job] {
			found := evidence.Of[job]
			tasks = append(tasks, run.Task{Job: job, Need: needOf(state, due), Known: found.IDs()})
		}
	}
	slices.Reverse(tasks)
	return tasks
}

func needOf(state *gate.ProviderState, due bool) run.Need {
	switch {
	case due:
		return run.Due
	case state.Runnable:
		return run.Outputs
	case state.Status.Blocks():
		return run.Unmet
	}
	return run.Met
}

func configure(c *check.Case, evidence check.Evidence, o Options) (config run.Config, err error) {
	signer, finder := evidence.Own, evidence.Finder
	if signer == nil {
		signer, err = trust.OwnOrNew()
		if err != nil {
			return config, err
		}
		finder.Keyring = trust.NewKeyring(c.Policy, signer).Remembering(c.Project.Memo)
	}
	return run.Config{
		Repo: c.Project.Repo, Trees: c.Project.Trees, Store: c.Project.Store, Host: c.Project.Host,
		Signer: signer, Memo: c.Project.Memo, Finder: finder,
		Plan: c.Plan, Work: c.Subject.Work, Head: c.Subject.Head, Base: c.Subject.Base,
		Branch:  target.CurrentBranch(c.Project.Repo),
		Excused: gate.ExcusedTests(evidence.Waivers, time.Now()),
		Jobs:    cmp.Or(o.Jobs, runtime.GOMAXPROCS(0)), FailFast: o.FailFast, Force: o.Force, Report: o.report,
	}, nil
}

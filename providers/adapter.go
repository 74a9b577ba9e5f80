package providers

import (
	"slices"

	"claude-foundation/contracts"
)

// adapter is one way to run a provider and read its result.
type adapter struct {
	// protocol rises whenever the same outcomes would be judged differently.
	protocol  int
	needsBase bool
	next      func(Job, []Outcome) (Step, bool)
	// judge is called only when no step is left and none was aborted.
	judge func(Job, []Outcome) Verdict
}

func adapterFor(name contracts.Adapter) adapter {
	switch name {
	case contracts.CommandAdapter, contracts.TestDiscoveryAdapter:
		return adapter{protocol: 1, next: once(plainStep), judge: judgeOnce}
	case contracts.PlaywrightAdapter:
		return adapter{protocol: 1, next: once(playwrightStep), judge: judgeOnce}
	case contracts.ContractDigestAdapter:
		return adapter{protocol: 1, next: never, judge: judgeCopies}
	case contracts.BenchmarkAdapter:
		return adapter{protocol: 1, needsBase: true, next: nextBenchmark, judge: judgeBenchmark}
	case contracts.RevertAdapter:
		return adapter{protocol: 1, needsBase: true, next: nextRevert, judge: judgeRevert}
	}
	return adapter{protocol: 1, next: never, judge: judgeUnrun}
}

// Next is the step to run after those done, or false when the job can be judged.
func Next(job Job, done []Outcome) (Step, bool) {
	if slices.ContainsFunc(done, Outcome.aborted) {
		return Step{}, false
	}
	return adapterFor(job.Provider.Adapter).next(job, done)
}

// Judge says what the outcomes of a job's steps show.
func Judge(job Job, outcomes []Outcome) Verdict {
	if i := slices.IndexFunc(outcomes, Outcome.aborted); i >= 0 {
		stopped := outcomes[i]
		verdict := Uniform(job.Provider, Blocked(Error, stopped.Step.On.prefix()+stopped.Aborted, ""))
		verdict.failWithLog(stopped)
		return verdict
	}
	if _, more := Next(job, outcomes); more {
		return Uniform(job.Provider, Blocked(Error, "the run stopped before its last step", ""))
	}
	return adapterFor(job.Provider.Adapter).judge(job, outcomes)
}

// Protocol numbers the way that an adapter judges. Receipts bind it.
func Protocol(name contracts.Adapter) int { return adapterFor(name).protocol }

// NeedsBase reports whether the provider compares the subject with the base.
func NeedsBase(p *contracts.Provider) bool { return adapterFor(p.Adapter).needsBase }

func (o Outcome) aborted() bool { return o.Aborted != "" }

func (s Side) prefix() string {
	switch s {
	case OnBase:
		return "on the base: "
	case OnReverted:
		return "with the change reverted: "
	}
	return ""
}

func never(Job, []Outcome) (Step, bool) { return Step{}, false }

func once(step func(*contracts.Provider) Step) func(Job, []Outcome) (Step, bool) {
	return func(job Job, done []Outcome) (Step, bool) {
		if len(done) > 0 {
			return Step{}, false
		}
		return step(job.Provider), true
	}
}

func plainStep(p *contracts.Provider) Step { return stepOn(p, OnSubject) }

func stepOn(p *contracts.Provider, side Side) Step {
	return Step{Command: p.Command, On: side, Report: p.Report}
}

func judgeOnce(job Job, outcomes []Outcome) Verdict { return read(job, outcomes[0]).judge() }

func judgeUnrun(job Job, _ []Outcome) Verdict { return Uniform(job.Provider, notRecorded()) }

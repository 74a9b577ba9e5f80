package providers

import (
	"slices"

	"claude-foundation/contracts"
)

const (
	// readVersion rises whenever the same output would give another Observation.
	readVersion = 6
	// JudgeVersion rises whenever the same observations would give another Verdict.
	JudgeVersion = 3
)

// adapter is one way to run a provider and read its result.
type adapter struct {
	needsBase bool
	next      func(Job, []Observation) (Step, bool)
	// judge is called only when no step is left and none was aborted.
	judge func(Job, []Observation) Verdict
}

func adapterFor(name contracts.Adapter) adapter {
	switch name {
	case contracts.CommandAdapter, contracts.TestDiscoveryAdapter:
		return adapter{next: once(plainStep), judge: judgeOnce}
	case contracts.PlaywrightAdapter:
		return adapter{next: once(playwrightStep), judge: judgeOnce}
	case contracts.ContractDigestAdapter:
		return adapter{next: never, judge: judgeCopies}
	case contracts.BenchmarkAdapter:
		return adapter{needsBase: true, next: nextBenchmark, judge: judgeBenchmark}
	case contracts.MutateAdapter:
		return adapter{next: once(mutateStep), judge: judgeMutated}
	case contracts.RevertAdapter:
		return adapter{needsBase: true, next: nextRevert, judge: judgeRevert}
	}
	return adapter{next: never, judge: judgeUnrun}
}

// Next is the step to run after those done, or false when the job can be judged.
func Next(job Job, done []Observation) (Step, bool) {
	if slices.ContainsFunc(done, Observation.aborted) {
		return Step{}, false
	}
	return adapterFor(job.Provider.Adapter).next(job, done)
}

// Judge says what the observations of a job's steps show. It opens no file.
func Judge(job Job, seen []Observation) Verdict {
	if i := slices.IndexFunc(seen, Observation.aborted); i >= 0 {
		stopped := seen[i]
		verdict := Uniform(job.Provider, Blocked(Error, stopped.Side.prefix()+stopped.Aborted, ""))
		verdict.failWithLog(stopped)
		return verdict
	}
	if _, more := Next(job, seen); more {
		return Uniform(job.Provider, Blocked(Error, "the run stopped before its last step", ""))
	}
	return adapterFor(job.Provider.Adapter).judge(job, seen)
}

// Protocol is the version of the way that an adapter's steps are read. A run that another version read does not count.
func Protocol(name contracts.Adapter) int {
	if name == contracts.ExternalAdapter || name == contracts.ContractDigestAdapter {
		return 1 // These have no step, so what people and services recorded outlives a change in reading.
	}
	return readVersion
}

// NeedsBase reports whether the provider compares the subject with the base.
func NeedsBase(p *contracts.Provider) bool { return adapterFor(p.Adapter).needsBase }

func (s Side) prefix() string {
	switch s {
	case OnBase:
		return "on the base: "
	case OnReverted:
		return "with the change reverted: "
	}
	return ""
}

func never(Job, []Observation) (Step, bool) { return Step{}, false }

func once(step func(*contracts.Provider) Step) func(Job, []Observation) (Step, bool) {
	return func(job Job, done []Observation) (Step, bool) {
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

func judgeOnce(job Job, seen []Observation) Verdict { return newRun(job, seen[0]).judge() }

func judgeUnrun(job Job, _ []Observation) Verdict { return Uniform(job.Provider, notRecorded()) }

// Package judge turns a run into a receipt. It is a pure function of the run, the
// claims and the provider's criteria, so a new claim or a higher floor needs no new run.
//
// The rules for each capability are in package providers. This package adds what
// holds for them all: flaky tests, effects, and files that changed during the run.
package judge

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/host/environment"
	"claude-foundation/providers"
)

// Question is what a run is judged for.
type Question struct {
	providers.Job
	// Effects are those of the served claims that have any, by claim digest.
	Effects map[receipt.Digest][]contracts.Effect
}

// Answer is what a run shows for a question.
type Answer struct {
	Verdict providers.Verdict                   `json:"verdict"`
	Effects map[receipt.Digest][]receipt.Effect `json:"effects,omitempty"`
	Flaky   []string                            `json:"flaky,omitempty"`
}

// Version rises whenever [Ask] would answer differently, so that no remembered answer is used.
const Version = 1

// namedInReason is how many files or tests a reason names.
const namedInReason = 3

// Ask judges what a run saw.
func Ask(q Question, seen receipt.Seen) Answer {
	if seen.NotStarted != "" {
		a := Answer{Verdict: providers.Uniform(q.Provider, providers.Blocked(providers.Error, seen.NotStarted, ""))}
		a.adviseOnIgnored(seen.Lacked)
		return a
	}
	a := Answer{Verdict: providers.Judge(q.Job, seen.Steps)}
	a.markFlaky(seen.Flaky)
	if a.Verdict.Overall().Status != providers.Error {
		a.Effects = effectsOf(q, seen)
	}
	a.adviseOnIgnored(seen.Lacked)
	a.checkContent(seen)
	return a
}

// Receipt puts an answer together with what its run holds for.
func Receipt(p *contracts.Provider, run *receipt.Run, a Answer) *receipt.Receipt {
	return &receipt.Receipt{
		Binding:    receipt.Binding{Content: run.Content, Environment: run.Environment, Tree: run.Tree},
		Adapter:    p.Adapter,
		Execution:  receipt.Harness,
		Location:   run.Location,
		InputMode:  p.InputMode,
		Verdict:    a.Verdict,
		Final:      isFinal(run, a.Verdict),
		Effects:    a.Effects,
		Flaky:      a.Flaky,
		Clears:     run.Clears,
		Untracked:  run.Untracked,
		Artifacts:  run.Artifacts,
		Units:      run.UnitCounts,
		StartedAt:  cmp.Or(run.OldestUnit, run.StartedAt),
		DurationMs: run.DurationMs,
	}
}

// isFinal is true where another run would show the same. A mutant's result has been confirmed within its run.
func isFinal(run *receipt.Run, v providers.Verdict) bool {
	status := v.Overall().Status
	return run.Passed && status != providers.Error || v.Mutants != nil && status == providers.Fail
}

// markFlaky weakens a pass of tests that have also failed on this content.
func (a *Answer) markFlaky(tests []string) {
	if len(tests) == 0 {
		return
	}
	a.Flaky = tests
	a.rewrite(func(result providers.Result) providers.Result {
		if result.Status == providers.Pass {
			result.Reason = "flaky: " + gate.Few(tests, namedInReason) + " failed on this content before"
			if contracts.Partial.Below(result.Strength) {
				result.Strength = contracts.Partial
			}
		}
		return result
	})
}

// adviseOnIgnored tells how to give a run the ignored files that it seems to need.
func (a *Answer) adviseOnIgnored(files []string) {
	if len(files) == 0 {
		return
	}
	advice := fmt.Sprintf("git ignores %s, so the clean checkout lacks it: ", gate.Few(files, namedInReason))
	declare := "give the provider `localInputs: " + patternsFor(files) + "`"
	switch {
	case slices.ContainsFunc(files, func(file string) bool { return path.Base(file) == "node_modules" }):
		advice += "install it in `setup`, as with `setup: npm ci`"
	case slices.ContainsFunc(files, func(file string) bool { return environment.IsPrivate(file) }):
		advice += declare
	default:
		advice += "commit it, make it in `setup`, or " + declare
	}
	a.rewrite(func(result providers.Result) providers.Result {
		if result.Status.Blocks() {
			result.Next = advice
		}
		return result
	})
}

// checkContent takes back what a run showed if it was not a run of the subject's files.
func (a *Answer) checkContent(seen receipt.Seen) {
	switch {
	case len(seen.Edited) > 0:
		a.discard(gate.Few(seen.Edited, namedInReason)+" changed during the run",
			"prove again; if the provider itself rewrites it, add `writes: "+patternsFor(seen.Edited)+"`")
	case seen.WorkTreeUse != "":
		a.discard(seen.WorkTreeUse+", and the work tree did not hold just the files being proven",
			"prove again with those files in the work tree, and edit nothing meanwhile")
	case len(seen.Undeclared) > 0:
		files := gate.Few(seen.Undeclared, namedInReason)
		a.discard("it read "+files+", which only another provider has among its `localInputs`",
			"give this provider `localInputs: "+patternsFor(seen.Undeclared)+"` too, or prove it by itself")
	case len(seen.Rewritten) > 0:
		a.doubt("the run changed "+gate.Few(seen.Rewritten, namedInReason)+", which git tracks and so must come out the same",
			"run the command in your work tree, keep the regenerated file, and prove again")
	case len(seen.Left) > 0:
		a.doubt("the run left "+gate.Few(seen.Left, namedInReason)+" behind",
			"add `writes: "+patternsFor(seen.Left)+"` to the provider, or have git ignore it")
	}
}

// discard makes every result inconclusive, failures too: the run is of no known content.
func (a *Answer) discard(reason, next string) {
	a.Effects = nil
	a.Verdict.Failures = slices.DeleteFunc(a.Verdict.Failures, func(f providers.Failure) bool { return f.Test })
	a.rewrite(func(providers.Result) providers.Result {
		return providers.Blocked(providers.Inconclusive, reason, next)
	})
}

// doubt makes whatever passed inconclusive.
func (a *Answer) doubt(reason, next string) {
	a.Effects = nil
	a.rewrite(func(result providers.Result) providers.Result {
		if result.Status.Worse(providers.Inconclusive) {
			return result
		}
		return providers.Blocked(providers.Inconclusive, reason, next)
	})
}

// rewrite changes every result of the verdict.
func (a *Answer) rewrite(change func(providers.Result) providers.Result) {
	for capability, result := range a.Verdict.Capabilities {
		a.Verdict.Capabilities[capability] = change(result)
	}
	for claim, result := range a.Verdict.Claims {
		a.Verdict.Claims[claim] = change(result)
	}
}

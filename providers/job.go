// Package providers holds the adapters: which commands a provider's run takes,
// and what their outcomes show. It starts no process.
//
// The caller asks [Next] for a step, runs it, has [Observe] read its outcome, and
// asks again until there is none; [Judge] then turns the observations into a [Verdict].
package providers

import (
	"io"
	"time"

	"claude-foundation/contracts"
)

// Job is one provider, and what judging it needs beyond its observations.
type Job struct {
	Provider *contracts.Provider
	// Claims are those that the provider serves. Jobs may share the slice.
	Claims []contracts.Claim
	// Excused names the flaky tests that waivers set aside.
	Excused []string
	// NothingToRevert is what the function of that name says of the change.
	NothingToRevert bool
	// Copies has a digest for each of the provider's contract copies, by
	// repository id; a missing file has none.
	Copies map[string]string
}

// Side is the tree that a step runs on.
type Side int

// The sides. Their numbers are stored.
const (
	OnSubject Side = iota
	OnBase
	// OnReverted is the subject with the change's non-test files put back to the base.
	OnReverted
)

// Step is one command to run.
type Step struct {
	Command contracts.Command
	On      Side
	// Env is added to the provider's own variables.
	Env map[string]string
	// Report is where the step writes its report; empty means stdout.
	Report string
}

// Outcome is what happened when a step ran.
type Outcome struct {
	Step Step
	Exit int
	// Aborted says why the step did not run to its end, and is empty if it did.
	Aborted  string
	Duration time.Duration
	Stdout   File
	// Log is stdout and stderr together, in the order written.
	Log File
	// Reports are the files at the step's Report that this run wrote.
	Reports []File
	// Met are the files of the runners that were met inside the command.
	Met []File
	// Unmet names a runner that was seen to start there, and was not met.
	Unmet string
	// Root is the absolute folder of the repository that the step ran in.
	// The scripts that its command calls, and the sources of its tests, are read there.
	Root string
	// Earlier names the files that were there before it ran.
	Earlier []string
}

// File is output on disk, which may be far too large to hold in memory.
type File struct {
	Name string
	Open func() (io.ReadCloser, error)
}

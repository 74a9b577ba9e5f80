package run

import (
	"strings"
	"time"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/providers"
)

// Event is one step in a proof's progress. Every progress display reads this stream.
type Event struct {
	Kind Kind
	// Name labels a provider, or is "setup" or "checkout".
	Name string
	// Purpose is as in [Config]. The result of such a run is no verdict on the subject.
	Purpose string
	// Detail says what is waited for, why the provider is skipped, or what still fails.
	Detail string

	// Log is the file that a started command writes to. It is gone when the proof ends.
	Log string
	// Paths rewrites the checkout's paths in that log to the user's own.
	Paths *strings.Replacer
	// Usual is how long the provider took last time, or zero.
	Usual time.Duration
	// Mutates is true if the log says how many mutants have been tried.
	Mutates bool

	// Result, Tests and Duration describe what has finished.
	Result   providers.Result
	Tests    *providers.Counts
	Duration time.Duration
	// Units is nil unless a runner split the suite.
	Units *receipt.UnitCounts
}

// Kind is what has happened.
type Kind int

// The kinds of event. Whatever is queued ends as finished, reused or skipped.
const (
	Queued Kind = iota
	Waiting
	// Started comes once for each command, and a provider may take several.
	Started
	Finished
	// Reused means that another process has just run the same thing, and it passed.
	Reused
	Skipped
	// StillFailing names, before a run, the tests that failed last time and that no edit has touched.
	StillFailing
	// Warned is for the user to read before any provider runs.
	Warned
)

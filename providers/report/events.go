package report

import (
	"io"
	"time"

	"claude-foundation/providers/runner"
)

// ReadGoTest adds the output of go test -json as it comes. Lines that are no events are passed over.
func (r *Report) ReadGoTest(stream io.Reader) error {
	return readGoTest(r, source{Reader: stream, named: true})
}

// ReadCargo adds the output of Rust's test harness as it comes.
func (r *Report) ReadCargo(stream io.Reader) error {
	return readCargo(r, source{Reader: stream, named: true})
}

// Event is the case as a met runner reports it.
func (c Case) Event() runner.Event {
	outcomes := []runner.Outcome{
		Failed: runner.Failed, Flaky: runner.Flaky, Skipped: runner.Skipped, Passed: runner.Passed,
	}
	return runner.Event{
		Kind: runner.Test, File: c.Scope, Path: c.Path, Name: c.Name, Outcome: outcomes[c.Outcome],
		Message: c.Message, Uncounted: c.Uncounted, Ms: float64(c.Duration) / float64(time.Millisecond),
	}
}

// Events are what the report says of tests besides its cases, as a met runner reports it.
func (r *Report) Events() (events []runner.Event) {
	for _, problem := range r.Problems {
		events = append(events, runner.Event{Kind: runner.Problem, Name: problem.Name, Message: problem.Message})
	}
	unnamed := func(outcome runner.Outcome, count int) {
		if count > 0 {
			events = append(events, runner.Event{Kind: runner.Unnamed, Outcome: outcome, Count: count})
		}
	}
	unnamed(runner.Passed, r.Unnamed.Passed)
	unnamed(runner.Failed, r.Unnamed.Failed)
	unnamed(runner.Skipped, r.Unnamed.Skipped)
	if r.Incomplete != "" {
		events = append(events, runner.Event{Kind: runner.Incomplete, Why: r.Incomplete, Next: r.Next})
	}
	return events
}

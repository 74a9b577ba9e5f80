package providers

import (
	"iter"
	"slices"

	"claude-foundation/providers/report"
)

// Observation is what one step was seen to do. Its JSON form is a stored format.
// It knows no claim and no criterion, and judging never changes it.
type Observation struct {
	Side Side `json:"side,omitzero"`
	Exit int  `json:"exit"`
	// Aborted says why the step did not run to its end, and is empty if it did.
	Aborted    string `json:"aborted,omitempty"`
	DurationNs int64  `json:"ns"`
	// Tail is the end of the log of a step that was aborted or did not exit with 0.
	Tail string `json:"tail,omitempty"`

	// ReportPath is where the step was to write its report; empty means stdout.
	ReportPath string `json:"reportPath,omitempty"`
	// Unwritten is true if it wrote nothing there.
	Unwritten bool `json:"unwritten,omitzero"`
	// Unrecognised says which report is in no known format.
	Unrecognised string `json:"unrecognised,omitempty"`
	// Damaged says which report could not be read to its end.
	Damaged string `json:"damaged,omitempty"`

	// Groups has the tests that the reports name; [Observation.Tests] lists them.
	Groups []TestGroup `json:"groups,omitempty"`
	// Source says where they were read.
	Source Source `json:"source,omitempty"`
	// Runners were met inside the command, whether or not the tests are theirs.
	Runners []report.Runner `json:"runners,omitempty"`
	// Replay is a task that a task runner did not run.
	Replay report.Doubt `json:"replay,omitzero"`
	// Unfinished is why a failing test may not be all that is wrong. It matters once a waiver sets that test aside.
	Unfinished report.Doubt `json:"unfinished,omitzero"`
	// Report has all else that the reports say.
	Report report.Report `json:"report,omitzero"`
	// Printed is what a script declared amid other output. Only mutation and evaluation look at it.
	Printed Printed `json:"printed,omitzero"`
	// Build is what the log of Maven or Gradle adds to their reports, and nil for any other runner.
	Build *report.Build `json:"build,omitempty"`

	// Attachments are files that the reports point to, as they spell them.
	Attachments []string `json:"-"`
}

// Printed is the results, and the critical cases, that a script declared on stdout.
type Printed struct {
	Declared report.Declared `json:"declared,omitzero"`
	Groups   []TestGroup     `json:"groups,omitempty"`
	// Damaged says why stdout could not be read to its end.
	Damaged string `json:"damaged,omitempty"`
}

// Tests lists the tests that the reports name, in the order read.
func (o Observation) Tests() iter.Seq[report.Case] { return casesIn(o.Groups) }

// FailedTests names the tests that failed or passed only on a retry, as [Failure] spells them.
func (o Observation) FailedTests() []string {
	var names []string
	for _, group := range o.Groups {
		for _, test := range group.Tests {
			if test.Outcome == report.Failed || test.Outcome == report.Flaky {
				names = append(names, label(test.Name))
			}
		}
	}
	return sortedSet(names)
}

// PassedAmong keeps the names, spelt as [Failure] does, of which a test passed, if only on a retry.
func (o Observation) PassedAmong(names []string) (passed []string) {
	for _, group := range o.Groups {
		for _, test := range group.Tests {
			if (test.Outcome == report.Passed || test.Outcome == report.Flaky) && slices.Contains(names, label(test.Name)) {
				passed = append(passed, label(test.Name))
			}
		}
	}
	return passed
}

func (o Observation) aborted() bool { return o.Aborted != "" }

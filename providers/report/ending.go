package report

import (
	"cmp"
	"io"
	"strings"
)

// Doubt is a reason to think that a run left something out, with the edit that would remove it.
type Doubt struct {
	Why  string `json:"why"`
	Next string `json:"next,omitempty"`
}

// Ending is what the log of a run with a failing test says of the rest of that run.
type Ending struct {
	// Stopped is the runner's word that it did not go on.
	Stopped Doubt
	// OtherFailure is a second cause of the exit code, which no report holds.
	OtherFailure Doubt
	// PytestSummary is true if pytest's closing lines are there, among which it says that it stopped.
	PytestSummary bool
}

var (
	pytestStopped = pattern(`^!+ .*(?:stopping after \d+ failures|Interrupted).* !+$`)
	pytestSummary = pattern(`^=+ (?:FAILURES|ERRORS|short test summary info) =+$|` +
		`^(?:=+ )?\d+ (?:failed|passed|error).* in \d`)
	jestStopped  = pattern(`^Test Suites: (?:\d+ failed, )(?:\d+ passed, )?\d+ of \d+ total`)
	otherFailure = pattern(`^Jest: .*(?:threshold|not met)|^ERROR: Coverage (?:for|failure)|` +
		`^FAIL Required test coverage|^[ℹ#] Error: .* coverage does not meet threshold|` +
		`^Vitest caught \d+ unhandled error|: error [A-Z]+\d+:|` +
		`^error: could not compile|^ +process didn't exit successfully`)
)

// ReadEnding reads the log of a run in which a test failed.
func ReadEnding(open Opener) (e Ending, err error) {
	coverageDue := false
	err = withText(open, func(text io.Reader) error {
		return plainLines(text, func(line string) error {
			switch {
			case strings.HasPrefix(line, `{"Time"`): // An event of go test is none of these, and there may be millions.
			case pytestStopped().MatchString(line):
				e.Stopped = Doubt{"pytest stopped at a failure", "remove -x, --maxfail or --stepwise, in addopts too"}
			case jestStopped().MatchString(line):
				e.Stopped = Doubt{"Jest stopped at a failure", "remove bail from Jest's options"}
			case pytestSummary().MatchString(line):
				e.PytestSummary = true
			case otherFailure().MatchString(line):
				e.OtherFailure = Doubt{"the log also says: " + Cut(strings.TrimSpace(line), 150), "mend that"}
			case strings.Contains(line, "Coverage enabled with "):
				coverageDue = true
			case strings.Contains(line, "Coverage report from "):
				coverageDue = false
			}
			return nil
		})
	})
	if coverageDue {
		unchecked := Doubt{"Vitest does not check coverage after a failure", "add --coverage.reportOnFailure to vitest"}
		e.Stopped = cmp.Or(e.Stopped, unchecked)
	}
	return e, err
}

package cargo

import (
	"io"
	"os"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"claude-foundation/providers/report"
	"claude-foundation/providers/runner"
)

// NextestConfig is a tool's configuration, which has nextest write JUnit to a path.
// It ranks below the project's own, so a report that the project asks for stays where it is.
func NextestConfig(junit string) []byte {
	type table = map[string]any
	text, _ := toml.Marshal(table{"profile": table{"default": table{"junit": table{"path": junit}}}})
	return text
}

// NextestEvents are the results of one call, from the report at that path.
func (c Call) NextestEvents(junit string, exit int, errors string) []runner.Event {
	const testsFailed = 100
	var events []runner.Event
	read := report.Report{OnCase: func(test report.Case) {
		event := test.Event()
		pkg, _, _ := strings.Cut(test.Scope, "::")
		event.Rerun = runner.Command("cargo", "nextest", "run", "-p", pkg, "-E", "test(="+test.Name+")")
		events = append(events, event)
	}}
	err := read.Read(func() (io.ReadCloser, error) { return os.Open(junit) }, "")
	events = append(events, read.Events()...)
	switch {
	case exit != 0 && exit != testsFailed:
		return append(events, runner.Event{Kind: runner.Problem, Name: "cargo nextest failed", Message: errors})
	case err != nil:
		return append(events, runner.Event{
			Kind: runner.Unmet, Why: "nextest writes its JUnit report where the project's profile says",
			Next: "set report to that file, such as report: target/nextest/*/junit.xml",
		})
	case strings.Contains(errors, " not run due to "):
		const why = "nextest stopped at its first failure"
		return append(events, runner.Event{Kind: runner.Incomplete, Why: why, Next: "add --no-fail-fast to cargo nextest run"})
	}
	return events
}

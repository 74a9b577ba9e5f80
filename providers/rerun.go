package providers

import (
	"path"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/providers/report"
	"claude-foundation/providers/runner"
)

// rerunByPlace gives the command that reruns a failed test, for the runners that are read
// from a report and select a test by file and line. A runner that is met gives its own.
func rerunByPlace(c report.Case, e contracts.Execution, calls []call) string {
	if c.Outcome != report.Failed || c.Place.Line == 0 {
		return ""
	}
	var start []string
	dir := path.Clean(e.Dir)
	if e.Adapter == contracts.PlaywrightAdapter {
		start = []string{"npx", "playwright", "test"}
	}
	for _, called := range calls {
		at := slices.IndexFunc(called.words, func(word string) bool { return path.Base(word) == "rspec" })
		if at >= 0 && path.Ext(c.Place.Path) == ".rb" {
			start = slices.Clone(called.words[:at+1])
			dir = path.Clean(called.dir)
		}
	}
	if start == nil {
		return ""
	}
	command := runner.Command(append(start, c.Place.String())...)
	if dir == "." {
		return command
	}
	return runner.Command("cd", dir) + " && " + command
}

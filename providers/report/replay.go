package report

import (
	"io"
	"regexp"
	"strings"
)

// replays are the lines by which task runners say that they did not run a task.
// For speed, only a line that holds the clue is matched.
var replays = []struct {
	clue      string
	line      func() *regexp.Regexp
	why, next string
}{
	{
		" cached, ", pattern(`^\s*Cached:\s+([1-9]\d*) cached, (\d+) total`),
		"Turborepo replayed $1 of $2 tasks from its cache", "add --force to the turbo command",
	},
	{
		"Nx read",
		pattern(`^\s*Nx read the output from the cache instead of running the command for (\d+) out of (\d+) tasks`),
		"Nx replayed $1 of $2 tasks from its cache", "add --skip-nx-cache to the nx command",
	},
	{
		" is up to date", pattern("^g?make(?:\\[\\d+\\])?: [`'‘](tests?|check)['’] is up to date"),
		"Make did not run $1, which it takes for a file that is up to date", "add .PHONY: $1 to the Makefile",
	},
	{
		"Nothing to be done", pattern("^g?make: Nothing to be done for [`'‘](tests?|check)['’]"),
		"Make had nothing to do for $1", "give $1 a recipe, and list it and what it depends on in .PHONY",
	},
	{
		"> Task ", pattern(`^> Task (\S*:test) (UP-TO-DATE|FROM-CACHE)$`),
		"Gradle did not run $1 ($2)", "add --rerun-tasks to the command",
	},
}

// ReadReplay finds the first task in a log that was replayed or skipped, or gives the zero value.
func ReadReplay(open Opener) (found Doubt, err error) {
	err = withText(open, func(text io.Reader) error {
		return plainLines(text, func(line string) error {
			if found.Why == "" {
				found = replayIn(line)
			}
			return nil
		})
	})
	return found, err
}

func replayIn(line string) Doubt {
	for _, r := range replays {
		if !strings.Contains(line, r.clue) || strings.HasPrefix(line, "> Task :buildSrc:") {
			continue
		}
		if said := r.line().FindString(line); said != "" {
			return Doubt{r.line().ReplaceAllString(said, r.why), r.line().ReplaceAllString(said, r.next)}
		}
	}
	return Doubt{}
}

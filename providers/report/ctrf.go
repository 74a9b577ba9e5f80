package report

import (
	"slices"
	"strings"
	"time"
)

type ctrfReport struct {
	Results struct {
		Tool struct {
			Name string `json:"name"`
		} `json:"tool"`
		Summary struct {
			Failed int `json:"failed"`
		} `json:"summary"`
		Tests []ctrfTest `json:"tests"`
	} `json:"results"`
}

type ctrfTest struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	// RawStatus is the runner's own word.
	RawStatus    string            `json:"rawStatus"`
	Message      string            `json:"message"`
	FilePath     string            `json:"filePath"`
	Suite        oneOrMany[string] `json:"suite"`
	Retries      int               `json:"retries"`
	Flaky        bool              `json:"flaky"`
	Line         int               `json:"line"`
	Milliseconds float64           `json:"duration"`
}

var ctrfMochaHook = pattern(`(?:^| )` + mochaHookTitle)

func isCTRF(o outline) bool { return o.array("/results/tests") && o.has("/results/summary") }

func readCTRF(r *Report, in source) error {
	document, err := decode[ctrfReport](in)
	if err != nil {
		return err
	}
	failed := 0
	for _, test := range document.Results.Tests {
		c := titled(test.FilePath, test.path(document.Results.Tool.Name)...)
		c.Outcome, c.Message = test.result()
		c.Place = placeOf(test.FilePath, test.Line, test.Message)
		c.Duration = toDuration(test.Milliseconds, time.Millisecond)
		if c.Outcome == Failed || c.Message == expectedFailure { // the summary counts both
			failed++
		}
		if c.Outcome == Failed && ctrfMochaHook().MatchString(test.Name) {
			r.problem(test.Name, test.Message)
		} else {
			r.add(c)
		}
	}
	if document.Results.Summary.Failed > failed {
		r.unlistedFailure()
	}
	return nil
}

func (t ctrfTest) result() (Outcome, string) {
	switch t.Status {
	case "skipped", "pending", "other":
		return Skipped, t.Message
	case "passed":
		if t.Flaky || t.Retries > 0 {
			return Flaky, t.Message
		}
		if t.RawStatus == "failed" {
			return Skipped, expectedFailure
		}
		return Passed, ""
	}
	return Failed, t.Message
}

// path gives the suites and the title once each. Reporters join the suites in one
// string, put the file among them, and those for Jest and Vitest repeat them in the name.
func (t ctrfTest) path(tool string) []string {
	joined := strings.Join(t.Suite, " > ")
	if joined == "" || joined == t.Name {
		return strings.Split(t.Name, " > ")
	}
	suites := strings.Split(joined, " > ")
	file := strings.ReplaceAll(t.FilePath, `\`, "/")
	// What comes before the file is Playwright's project.
	suites = suites[1+slices.IndexFunc(suites, func(suite string) bool {
		return strings.HasSuffix("/"+file, "/"+strings.ReplaceAll(suite, `\`, "/"))
	}):]
	if tool == "jest" {
		return append(suites, strings.TrimPrefix(t.Name, strings.Join(suites, " ")+" "))
	}
	return append(suites, t.Name)
}

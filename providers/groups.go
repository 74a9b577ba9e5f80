package providers

import (
	"iter"
	"slices"
	"strings"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/providers/report"
)

// TestGroup is tests that follow one another in a report, with what they share said once.
// A million tests take about 70 MB this way.
type TestGroup struct {
	Scope string `json:"scope,omitempty"`
	File  string `json:"file,omitempty"`
	// Separator splits a test's name into its suites and title.
	Separator string `json:"sep"`
	Tests     []Test `json:"tests"`
}

// Test is the stored form of a [report.Case].
type Test struct {
	Name         string         `json:"name"`
	Outcome      report.Outcome `json:"is"`
	Uncounted    bool           `json:"uncounted,omitzero"`
	Line         int32          `json:"line,omitzero"`
	Microseconds int64          `json:"us,omitzero"`
	Details      *TestDetails   `json:"more,omitempty"`
}

// TestDetails is what most tests do without.
type TestDetails struct {
	// Path is given where no separator splits the name into it.
	Path    []string     `json:"path,omitempty"`
	Message string       `json:"message,omitempty"`
	Rerun   string       `json:"rerun,omitempty"`
	Tags    []report.Tag `json:"tags,omitempty"`
}

// maxFailureMessages is how many failing tests keep their message.
const maxFailureMessages = 300

// grouper puts cases into their stored form.
type grouper struct {
	groups   []TestGroup
	failures int
}

func (g *grouper) add(c report.Case) {
	var last TestGroup
	if len(g.groups) > 0 {
		last = g.groups[len(g.groups)-1]
	}
	details := TestDetails{Message: g.messageOf(c), Tags: c.Tags}
	if c.Outcome < report.Skipped && g.failures <= maxFailureMessages {
		details.Rerun = c.Rerun
	}
	separator, splits := separatorOf(c, last.Separator)
	if !splits {
		details.Path = c.Path
	}
	if c.Scope != last.Scope || c.Place.Path != last.File || separator != last.Separator {
		g.groups = append(g.groups, TestGroup{Scope: c.Scope, File: c.Place.Path, Separator: separator})
	}
	test := Test{
		Name:         strings.Clone(c.Name), // it may be part of a long line
		Outcome:      c.Outcome,
		Uncounted:    c.Uncounted,
		Line:         int32(c.Place.Line), //nolint:gosec // No file has that many lines.
		Microseconds: c.Duration.Microseconds(),
	}
	if details.Message != "" || details.Rerun != "" || len(details.Path)+len(details.Tags) > 0 {
		test.Details = new(details)
	}
	group := &g.groups[len(g.groups)-1]
	group.Tests = append(group.Tests, test)
}

func (g *grouper) messageOf(c report.Case) string {
	switch c.Outcome {
	case report.Passed:
		return ""
	case report.Skipped:
		return skipReason(c.Message)
	}
	g.failures++
	if g.failures > maxFailureMessages {
		return ""
	}
	return report.Trim(c.Message)
}

// separatorOf finds the text that splits a case's name into its path. It prefers the one in use.
func separatorOf(c report.Case, inUse string) (separator string, splits bool) {
	for _, separator := range []string{inUse, " > ", "/", "::", "."} {
		if separator != "" && slices.Equal(strings.Split(c.Name, separator), c.Path) {
			return separator, true
		}
	}
	return " > ", false
}

// skipReason is one line of a skip's message. In Go, where that is all that the test
// logged, it is the start of the last entry, without its place. Otherwise it is the last line.
func skipReason(message string) string {
	lines := strings.Split(strings.TrimSpace(message), "\n")
	for _, line := range slices.Backward(lines) {
		if place, reason, found := strings.Cut(line+" ", ": "); found && strings.Contains(place, ".go:") {
			return label(reason)
		}
	}
	return label(lines[len(lines)-1])
}

func casesIn(groups []TestGroup) iter.Seq[report.Case] {
	return func(yield func(report.Case) bool) {
		for _, group := range groups {
			for _, test := range group.Tests {
				if !yield(group.caseOf(test)) {
					return
				}
			}
		}
	}
}

func (g TestGroup) caseOf(test Test) report.Case {
	c := report.Case{
		Scope:     g.Scope,
		Name:      test.Name,
		Outcome:   test.Outcome,
		Uncounted: test.Uncounted,
		Place:     contracts.Place{Path: g.File, Line: int(test.Line)},
		Duration:  time.Duration(test.Microseconds) * time.Microsecond,
	}
	if details := test.Details; details != nil {
		c.Path = details.Path
		c.Message = details.Message
		c.Tags = details.Tags
		c.Rerun = details.Rerun
	}
	if len(c.Path) == 0 {
		c.Path = strings.Split(c.Name, g.Separator)
	}
	return c
}

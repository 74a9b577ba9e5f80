package report

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"claude-foundation/contracts"
	"claude-foundation/providers/runner"
)

// Runner is a test runner that was met inside a command. Its paths are
// slash-separated, and relative to the root unless they lie outside it.
type Runner struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	// Dir is the folder that it started in.
	Dir string `json:"dir"`
	// Reached are the test files, and the folders of the packages, that it took up, sorted.
	Reached []string `json:"reached,omitempty"`
	// Unmet is true if its results could not be had this way, so that it needs a report of its own.
	Unmet bool `json:"unmet,omitempty"`
}

// ReadMet adds the file of one met runner to the report, and says which runner
// wrote it. Root is the absolute folder that paths are made relative to, in each of its spellings.
func (r *Report) ReadMet(open Opener, root ...string) (Runner, error) {
	m := metFile{
		report: r, root: root, runner: Runner{Name: "a test runner", Dir: "."},
		reached: map[string]bool{}, relatives: map[string]string{},
	}
	err := withText(open, func(text io.Reader) error { return eachLine(text, m.line) })
	if !m.ended && !m.runner.Unmet {
		r.incomplete("%s stopped before its end, so some tests may not have run", m.title())
	}
	if m.runner.Name == "pytest" {
		r.NoTestsExit = pytestNoTests
	}
	slices.Sort(m.runner.Reached)
	return m.runner, err
}

// metFile follows the events of one runner.
type metFile struct {
	report    *Report
	root      []string
	runner    Runner
	reached   map[string]bool
	relatives map[string]string
	tests     int
	ended     bool
}

func (m *metFile) line(line []byte) error {
	if len(line) == 0 {
		return nil
	}
	var e runner.Event
	if json.Unmarshal(line, &e, jsontext.AllowInvalidUTF8(true)) != nil {
		m.report.incomplete("a result of %s cannot be read", m.title())
		return nil
	}
	switch e.Kind {
	case runner.Start:
		m.runner = Runner{Name: e.Runner, Version: e.Version, Dir: cmp.Or(m.relative(e.Dir), ".")}
		m.report.Kinds |= Tests
	case runner.Reached:
		m.reach(e)
	case runner.Test:
		return m.test(e)
	case runner.Unnamed:
		m.unnamed(e)
	case runner.Problem:
		m.problem(e)
	case runner.Incomplete, runner.Unmet:
		if m.report.Incomplete == "" {
			m.report.Incomplete, m.report.Next = cmp.Or(m.local(e.Why), m.title()+" did not run every test"), e.Next
		}
		m.runner.Unmet = m.runner.Unmet || e.Kind == runner.Unmet
	case runner.Ran, runner.Reused: // The events of a reused unit follow the runner's own.
	case runner.Lines: // They are no part of a verdict.
	case runner.End:
		m.ended = true
	default:
		m.report.incomplete("a result of %s cannot be read", m.title())
	}
	return nil
}

func (m *metFile) test(e runner.Event) error {
	m.tests++
	if m.tests > MaxHeld {
		return errTooMany
	}
	c := titled(m.relative(e.File), e.Path...)
	c.Name = cmp.Or(e.Name, c.Name)
	c.Outcome, c.Uncounted = metOutcome(e.Outcome), e.Uncounted
	c.Place = contracts.Place{Path: m.reach(e), Line: e.Line}
	c.Duration = time.Duration(e.Ms * float64(time.Millisecond))
	if c.Outcome != Passed {
		c.Message, c.Rerun = m.message(e), m.rerun(e)
	}
	m.report.add(c)
	return nil
}

func (m *metFile) unnamed(e runner.Event) {
	count := max(e.Count, 0)
	switch metOutcome(e.Outcome) {
	case Passed:
		m.report.Unnamed.Passed += count
	case Skipped:
		m.report.Unnamed.Skipped += count
	default:
		m.report.Unnamed.Failed += count
	}
}

func (m *metFile) problem(e runner.Event) {
	if len(m.report.Problems) < maxProblems {
		m.report.Problems = append(m.report.Problems, Problem{m.local(e.Name), Trim(m.message(e)), m.rerun(e)})
	}
}

func metOutcome(outcome runner.Outcome) Outcome {
	switch outcome {
	case runner.Passed:
		return Passed
	case runner.Skipped:
		return Skipped
	case runner.Flaky:
		return Flaky
	}
	return Failed
}

// reach notes the event's file or folder, and returns it. It is empty if the event has only a name.
func (m *metFile) reach(e runner.Event) string {
	path := cmp.Or(e.Source, e.File)
	if !filepath.IsAbs(path) {
		return ""
	}
	path = m.relative(path)
	if !m.reached[path] {
		m.reached[path] = true
		m.runner.Reached = append(m.runner.Reached, path)
	}
	return path
}

var cutWord = pattern(`\S+…`)

// message drops any word that was cut in two. It may be the start of a secret, which no mask then knows.
func (m *metFile) message(e runner.Event) string {
	if len(e.Message) < maxMessage {
		return m.local(e.Message)
	}
	return m.local(cutWord().ReplaceAllString(e.Message, "…"))
}

// rerun is the event's command, to be typed in the root.
func (m *metFile) rerun(e runner.Event) string {
	if e.Rerun == "" || m.runner.Dir == "." {
		return m.local(e.Rerun)
	}
	return runner.Command("cd", m.runner.Dir) + " && " + m.local(e.Rerun)
}

// relative remembers its answers, since thousands of tests may have one file.
func (m *metFile) relative(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	if m.relatives[path] == "" {
		m.relatives[path] = relativeTo(m.root, path)
	}
	return m.relatives[path]
}

func relativeTo(roots []string, path string) string {
	for _, root := range roots {
		if inside, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(inside) {
			return filepath.ToSlash(inside)
		}
	}
	return path
}

// local makes the paths in a text relative to the root, which may be a checkout that the user never sees.
func (m *metFile) local(text string) string {
	for _, root := range m.root {
		text = strings.ReplaceAll(text, "file://"+root+"/", "")
		text = strings.ReplaceAll(text, root+string(filepath.Separator), "")
	}
	return text
}

func (m *metFile) title() string {
	if m.runner.Dir == "." {
		return m.runner.Name
	}
	return m.runner.Name + " in " + m.runner.Dir
}

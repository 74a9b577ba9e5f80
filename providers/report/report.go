// Package report reads what test runners, scanners and benchmarks write, as
// neutral cases, findings, mutants and measures.
//
// It counts leaves and never a header's totals, and it tells a report that
// stops short from a whole one. It decides no verdict.
package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"claude-foundation/contracts"
)

// Kind is what a report is about.
type Kind int

// The kinds. A [Report] merged from several files may hold several. Their numbers are stored.
const (
	Tests Kind = 1 << iota
	Findings
	Axe
	Mutants
	Measures
)

// Report gathers what any number of files say. Its JSON form is stored with each run.
type Report struct {
	// OnCase receives each test, which the report itself does not keep.
	OnCase func(Case) `json:"-"`

	// Kinds has a bit for each kind that was read.
	Kinds Kind `json:"kinds,omitzero"`
	// Problems are the first failures that are not tests: a build error, a hook, a crash.
	Problems []Problem `json:"problems,omitempty"`
	// Incomplete says why the report does not cover a whole run.
	Incomplete string `json:"incomplete,omitzero"`
	// Next is the edit that would make it whole, if one is known.
	Next string `json:"next,omitzero"`
	// Cached is true if the runner replayed any result.
	Cached bool `json:"cached,omitzero"`
	// NoTestsExit is the exit code by which this runner says only that it found no test.
	NoTestsExit int `json:"noTestsExit,omitzero"`
	// EmptySuites counts the named passes that are suites with no test. The report does not say which they are.
	EmptySuites int `json:"emptySuites,omitzero"`
	// Unnamed counts the tests of a report that gives numbers alone.
	Unnamed     Totals   `json:"unnamed,omitzero"`
	Attachments []string `json:"-"`

	Findings []Finding `json:"findings,omitempty"`
	// RulesChecked counts the axe rules that applied and were decided; Undecided has the others.
	RulesChecked int       `json:"rulesChecked,omitzero"`
	Undecided    []Finding `json:"undecided,omitempty"`

	Mutants  []Mutant  `json:"mutants,omitempty"`
	Measures []Measure `json:"measures,omitempty"`
	Declared Declared  `json:"declared,omitzero"`
}

// Holds reports whether a file of this kind was read.
func (r *Report) Holds(kind Kind) bool { return r.Kinds&kind != 0 }

// Totals counts tests.
type Totals struct {
	Passed  int `json:"passed,omitzero"`
	Failed  int `json:"failed,omitzero"`
	Skipped int `json:"skipped,omitzero"`
}

func (t *Totals) add(other Totals) {
	t.Passed += other.Passed
	t.Failed += other.Failed
	t.Skipped += other.Skipped
}

// Outcome is how a test ended.
type Outcome uint8

// The outcomes.
const (
	Failed Outcome = iota
	// Flaky is a pass that needed a retry.
	Flaky
	Skipped
	Passed
)

var outcomeWords = []string{Failed: "fail", Flaky: "flaky", Skipped: "skip", Passed: "pass"}

// MarshalText gives the word that is stored.
func (o Outcome) MarshalText() ([]byte, error) { return []byte(outcomeWords[o]), nil }

// UnmarshalText reads a stored word.
func (o *Outcome) UnmarshalText(word []byte) error {
	i := slices.Index(outcomeWords, string(word))
	if i < 0 {
		return fmt.Errorf("%q is no outcome of a test", word)
	}
	*o = Outcome(i) //nolint:gosec // There are four.
	return nil
}

// Case is one test.
type Case struct {
	// Scope is the file, package or module.
	Scope string
	// Path is the suites, outermost first, and then the title.
	Path []string
	// Name is the path as the runner's users write it.
	Name    string
	Outcome Outcome
	// Message explains a failure or a skip.
	Message string
	// Place is where the test is, or else where it failed, if the report says.
	Place contracts.Place
	// Rerun is a command that runs just this test, when typed in the root.
	Rerun string
	// Duration is zero if the report gives none.
	Duration time.Duration
	// Uncounted marks what has a name and a result but is no leaf test.
	Uncounted bool
	// Tags are the claims and critical cases that the test says it shows.
	Tags []Tag
}

// titled is a case named by its suites and title.
func titled(scope string, path ...string) Case {
	return Case{Scope: scope, Path: path, Name: strings.Join(path, " > ")}
}

// described is a case of a runner that gives only its title, and its suites and title joined by spaces.
func described(scope, whole, title string) Case {
	c := titled(scope, title)
	if suites, nested := strings.CutSuffix(whole, " "+title); nested {
		c.Path, c.Name = []string{suites, title}, whole
	}
	return c
}

// Reasons for a skip that several runners share.
const (
	expectedFailure = "expected to fail"
	listedOnly      = "listed, not run"
)

// Tag is an annotation on a test.
type Tag struct {
	Type        string `json:"type"`
	Description string `json:"description"`
}

// The tags that mean something here.
const (
	ClaimTag        = "claim"
	CriticalCaseTag = "critical-case"
)

// Problem is a failure that belongs to no one test.
type Problem struct {
	Name    string `json:"name,omitzero"`
	Message string `json:"message,omitzero"`
	Rerun   string `json:"rerun,omitzero"`
}

const doesNotBuild = " does not build"

// IsUnbuilt reports whether the problem is a Go package that does not compile.
func (p Problem) IsUnbuilt() bool { return strings.HasSuffix(p.Name, doesNotBuild) }

// Finding is one unsuppressed result of a scanner, or one axe rule.
type Finding struct {
	// Kind is Findings or Axe; each has its own levels.
	Kind    Kind   `json:"kind,omitzero"`
	Rule    string `json:"rule,omitzero"`
	Level   string `json:"level,omitzero"`
	Place   string `json:"place,omitzero"`
	Message string `json:"message,omitzero"`
}

// Measure is one sample of one named quantity.
type Measure struct {
	Scope string `json:"scope,omitzero"`
	Name  string `json:"name,omitzero"`
	// Alias is another name that it goes by.
	Alias string  `json:"alias,omitzero"`
	Value float64 `json:"value,omitzero"`
	// NotFinite stands for NaN or an infinity, which JSON cannot hold. It meets no bound.
	NotFinite bool   `json:"notFinite,omitzero"`
	Unit      string `json:"unit,omitzero"`
}

const maxProblems = 100

func (r *Report) problem(name, message string) {
	p := Problem{Name: Cut(name, maxMessage), Message: Trim(message)}
	// Several calls of go may fail to build the same package.
	isSame := func(other Problem) bool { return p.IsUnbuilt() && other.Name == p.Name }
	if len(r.Problems) < maxProblems && !slices.ContainsFunc(r.Problems, isSame) {
		r.Problems = append(r.Problems, p)
	}
}

func (r *Report) unlistedFailure() { r.problem("the report shows a failure, and names no test", "") }

func (r *Report) incomplete(format string, args ...any) {
	if r.Incomplete == "" {
		r.Incomplete = fmt.Sprintf(format, args...)
	}
}

func (r *Report) add(c Case) {
	if r.OnCase != nil {
		r.OnCase(c)
	}
}

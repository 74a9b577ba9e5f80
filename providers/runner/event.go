package runner

import "encoding/json"

// Kind says what an [Event] is about.
type Kind string

// The kinds, with the fields that each uses.
const (
	// Start comes first: Runner, Version, Dir.
	Start Kind = "start"
	// Reached is a test file or a package that the runner took up, whether or not it has tests: File, Source.
	Reached Kind = "reached"
	// Test is one result: File, Path, Outcome, and optionally Name, Source, Line, Message, Ms, Rerun, Uncounted.
	Test Kind = "test"
	// Unnamed counts tests whose names the runner does not tell: Outcome, Count.
	Unnamed Kind = "unnamed"
	// Problem is a failure that belongs to no one test: Name, Message, and optionally Rerun.
	Problem Kind = "problem"
	// Incomplete says that tests which were due did not run: Why, and optionally Next.
	Incomplete Kind = "incomplete"
	// Unmet says that the runner's results cannot be had this way: Why, Next.
	Unmet Kind = "unmet"
	// End comes last. A file without it is incomplete.
	End Kind = "end"
)

// The kinds by which a runner takes part in reuse. A unit is the least part of a suite that runs in
// isolation, such as a package or a test file. A runner that splits its suite into units does this:
//
//  1. It gives each a name that is the same in every clone, and differs for another folder, other arguments or
//     relevant variables. Every event about a unit, failures above all, has that name in Unit, offer or no offer.
//  2. It reads the [Offer], and skips each unit that has a [Pass] whose note it agrees with. It skips none if
//     its own output must show every test (a report file, coverage, a threshold), or if it cannot tell
//     what units that share a process pass to each other.
//  3. Each process of a unit that runs marks itself, before it loads anything of the project: it stats
//     /.claude-foundation/unit/ followed by the percent-encoded name. Its future children are in the unit too.
//  4. It ends each unit with Ran or Reused.
//
// What a unit's processes use binds that unit, and what unmarked processes use binds every unit. A process that is
// marked with a name which no event has, such as a compiler, binds only the run as a whole: Reads or Note must then
// stand for what it gave to each unit. A unit that fails, writes in the checkout, shares a file or a server with
// another, or ends twice in one command, is never offered.
const (
	// Ran ends a unit that ran: Unit, Name (for people), and optionally Ms, Reads, Note, Output, MustRun, and Why if
	// the runner turned down a pass.
	Ran Kind = "ran"
	// Reused stands for all the events of a unit that did not run: Unit, Name, ID, and optionally a new Note.
	// With MustRun it says that skipping the unit proved wrong, and the command is repeated whole.
	Reused Kind = "reused"
)

// Outcome is how a test ended. Any other word counts as Failed.
type Outcome string

// The outcomes.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped"
	// Flaky is a pass that needed a retry.
	Flaky Outcome = "flaky"
)

// Event is one line of a runner's file.
type Event struct {
	Kind Kind `json:"event"`

	Runner  string `json:"runner,omitempty"`
	Version string `json:"version,omitempty"`
	// Dir is the absolute folder that the runner started in.
	Dir string `json:"dir,omitempty"`

	// File is the test's scope: an absolute path, or the name of a package or module.
	File string `json:"file,omitempty"`
	// Source is the absolute path of the test's file, or of the package's folder, where File is no path.
	Source string `json:"source,omitempty"`
	Line   int    `json:"line,omitempty"`
	// Path is the suites, outermost first, and then the title.
	Path []string `json:"path,omitempty"`
	// Name is the path as the runner's users write it. By default its parts are joined by " > ".
	Name    string  `json:"name,omitempty"`
	Outcome Outcome `json:"outcome,omitempty"`
	Message string  `json:"message,omitempty"`
	Ms      float64 `json:"ms,omitempty"`
	Count   int     `json:"count,omitempty"`
	// Uncounted marks a parent: it has a name and a result, but is no leaf test.
	Uncounted bool `json:"uncounted,omitempty"`
	// Rerun is a shell command that runs just this test, when typed in Dir.
	Rerun string `json:"rerun,omitempty"`

	Why  string `json:"why,omitempty"`
	Next string `json:"next,omitempty"`

	// Marks are those of a [Lines] event.
	Marks Marks `json:"marks,omitempty"`

	// Unit is the name of the unit that the event is about.
	Unit string `json:"unit,omitempty"`
	// ID is that of the [Pass] which is taken over.
	ID string `json:"id,omitempty"`
	// Reads are the absolute paths of files that bind the unit, present or absent, besides those that it used.
	Reads []string `json:"reads,omitempty"`
	// Note is any JSON that the runner wants back with the unit's pass.
	Note json.RawMessage `json:"note,omitempty"`
	// Output is like Note, for what tests printed. It is never shared, so only this clone can reuse the unit.
	Output json.RawMessage `json:"output,omitempty"`
	// ChecksBuilt says that the runner compares a pass's [Built] files, which then bind the unit in no other way.
	ChecksBuilt bool `json:"checksBuilt,omitempty"`
	// MustRun says why the runner knows that this result cannot be reused.
	MustRun string `json:"mustRun,omitempty"`
}

package runner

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
}

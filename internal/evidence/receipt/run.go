package receipt

import (
	"path"
	"slices"
	"strings"
	"time"

	"claude-foundation/internal/effects/cell"
	"claude-foundation/internal/host/environment"
	"claude-foundation/providers"
	"claude-foundation/providers/runner"
)

// Run is what was seen when a provider's commands ran. It knows no claim and no
// criterion, so any provider that executes the same thing can be judged from it.
type Run struct {
	Key RunKey `json:"key"`
	// Content is what was executed. Key.Execution is its digest.
	Content     Content                 `json:"content"`
	Environment environment.Environment `json:"environment"`
	Location    Location                `json:"location"`
	// Tree is the git id of the files that it ran on, for naming the ones that have changed since.
	Tree string `json:"tree"`
	// Untracked lists some of those files that it depended on, and that git did not track yet.
	Untracked []string `json:"untracked,omitempty"`

	// Footprint holds a footprint.Footprint, and Seen a [Seen].
	Footprint Part `json:"footprint"`
	Seen      Part `json:"seen"`
	// Units holds a [Units], if a runner split the suite. No verdict reads it.
	Units      Part        `json:"units,omitzero"`
	UnitCounts *UnitCounts `json:"unitCounts,omitempty"`
	// FailedUnits names the units that failed. No earlier pass of theirs is reused.
	FailedUnits []string `json:"failedUnits,omitempty"`
	// OldestUnit is when the oldest of the units that it took over ran. The run counts as that old.
	OldestUnit time.Time `json:"oldestUnit,omitzero"`

	// Passed is true if it passed, with no waiver, for the provider that it was made for.
	// No verdict rests on that. It says only whether another run could do better.
	Passed bool `json:"passed,omitempty"`
	// Clears is as [Receipt.Clears].
	Clears []ID `json:"clears,omitempty"`
	// Tests counts the tests of the last step, for those who need no more of Seen.
	Tests *providers.Counts `json:"tests,omitempty"`
	// FailedTests names the first tests that failed, which must then pass twice.
	FailedTests []string `json:"failedTests,omitempty"`

	Artifacts  []Artifact `json:"artifacts,omitempty"`
	StartedAt  time.Time  `json:"startedAt"`
	DurationMs int64      `json:"durationMs"`
}

// Seen is all that a verdict on a run may look at.
type Seen struct {
	Steps []providers.Observation `json:"steps,omitempty"`
	// NotStarted says why no step could run, as when setup failed.
	NotStarted string `json:"notStarted,omitempty"`
	// Flaky names tests that had failed on these files, and now passed twice.
	Flaky []string `json:"flaky,omitempty"`

	// Lines has, by path, the changed files that its tests had to do with.
	Lines map[string]Lines `json:"lines,omitempty"`

	// Edited are files that were written during the run, so that it is of no known content.
	Edited []string `json:"edited,omitempty"`
	// Rewritten are tracked files under a provider's writes that came out different.
	Rewritten []string `json:"rewritten,omitempty"`
	// Left are new files in the work tree that git does not ignore.
	Left []string `json:"left,omitempty"`
	// WorkTreeUse says how a run in a checkout used the work tree while that held other files.
	WorkTreeUse string `json:"workTreeUse,omitempty"`
	// Undeclared are local inputs of other providers that it read. Nothing binds it to them.
	Undeclared []string `json:"undeclared,omitempty"`
	// Lacked are ignored files of the work tree that a run which did not pass seems to have wanted.
	Lacked []string `json:"lacked,omitempty"`

	// Capture has the run's effects, whose paths lie under CaptureRoot.
	// NoCapture says why one that was asked for is absent.
	Capture     *cell.Capture `json:"capture,omitempty"`
	CaptureRoot string        `json:"captureRoot,omitempty"`
	NoCapture   string        `json:"noCapture,omitempty"`
}

// Lines is what a run's tests did with some lines of a file. Content is the file's git id.
type Lines struct {
	Content string       `json:"content"`
	Marks   runner.Marks `json:"marks"`
}

// RunKey finds the runs that count for some files, in three steps. Each part is a digest.
type RunKey struct {
	// Execution is what ran.
	Execution string `json:"execution"`
	// Footprint is which paths it depended on.
	Footprint string `json:"footprint"`
	// State is what those paths held.
	State string `json:"state"`
}

// RunsFolder is the first element of every run's [Key].
const RunsFolder = "runs"

// KeyPart shortens a digest to a part of a [RunKey].
func KeyPart(d Digest) string { return string(d[:40]) }

// Key is where the store files the runs. Parts that are not set are left out.
func (k RunKey) Key() Key { return Key(path.Join(RunsFolder, k.Execution, k.Footprint, k.State)) }

// OfRuns reports whether runs are filed under the key, and not receipts.
func (k Key) OfRuns() bool { return strings.HasPrefix(string(k), RunsFolder+"/") }

// Execution digests what a run executes.
func (c Content) Execution() string { return KeyPart(Sum("execution/1", c)) }

// Parts lists the digests of the run's parts that lie in files of their own.
func (r *Run) Parts() []Digest {
	return slices.DeleteFunc([]Digest{r.Footprint.File, r.Seen.File, r.Units.File}, func(d Digest) bool { return d == "" })
}

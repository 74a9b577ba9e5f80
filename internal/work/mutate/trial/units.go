package trial

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"claude-foundation/internal/host/observe"
	"claude-foundation/internal/work/mutate/mutant"
	"claude-foundation/providers/runner"
)

// Suite is tests that are built together, such as those of a Go package. What they showed of
// some mutants is a unit, which holds while their build and the files that they used are the same.
type Suite struct {
	// Name is the same in every clone.
	Name string
	// Build digests all that the suite is built from. If it is empty, nothing is reused.
	Build string
	// Mutants are those in the code that it is built from.
	Mutants []*mutant.Mutant

	// known has the fates from its reused units.
	known map[string]mutant.Fate
	// unit names what it shows in this run. It is empty if no unit is kept.
	unit string
	// why says why an earlier unit of that name was not reused.
	why string
}

// note is what is kept of a unit. A mutant that other tests killed first has no fate in it.
type note struct {
	Build string                 `json:"build"`
	Fates map[string]mutant.Fate `json:"fates"`
	// Doubts has those of its survivors that have one.
	Doubts map[string]string `json:"doubts,omitempty"`
}

// keyOf tells a mutant from the others of the same build.
func keyOf(m *mutant.Mutant) string {
	return fmt.Sprintf("%s:%d:%d %s", m.Path, m.Start, m.End, m.Operator)
}

// Units is a run's part in the exchange that [runner.Ran] describes.
type Units struct {
	// Folder is for the files that this process and the tests pass to each other.
	Folder string

	offer   runner.Offer
	offered bool
	events  []runner.Event
}

// builderUnit has what this process, and the compiler, read. It binds no suite, since [Suite.Build] stands for it.
const builderUnit = "the builder of mutants"

// OpenUnits must be called before any source is read.
func OpenUnits() *Units {
	u := &Units{Folder: os.Getenv(runner.FolderVariable)}
	u.offer, u.offered = runner.ReadOffer(u.Folder)
	mark(builderUnit)
	return u
}

// Close reports the units.
func (u *Units) Close() error {
	defer mark("")
	var lines bytes.Buffer
	start, end := runner.Event{Kind: runner.Start, Runner: "mutate"}, runner.Event{Kind: runner.End}
	for _, event := range slices.Concat([]runner.Event{start}, u.events, []runner.Event{end}) {
		if err := json.NewEncoder(&lines).Encode(event); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(u.Folder, "mutate.jsonl"), lines.Bytes(), 0o600)
}

// Reuse gives the suite's mutants the fates that its earlier units showed.
// A suite has several if it was asked about further mutants while its first unit held.
func (u *Units) Reuse(s *Suite) {
	if !u.offered || s.Build == "" {
		return
	}
	s.known = map[string]mutant.Fate{}
	prefix := "mutants " + s.Name + " #"
	reused := map[string]bool{}
	for _, earlier := range u.offer.Units {
		if !strings.HasPrefix(earlier.Name, prefix) {
			continue
		}
		if i := slices.IndexFunc(earlier.Passes, s.take); i >= 0 {
			reused[earlier.Name] = true
			id := earlier.Passes[i].ID
			u.events = append(u.events, runner.Event{Kind: runner.Reused, Unit: earlier.Name, Name: s.Name, ID: id})
		}
	}
	for n := 1; s.unit == "" || reused[s.unit]; n++ {
		s.unit = fmt.Sprint(prefix, n)
	}
}

// take reports whether a pass holds, and had a fate that was not known.
func (s *Suite) take(pass runner.Pass) (taken bool) {
	var kept note
	if json.Unmarshal(pass.Note, &kept) != nil || kept.Build != s.Build {
		s.why = "its tests, or code that they import, changed"
		return false
	}
	for _, m := range s.Mutants {
		fate := kept.Fates[keyOf(m)]
		if fate == "" || s.known[keyOf(m)] != "" {
			continue
		}
		s.known[keyOf(m)], taken = fate, true
		if m.IsOpen() && fate != mutant.Uncovered {
			m.Fate, m.Killer = fate, s.Name
			m.Doubt = cmp.Or(m.Doubt, kept.Doubts[keyOf(m)])
		}
	}
	return taken
}

// IsNeeded reports whether the suite has to run. Every suite must have been given to [Units.Reuse].
func (s *Suite) IsNeeded() bool {
	return slices.ContainsFunc(s.Mutants, func(m *mutant.Mutant) bool { return m.IsOpen() && s.known[keyOf(m)] == "" })
}

// Lacks reports whether the suite's tests have yet to be tried on a mutant.
func (s *Suite) Lacks(m *mutant.Mutant) bool { return s.known[keyOf(m)] == "" }

// Record keeps what a suite showed, once [Run] has had its tests.
func (u *Units) Record(s *Suite, tests []*Test) {
	if s.unit == "" {
		return
	}
	reached, isOwn := map[int]bool{}, map[string]bool{}
	event := runner.Event{Kind: runner.Ran, Unit: s.unit, Name: s.Name, Why: s.why}
	for _, test := range tests {
		isOwn[test.Name] = true
		for _, id := range test.Reaches {
			reached[id] = true
		}
	}
	kept := note{Build: s.Build, Fates: map[string]mutant.Fate{}, Doubts: map[string]string{}}
	for _, m := range s.Mutants {
		switch {
		case !s.Lacks(m):
		case m.Fate != mutant.Invalid && !reached[m.ID]:
			kept.Fates[keyOf(m)] = mutant.Uncovered
		case m.Fate == mutant.Invalid || m.Fate == mutant.Survived || m.IsKilled() && isOwn[m.Killer]:
			kept.Fates[keyOf(m)] = m.Fate
			if m.Doubt != "" {
				kept.Doubts[keyOf(m)] = m.Doubt
			}
		}
	}
	event.Note, _ = json.Marshal(kept) // It has only strings.
	u.events = append(u.events, event)
}

// marking is held while this process is part of a suite's unit.
var marking sync.Mutex

// Do calls a function as part of the suite's unit. A process that it starts stays in that unit.
func (s *Suite) Do(function func() error) error {
	if s == nil || s.unit == "" {
		return function()
	}
	marking.Lock()
	defer marking.Unlock()
	mark(s.unit)
	defer mark(builderUnit)
	return function()
}

func mark(unit string) {
	_, _ = os.Stat(observe.UnitMark + url.PathEscape(unit)) // The observer sees the call. There is no such file.
}

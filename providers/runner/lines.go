package runner

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
)

// WatchFile is the name of the [Watch], in the folder that [FolderVariable] names.
// Where it is absent, no source has changed, and a runner need measure nothing.
const WatchFile = "lines.json"

// Lines is the kind of event that says which watched lines ran. It has one of three forms:
//
//   - File and Marks, for a watched file that was loaded.
//   - Neither, once all such files have been told of: no other watched file was loaded.
//   - Why, if tests ran code that could not be measured, as in a child process.
const Lines Kind = "lines"

// Watch asks the runners which of some lines their tests run.
type Watch struct {
	// Root is the folder of the repository.
	Root string `json:"root"`
	// Files are by absolute path. The lines in question are marked [NotLoaded].
	Files map[string]Marks `json:"files"`
}

// ReadWatch reads the watch in the runners' folder. It has no files if there is none.
func ReadWatch(folder string) (watch Watch) {
	text, err := os.ReadFile(filepath.Join(folder, WatchFile))
	if err != nil || json.Unmarshal(text, &watch) != nil {
		return Watch{}
	}
	return watch
}

// Marks has one [Mark] for each line of a file, from its first. It is a stored format.
type Marks string

// Mark is what is known of one line.
type Mark byte

// The marks.
const (
	// NotWatched is a line that nobody was asked about. So are those after the last mark.
	NotWatched Mark = ' '
	NotLoaded  Mark = 'n'
	NoCode     Mark = '-'
	NotRun     Mark = 'x'
	// Unknown is a line that may have run where it could not be measured.
	Unknown Mark = '?'
	HasRun  Mark = 'r'
)

// At is the mark of a line, counted from 1.
func (m Marks) At(line int) Mark {
	if line < 1 || line > len(m) {
		return NotWatched
	}
	return Mark(m[line-1])
}

// Has reports whether any line has one of some marks.
func (m Marks) Has(marks ...Mark) bool { return strings.ContainsAny(string(m), string(marks)) }

// Map gives each watched line a new mark.
func (m Marks) Map(mark func(line int) Mark) Marks {
	mapped := []byte(m)
	for i := range mapped {
		if Mark(mapped[i]) != NotWatched {
			mapped[i] = byte(mark(i + 1))
		}
	}
	return Marks(mapped)
}

// InDoubt is the marks of tests that may have run more than was measured.
func (m Marks) InDoubt() Marks {
	return m.Map(func(line int) Mark {
		if mark := m.At(line); mark != NotRun && mark != NotLoaded {
			return mark
		}
		return Unknown
	})
}

// Merge sums up what several sets of tests did with the lines that m watches.
// A line has run if any set ran it. It has not only if every set is sure of that.
func (m Marks) Merge(all []Marks) Marks {
	return m.Map(func(line int) Mark {
		var seen [256]bool
		for _, marks := range all {
			seen[marks.At(line)] = true
		}
		// One build may drop a line that another keeps.
		seen[NoCode] = seen[NoCode] && !seen[NotRun]
		for _, mark := range []Mark{HasRun, NoCode, NotWatched, Unknown, NotRun, NotLoaded} {
			if seen[mark] {
				return mark
			}
		}
		return Unknown
	})
}

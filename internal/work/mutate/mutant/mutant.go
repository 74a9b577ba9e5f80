// Package mutant has what the languages share: the request for a run, and a mutant with its fate.
package mutant

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/repo/diff"
)

// Version rises whenever the same lines would get other mutants or other fates, so that older runs go stale.
const Version = "2"

// Request says what one run is to mutate.
type Request struct {
	// Root is the checkout, and Scratch a folder outside it.
	Root, Scratch string
	// Command runs the project's tests, from the working folder.
	Command contracts.Command
	// OnlyNamedTests is true if no other tests may be tried than those that the command names.
	OnlyNamedTests bool
	// OneAtATime is true if the tests share something, such as a database.
	OneAtATime bool
	Files      []File
}

// Workers is how many test processes may run at once.
func (r Request) Workers() int {
	if r.OneAtATime {
		return 1
	}
	return runtime.GOMAXPROCS(0)
}

// File is the changed lines of a source file.
type File struct {
	// Path is from the root, with slashes.
	Path  string      `json:"path"`
	Lines diff.Ranges `json:"lines"`
}

// Fate is what became of a mutant, in the words of Stryker's report.
type Fate string

// The fates.
const (
	Uncovered Fate = "NoCoverage"
	Survived  Fate = "Survived"
	Killed    Fate = "Killed"
	TimedOut  Fate = "Timeout"
	// Invalid is a mutant that does not compile. It counts for nothing.
	Invalid Fate = "CompileError"
)

// The operators.
const (
	Boundary   = "boundary"
	Negation   = "negation"
	Logic      = "logic"
	Arithmetic = "arithmetic"
	Return     = "return"
	Removal    = "removal"
)

// Mutant is one edit to a source file.
type Mutant struct {
	// ID is its number within a run, from 1.
	ID       int
	Path     string
	Source   string `json:"-"`
	Operator string
	// Replacement takes the place of the bytes of Source from Start to End.
	Start, End  int
	Replacement string
	// Line and LastLine are those of which one must have changed for the mutant to be made.
	Line, LastLine int
	// Function names the one that it lies in, and the first of that name begins at the byte FunctionStart.
	Function      string
	FunctionStart int

	Fate Fate
	// Killer names the test that killed it, if that is known.
	Killer string
	// Doubt says why a failure with it was no kill.
	Doubt string
}

// IsOpen is true of a mutant that compiles, and that no test has killed.
func (m *Mutant) IsOpen() bool { return m.Fate == "" || m.Fate == Uncovered || m.Fate == Survived }

// IsKilled is true of a mutant that a test failed on, or hung on.
func (m *Mutant) IsKilled() bool { return m.Fate == Killed || m.Fate == TimedOut }

// Column is that of its first byte, from 1.
func (m *Mutant) Column() int { return m.Start - m.lineStart() + 1 }

// mostPerLine keeps a dense line from costing more than it tells.
const mostPerLine = 3

// Choose keeps a few mutants for each changed line. One of a whole statement is
// kept only where the line has no finer one.
func Choose(all []*Mutant, changed diff.Ranges) []*Mutant {
	order := []string{Boundary, Negation, Arithmetic, Logic, Return, Removal}
	all = slices.Clone(all)
	slices.SortStableFunc(all, func(a, b *Mutant) int {
		return cmp.Or(a.Line-b.Line, slices.Index(order, a.Operator)-slices.Index(order, b.Operator))
	})
	var chosen []*Mutant
	onLine := map[int]int{}
	for _, m := range all {
		most := mostPerLine
		if m.Operator == Return || m.Operator == Removal {
			most = 1
		}
		if changed.Overlap(m.Line, m.LastLine) && onLine[m.Line] < most {
			onLine[m.Line]++
			chosen = append(chosen, m)
		}
	}
	return chosen
}

// Apply gives the source from start to end, with the edit made.
func (m *Mutant) Apply(start, end int) string {
	return m.Source[start:m.Start] + m.Replacement + m.Source[m.End:end]
}

// Diff gives the whole lines that the mutant edits, before and after.
func (m *Mutant) Diff() (before, after string) {
	start := m.lineStart()
	rest, _, _ := strings.Cut(m.Source[m.End:], "\n")
	end := m.End + len(rest)
	return strings.TrimSpace(m.Source[start:end]), strings.TrimSpace(m.Apply(start, end))
}

func (m *Mutant) lineStart() int { return strings.LastIndexByte(m.Source[:m.Start], '\n') + 1 }

// Digest identifies the mutant to a waiver. It has no line number, and so outlives edits elsewhere in the file.
func (m *Mutant) Digest() string {
	before, after := m.Diff()
	alikeBefore := strings.Count(m.Source[min(m.FunctionStart, m.lineStart()):m.lineStart()], before)
	identity := fmt.Appendf(nil, "mutant/1 %q %q %q %q %d",
		m.Path, m.Function, strings.Fields(before), strings.Fields(after), alikeBefore)
	return fmt.Sprintf("%.16x", sha256.Sum256(identity))
}

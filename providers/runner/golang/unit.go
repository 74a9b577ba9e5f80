package golang

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"claude-foundation/providers/runner"
)

// Unit is a package with tests, and all that its test binary is built from.
type Unit struct {
	*Listed
	// local are the packages in that binary whose sources can be edited, itself among them.
	local    []*Listed
	outlines map[*Listed]Outline
	// build digests all else: the toolchain, its settings and the versions of other modules.
	build string
	// hasFetched is true if the binary has code of other modules, which may ask for line numbers.
	hasFetched bool
	vetIsKnown bool
	// isEmbedded is true if the Go files of its folder are embedded, so that none may be added.
	isEmbedded bool
}

// Units lists the named packages that have tests. Outlines must have every local package.
func (l List) Units(t Test, toolchain Toolchain, outlines map[*Listed]Outline) (units []*Unit) {
	for _, p := range l.Named {
		if p.hasTests() {
			units = append(units, l.unit(p, t, toolchain, outlines))
		}
	}
	return units
}

func (l List) unit(p *Listed, t Test, toolchain Toolchain, outlines map[*Listed]Outline) *Unit {
	u := &Unit{Listed: p, outlines: outlines, vetIsKnown: t.vetIsKnown(toolchain), isEmbedded: l.embeddedGo[p.Dir]}
	build := []string{noteVersion, toolchain.GOVERSION, toolchain.GOFLAGS, cmp.Or(l.testMain(p), p).DefaultGODEBUG}
	for _, linked := range l.linkedWith(p) {
		build = append(build, linked.fetched())
		if linked.isLocal() {
			u.local = append(u.local, linked)
			build = append(build, linked.ImportPath, cmp.Or(linked.Module, &Module{}).GoVersion)
		} else {
			u.hasFetched = true
		}
	}
	u.build = digest(build...)
	return u
}

// noteVersion rises whenever a note would be made or read differently.
const noteVersion = "3"

// Note is what a unit's pass depended on, besides the files that its tests were seen to use. Its strings are digests.
type Note struct {
	Build string `json:"build"`
	Tests string `json:"tests"`
	// Packages has the local ones, by import path.
	Packages map[string]Use `json:"packages"`
	// Reads is what its tests could learn of where those packages' functions are.
	Reads Lines `json:"reads,omitzero"`
	// Sources covers all their files.
	Sources string `json:"sources"`
	// Checked covers the files with which go last compiled and vetted the unit.
	Checked string `json:"checked"`
	// Lines is as [Watched.Lines] gives it.
	Lines map[string]runner.Marks `json:"lines,omitempty"`
	// Output is the lines of go test -json to show again, if no test printed any of them.
	Output []jsontext.Value `json:"output,omitempty"`
}

// Use is how a unit depends on one package.
type Use struct {
	// Source covers the whole package or, if Bodies is set, all but the bodies of its functions.
	Source string `json:"source"`
	// Entered has a bit for each function, and Bodies covers the bodies of those that are set.
	Entered []byte `json:"entered,omitempty"`
	Bodies  string `json:"bodies,omitempty"`
}

func (u *Unit) any(holds func(Outline) bool) bool {
	return slices.ContainsFunc(u.local, func(p *Listed) bool { return holds(u.outlines[p]) })
}

// MustBeExact reports whether the unit counts allocations.
// Recording can add to them, by keeping a function from being inlined.
func (u *Unit) MustBeExact() bool {
	return u.outlines[u.Listed].TestsMeasure || u.any(func(o Outline) bool { return o.Measures })
}

// Records reports whether it is of use for the unit to record the functions that it enters.
func (u *Unit) Records() bool {
	nameIsTaken := slices.Contains(slices.Concat(u.TestGoFiles, u.XTestGoFiles, u.IgnoredGoFiles), mapperFile)
	seesUnentered := u.MustBeExact() || u.alwaysReads() == AllLines
	return u.isLocal() && u.RecordSize() > 1 && !seesUnentered && !nameIsTaken && !u.isEmbedded
}

// alwaysReads is what the unit may ask for, whichever functions it enters.
func (u *Unit) alwaysReads() Lines {
	reads := u.outlines[u.Listed].TestsRead
	if u.hasFetched {
		reads = max(reads, EnteredLines)
	}
	for _, p := range u.local {
		reads = max(reads, u.outlines[p].Reads)
	}
	return reads
}

// Sources lists the files that its test binary is built from.
func (u *Unit) Sources() (paths []string) {
	for _, p := range u.local {
		for _, name := range p.sourceFiles() {
			paths = append(paths, Within(p.Dir, name))
		}
	}
	return append(paths, u.Files()...)
}

// Unbounded says why no note can cover all that the unit is built from, or is empty.
func (u *Unit) Unbounded() (why string) {
	for _, p := range u.local {
		why = cmp.Or(why, u.outlines[p].Unbounded)
	}
	return why
}

// NewNote is the note of a pass. If the record is not whole, it binds every package whole.
func (u *Unit) NewNote(record []byte) Note {
	note := Note{
		Build: u.build, Tests: u.outlines[u.Listed].Tests, Sources: u.sourcesDigest(), Checked: u.checked(),
		Packages: map[string]Use{},
	}
	var entered map[*Listed][]byte
	entered, note.Reads = u.entered(record)
	for _, p := range u.local {
		note.Packages[p.ImportPath] = u.use(p, entered[p], note.Reads)
	}
	return note
}

// entered gives the bits of each package that has functions, and the line numbers that the unit may have learnt.
func (u *Unit) entered(record []byte) (entered map[*Listed][]byte, reads Lines) {
	if len(record) != u.RecordSize() || record[0] == 0 {
		return nil, AllLines
	}
	record = record[1:]
	entered, reads = map[*Listed][]byte{}, u.alwaysReads()
	for _, p := range u.local {
		functions := u.outlines[p].Functions
		bits := make([]byte, (len(functions)+7)/8)
		for i, function := range functions {
			if record[i] != 0 {
				reads = max(reads, function.Reads)
				bits[i/8] |= 1 << (i % 8)
			}
		}
		entered[p], record = bits, record[len(functions):]
	}
	if reads == AllLines {
		return nil, AllLines
	}
	return entered, reads
}

// use is how the unit depends on a package as it is now, given the functions entered.
func (u *Unit) use(p *Listed, entered []byte, reads Lines) Use {
	o := u.outlines[p]
	if len(entered) == 0 || len(entered) != (len(o.Functions)+7)/8 {
		return Use{Source: o.Source}
	}
	var bodies []string
	if reads != NoLines {
		bodies = append(bodies, o.VariableLines)
	}
	for i, function := range o.Functions {
		binds := entered[i/8]&(1<<(i%8)) != 0 || function.BindsOwnTests && p == u.Listed
		if !binds {
			continue
		}
		bodies = append(bodies, strconv.Itoa(i), function.Body)
		if reads != NoLines {
			bodies = append(bodies, strconv.Itoa(function.Line))
		}
	}
	return Use{o.Shape, entered, digest(bodies...)}
}

func (u *Unit) sourcesDigest() string {
	var all []string
	for _, p := range u.local {
		all = append(all, u.outlines[p].Source)
	}
	return digest(all...)
}

// checked covers the files that can keep the unit from compiling or from passing vet, while its note holds.
// The body of an imported function cannot: the package that has it is itself compiled and vetted.
func (u *Unit) checked() string {
	own := u.outlines[u.Listed]
	if u.vetIsKnown {
		return digest(own.Source, own.Ignored)
	}
	return digest(u.sourcesDigest(), own.Ignored)
}

// CanCheckWithoutTests is true if an edit to the package's bodies cannot keep its tests from compiling, or passing vet.
func (u *Unit) CanCheckWithoutTests() bool {
	return u.vetIsKnown && u.outlines[u.Listed].StandsWithoutTests
}

// Reuse is a pass that holds for a unit.
type Reuse struct {
	runner.Pass
	Note Note
	// Lines are what go test -json printed of it.
	Lines []jsontext.Value
	// Unchecked is true if go must still compile and vet the unit. Note is then as it will be afterwards.
	Unchecked bool
}

// Reuse finds a pass that holds. If there is none, it says why the first does not.
func (u *Unit) Reuse(passes []runner.Pass) (found *Reuse, whyNot string) {
	for _, pass := range passes {
		var note Note
		why := "its last result cannot be read"
		var lines []jsontext.Value
		err := json.Unmarshal(pass.Note, &note)
		if err == nil && len(note.Output) == 0 {
			err = json.Unmarshal(pass.Output, &lines)
		}
		if err == nil {
			why = cmp.Or(u.Unbounded(), u.whatChanged(note, pass.RanItself))
		}
		if why != "" {
			whyNot = cmp.Or(whyNot, why)
			continue
		}
		unchecked := note.Checked != u.checked()
		note.Checked = u.checked()
		if found == nil || found.Unchecked && !unchecked {
			found = &Reuse{pass, note, append(lines, note.Output...), unchecked}
		}
	}
	return found, whyNot
}

func (u *Unit) whatChanged(note Note, ranItself bool) string {
	if note.Tests != u.outlines[u.Listed].Tests {
		return "its tests changed"
	}
	for _, p := range u.local {
		was, known := note.Packages[p.ImportPath]
		switch is := u.use(p, was.Entered, note.Reads); {
		case !known:
		case is.Source != was.Source:
			return p.ImportPath + " changed"
		case is.Bodies != was.Bodies:
			return "a function that it enters changed in " + p.ImportPath
		}
	}
	switch {
	case note.Build != u.build:
		return "its imports or the toolchain changed"
	case ranItself && note.Sources != u.sourcesDigest():
		return "it runs its own test binary, which changed"
	}
	return ""
}

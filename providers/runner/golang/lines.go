package golang

import (
	"bytes"
	"fmt"
	"go/version"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/providers/runner"
)

// The statements of a changed function each set the byte of their line, through go's -overlay flag. All packages
// share one array, by a linker's name. A file that is added to the tests moves it into a mapped file. The added
// code imports nothing into a package and initialises no variable, so the order of initialisation stays.
const (
	linesFile       = "foundation_lines.go"
	linesMapperFile = "0_lines_test.go"
	// mostLines is the length of the array. Each file's part is rounded up to
	// linesStep, so that an edit seldom moves those of other files, and has them compiled again.
	mostLines, linesStep = 1 << 20, 1 << 11
)

// The flags with which go ignores an overlay, has one already, or times what it runs.
const unwatchedFlags = "bench compiler cover covermode coverpkg coverprofile fuzz overlay toolexec"

// CanWatch reports whether the call's tests may be built so that they record the lines that they run.
func (t Test) CanWatch(c Toolchain) bool {
	isFile := func(argument string) bool { return filepath.Ext(argument) == ".go" }
	// An older vet does not find the files that an overlay adds.
	vetAgrees := version.Compare(c.language(), testedVersion) >= 0 || t.flags["vet"] == "off"
	return vetAgrees && !t.hasAny(unwatchedFlags) && !slices.ContainsFunc(t.Packages, isFile) && c.RunsHere()
}

// Watched is the changed files among those of a call's packages.
type Watched struct {
	files []*watchedFile
	// Overlay has the files to compile instead of, or beside, the package's own, by their paths.
	Overlay map[string][]byte
	// Size is the length of a unit's record. Its first byte says that it was mapped.
	Size int
}

type watchedFile struct {
	path  string
	pkg   *Listed
	marks runner.Marks
	// start is where its part of a record lies. It is 0 if the file cannot record.
	start int
	changedCode
}

// Watch prepares the watched files. Read gives what go would otherwise compile for a path, and
// readOwn what the checkout has there. Resolve gives the spelling that the watch has for a folder.
func (l List) Watch(watch runner.Watch, resolve func(string) string, read, readOwn func(string) []byte) *Watched {
	w := &Watched{Overlay: map[string][]byte{}, Size: linesStep}
	byPath := func(a, b *Listed) int { return strings.Compare(a.Dir, b.Dir) }
	for _, p := range slices.SortedFunc(slices.Values(l.Local), byPath) {
		folder := resolve(p.Dir)
		for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
			marks, isWatched := watch.Files[filepath.Join(folder, name)]
			if !isWatched {
				continue
			}
			f := &watchedFile{path: filepath.Join(folder, name), pkg: p, marks: marks}
			w.files = append(w.files, f)
			path := filepath.Join(p.Dir, name)
			own := readOwn(path)
			end := w.Size + (bytes.Count(own, []byte("\n"))/linesStep+2)*linesStep
			mustStay := slices.Contains(p.CgoFiles, name) || slices.Contains(p.GoFiles, linesFile) || l.embeddedGo[p.Dir]
			if mustStay || end > mostLines {
				continue
			}
			var marked []byte
			if f.changedCode, marked = markLines(p, name, own, read(path), marks, w.Size); f.owners == nil {
				continue
			}
			f.start, w.Size = w.Size, end
			if len(f.declarations) > 0 {
				w.Overlay[path] = marked
				w.Overlay[filepath.Join(p.Dir, linesFile)] = fmt.Appendf(nil, linesSource, p.Name, mostLines)
			}
		}
	}
	return w
}

// linkedBy lists the files with changed functions that are in a unit's binary.
func (w *Watched) linkedBy(u *Unit) []*watchedFile {
	return slices.DeleteFunc(slices.Clone(w.files), func(f *watchedFile) bool {
		return len(f.declarations) == 0 || !slices.Contains(u.local, f.pkg)
	})
}

// Concerns reports whether a unit's binary has a changed function.
func (w *Watched) Concerns(u *Unit) bool { return len(w.linkedBy(u)) > 0 }

// CanRecordLines is false for a unit that counts allocations, or whose folder may get no further file.
func (u *Unit) CanRecordLines() bool {
	nameIsTaken := slices.Contains(slices.Concat(u.TestGoFiles, u.XTestGoFiles), linesMapperFile)
	return u.isLocal() && !u.MustBeExact() && !u.isEmbedded && !nameIsTaken
}

// Mapper is the path and the content of the file that makes a unit record in the named file.
func (w *Watched) Mapper(u *Unit, record string) (path string, content []byte) {
	return filepath.Join(u.Dir, linesMapperFile), fmt.Appendf(nil, linesMapperSource, u.Name, mostLines, record, w.Size)
}

// Lines is what a unit's record says of each changed declaration, by a digest of that. It
// holds wherever in its file the declaration has moved to, for as long as the unit's pass does.
func (w *Watched) Lines(u *Unit, record []byte) map[string]runner.Marks {
	all := map[string]runner.Marks{}
	for _, f := range w.linkedBy(u) {
		for _, d := range f.declarations {
			marks := bytes.Repeat([]byte{byte(runner.NotRun)}, d.last-d.first+1)
			for i := range marks {
				if len(record) != w.Size || record[0] == 0 {
					marks[i] = byte(runner.Unknown)
				} else if record[f.start+f.owners[d.first+i]] != 0 {
					marks[i] = byte(runner.HasRun)
				}
			}
			all[d.id] = runner.Marks(marks)
		}
	}
	return all
}

// Events sum up the notes of all the call's units, fresh or reused.
func (w *Watched) Events(notes map[*Unit]Note) (events []runner.Event) {
	for _, f := range w.files {
		all := []runner.Marks{f.marks.Map(f.markBeforeTests)}
		for u, note := range notes {
			if len(f.declarations) > 0 && slices.Contains(u.local, f.pkg) {
				all = append(all, f.marks.Map(func(line int) runner.Mark { return f.markBy(u, note, line) }))
			}
		}
		events = append(events, runner.Event{Kind: runner.Lines, File: f.path, Marks: f.marks.Merge(all)})
	}
	return append(events, runner.Event{Kind: runner.Lines})
}

func (f *watchedFile) markBeforeTests(line int) runner.Mark {
	switch {
	case f.start == 0:
		return runner.Unknown
	case f.owners[line] == 0:
		return runner.NoCode
	}
	return runner.NotRun
}

func (f *watchedFile) markBy(u *Unit, note Note, line int) runner.Mark {
	if f.owners[line] == 0 {
		return runner.NoCode
	}
	d := f.declarations[slices.IndexFunc(f.declarations, func(d declaration) bool { return line <= d.last })]
	if marks, known := note.Lines[d.id]; known {
		return marks.At(line - d.first + 1)
	}
	if u.neverEntered(note, f.pkg, d.body) {
		return runner.NotRun
	}
	return runner.NotWatched
}

// neverEntered reports whether a pass is known to have stayed out of the functions with this body.
func (u *Unit) neverEntered(note Note, p *Listed, body string) (never bool) {
	entered := note.Packages[p.ImportPath].Entered
	for i, function := range u.outlines[p].Functions {
		if function.Body != body {
			continue
		}
		if i/8 >= len(entered) || entered[i/8]&(1<<(i%8)) != 0 {
			return false
		}
		never = true
	}
	return never
}

// The race detector must not take the marks for a race. Not writing twice spares the processors' caches.
const linesSource = `package %s

import _ "unsafe"

//go:linkname _foundationLines foundation.lines
var _foundationLines *[%[2]d]bool

//go:linkname _foundationEarlyLines foundation.earlyLines
var _foundationEarlyLines [%[2]d]bool

//go:norace
func _foundationRan(line int) {
	lines := _foundationLines
	if lines == nil {
		lines = &_foundationEarlyLines
	}
	if !lines[line] {
		lines[line] = true
	}
}
`

// The record's path is in the source, so that a test binary which runs itself again records there too.
const linesMapperSource = `package %s_test

import (
	_foundationSyscall "syscall"
	_foundationUnsafe "unsafe"
)

//go:linkname _foundationMapped foundation.lines
var _foundationMapped *[%[2]d]bool

//go:linkname _foundationUnmapped foundation.earlyLines
var _foundationUnmapped [%[2]d]bool

//go:norace
func init() {
	file, err := _foundationSyscall.Open(%[3]q, _foundationSyscall.O_RDWR|_foundationSyscall.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	const access = _foundationSyscall.PROT_READ | _foundationSyscall.PROT_WRITE
	record, err := _foundationSyscall.Mmap(file, 0, %[4]d, access, _foundationSyscall.MAP_SHARED)
	_foundationSyscall.Close(file)
	if err != nil {
		return
	}
	_foundationMapped = (*[%[2]d]bool)(_foundationUnsafe.Pointer(&record[0]))
	for i := range record {
		if i == 0 || _foundationUnmapped[i] {
			record[i] = 1
		}
	}
}
`

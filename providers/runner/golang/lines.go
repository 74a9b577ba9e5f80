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

// The statements of a changed function each set the byte of their line, through go's -overlay flag. Each package has
// its own array, so that an edit has no other compiled again. A file that is added to the tests moves the arrays into a
// mapped file. The added code imports nothing and initialises no variable, so the order of initialisation stays.
const (
	linesFile       = "foundation_lines.go"
	linesMapperFile = "0_lines_test.go"
	// An array's length is rounded up to linesStep, so that an edit seldom changes the file that is added to the tests.
	linesStep = 1 << 11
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
	// lengths has that of each package's array.
	lengths map[*Listed]int
}

type watchedFile struct {
	path  string
	pkg   *Listed
	marks runner.Marks
	// start is where its part of its package's array lies. It is 0 if the file cannot record.
	start int
	changedCode
}

// Watch prepares the watched files. Read gives what go would otherwise compile for a path, and
// readOwn what the checkout has there. Resolve gives the spelling that the watch has for a folder.
func (l List) Watch(watch runner.Watch, resolve func(string) string, read, readOwn func(string) []byte) *Watched {
	w := &Watched{Overlay: map[string][]byte{}, lengths: map[*Listed]int{}}
	byPath := func(a, b *Listed) int { return strings.Compare(a.Dir, b.Dir) }
	for _, p := range slices.SortedFunc(slices.Values(l.Local), byPath) {
		folder, used := resolve(p.Dir), 1
		for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
			marks, isWatched := watch.Files[filepath.Join(folder, name)]
			if !isWatched {
				continue
			}
			f := &watchedFile{path: filepath.Join(folder, name), pkg: p, marks: marks}
			w.files = append(w.files, f)
			path := filepath.Join(p.Dir, name)
			own := readOwn(path)
			if slices.Contains(p.CgoFiles, name) || slices.Contains(p.GoFiles, linesFile) || l.embeddedGo[p.Dir] {
				continue
			}
			var marked []byte
			if f.changedCode, marked = markLines(p, name, own, read(path), marks, used); f.owners == nil {
				continue
			}
			f.start = used
			used += bytes.Count(own, []byte("\n")) + 2
			if len(f.declarations) > 0 {
				w.lengths[p] = (used/linesStep + 1) * linesStep
				w.Overlay[path] = marked
				w.Overlay[filepath.Join(p.Dir, linesFile)] = fmt.Appendf(nil, linesSource, p.Name, w.lengths[p], symbolOf(p))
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

// offsets says where each package's array lies in a unit's record, whose first byte says that it was mapped.
func (w *Watched) offsets(u *Unit) (offsets map[*Listed]int, size int) {
	offsets, size = map[*Listed]int{}, 1
	for _, p := range u.local {
		offsets[p] = size
		size += w.lengths[p]
	}
	return offsets, size
}

// RecordSize is the length of a unit's record.
func (w *Watched) RecordSize(u *Unit) int {
	_, size := w.offsets(u)
	return size
}

// Mapper is the path and the content of the file that makes a unit record in the named file.
func (w *Watched) Mapper(u *Unit, record string) (path string, content []byte) {
	var arrays, moves strings.Builder
	offsets, size := w.offsets(u)
	for i, p := range u.local {
		if length := w.lengths[p]; length > 0 {
			fmt.Fprintf(&arrays, linesArraySource, i, length, symbolOf(p))
			fmt.Fprintf(&moves, linesMoveSource, i, length, offsets[p])
		}
	}
	return filepath.Join(u.Dir, linesMapperFile), fmt.Appendf(nil, linesMapperSource, u.Name, &arrays, record, size, &moves)
}

// Lines is what a unit's record says of each changed declaration, by a digest of that. It
// holds wherever in its file the declaration has moved to, for as long as the unit's pass does.
func (w *Watched) Lines(u *Unit, record []byte) map[string]runner.Marks {
	all := map[string]runner.Marks{}
	offsets, size := w.offsets(u)
	for _, f := range w.linkedBy(u) {
		for _, d := range f.declarations {
			marks := bytes.Repeat([]byte{byte(runner.NotRun)}, d.last-d.first+1)
			for i := range marks {
				if len(record) != size || record[0] == 0 {
					marks[i] = byte(runner.Unknown)
				} else if record[offsets[f.pkg]+f.start+f.owners[d.first+i]] != 0 {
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

//go:linkname _foundationLines %[3]s.lines
var _foundationLines *[%[2]d]bool

//go:linkname _foundationEarlyLines %[3]s.earlyLines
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

%s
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
%[5]s	record[0] = 1
}
`

const linesArraySource = `//go:linkname _foundationMapped%[1]d %[3]s.lines
var _foundationMapped%[1]d *[%[2]d]bool

//go:linkname _foundationUnmapped%[1]d %[3]s.earlyLines
var _foundationUnmapped%[1]d [%[2]d]bool
`

const linesMoveSource = `	_foundationMapped%[1]d = (*[%[2]d]bool)(_foundationUnsafe.Pointer(&record[%[3]d]))
	for i := range _foundationUnmapped%[1]d {
		if _foundationUnmapped%[1]d[i] {
			record[%[3]d+i] = 1
		}
	}
`

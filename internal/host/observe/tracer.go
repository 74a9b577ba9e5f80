//go:build linux && (amd64 || arm64)

package observe

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// maxTraceBytes bounds the memory of a trace, which is enough for about half a million paths.
const (
	maxTraceBytes = 96 << 20
	pathOverhead  = 96
)

// use is the set of ways in which a path was used.
type use uint8

const (
	read use = 1 << iota
	asked
	nameOnly
	listed
	written
	// dated is a change of a file's times.
	dated
	// strayed is a read in the work tree, whose paths it is about.
	strayed
)

// tracer is what a trace keeps between calls.
type tracer struct {
	root, workTree string
	// gitFolders hold the data of the root's repository.
	gitFolders []string

	// parts are what was done outside any unit, and then by each unit.
	parts []*part
	units map[string]int
	// threads has those that are marked apart from their process, and anyMarked is true once a process is.
	threads   map[int]marking
	anyMarked bool
	bytes     int
	// writers has the unit that last wrote each file outside the root.
	writers map[string]*part
	// firstPrograms has the units that began with each program.
	firstPrograms map[string][]*part
	// server is the first that is not in the process tree.
	server string

	links   linkCache
	sockets sockets
	runners runners
	goRoots map[string]bool
	walked  [2 * unix.PathMax]byte
}

// part is what one unit did, or what was done outside all of them.
type part struct {
	uses               map[string]use
	incomplete, server string

	name               string
	writers, elsewhere map[string]bool
	started, ranItself bool
}

func newPart() *part {
	return &part{uses: map[string]use{}, writers: map[string]bool{}, elsewhere: map[string]bool{}}
}

func newTracer(root, workTree string) *tracer {
	t := &tracer{
		root: realPath(root), parts: []*part{newPart()}, units: map[string]int{}, threads: map[int]marking{},
		links: newLinkCache(), sockets: newSockets(), goRoots: map[string]bool{},
		writers: map[string]*part{}, firstPrograms: map[string][]*part{},
	}
	t.gitFolders = gitFolders(t.root)
	if workTree != "" {
		t.workTree = realPath(workTree)
		t.gitFolders = append(t.gitFolders, gitFolders(t.workTree)...)
	}
	return t
}

func realPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return path.Clean(name)
}

// gitFolders lists a work tree's .git, or the folder that it points to, and the one that this shares with others.
func gitFolders(workTree string) []string {
	folder := realPath(workTree + "/.git")
	if typeOf(folder) != unix.S_IFDIR {
		folder = pointedTo(workTree, ".git", "gitdir:")
	}
	if folder == "" {
		return nil
	}
	if common := pointedTo(folder, "commondir", ""); common != "" {
		return []string{folder, common}
	}
	return []string{folder}
}

// pointedTo is the path that a file in a folder holds, after a prefix.
func pointedTo(folder, file, prefix string) string {
	text, _ := os.ReadFile(folder + "/" + file) // Without the file there is nothing to point to.
	target := strings.TrimSpace(strings.TrimPrefix(string(text), prefix))
	if target == "" {
		return ""
	}
	if !path.IsAbs(target) {
		target = folder + "/" + target
	}
	return realPath(target)
}

// below gives a file's path from a folder that holds it, or is it.
func below(folder, file string) (name string, ok bool) {
	rest, found := strings.CutPrefix(file, folder)
	switch {
	case !found || folder == "":
		return "", false
	case rest == "":
		return ".", true
	}
	return strings.CutPrefix(rest, "/")
}

func (t *tracer) isInside(file string) bool {
	_, inside := below(t.root, file)
	return inside
}

// note records a use of a real path, if it is one that the trace is about.
func (t tracing) note(file string, how use) {
	if how&read != 0 {
		t.noteRead(file)
	}
	name, inside := below(t.root, file)
	if inside && !strings.HasPrefix(name, ".git/") {
		t.add(name, how)
		return
	}
	for _, folder := range t.gitFolders {
		if data, inGit := below(folder, file); inGit {
			// A search for files may pass through git's folder, as Node 20's does.
			isSearch := how&(read|written) == 0 && t.marking().namesOnly
			if data != "." && !isSearch {
				t.incomplete(ReadGit + " (" + data + ")")
			}
			return
		}
	}
	if !inside {
		t.noteOutside(file, how)
	}
	if inside || how&read == 0 {
		return
	}
	name, inWorkTree := below(t.workTree, file)
	if inWorkTree && name != ".git" && typeOf(file) == unix.S_IFREG {
		t.add(name, strayed)
	}
}

func (t tracing) add(name string, how use) {
	at := t.marking()
	if at.namesOnly && how == asked {
		how = nameOnly
	}
	p := t.parts[at.part]
	if before, known := p.uses[name]; before|how != before && (known || t.hasRoomFor(t.root+name)) {
		p.uses[name] = before | how
	}
}

// hasRoomFor counts one more path that is kept.
func (t tracing) hasRoomFor(file string) bool {
	t.bytes += pathOverhead + len(file)
	if t.bytes > maxTraceBytes {
		t.incomplete("it used too many files to keep track of")
	}
	return t.bytes <= maxTraceBytes
}

func (t tracing) incomplete(why string) { t.part().noteIncomplete(why) }

// noteIncomplete keeps the first reason, unless that is [ReadGit]: readers take it to mean that no write was missed.
func (p *part) noteIncomplete(why string) {
	replacesReadGit := why != "" && strings.HasPrefix(p.incomplete, ReadGit) && !strings.HasPrefix(why, ReadGit)
	if p.incomplete == "" || replacesReadGit {
		p.incomplete = why
	}
}

func (t *tracer) trace() *Trace {
	whole := newPart()
	whole.server = t.server
	for _, p := range t.parts {
		whole.noteIncomplete(p.incomplete)
		for name, how := range p.uses {
			whole.uses[name] |= how
		}
	}
	trace := whole.trace()
	trace.Unmet = t.runners.unmet()
	if len(t.units) > 0 {
		trace.Outside = t.parts[outside].trace()
		trace.Units = map[string]*Trace{}
		for name, index := range t.units {
			trace.Units[name] = t.parts[index].trace()
		}
		t.noteLeft(trace.Units)
	}
	return trace
}

func (p *part) trace() *Trace {
	trace := &Trace{Incomplete: p.incomplete, Server: p.server, Writers: p.writerNames(), RanItself: p.ranItself}
	trace.Elsewhere = slices.Sorted(maps.Keys(p.elsewhere))
	for _, name := range slices.Sorted(maps.Keys(p.uses)) {
		how := p.uses[name]
		switch {
		case how&read != 0:
			trace.Read = append(trace.Read, name)
		case how&asked != 0:
			trace.Asked = append(trace.Asked, name)
		case how&nameOnly != 0:
			trace.Named = append(trace.Named, name)
		}
		if how&listed != 0 {
			trace.Listed = append(trace.Listed, name)
		}
		if how&(written|dated) != 0 {
			trace.Written = append(trace.Written, name)
		}
		if how&(written|dated) == dated {
			trace.Dated = append(trace.Dated, name)
		}
		if how&strayed != 0 {
			trace.Strayed = append(trace.Strayed, name)
		}
	}
	return trace
}

//go:build linux && (amd64 || arm64)

package observe

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"claude-foundation/providers/runner"
)

// tracing is the recorder of one call for a trace. It sees the call before it is
// made. One that can change nothing, such as making a folder that exists, only asks.
type tracing struct {
	*call
	*tracer
}

func (t *tracer) about(c *call) tracing { return tracing{c, t} }

func (t tracing) open(o operand, flags uint64) {
	t.runners.noteStart(runner.StartedByOpening(o.name), t.thread)
	if runner.MetByOpening(o.name) {
		t.runners.noteMeeting(t.thread)
	}
	creates := flags&unix.O_CREAT != 0
	exclusive := creates && flags&unix.O_EXCL != 0
	o.noFollow = exclusive || flags&unix.O_NOFOLLOW != 0
	file := t.locate(o)
	mode := flags & unix.O_ACCMODE
	switch {
	case flags&(unix.O_PATH|unix.O_DIRECTORY) != 0:
		t.note(file, asked)
	case mode == unix.O_RDONLY && !creates && flags&unix.O_TRUNC == 0:
		t.note(file, read)
	case exclusive:
		t.noteWrite(file, absent)
	default:
		if mode != unix.O_WRONLY {
			t.note(file, read)
		}
		if creates {
			t.note(file, written)
		} else {
			t.noteWrite(file, exists)
		}
	}
}

func exists(file string) bool { return typeOf(file) != 0 }
func absent(file string) bool { return typeOf(file) == 0 }

// typeOf is one of the S_IF constants, or zero if there is no such file.
func typeOf(file string) uint32 {
	var stat unix.Stat_t
	if unix.Lstat(file, &stat) != nil {
		return 0
	}
	return stat.Mode & unix.S_IFMT
}

// noteWrite records a call that changes a file only if it is in some state.
func (t tracing) noteWrite(file string, takesEffect func(file string) bool) {
	if (t.isInside(file) || t.watchesOutside(file)) && takesEffect(file) {
		t.note(file, written)
	} else {
		t.note(file, asked)
	}
}

func (t tracing) create(o operand) { t.noteWrite(t.locate(o.entry()), absent) }
func (t tracing) change(o operand) { t.noteWrite(t.locate(o), exists) }

func (t tracing) setTime(o operand) {
	if file := t.locate(o); t.isInside(file) && exists(file) {
		t.note(file, dated)
	} else {
		t.noteWrite(file, exists)
	}
}

func (t tracing) symlink(o operand) {
	file := t.locate(o.entry())
	t.links.set(file, changing)
	t.noteWrite(file, absent)
}

func (t tracing) remove(o operand) {
	file := t.locate(o.entry())
	t.noteWrite(file, exists)
	t.noteEmptiness(file)
}

// noteEmptiness records that a folder can be removed or replaced only if nothing is in it.
func (t tracing) noteEmptiness(file string) {
	if t.isInside(file) && typeOf(file) == unix.S_IFDIR {
		t.note(file, listed)
	}
}

// hardLink counts as a read of the original, which can now be read under the new name.
func (t tracing) hardLink(from, to operand, flags uint64) {
	from.noFollow = flags&unix.AT_SYMLINK_FOLLOW == 0
	t.note(t.locate(from), read)
	t.keepSocketOwner(t.locate(from), t.locate(to.entry()))
	t.symlink(to) // The original may itself be a symbolic link.
}

func (t tracing) rename(from, to operand, flags uint64) {
	source, target := t.locate(from.entry()), t.locate(to.entry())
	t.move(source, target)
	if flags&unix.RENAME_EXCHANGE != 0 {
		t.move(target, source)
	}
}

// move counts as a read of all that moves, which can now be read under another name.
func (t tracing) move(source, target string) {
	if source == "" || target == "" {
		return
	}
	t.keepSocketOwner(source, target)
	t.links.set(target, changing)
	t.noteEmptiness(target)
	t.note(source, read)
	t.noteWrite(source, exists)
	t.noteWrite(target, func(string) bool { return exists(source) })
	if _, holdsRoot := below(source, t.root); holdsRoot {
		t.incomplete("it renamed the checkout")
		return
	}
	if !t.isInside(source) && !t.isInside(target) || typeOf(source) != unix.S_IFDIR {
		return
	}
	err := filepath.WalkDir(source, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			t.note(name, listed)
		}
		t.note(name, read|written)
		t.note(target+strings.TrimPrefix(name, source), written)
		return nil
	})
	if err != nil {
		t.fail("a folder that was renamed", err)
	}
}

// exec records a program, and the interpreters and loader that the kernel reads for it.
func (t tracing) exec(o operand) {
	if o.name == "" && o.itself {
		o = named(t.link(o.folder))
	}
	if name := runner.StartedByRunning(o.name); name != "" && exists(t.locate(o)) {
		t.runners.noteStart(name, t.thread)
	}
	for range 1 + maxInterpreters {
		file := t.locate(o)
		t.note(file, read)
		// A search of PATH tries many names that are no program.
		info, err := os.Stat(file)
		if err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
			return
		}
		t.noteProgram(file)
		program := t.program(file)
		o = named(program.interpreter)
		if !program.script {
			t.note(t.locate(o), read)
			return
		}
	}
}

func (t tracing) program(name string) program {
	file, err := os.Open(name)
	if err != nil {
		t.fail("a program", err)
		return program{}
	}
	defer file.Close()
	return readProgram(file)
}

// ask is a call that only tells about a file. One on a descriptor adds nothing to the opening of it.
func (t tracing) ask(o operand) {
	if name, marks := strings.CutPrefix(o.name, UnitMark); marks {
		t.mark(name)
	} else if o.name != "" {
		t.note(t.locate(o), asked)
	}
}

// stat is ask, but for the go command's lstat of every file beside a package's
// sources. That only dates Go's index of the folder, which holds no more than the
// names of such files. Go opens a file that it embeds, and uses stat for a test's inputs.
func (t tracing) stat(o operand) {
	if !o.noFollow || o.name == "" || strings.HasPrefix(o.name, UnitMark) {
		t.ask(o)
		return
	}
	file := t.locate(o)
	if t.isInside(file) && !isGoSource(file) && t.isGoCommand() {
		t.note(file, nameOnly)
	} else {
		t.note(file, asked)
	}
}

func isGoSource(file string) bool {
	switch strings.ToLower(path.Ext(file)) {
	case ".go", ".c", ".cc", ".cpp", ".cxx", ".m", ".h", ".hh", ".hpp", ".hxx",
		".f", ".for", ".f90", ".s", ".sx", ".swig", ".swigcxx", ".syso":
		return true
	}
	return false
}

// isGoCommand reports whether the caller is bin/go of a Go installation.
func (t tracing) isGoCommand() bool {
	goRoot, isGo := strings.CutSuffix(t.executable(), "/bin/go")
	if isGo && !t.goRoots[goRoot] {
		t.goRoots[goRoot] = exists(goRoot + "/pkg/tool")
	}
	return isGo && t.goRoots[goRoot]
}

func (t tracing) list() { t.note(t.locate(t.fd()), listed) }

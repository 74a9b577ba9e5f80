package hook

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"claude-foundation/internal/files/atomicfile"
	"claude-foundation/internal/files/disk"
)

// keptSuffix is added to the name of a hook that was there first.
const keptSuffix = ".before-claude-foundation"

// hookFile is a hook that holds the gate, or is to.
type hookFile struct {
	path string
	// kept is where another's hook at path is moved to.
	kept string
	// findFirst is shell text that sets $hook to the hook that runs before the gate.
	findFirst string
}

// inPlace is the hook of a folder that git uses anyway.
func inPlace(dir string, name Name) hookFile {
	path := filepath.Join(dir, string(name))
	f := hookFile{path: path, kept: path + keptSuffix, findFirst: `hook="${0%/*}/` + string(name) + keptSuffix + `"`}
	if mentions(path, preCommitMark) {
		// pre-commit runs this file first, with git's input, and leaves it alone when it installs again.
		f.path += preCommitSuffix
	}
	return f
}

// write puts the gate in, and says what it did.
func (f hookFile) write(c call) (string, error) {
	script := []byte(c.gateScript(f.findFirst))
	if err := atomicfile.Rewrite(f.gateFile(), script); err != nil {
		return "", err
	}
	note, err := f.makeRoom()
	if err != nil {
		return "", err
	}
	err = atomicfile.Update(f.path, 0o755, func(content []byte) ([]byte, error) {
		switch {
		case len(content) == 0:
			return []byte(shebang + gateLine), nil
		case !strings.Contains(string(content), marker):
			return nil, fmt.Errorf("another program has just written %s", f.path)
		}
		return []byte(withGateLine(string(content))), nil
	})
	if err == nil && !runnable(f.path) {
		err = os.Chmod(f.path, 0o755)
	}
	if !mentions(f.path, gateLine) {
		note += "\nThe gate's own lines were edited there, so the file and its options stay as they are."
	}
	return "Installed " + f.path + note, err
}

func (f hookFile) gateFile() string { return filepath.Join(filepath.Dir(f.path), gateFile) }

// makeRoom moves another's hook to where the gate runs it first.
func (f hookFile) makeRoom() (note string, err error) {
	if disk.Has(f.path) && !isOwnFile(f.path) {
		note = "\nThe hook that was there runs first, as " + f.kept
		// A tool has overwritten the gate, and would have overwritten the hook before it too.
		if disk.Has(f.kept) && textOf(f.kept) != textOf(f.path) {
			copied := freeName(f.kept)
			note += "\nThe one that it replaced no longer runs, and is kept as " + copied
			if err := os.Rename(f.kept, copied); err != nil {
				return "", err
			}
		}
		if err := move(f.path, f.kept); err != nil {
			return "", err
		}
	}
	if setAside := f.path + lefthookSuffix; !disk.Has(f.path) && isOwnFile(setAside) {
		err = os.Rename(setAside, f.path)
	}
	return note, err
}

// remove takes the gate out, keeps the lines that were added, and says what it did, if anything.
func (f hookFile) remove() (string, error) {
	if !isOwnFile(f.path) {
		return "", nil
	}
	script := withGateLine(textOf(f.path))
	switch {
	case !strings.Contains(script, gateLine):
		copied := freeName(f.path)
		err := cmp.Or(os.Rename(f.path, copied), f.putBack())
		return fmt.Sprintf("Removed %s\nIt was edited, so it is kept as %s", f.path, copied), err
	case script == shebang+gateLine:
		done := "Removed " + f.path
		if disk.Has(f.kept) {
			done = "Put back the earlier " + f.path
		}
		return done, cmp.Or(os.Remove(f.path), f.putBack())
	}
	var runKept string
	if disk.Has(f.kept) {
		relative, _ := filepath.Rel(filepath.Dir(f.path), f.kept)
		runKept = `"${0%/*}/` + filepath.ToSlash(relative) + `" "$@" || exit` + "\n"
	}
	err := atomicfile.Update(f.path, 0o755, func(content []byte) ([]byte, error) {
		return []byte(strings.ReplaceAll(withGateLine(string(content)), gateLine, runKept)), nil
	})
	return "Removed the gate from " + f.path + ", and kept the other lines", err
}

func (f hookFile) putBack() error { return ignoreMissing(os.Rename(f.kept, f.path)) }

// readsOwnName reports whether someone else's hook may choose what to do by
// its file's name, as one script for many hooks does. Renamed, it would do nothing.
func readsOwnName(file string) bool {
	script := textOf(file)
	ways := []string{"$0", "${0", "BASH_SOURCE", "argv[", "__file__", "__FILE__", "__filename", "PROGRAM_NAME"}
	uses := func(way string) bool { return strings.Contains(script, way) }
	return !uses(marker) && slices.ContainsFunc(ways, uses)
}

// textOf is a file's content, or empty if it cannot be read.
func textOf(file string) string {
	content, _ := os.ReadFile(file)
	return string(content)
}

func mentions(file, text string) bool { return strings.Contains(textOf(file), text) }

// runnable reports whether git would run a hook file.
func runnable(file string) bool {
	info, err := os.Stat(file)
	return err == nil && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows")
}

func freeName(file string) string {
	for n := 1; ; n++ {
		if name := fmt.Sprintf("%s.%d", file, n); !disk.Has(name) {
			return name
		}
	}
}

func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return os.Rename(from, to)
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

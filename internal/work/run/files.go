package run

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/proc"
	"claude-foundation/internal/host/shell"
	"claude-foundation/providers"
)

// visit calls found for each regular file that a path, a folder or a pattern names.
func visit(fsys fs.FS, pattern string, found func(name string, info fs.FileInfo)) {
	matches := []string{path.Clean(pattern)}
	if _, err := fs.Stat(fsys, matches[0]); err != nil {
		matches, _ = doublestar.Glob(fsys, matches[0], doublestar.WithNoFollow())
	}
	for _, match := range matches {
		_ = fs.WalkDir(fsys, match, func(name string, _ fs.DirEntry, _ error) error {
			if info, err := fs.Stat(fsys, name); err == nil && info.Mode().IsRegular() {
				found(name, info)
			}
			return nil
		})
	}
}

func inScratch(pattern string) bool { return strings.Contains(pattern, contracts.ScratchVariable) }

// expected is the files that a command should write, and how they stood before
// it ran. A leftover is never removed: it is only not believed.
type expected struct {
	dir, pattern string
	before       map[string]fs.FileInfo
}

func expect(pattern, root, scratch string) expected {
	e := expected{dir: root, pattern: pattern}
	if inScratch(pattern) {
		e.dir, e.pattern = scratch, shell.Expand(pattern, map[string]string{contracts.ScratchVariable: "."})
	}
	e.before = e.list()
	return e
}

func (e expected) list() map[string]fs.FileInfo {
	if e.pattern == "" {
		return nil
	}
	// A root follows no link out of the folder.
	root, err := os.OpenRoot(e.dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	files := map[string]fs.FileInfo{}
	visit(root.FS(), e.pattern, func(name string, info fs.FileInfo) { files[name] = info })
	return files
}

// written lists the files that are new or rewritten, by their names in the folder.
func (e expected) written() []string {
	now := e.list()
	maps.DeleteFunc(now, func(name string, is fs.FileInfo) bool {
		was, existed := e.before[name]
		return existed && os.SameFile(was, is) && was.ModTime().Equal(is.ModTime()) && was.Size() == is.Size()
	})
	return slices.Sorted(maps.Keys(now))
}

// reports is written, less the notes that build tools leave in a folder of JUnit files.
func (e expected) reports() []string {
	names := e.written()
	notXML := func(name string) bool { return !strings.EqualFold(path.Ext(name), ".xml") }
	if xml := slices.DeleteFunc(slices.Clone(names), notXML); len(xml) > 0 && strings.HasPrefix(xml[0], path.Clean(e.pattern)+"/") {
		return xml
	}
	return names
}

// output is a file that a run made, under the name that people know it by.
type output struct{ name, path string }

func (o output) file() providers.File {
	return providers.File{Name: o.name, Open: func() (io.ReadCloser, error) { return os.Open(o.path) }}
}

func (r *runner) newDraft() string { return filepath.Join(r.runDir.Drafts, rand.Text()) }

// secure copies files to where no later run can touch them, with secrets masked.
func (r *runner) secure(dir string, names, secrets []string) ([]output, error) {
	var outputs []output
	for _, name := range names {
		copied := output{name, r.newDraft()}
		file, err := os.OpenFile(copied.path, os.O_WRONLY|os.O_CREATE, 0o600)
		if err != nil {
			return nil, err
		}
		if err := errors.Join(copyMasked(file, filepath.Join(dir, name), secrets), file.Close()); err != nil {
			return nil, err
		}
		outputs = append(outputs, copied)
	}
	return outputs, nil
}

func copyMasked(to io.Writer, from string, secrets []string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	masked := proc.Mask(to, secrets)
	_, err = io.Copy(masked, source)
	return errors.Join(err, masked.Close())
}

// copyInto copies a file to a place under root, with its mode.
func copyInto(root *os.Root, name, from string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	_ = root.Remove(name) // An earlier copy may be read-only.
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	return errors.Join(copyMasked(file, from, nil), file.Close())
}

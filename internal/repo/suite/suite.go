// Package suite finds the tests that a tree holds, whether or not anything runs
// them: those of each Go package, npm package, Python project and crate.
//
// It errs towards finding none. Examples, fixtures, templates and vendored code
// are passed over, and so are Go tests that only some builds include.
package suite

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Kind is an ecosystem whose tests can be told from its files.
type Kind string

// The kinds.
const (
	Go     Kind = "go"
	Node   Kind = "node"
	Python Kind = "python"
	Cargo  Kind = "cargo"
)

// Kinds lists them all.
var Kinds = []Kind{Go, Node, Python, Cargo}

// Suite is the least group of tests that a command reaches or misses as a whole.
type Suite struct {
	Kind Kind
	// Manifest is the file that makes its project one, such as go.mod.
	Manifest string
	// Dir is the package's folder in Go, and otherwise the manifest's.
	Dir string
	// Files may hold tests, going by their names. [HoldsTests] says whether one does.
	Files []string
}

// Find lists the suites of a tree. It reads folders, and no file.
func Find(files fs.FS) ([]*Suite, error) {
	f := finder{files: files}
	err := f.walk(".", nil, false)
	return slices.DeleteFunc(f.suites, func(s *Suite) bool { return len(s.Files) == 0 }), err
}

type finder struct {
	files  fs.FS
	suites []*Suite
}

// walk is given the innermost suite of each kind around dir.
func (f *finder) walk(dir string, around []*Suite, inTests bool) error {
	entries, err := fs.ReadDir(f.files, dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		kind := manifestKind(entry.Name())
		switch {
		case kind == "" || entry.IsDir() || entry.Name() == requirements && inTests:
		case inTests:
			return nil // A project inside a folder of tests is their fixture.
		default:
			around = f.open(around, Suite{Kind: kind, Manifest: path.Join(dir, entry.Name()), Dir: dir})
		}
	}
	if module := ofKind(around, Go); module != nil {
		around = f.open(around, Suite{Kind: Go, Manifest: module.Manifest, Dir: dir})
	}
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() {
			if s := ofKind(around, testKind(name, inTests)); s != nil {
				s.Files = append(s.Files, path.Join(dir, name))
			}
			continue
		}
		if !IsAside(name) {
			if err := f.walk(path.Join(dir, name), around, inTests || IsTestFolder(name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// open starts a suite, unless its folder has one of that kind already.
func (f *finder) open(around []*Suite, s Suite) []*Suite {
	outer := ofKind(around, s.Kind)
	if outer != nil && outer.Dir == s.Dir {
		return around
	}
	f.suites = append(f.suites, &s)
	others := slices.DeleteFunc(slices.Clone(around), func(other *Suite) bool { return other == outer })
	return append(others, &s)
}

func ofKind(suites []*Suite, kind Kind) *Suite {
	for _, s := range suites {
		if s.Kind == kind {
			return s
		}
	}
	return nil
}

// Within reports whether a path is a folder, or lies in it.
func Within(name, dir string) bool {
	rest, below := strings.CutPrefix(name, dir)
	return dir == "." || below && (rest == "" || rest[0] == '/')
}

package footprint

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/internal/repo/tree"
)

// State digests what a tree holds at the footprint's paths. It leaves Whole to the caller.
func (f Footprint) State(t *tree.Tree) (string, error) {
	known := entries{tree: t}
	sum := sha256.New()
	w := bufio.NewWriter(sum)
	fmt.Fprintln(w, "footprint/1")
	for _, file := range f.Files {
		entry := known.at(file)
		if entry.Mode == filemode.Dir {
			entry.ID = tree.ID{} // What is in it counts only if it was listed or read.
		}
		fmt.Fprintf(w, "file %s\x00%o %s\n", file, uint32(entry.Mode), entry.ID)
	}
	for _, name := range f.Names {
		fmt.Fprintf(w, "name %s\x00%o\n", name, uint32(kindOf(known.at(name).Mode)))
	}
	for _, folder := range f.Folders {
		fmt.Fprintf(w, "folder %s\x00%o\n", folder, uint32(known.at(folder).Mode))
		for _, entry := range known.list(folder) {
			fmt.Fprintf(w, "entry %s\x00%o\n", entry.Name(), uint32(entry.Type()))
		}
	}
	_ = w.Flush() // A hash takes every write.
	return hex.EncodeToString(sum.Sum(nil)), known.err
}

// entries looks up paths in a tree, and keeps the first error.
type entries struct {
	tree *tree.Tree
	err  error
}

// at is the zero entry for a path that the tree lacks.
func (e *entries) at(name string) tree.Entry {
	if name == "." {
		return tree.Entry{Mode: filemode.Dir}
	}
	entry, _, err := e.tree.Lookup(name)
	e.err = cmp.Or(e.err, err)
	return entry
}

func (e *entries) isFolder(name string) bool { return e.at(name).Mode == filemode.Dir }

func (e *entries) list(folder string) []fs.DirEntry {
	if !e.isFolder(folder) {
		return nil
	}
	listed, err := e.tree.ReadDir(folder)
	e.err = cmp.Or(e.err, err)
	return listed
}

// decidingPart is the path up to its first element that is no folder of the tree.
func (e *entries) decidingPart(name string) string {
	for !e.isFolder(path.Dir(name)) {
		name = path.Dir(name)
	}
	return name
}

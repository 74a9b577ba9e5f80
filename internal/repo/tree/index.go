package tree

import (
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/internal/files/stamp"
)

// index is git's index, sorted by path.
type index []indexEntry

type indexEntry struct {
	path string
	// The stat data that git recorded. It keeps only the low bits of the last two.
	changed, modified int64
	inode, size       uint32

	stagedMode    filemode.FileMode
	stagedID      ID
	stage         byte
	skipsWorkTree bool
}

// The stages of an entry: one that is not in conflict, and our side of one that is.
const (
	merged  = '0'
	ourSide = '2'
)

// mode is filemode.Empty for a nil entry.
func (e *indexEntry) mode() filemode.FileMode {
	if e == nil {
		return filemode.Empty
	}
	return e.stagedMode
}

// id is zero for a nil entry.
func (e *indexEntry) id() ID {
	if e == nil {
		return ID{}
	}
	return e.stagedID
}

// ours is the id that git add consults: zero for a nil entry, or a conflict in which our side has no file.
func (e *indexEntry) ours() ID {
	if e == nil || e.stage != merged && e.stage != ourSide {
		return ID{}
	}
	return e.stagedID
}

// describes reports whether git recorded the entry from a file with this stamp, to the nanosecond.
func (e *indexEntry) describes(s stamp.Stamp) bool {
	return e.stage == merged && e.changed > 0 && e.changed == s.Changed && e.modified == s.Modified &&
		e.inode == uint32(s.Inode) && e.size == uint32(s.Size)
}

func (x index) search(path string) (int, bool) {
	return slices.BinarySearchFunc(x, path, func(e indexEntry, path string) int { return strings.Compare(e.path, path) })
}

func (x index) find(path string) *indexEntry {
	if i, ok := x.search(path); ok {
		return &x[i]
	}
	return nil
}

// below returns the entries within a folder.
func (x index) below(dir string) index {
	if dir == "" {
		return x
	}
	start, _ := x.search(dir + "/")
	length, _ := x[start:].search(dir + "0") // the byte after the slash
	return x[start : start+length]
}

// names returns what a folder holds directly. A subfolder has no entry of its own.
func (x index) names(dir string) map[string]*indexEntry {
	names := map[string]*indexEntry{}
	for rest := x.below(dir); len(rest) > 0; {
		name, _, isFolder := strings.Cut(strings.TrimPrefix(rest[0].path[len(dir):], "/"), "/")
		if isFolder {
			names[name] = nil
			rest = rest[len(rest.below(join(dir, name))):]
		} else {
			names[name] = &rest[0]
			rest = rest[1:]
		}
	}
	return names
}

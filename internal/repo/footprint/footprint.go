// Package footprint says which parts of a tree a run depended on. A run counts
// for any tree in which those parts are the same, since it would go the same way there.
//
// The JSON form of a [Footprint] is a stored format.
package footprint

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/internal/host/observe"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/sorted"
)

// Footprint is paths of a tree. Each list is sorted. The zero value depends on nothing.
type Footprint struct {
	// Files are bound by content and mode, or by their absence.
	Files []string `json:"files,omitempty"`
	// Names are bound only by whether they are a file, a link, a folder or absent.
	Names []string `json:"names,omitempty"`
	// Folders are bound by the names in them.
	Folders []string `json:"folders,omitempty"`
	// Whole, if set, says why the whole workspace is bound as well.
	Whole string `json:"whole,omitempty"`
}

// Of is the footprint of a command that ran in a checkout of t. Asking about a
// file counts as reading it: that is all a tool does to a source whose result it has cached.
func Of(trace observe.Trace, t *tree.Tree) (Footprint, error) {
	whole := trace.Incomplete
	if whole == "" && trace.Server != "" {
		whole = "it talked to a local server at " + trace.Server
	}
	return Footprint{
		Names:   trace.Named,
		Files:   slices.Concat(trace.Read, trace.Asked, trace.Written),
		Folders: trace.Listed,
		Whole:   whole,
	}.In(t)
}

// In shortens each path to the part that t decides: nothing lies in a folder
// that t lacks, and a submodule stands for its files.
func (f Footprint) In(t *tree.Tree) (Footprint, error) {
	short := Footprint{Whole: f.Whole}
	known := entries{tree: t}
	for _, file := range f.Files {
		short.Files = append(short.Files, known.decidingPart(file))
	}
	for _, name := range f.Names {
		part := known.decidingPart(name)
		if part == name || kindOf(known.at(part).Mode) == filemode.Regular {
			short.Names = append(short.Names, part)
		} else {
			short.Files = append(short.Files, part)
		}
	}
	for _, folder := range f.Folders {
		if known.isFolder(folder) {
			short.Folders = append(short.Folders, folder)
		} else {
			short.Files = append(short.Files, known.decidingPart(folder))
		}
	}
	// An absent path also binds its folder: if that went or became a link, opening the path would go differently.
	for _, name := range slices.Concat(short.Files, short.Names) {
		if folder := path.Dir(name); folder != "." && known.at(name).Mode == filemode.Empty {
			short.Names = append(short.Names, folder)
		}
	}
	for _, name := range slices.Concat(short.Files, short.Names, short.Folders) {
		if !utf8.ValidString(name) {
			short.Whole = cmp.Or(short.Whole, fmt.Sprintf("the name %q is not UTF-8, and cannot be stored", name))
		}
	}
	return Union(short), known.err
}

// Union is the footprint of all that the given ones depend on.
func Union(all ...Footprint) Footprint {
	var sum Footprint
	for _, f := range all {
		sum.Files = append(sum.Files, f.Files...)
		sum.Names = append(sum.Names, f.Names...)
		sum.Folders = append(sum.Folders, f.Folders...)
		sum.Whole = cmp.Or(sum.Whole, f.Whole)
	}
	sum.Files = sorted.Set(sum.Files)
	sum.Folders = sorted.Set(sum.Folders)
	sum.Names = slices.DeleteFunc(sorted.Set(sum.Names), func(name string) bool { return sorted.Has(sum.Files, name) })
	return sum
}

// Notices reports whether a change to one file can alter what the footprint's
// paths hold. It leaves Whole to the caller, who knows what the workspace is.
func (f Footprint) Notices(change tree.Change) bool {
	if sorted.Has(f.Files, change.Path) {
		return true
	}
	if kindOf(change.Before.Mode) == kindOf(change.After.Mode) {
		return false
	}
	// A file that comes or goes may bring or take the folders above it.
	for name := change.Path; name != "."; name = path.Dir(name) {
		if sorted.Has(f.Files, name) || sorted.Has(f.Names, name) || sorted.Has(f.Folders, path.Dir(name)) {
			return true
		}
	}
	return false
}

func kindOf(mode filemode.FileMode) filemode.FileMode {
	if mode == filemode.Executable {
		return filemode.Regular
	}
	return mode
}

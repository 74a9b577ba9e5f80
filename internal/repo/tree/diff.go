package tree

import (
	"cmp"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// ChangeKind says how a file differs between two trees.
type ChangeKind string

// The kinds of change. A file whose content and mode both differ is Edited.
const (
	Added       ChangeKind = "added"
	Deleted     ChangeKind = "deleted"
	Edited      ChangeKind = "edited"
	ModeChanged ChangeKind = "mode"
)

// Change is one file, link or submodule that differs. The side that lacks it is the zero Entry.
type Change struct {
	Path          string
	Kind          ChangeKind
	Before, After Entry
}

// Diff lists the changes from one tree to another, sorted by path. It never opens equal folders.
func Diff(before, after *Tree) ([]Change, error) {
	var changes []Change
	err := walkDiff("", before.root, after.root, func(path string, was, is child) error {
		kind := Edited
		switch {
		case was.Mode == filemode.Empty:
			kind = Added
		case is.Mode == filemode.Empty:
			kind = Deleted
		case was.ID == is.ID:
			kind = ModeChanged
		}
		changes = append(changes, Change{path, kind, was.Entry, is.Entry})
		return nil
	})
	return changes, err
}

// walkDiff merges two folders in git's order, which visits paths in byte order.
func walkDiff(dir string, before, after *node, visit func(path string, was, is child) error) error {
	if before != nil && after != nil && before.id == after.id {
		return nil
	}
	left, errLeft := before.list()
	right, errRight := after.list()
	err := cmp.Or(errLeft, errRight)
	for err == nil && len(left)+len(right) > 0 {
		var was, is child
		switch {
		case len(right) == 0 || len(left) > 0 && gitOrder(left[0], right[0]) < 0:
			was, left = left[0], left[1:]
		case len(left) == 0 || gitOrder(left[0], right[0]) > 0:
			is, right = right[0], right[1:]
		default:
			was, left = left[0], left[1:]
			is, right = right[0], right[1:]
		}
		if was.Entry == is.Entry {
			continue
		}
		if path := join(dir, cmp.Or(was.Name, is.Name)); was.node != nil || is.node != nil {
			err = walkDiff(path, was.node, is.node, visit)
		} else {
			err = visit(path, was, is)
		}
	}
	return err
}

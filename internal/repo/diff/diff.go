// Package diff says which lines of a subject are new or edited since its base.
package diff

import (
	"path"
	"slices"
	"strings"

	linediff "github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"

	"claude-foundation/internal/repo/tree"
)

// Range is the lines from First to Last, counted from 1.
type Range struct {
	First int `json:"first"`
	Last  int `json:"last"`
}

// Ranges are in order, and do not touch.
type Ranges []Range

// Overlap reports whether any line from first to last is in the ranges.
func (rs Ranges) Overlap(first, last int) bool {
	return slices.ContainsFunc(rs, func(r Range) bool { return r.First <= last && first <= r.Last })
}

// Lines gives the lines of after that before lacks. Line ends and a byte order mark make no difference.
func Lines(before, after []byte) Ranges {
	var changed Ranges
	next := 1
	for _, part := range linediff.Do(normalised(before), normalised(after)) {
		count := strings.Count(part.Text, "\n")
		if part.Type == diffmatchpatch.DiffInsert {
			changed = append(changed, Range{next, next + count - 1})
		}
		if part.Type != diffmatchpatch.DiffDelete {
			next += count
		}
	}
	return changed
}

func normalised(content []byte) string {
	text := strings.ReplaceAll(strings.TrimPrefix(string(content), "\uFEFF"), "\r\n", "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text
}

// File is a regular file of the subject that has other content than in the base.
type File struct {
	Path string
	// From is its path in the base, or empty if it is new.
	From          string
	Before, After tree.ID
}

// Files lists the files that are new or edited. One that only moved is left out, and
// one that moved with edits is compared with the deleted file of the same name.
func Files(base, subject *tree.Tree) ([]File, error) {
	changes, err := tree.Diff(base, subject)
	deleted, deletedByName := map[tree.ID]bool{}, map[string]tree.Change{}
	for _, change := range changes {
		if change.Kind == tree.Deleted && isRegular(change.Before) {
			deleted[change.Before.ID] = true
			deletedByName[path.Base(change.Path)] = change
		}
	}
	var files []File
	for _, change := range changes {
		moved := change.Kind == tree.Added && deleted[change.After.ID]
		if !isRegular(change.After) || change.Kind == tree.ModeChanged || moved {
			continue
		}
		origin := change
		if !isRegular(change.Before) {
			origin = deletedByName[path.Base(change.Path)]
		}
		files = append(files, File{Path: change.Path, From: origin.Path, Before: origin.Before.ID, After: change.After.ID})
	}
	return files, err
}

func isRegular(entry tree.Entry) bool {
	mode, err := entry.Mode.ToOSFileMode()
	return err == nil && mode.IsRegular()
}

// Read gives the file's content in the subject, and its changed lines.
func (f File) Read(base, subject *tree.Tree) (content []byte, changed Ranges, err error) {
	var before []byte
	if f.From != "" {
		before, err = base.ReadFile(f.From)
		if err != nil {
			return nil, nil, err
		}
	}
	content, err = subject.ReadFile(f.Path)
	if err != nil {
		return nil, nil, err
	}
	return content, Lines(before, content), nil
}

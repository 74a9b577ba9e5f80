package compare

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"claude-foundation/internal/decide/basetests"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/repo/tree"
)

// How much of an edit is shown.
const (
	filesShown = 2
	linesShown = 8
)

// editOf finds what the change did to a test: the edit to its own file or, with none, those to the nearest others.
func (c *comparison) editOf(test basetests.Test) basetests.Edit {
	own := slices.IndexFunc(c.changes.files, func(change tree.Change) bool { return change.Path == test.Path })
	if own >= 0 {
		change := c.changes.files[own]
		return basetests.Edit{Before: change.Before.ID.String(), Lines: c.editedLines(change, test.Line)}
	}
	changes := slices.Clone(c.changes.files)
	slices.SortStableFunc(changes, func(a, b tree.Change) int { return nearness(b, test.Path) - nearness(a, test.Path) })
	var edit basetests.Edit
	var versions []string
	for i, change := range changes {
		if change.Kind != tree.Added {
			versions = append(versions, change.Before.ID.String())
		}
		if i < filesShown {
			edit.Lines = append(edit.Lines, c.editedLines(change, 0)...)
		}
	}
	edit.Before = string(receipt.Sum("versions", versions))
	return edit
}

// nearness is higher for a change that is more likely to concern the tests of a file.
func nearness(change tree.Change, file string) (score int) {
	if strings.HasPrefix(path.Base(change.Path), path.Base(file)) {
		score += 4 // its snapshots
	}
	if isShared(change.Path) || matchesAny(settingsFiles, change.Path) {
		score += 2
	}
	if strings.HasPrefix(change.Path, path.Dir(file)+"/") {
		score++
	}
	return score
}

// editedLines shows a file's edit from a line of the base's version on or, if there is none after it, from the top.
func (c *comparison) editedLines(change tree.Change, from int) []string {
	title := fmt.Sprintf("%s %s", change.Kind, change.Path)
	// A side that is absent or too large is shown as empty.
	before, _ := c.base.ReadFile(change.Path)
	after, _ := c.Plan.Tree.ReadFile(change.Path)
	if change.Kind == tree.Deleted || bytes.IndexByte(before, 0) >= 0 || bytes.IndexByte(after, 0) >= 0 {
		return []string{title}
	}
	var all, later []string
	at := 0
	_, hunks, _ := strings.Cut(string(diff.Diff("", before, "", after)), "\n+++ \n")
	for line := range strings.Lines(hunks) {
		switch line[0] {
		case '@':
			_, _ = fmt.Sscanf(line, "@@ -%d", &at) // The library wrote it.
		case '-', '+':
			shown := line[:1] + " " + strings.TrimSpace(line[1:])
			all = append(all, shown)
			if at >= from {
				later = append(later, shown)
			}
		}
		if line[0] == ' ' || line[0] == '-' {
			at++
		}
	}
	if len(later) == 0 {
		later = all
	}
	if len(later) > linesShown {
		later = append(later[:linesShown], "…")
	}
	return append([]string{title}, later...)
}

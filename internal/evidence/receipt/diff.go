package receipt

import (
	"bytes"
	"maps"
	"slices"

	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/sorted"
)

// Difference is one reason that a receipt no longer holds.
type Difference struct {
	// What is a kind of file change, such as "edited", or a part of the binding.
	What string `json:"what"`
	Name string `json:"name"`
	// Text says it in a sentence.
	Text string `json:"text"`
}

// Differences that name nothing.
var (
	OtherWorkspace = Difference{What: "workspace", Text: "the workspace changed"}
	OtherRelease   = Difference{What: "release", Text: "it is from another release of this tool"}
)

// Uncommitted marks a file that was proven while untracked, and is not in the subject.
const Uncommitted = "uncommitted"

// Diff explains how the content has moved on since a receipt. files are the
// differences between the two workspaces, or nil if they cannot be known.
func Diff(was *Receipt, now Content, files []tree.Change) []Difference {
	var changes []Difference
	for _, file := range files {
		changes = append(changes, fileChange(was, file))
	}
	note := func(what string, names ...string) {
		for _, name := range names {
			changes = append(changes, Difference{what, name, what + " " + name + " changed"})
		}
	}
	old := was.Content
	if old.Change != now.Change {
		changes = append(changes, Difference{"change", old.Change, "it ran for another change"})
	}
	if len(files) == 0 && old.Workspace != now.Workspace {
		changes = append(changes, OtherWorkspace)
	}
	if len(files) == 0 && old.Base != now.Base {
		changes = append(changes, Difference{"base", "", "the base changed"})
	}
	note("setting", ChangedFields(Fields(old.Definition), Fields(now.Definition))...)
	if old.Setup.String() != now.Setup.String() {
		note("setting", "setup")
	}
	note("service", changedKeys(old.Services, now.Services, equal)...)
	note("dependency", changedKeys(old.DependsOn, now.DependsOn, equal)...)
	note("repository", changedKeys(old.Repositories, now.Repositories, equal)...)
	if old.Protocol != now.Protocol {
		changes = append(changes, OtherRelease)
	}
	return changes
}

// Edited is the change of a file that is no longer as it was.
func Edited(file string) Difference { return Difference{string(tree.Edited), file, file + " changed"} }

func fileChange(was *Receipt, file tree.Change) Difference {
	change := Edited(file.Path)
	change.What = string(file.Kind)
	switch {
	case was.Attestation != nil && was.Content.Base != "":
		// Such a receipt holds only touched files, so "added" would mean "newly touched".
		change.What = string(tree.Edited)
	case file.Kind == tree.Deleted && slices.Contains(was.Untracked, file.Path):
		change.What = Uncommitted
		change.Text = file.Path + " was untracked when proven, and is not here"
	case file.Kind == tree.Added || file.Kind == tree.Deleted:
		change.Text = file.Path + " was " + string(file.Kind)
	case file.Kind == tree.ModeChanged:
		change.Text = file.Path + " changed mode"
	}
	return change
}

// Fields splits a JSON object into its members. Anything else has none.
func Fields(object JSON) map[string]JSON {
	var fields map[string]JSON
	_ = Decode(object, &fields)
	return fields
}

// ChangedFields names the members in which two objects differ, sorted.
func ChangedFields(a, b map[string]JSON) []string {
	return changedKeys(a, b, func(x, y JSON) bool { return bytes.Equal(x, y) })
}

// ChangedDigests names the entries in which two maps differ, sorted.
func ChangedDigests(a, b map[string]Digest) []string { return changedKeys(a, b, equal) }

func changedKeys[V any](a, b map[string]V, same func(V, V) bool) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	return slices.DeleteFunc(sorted.Set(keys), func(key string) bool { return same(a[key], b[key]) })
}

func equal[V comparable](a, b V) bool { return a == b }

// OfFile reports whether the change is to a file, which Name then names.
func (c Difference) OfFile() bool {
	kinds := []tree.ChangeKind{tree.Added, tree.Deleted, tree.Edited, tree.ModeChanged, Uncommitted}
	return slices.Contains(kinds, tree.ChangeKind(c.What))
}

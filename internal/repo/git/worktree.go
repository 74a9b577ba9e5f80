package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/internal/files/disk"
)

// Worktree is one of a repository's work trees.
type Worktree struct {
	Dir, GitDir string
	// Branch is the full name of the checked-out branch, or empty if HEAD is detached.
	Branch string
}

// Worktrees lists the work trees whose folders exist.
func (r *Repo) Worktrees() ([]Worktree, error) {
	listing, err := r.Run("worktree", "list", "--porcelain", "-z")
	var all []Worktree
	for entry := range strings.SplitSeq(listing, "\x00\x00") {
		var w Worktree
		for line := range strings.SplitSeq(entry, "\x00") {
			switch key, value, _ := strings.Cut(line, " "); key {
			case "worktree":
				w.Dir = filepath.Clean(value)
			case "branch":
				w.Branch = value
			}
		}
		if w.Dir == "" || !disk.Has(w.Dir) {
			continue
		}
		// Git lists a submodule's first work tree, and a bare repository, by the git folder.
		w.GitDir = w.Dir
		if dotGit := filepath.Join(w.Dir, ".git"); disk.Has(dotGit) {
			w.GitDir = followGitFile(dotGit)
		}
		all = append(all, w)
	}
	return all, err
}

// Holds reports whether a branch is checked out in the work tree, or will be moved or
// returned to when a rebase or a bisection there ends. The name is a full one.
func (w Worktree) Holds(branch string) bool {
	lines := func(file string) []string {
		content, _ := os.ReadFile(filepath.Join(w.GitDir, file))
		return strings.Split(string(content), "\n")
	}
	rebased := slices.Concat(
		lines("rebase-merge/head-name"), lines("rebase-merge/update-refs"), lines("rebase-apply/head-name"))
	return w.Branch == branch || slices.Contains(rebased, branch) || Branches+lines("BISECT_START")[0] == branch
}

// Operation is a git command that can stop half way, such as "rebase".
type Operation string

// Bisect is the one operation that has no --continue and no --abort.
const Bisect Operation = "bisect"

// Unfinished is the operation that has stopped half way in a work tree, or empty.
func (r *Repo) Unfinished(w Worktree) Operation {
	hasFile := func(name string) bool { return disk.Has(filepath.Join(w.GitDir, name)) }
	hasRef := func(name string) bool {
		if !hasFile("reftable") {
			return hasFile(name)
		}
		return r.CommandIn(w.Dir, "show-ref", "--exists", name).Run() == nil
	}
	// Between two commits of a series, only its list of steps is there.
	steps, _ := os.ReadFile(filepath.Join(w.GitDir, "sequencer", "todo"))
	switch {
	case hasFile("rebase-apply/applying"):
		return "am"
	case hasFile("rebase-merge") || hasFile("rebase-apply"):
		return "rebase"
	case hasFile("MERGE_HEAD"):
		return "merge"
	case strings.HasPrefix(string(steps), "revert") || hasRef("REVERT_HEAD"):
		return "revert"
	case len(steps) > 0 || hasRef("CHERRY_PICK_HEAD"):
		return "cherry-pick"
	case hasFile("BISECT_START"):
		return Bisect
	}
	return ""
}

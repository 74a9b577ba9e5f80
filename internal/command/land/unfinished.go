package land

import (
	"fmt"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/repo/git"
)

const codeUnfinished = "unfinished-operation"

// requireFinished blocks while git has stopped half way: here, where HEAD may hold only a part
// of the work, or where the target is held, since an abort there would undo the landing.
func (l *landing) requireFinished() error {
	here := git.Worktree{Dir: l.Repo.WorkTree, GitDir: l.Repo.GitDir}
	if here.Dir != "" {
		if operation := l.Repo.Unfinished(here); operation != "" {
			return unfinished(operation, "here", "git")
		}
		// A stash that is applied, or a squash, can stop at a conflict and leave no other sign.
		conflicts, err := l.Repo.Run("diff-files", "--name-only", "--diff-filter=U", "-z")
		if err != nil {
			return err
		}
		if conflicts != "" {
			message := "these files have unresolved conflicts: " + gate.Few(nulFields(conflicts), 5)
			return &obstacle{codeUnfinished, message, "resolve them, commit, and land again"}
		}
	}
	_, err := l.targetWorktree()
	return err
}

// targetWorktree is the folder that has the target checked out, or empty.
// It blocks if an operation on the target is unfinished.
func (l *landing) targetWorktree() (dir string, err error) {
	worktrees, err := l.Repo.Worktrees()
	for _, w := range worktrees {
		if !w.Holds(l.target.LocalRef()) {
			continue
		}
		if operation := l.Repo.Unfinished(w); operation != "" {
			where := fmt.Sprintf("in %s, which holds %s", w.Dir, l.target.Name)
			return "", unfinished(operation, where, contracts.Quote("git", "-C", w.Dir))
		}
		if dir == "" && w.Branch == l.target.LocalRef() {
			dir = w.Dir
		}
	}
	return dir, err
}

// unfinished says how to end an operation, given the start of a git command for its work tree.
func unfinished(operation git.Operation, where, gitThere string) error {
	next := fmt.Sprintf("%s %s --continue, or --abort, and land again", gitThere, operation)
	if operation == git.Bisect {
		next = gitThere + " bisect reset, and land again"
	}
	return &obstacle{codeUnfinished, fmt.Sprintf("git %s is unfinished %s", operation, where), next}
}

package land

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/target"
)

// Strategy is the form in which work joins the target. With none, it is a
// fast-forward where that is possible, and else a merge.
type Strategy string

// The strategies.
const (
	FastForward Strategy = "fast-forward"
	Merge       Strategy = "merge"
	Squash      Strategy = "squash"
)

// merged is the commit that the target would move to.
type merged struct {
	commit   string
	strategy Strategy
}

// merge only writes objects. Its commit is onto itself if the work adds nothing to that.
func (l *landing) merge(onto string) (merged, error) {
	if target.Contains(l.Repo, onto, l.head) {
		return merged{commit: onto}, nil
	}
	if err := l.target.RequireHistory(l.Repo, onto, l.head); err != nil {
		return merged{}, err
	}
	if cmp.Or(l.Strategy, FastForward) == FastForward && target.Contains(l.Repo, l.head, onto) {
		return merged{commit: l.head, strategy: FastForward}, nil
	}
	out, err := l.Repo.Run("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", onto, l.head)
	// After a squash or a rebase, the target has the work under other commits.
	addsNothing := err == nil && nulFields(out)[0] == l.treeOf(onto)
	if addsNothing && (l.Strategy == Squash || !target.Contains(l.Repo, l.head, onto)) {
		return merged{commit: onto}, nil
	}
	if l.Strategy == FastForward {
		return merged{}, l.diverged("not-fast-forward", l.target.Name+" has commits that this branch lacks", "rebase", onto)
	}
	if failure, is := errors.AsType[*git.Error](err); is && failure.Exit == 1 && out != "" {
		message := "this branch conflicts with " + l.target.Name + ": " + gate.Few(nulFields(out)[1:], 10)
		return merged{}, l.diverged("merge-conflict", message, "merge", onto)
	}
	if err != nil {
		return merged{}, problem.Errorf("cannot merge with %s: %w", l.target.Name, err).
			WithNext("check that git is 2.38 or later, and that the two have a commit in common")
	}
	tree := nulFields(out)[0]
	if l.Strategy == Squash {
		return l.squash(tree, onto)
	}
	branch := cmp.Or(target.CurrentBranch(l.Repo), l.head)
	message := cmp.Or(l.Message, fmt.Sprintf("Merge %s into %s", branch, l.target.Name))
	commit, err := l.commit(tree, message, nil, onto, l.head)
	return merged{commit: commit, strategy: Merge}, err
}

// diverged is an obstacle that a git command on the target, the remedy, removes.
func (l *landing) diverged(code, message, remedy, onto string) error {
	name := l.target.Name
	if l.tip(l.target.LocalRef()) != onto {
		name = l.target.Remote + "/" + name
	}
	next := contracts.Quote("git", remedy, name) + ", and land again"
	return &obstacle{code, message, next}
}

func (l *landing) commit(tree, message string, env []string, parents ...string) (string, error) {
	settings, err := l.Repo.Settings()
	if err != nil {
		return "", err
	}
	cmd := l.Repo.Command("commit-tree", tree)
	for _, parent := range parents {
		cmd.Args = append(cmd.Args, "-p", parent)
	}
	// Unlike git commit, commit-tree does not read this setting.
	if settings.Bool("commit.gpgSign", false) && !l.DryRun {
		cmd.Args = append(cmd.Args, "-S")
	}
	cmd.Env = append(cmd.Env, env...)
	cmd.Stdin = strings.NewReader(strings.TrimSpace(message) + "\n")
	out, err := git.Output(cmd)
	return strings.TrimSpace(string(out)), err
}

package target

import (
	"cmp"
	"slices"

	"claude-foundation/internal/repo/git"
)

// forkedFrom is the usual name of the remote that a fork follows.
const forkedFrom = "upstream"

// Baseline is the commits that a subject is judged against. Either may be empty.
type Baseline struct {
	// Target names the branch, for people.
	Target string
	// Tip gives the policy and the trusted keys.
	Tip string
	// Base is what the work is a change from.
	Base string
}

// ForWorkTree is the baseline of the work tree, whose last commit is head. That is empty before the first commit.
func (t Target) ForWorkTree(repo *git.Repo, head string) (Baseline, error) {
	branch := CurrentBranch(repo)
	return t.baseline(repo, head, branch == t.Name || branch == "" && Contains(repo, t.Local, head))
}

// ForCommit is the baseline of a commit that is not about to become the target's tip.
func (t Target) ForCommit(repo *git.Repo, commit string) (Baseline, error) {
	return t.baseline(repo, commit, Contains(repo, t.Local, commit))
}

// ForUpdate is the baseline of a commit that is to replace old as the target's tip.
// The base is old even where the update would drop it, so that a forced push undoes nothing unseen.
func (t Target) ForUpdate(repo *git.Repo, old, commit string) (Baseline, error) {
	b := Baseline{Target: t.Name, Tip: old, Base: old}
	tip, err := t.throughFork(repo, old)
	if err != nil {
		return b, err
	}
	if tip != old && Contains(repo, commit, old) {
		b.Tip = tip
		b.Base = MergeBase(repo, tip, commit)
	}
	return b, t.RequireHistory(repo, b.Tip, commit)
}

// baseline is the baseline of head. Work on the local target is compared with the remote's,
// never with itself.
func (t Target) baseline(repo *git.Repo, head string, onTarget bool) (Baseline, error) {
	fetched, err := t.throughFork(repo, t.Fetched)
	if err != nil {
		return Baseline{}, err
	}
	b := Baseline{Target: t.Name, Tip: cmp.Or(fetched, t.Local)}
	if onTarget && fetched == "" && t.source != byFlag {
		return b, nil
	}
	if !onTarget && Contains(repo, t.Local, fetched) {
		b.Tip = t.Local
	}
	// With no common ancestor, the tip is the strictest base there is.
	b.Base = cmp.Or(MergeBase(repo, b.Tip, head), b.Tip)
	return b, t.RequireHistory(repo, b.Tip, head)
}

// throughFork is the tip of the project that the remote is a fork of, if the fork's tip only
// lags behind it: what landed there has landed. A fork with commits of its own is its own target.
func (t Target) throughFork(repo *git.Repo, tip string) (string, error) {
	isFork := t.Remote != "" && t.Remote != forkedFrom && slices.Contains(repo.Remotes(), forkedFrom)
	if !isFork || tip == "" || t.source == byFlag {
		return tip, nil
	}
	original, err := firstBranch(repo, forkedFrom, t.Name)
	if err == nil && original.Fetched == "" && t.source == byDefault {
		original, _, err = guessDefault(repo, forkedFrom)
	}
	if Contains(repo, original.Fetched, tip) {
		return original.Fetched, err
	}
	return tip, err
}

// MergeBase is the latest commit that two have in common, or empty if there is none.
func MergeBase(repo *git.Repo, a, b string) string {
	switch {
	case a == "" || b == "":
		return ""
	case a == b:
		return a
	}
	base, _ := repo.Ask("merge-base", a, b)
	return base
}

// Contains reports whether a commit is a tip or in its history. Both are full ids.
func Contains(repo *git.Repo, tip, commit string) bool {
	return commit != "" && MergeBase(repo, tip, commit) == commit
}

// Package target finds the branch that work lands on, and the commits of it that a piece
// of work is judged against. Every command and hook asks here. Where the clone lacks what
// a comparison needs, the answer is an error that names the fetch, never "no target".
package target

import (
	"cmp"
	"slices"
	"strings"

	"claude-foundation/internal/repo/git"
)

// Setting is the git setting that names the target.
const Setting = "claude-foundation.target"

// usualNames are tried in turn when neither the user nor the remote names a branch.
var usualNames = []string{"main", "master"}

// Target is the branch that work lands on. With no Name, there is none.
type Target struct {
	// Name is a branch's short name, or any revision given as --base.
	Name string
	// Remote is the remote that the branch is shared through, if any.
	Remote string
	// Local is the tip of the local branch, and Fetched the remote's as last fetched. Either may be empty.
	Local, Fetched string
	// IsBranch is false for a revision that nothing can land on.
	IsBranch bool

	source source
}

// source says what named the target.
type source int

const (
	byDefault source = iota
	bySetting
	byFlag
)

// Find finds the target: the one given as --base, else the git setting, else the
// remote's default branch, else main or master.
func Find(repo *git.Repo, given string) (Target, error) {
	remote := DefaultRemote(repo)
	switch setting := repo.Config(Setting); {
	case given != "":
		return named(repo, remote, given, byFlag)
	case setting != "":
		return named(repo, remote, setting, bySetting)
	case repo.WorkTree == "":
		return firstBranch(repo, remote, serverNames(repo)...)
	case remote == "":
		return withoutRemote(repo)
	}
	return defaultOf(repo, remote)
}

// LocalRef is the full name of the local branch.
func (t Target) LocalRef() string { return git.Branches + t.Name }

// TrackingRef is the full name of the ref that follows the remote's branch.
func (t Target) TrackingRef() string { return git.Tracking(t.Remote, t.Name) }

// firstBranch is the first of some branches that exists here or has been fetched. With none, there is no target.
func firstBranch(repo *git.Repo, remote string, names ...string) (Target, error) {
	refs, err := repo.Refs(branchRefs(remote, names)...)
	if err != nil {
		return Target{}, err
	}
	for _, name := range names {
		// A symbolic ref is another name for the branch that it leads to.
		if other, isAlias := strings.CutPrefix(refs[git.Branches+name].Via, git.Branches); isAlias {
			return firstBranch(repo, remote, other)
		}
		if t := branchIn(refs, remote, name); t.Local != "" || t.Fetched != "" {
			return t, nil
		}
	}
	return Target{Remote: remote}, nil
}

// branchRefs lists the local and the remote-tracking ref of each branch.
func branchRefs(remote string, names []string) (refs []string) {
	for _, name := range names {
		refs = append(refs, git.Branches+name, git.Tracking(remote, name))
	}
	return refs
}

func branchIn(refs map[string]git.Ref, remote, name string) Target {
	t := Target{Name: name, Remote: remote, IsBranch: true}
	t.Local = refs[t.LocalRef()].ID
	t.Fetched = refs[t.TrackingRef()].ID
	return t
}

// DefaultRemote is origin, else the first remote, else empty.
func DefaultRemote(repo *git.Repo) string {
	remotes := repo.Remotes()
	if slices.Contains(remotes, "origin") {
		return "origin"
	}
	return cmp.Or(remotes...)
}

// CurrentBranch is the short name of the checked-out branch, or empty if there is none.
func CurrentBranch(repo *git.Repo) string {
	head, _ := repo.Ask("symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(head, git.Branches)
}

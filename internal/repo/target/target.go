// Package target finds the branch that work lands on, and the commits of it
// that a piece of work is judged against.
package target

import (
	"cmp"
	"slices"
	"strings"

	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
)

// Setting is the git setting that names the target.
const Setting = "claude-foundation.target"

// Target is the branch that work lands on. Its zero value means that there is none.
type Target struct {
	// Name is a branch's short name, or any revision given as --base.
	Name string
	// Remote is the remote that the branch is shared through, if any.
	Remote string
	// Local and Upstream are its tips here and on the remote; either may be empty.
	Local, Upstream string

	given bool
}

// Find finds the target: the one given, else the git setting, else the
// remote's default branch, else main or master.
func Find(repo *git.Repo, given string) (Target, error) {
	remote, name := DefaultRemote(repo), cmp.Or(given, repo.Config(Setting))
	if name == "" {
		return defaultTarget(repo, remote)
	}
	t, err := findBranch(repo, name, remote)
	if t.given = given != ""; err != nil || t.exists() && name != "HEAD" {
		return t, err
	}
	tip, err := repo.Resolve(name)
	if err != nil {
		source := "--base"
		if given == "" {
			source = "the git setting " + Setting
		}
		return Target{}, problem.Errorf("%s names no commit here: %w", source, err).
			WithNext("fetch that branch, or name another")
	}
	return Target{Name: strings.TrimPrefix(name, remote+"/"), Remote: remote, Upstream: tip, given: true}, nil
}

// usualTargets are tried in turn when neither the user nor the remote names one.
var usualTargets = []string{"main", "master"}

func defaultTarget(repo *git.Repo, remote string) (Target, error) {
	asked := []string{git.Tracking(remote, "HEAD")}
	for _, name := range usualTargets {
		asked = append(asked, git.Branches+name, git.Tracking(remote, name))
	}
	refs, err := repo.Refs(asked...)
	if err != nil {
		return Target{}, err
	}
	preferred := strings.TrimPrefix(refs[asked[0]].Via, git.Tracking(remote, ""))
	if repo.WorkTree == "" {
		preferred = CurrentBranch(repo)
	}
	t := branchIn(refs, preferred, remote)
	if preferred != "" && !slices.Contains(usualTargets, preferred) {
		if t, err = findBranch(repo, preferred, remote); err != nil {
			return t, err
		}
	}
	for _, candidate := range []Target{t, branchIn(refs, usualTargets[0], remote), branchIn(refs, usualTargets[1], remote)} {
		if candidate.exists() {
			return candidate, nil
		}
	}
	return Target{Remote: remote}, nil
}

// Displaces reports whether a new branch of this name would become a server's target instead of t.
func Displaces(repo *git.Repo, branch string, t Target) bool {
	candidates := append([]string{CurrentBranch(repo)}, usualTargets...)
	i := slices.Index(candidates, branch)
	return repo.Config(Setting) == "" && i >= 0 && i < slices.Index(candidates, t.Name)
}

func findBranch(repo *git.Repo, name, remote string) (Target, error) {
	refs, err := repo.Refs(git.Branches+name, git.Tracking(remote, name))
	return branchIn(refs, name, remote), err
}

func branchIn(refs map[string]git.Ref, name, remote string) Target {
	return Target{Name: name, Remote: remote, Local: refs[git.Branches+name].ID, Upstream: refs[git.Tracking(remote, name)].ID}
}

func (t Target) exists() bool { return t.Local != "" || t.Upstream != "" }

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

// Baseline is the commits that a subject is judged against. Either may be empty.
type Baseline struct {
	// Target names the branch, for people.
	Target string
	// Tip gives the policy and the trusted keys.
	Tip string
	// Base is what the work is a change from.
	Base string
}

// Baseline places a commit, or the work tree on top of it, relative to the target.
func (t Target) Baseline(repo *git.Repo, head string, onTarget bool) Baseline {
	f := Baseline{Target: t.Name, Tip: cmp.Or(t.Upstream, t.Local)}
	switch {
	case onTarget && t.Upstream == "" && !t.given:
		return f
	case !onTarget && t.Local != "" && t.Upstream != "" && Contains(repo, t.Local, t.Upstream):
		f.Tip = t.Local
	}
	// Without a common ancestor, as in a shallow clone, the tip is the strictest base there is.
	f.Base = cmp.Or(MergeBase(repo, f.Tip, head), f.Tip)
	return f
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

// CommitBaseline places a commit relative to the target.
func (t Target) CommitBaseline(repo *git.Repo, commit string) Baseline {
	return t.Baseline(repo, commit, Contains(repo, t.Local, commit))
}

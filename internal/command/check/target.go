package check

import (
	"cmp"
	"slices"
	"strings"

	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
)

// TargetSetting is the git setting that names the target.
const TargetSetting = "claude-foundation.target"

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

// Target finds the target: the one given, else the git setting, else the
// remote's default branch, else main or master.
func (p *Project) Target(given string) (Target, error) {
	remote, name := p.DefaultRemote(), cmp.Or(given, p.Repo.Config(TargetSetting))
	if name == "" {
		return p.defaultTarget(remote)
	}
	t, err := p.branch(name, remote)
	if t.given = given != ""; err != nil || t.exists() && name != "HEAD" {
		return t, err
	}
	tip, err := p.Repo.Resolve(name)
	if err != nil {
		source := "--base"
		if given == "" {
			source = "the git setting " + TargetSetting
		}
		return Target{}, problem.Errorf("%s names no commit here: %w", source, err).
			WithNext("fetch that branch, or name another")
	}
	return Target{Name: strings.TrimPrefix(name, remote+"/"), Remote: remote, Upstream: tip, given: true}, nil
}

// usualTargets are tried in turn when neither the user nor the remote names one.
var usualTargets = []string{"main", "master"}

func (p *Project) defaultTarget(remote string) (Target, error) {
	asked := []string{git.Tracking(remote, "HEAD")}
	for _, name := range usualTargets {
		asked = append(asked, git.Branches+name, git.Tracking(remote, name))
	}
	refs, err := p.Repo.Refs(asked...)
	if err != nil {
		return Target{}, err
	}
	preferred := strings.TrimPrefix(refs[asked[0]].Via, git.Tracking(remote, ""))
	if p.Repo.WorkTree == "" {
		preferred = p.CurrentBranch()
	}
	t := branchIn(refs, preferred, remote)
	if preferred != "" && !slices.Contains(usualTargets, preferred) {
		if t, err = p.branch(preferred, remote); err != nil {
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
func (p *Project) Displaces(branch string, t Target) bool {
	candidates := append([]string{p.CurrentBranch()}, usualTargets...)
	i := slices.Index(candidates, branch)
	return p.Repo.Config(TargetSetting) == "" && i >= 0 && i < slices.Index(candidates, t.Name)
}

func (p *Project) branch(name, remote string) (Target, error) {
	refs, err := p.Repo.Refs(git.Branches+name, git.Tracking(remote, name))
	return branchIn(refs, name, remote), err
}

func branchIn(refs map[string]git.Ref, name, remote string) Target {
	return Target{Name: name, Remote: remote, Local: refs[git.Branches+name].ID, Upstream: refs[git.Tracking(remote, name)].ID}
}

func (t Target) exists() bool { return t.Local != "" || t.Upstream != "" }

// DefaultRemote is origin, else the first remote, else empty.
func (p *Project) DefaultRemote() string {
	remotes := p.Repo.Remotes()
	if slices.Contains(remotes, "origin") {
		return "origin"
	}
	return cmp.Or(remotes...)
}

// CurrentBranch is the short name of the checked-out branch, or empty if there is none.
func (p *Project) CurrentBranch() string {
	head, _ := p.Repo.Ask("symbolic-ref", "--quiet", "HEAD")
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

// baseline places a commit, or the work tree on top of it, relative to the target.
func (p *Project) baseline(t Target, head string, onTarget bool) Baseline {
	f := Baseline{Target: t.Name, Tip: cmp.Or(t.Upstream, t.Local)}
	switch {
	case onTarget && t.Upstream == "" && !t.given:
		return f
	case !onTarget && t.Local != "" && t.Upstream != "" && p.Contains(t.Local, t.Upstream):
		f.Tip = t.Local
	}
	// Without a common ancestor, as in a shallow clone, the tip is the strictest base there is.
	f.Base = cmp.Or(p.MergeBase(f.Tip, head), f.Tip)
	return f
}

// MergeBase is the latest commit that two have in common, or empty if there is none.
func (p *Project) MergeBase(a, b string) string {
	switch {
	case a == "" || b == "":
		return ""
	case a == b:
		return a
	}
	base, _ := p.Repo.Ask("merge-base", a, b)
	return base
}

// Contains reports whether a commit is a tip or in its history. Both are full ids.
func (p *Project) Contains(tip, commit string) bool {
	return commit != "" && p.MergeBase(tip, commit) == commit
}

package target

import (
	"errors"
	"slices"
	"strings"

	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
)

const remoteRefs = "refs/remotes/"

// named finds the target that a user's words name.
func named(repo *git.Repo, remote, name string, by source) (Target, error) {
	ref, err := fullName(repo, remote, name, by)
	if err != nil {
		return Target{}, err
	}
	t, err := targetAt(repo, remote, name, ref)
	if errors.Is(err, git.ErrUnknownRevision) {
		return Target{}, problem.Errorf("%s names no commit here: %w", by, err).
			WithNext("%s", howToFetch(repo, remote, name))
	}
	t.source = by
	return t, err
}

func (s source) String() string {
	if s == byFlag {
		return "--base"
	}
	return "the git setting " + Setting
}

// fullName is the ref that a name stands for, or empty if it is some other revision.
//
// Whoever can push can make a tag called origin/main, which git prefers to the remote's
// main. So --base refuses a name with two meanings, and the setting means a branch.
func fullName(repo *git.Repo, remote, name string, by source) (string, error) {
	if name == "HEAD" {
		return "", nil
	}
	branches := []string{git.Branches + name, remoteRefs + name, remoteRefs + name + "/HEAD"}
	others := []string{"refs/" + name, git.Tags + name}
	if strings.HasPrefix(name, "refs/") {
		branches, others = []string{name}, nil
	}
	fetched := git.Tracking(remote, name)
	refs, err := repo.Refs(slices.Concat(branches, others, []string{fetched})...)
	if err != nil {
		return "", err
	}
	candidates := slices.Concat(branches, others)
	if by == bySetting {
		candidates = slices.Concat(branches, []string{fetched})
	}
	found := slices.DeleteFunc(candidates, func(ref string) bool { return refs[ref].ID == "" })
	switch {
	case len(found) == 0 && refs[fetched].ID != "":
		// A name that means nothing to git stands for the remote's branch, as in git switch.
		commit, err := repo.ResolveIfAny(name)
		if commit != "" || err != nil {
			return "", err
		}
		return git.Branches + name, nil
	case len(found) == 0:
		return "", nil
	case by == byFlag && len(found) > 1:
		return "", problem.Errorf("--base %s is ambiguous: it could be %s", name, strings.Join(found, " or ")).
			WithNext("give the full name, as in --base %s", found[0])
	case refs[found[0]].Via != "":
		return refs[found[0]].Via, nil
	}
	return found[0], nil
}

// targetAt is the target for a name, given the ref that it stands for, if any.
func targetAt(repo *git.Repo, remote, name, ref string) (Target, error) {
	if branch, isLocal := strings.CutPrefix(ref, git.Branches); isLocal {
		return firstBranch(repo, remote, branch)
	}
	owner, branch := splitRemote(repo, ref)
	if owner == "" {
		tip, err := repo.Resolve(name)
		return Target{Name: name, Remote: remote, Fetched: tip}, err
	}
	t, err := firstBranch(repo, owner, branch)
	if ref != git.Tracking(remote, name) {
		t.Local = "" // origin/main is the remote's tip, however far the local main is ahead
	}
	return t, err
}

// splitRemote takes a remote-tracking ref apart. For any other ref, both results are empty.
func splitRemote(repo *git.Repo, ref string) (remote, branch string) {
	for _, remote := range slices.Backward(repo.Remotes()) {
		if branch, found := strings.CutPrefix(ref, git.Tracking(remote, "")); found {
			return remote, branch
		}
	}
	return "", ""
}

// howToFetch is the step that brings a name which this clone does not know.
func howToFetch(repo *git.Repo, remote, name string) string {
	if remote == "" || strings.ContainsAny(name, "~^:@ ") {
		return "name another"
	}
	if len(name) >= 40 && strings.Trim(name, "0123456789abcdef") == "" {
		return fetchCommand(repo, remote, name)
	}
	owner, branch := splitRemote(repo, remoteRefs+strings.TrimPrefix(name, remoteRefs))
	if owner == "" {
		owner, branch = remote, strings.TrimPrefix(name, git.Branches)
	}
	return fetchBranch(repo, owner, branch)
}

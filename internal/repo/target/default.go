package target

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
)

// likelyNames are what a default branch is often called.
var likelyNames = append([]string{"trunk", "develop"}, usualNames...)

// defaultOf finds a remote's default branch. Git records it at the clone, if at all, and
// does not follow a rename. So the remote is asked where what the clone knows leaves doubt.
func defaultOf(repo *git.Repo, remote string) (Target, error) {
	guess, sure, err := guessDefault(repo, remote)
	if err != nil || sure {
		return guess, err
	}
	refs, err := repo.RecentRemoteRefs(remote, defaultRefs()...)
	if err == nil {
		return adoptDefault(repo, remote, defaultIn(refs), guess)
	}
	if guess.Fetched != "" || guess.Local != "" && !repo.IsShallow() {
		return guess, nil
	}
	setHead := contracts.Quote("git", "remote", "set-head", remote, "--auto")
	return Target{}, problem.Errorf("this clone lacks a target to compare with, and %s did not name one", remote).
		WithNext("%s && %s", fetchBranch(repo, remote, "*"), setHead)
}

// guessDefault goes by this clone alone.
func guessDefault(repo *git.Repo, remote string) (guess Target, sure bool, err error) {
	head := git.Tracking(remote, "HEAD")
	refs, err := repo.Refs(append(branchRefs(remote, likelyNames), head)...)
	if err != nil {
		return Target{}, false, err
	}
	if name, recorded := strings.CutPrefix(refs[head].Via, git.Tracking(remote, "")); recorded {
		guess = branchIn(refs, remote, name)
		if !slices.Contains(likelyNames, name) {
			guess, err = firstBranch(repo, remote, name)
		}
		return guess, !mayBeRenamed(repo, guess, branchIn(refs, remote, "main")), err
	}

	var fetched []string
	for _, name := range likelyNames {
		if branchIn(refs, remote, name).Fetched != "" {
			fetched = append(fetched, name)
		}
	}
	guess = usualIn(refs, remote)
	if guess.Local != "" && !keepsTrackingRefs(repo, remote) {
		return guess, true, nil
	}
	if len(fetched) > 0 {
		// A checkout of one branch, as in CI, shows nothing about the others.
		return guess, len(fetched) == 1 && guess.Fetched != "" && guess.Local != "" && !repo.IsShallow(), nil
	}
	seen, err := hasFetched(repo)
	return guess, !seen && keepsTrackingRefs(repo, remote), err
}

// mayBeRenamed looks for the signs of a rename. Unless a fetch prunes it, the old name stays in the clone.
func mayBeRenamed(repo *git.Repo, recorded, main Target) bool {
	if recorded.Name != main.Name && Contains(repo, main.Fetched, recorded.Fetched) {
		return true
	}
	fetch := lastFetch(repo)
	if !strings.Contains(fetch, "\tbranch '") || strings.Contains(fetch, "\tbranch '"+recorded.Name+"' of ") {
		return false
	}
	// A fetch of named branches leaves out the others anyway, and marks none as not for merging.
	return strings.Contains(fetch, "\tnot-for-merge\tbranch '") || recorded.Local == ""
}

// lastFetch is git's list of the refs that the last fetch saw.
func lastFetch(repo *git.Repo) string {
	list, _ := os.ReadFile(filepath.Join(repo.GitDir, "FETCH_HEAD"))
	return string(list)
}

// keepsTrackingRefs is false in the work trees of a bare clone, whose local branches stand for the remote's.
func keepsTrackingRefs(repo *git.Repo, remote string) bool {
	settings, _ := repo.Settings() // Open has reported a configuration that git cannot read
	return !settings.Bool("core.bare", false) || strings.Contains(settings.Get("remote."+remote+".fetch"), remoteRefs)
}

// usualIn is main or master: one that the remote has, else a local one, else no target.
func usualIn(refs map[string]git.Ref, remote string) Target {
	found := Target{Remote: remote}
	for _, name := range usualNames {
		t := branchIn(refs, remote, name)
		if t.Fetched != "" {
			return t
		}
		if t.Local != "" && found.Name == "" {
			found = t
		}
	}
	return found
}

// hasFetched reports whether anything shows that a remote has history. In a new project, nothing does.
func hasFetched(repo *git.Repo) (bool, error) {
	if lastFetch(repo) != "" || repo.IsShallow() {
		return true, nil
	}
	tracking, err := repo.Ask("for-each-ref", "--count=1", remoteRefs)
	if tracking != "" || err != nil {
		return true, err
	}
	// A clone of one tag has neither, and no branch.
	return CurrentBranch(repo) == "", nil
}

// defaultRefs are the refs of a remote that [defaultIn] reads.
func defaultRefs() []string {
	refs := []string{"HEAD"}
	for _, name := range usualNames {
		refs = append(refs, git.Branches+name)
	}
	return refs
}

// defaultIn names the default branch among a remote's refs, or is empty if it has none yet.
func defaultIn(refs map[string]git.Ref) string {
	for _, name := range defaultRefs() {
		ref := refs[name]
		if branch, isBranch := strings.CutPrefix(cmp.Or(ref.Via, name), git.Branches); isBranch && ref.ID != "" {
			return branch
		}
	}
	return ""
}

// adoptDefault makes the branch that a remote named the target, and records it as git remote set-head does.
func adoptDefault(repo *git.Repo, remote, name string, otherwise Target) (Target, error) {
	if name == "" {
		return otherwise, nil
	}
	t, err := firstBranch(repo, remote, name)
	if err != nil {
		return Target{}, err
	}
	if t.Local != "" && !keepsTrackingRefs(repo, remote) {
		return t, nil
	}
	if t.Fetched == "" {
		return Target{}, problem.Errorf("this clone lacks %s, the default branch of %s, to compare with", name, remote).
			WithNext("%s", fetchBranch(repo, remote, name))
	}
	head := git.Tracking(remote, "HEAD")
	if recorded, _ := repo.Ask("symbolic-ref", "--quiet", head); recorded != t.TrackingRef() {
		_, _ = repo.Run("symbolic-ref", head, t.TrackingRef()) // if it cannot be written, the remote is asked again
	}
	return t, nil
}

// withoutRemote finds the target of a repository that has no remote.
func withoutRemote(repo *git.Repo) (Target, error) {
	t, err := firstBranch(repo, "", slices.Concat(usualNames, []string{repo.Config("init.defaultBranch")})...)
	if err == nil && t.Name == "" && repo.IsShallow() {
		return Target{}, problem.Errorf("this shallow clone lacks a target to compare with, and a remote to fetch it from").
			WithNext("git remote add origin ADDRESS")
	}
	return t, err
}

// Confirm asks the remote whether its default branch is still the target, for a command that is
// about to push. It also reports whether a push to ref, a full name, would move the target.
func (t Target) Confirm(repo *git.Repo, ref string) (now Target, moves bool, err error) {
	if t.source != byDefault || t.Remote == "" {
		return t, ref == t.LocalRef(), nil
	}
	refs, err := repo.RemoteRefs(t.Remote, append(defaultRefs(), ref)...)
	if err != nil {
		return t, false, problem.Errorf("cannot ask %s for its default branch: %w", t.Remote, err).
			WithNext("check that it can be reached, or name the target: %s",
				contracts.Quote("git", "config", Setting, t.Name))
	}
	if name := defaultIn(refs); name != t.Name {
		t, err = adoptDefault(repo, t.Remote, name, t)
	}
	return t, cmp.Or(refs[ref].Via, ref) == t.LocalRef(), err
}

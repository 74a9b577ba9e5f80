package target

import (
	"cmp"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
)

// Destination is where a pushed ref takes its commit.
type Destination struct {
	// Branch is the branch that is moved, or that a review is asked for. It is empty for a tag.
	Branch string
	// Moves is false where the branch stays as it is until a review is over.
	Moves bool
}

// reviewFolders are where Gerrit, and servers that follow it, take commits for review.
var reviewFolders = []string{"refs/for/", "refs/drafts/", "refs/publish/"}

// DestinationOf reads the full name of a pushed ref. It returns false for
// one that delivers no work, such as notes, replace refs and shared receipts.
func DestinationOf(ref string) (Destination, bool) {
	if branch, found := strings.CutPrefix(ref, git.Branches); found {
		return Destination{Branch: branch, Moves: true}, true
	}
	for _, folder := range reviewFolders {
		rest, found := strings.CutPrefix(ref, folder)
		if !found {
			continue
		}
		branch, options, _ := strings.Cut(rest, "%")
		branch = strings.TrimPrefix(branch, git.Branches)
		submits := strings.Contains(","+options+",", ",submit,")
		return Destination{Branch: branch, Moves: submits}, !strings.HasPrefix(branch, "refs/")
	}
	return Destination{}, strings.HasPrefix(ref, git.Tags)
}

// MovedBy reports whether a push moves the target. Where there is none, any branch may be the one that matters.
func (t Target) MovedBy(d Destination) bool {
	return d.Moves && cmp.Or(t.Name, d.Branch) == d.Branch
}

// Untold stands for the id that a push replaces where the hook is not told it, as under the pre-commit manager.
const Untold = "0"

// IsAt reports whether a remote's name or address, as a hook is told it, is that of the target's remote.
func (t Target) IsAt(repo *git.Repo, remote string) bool {
	return remote != "" && (remote == t.Remote || remote == repo.Config("remote."+t.Remote+".url"))
}

// ForPush is the baseline of a commit that is pushed to a remote, where the ref now holds old.
func (t Target) ForPush(repo *git.Repo, remote string, to Destination, old, commit string) (Baseline, error) {
	if !t.MovedBy(to) {
		return t.ForCommit(repo, commit)
	}
	t.Name = to.Branch
	tip, err := t.replacedTip(repo, remote, old)
	if err != nil {
		return Baseline{}, err
	}
	return t.ForUpdate(repo, tip, commit)
}

// replacedTip is the commit that a push to the target replaces, given the id that the hook was
// told. For a branch that is new there, it is the last that this clone saw of the target.
func (t Target) replacedTip(repo *git.Repo, remote, old string) (string, error) {
	if old == Untold && remote != "" {
		refs, err := repo.RemoteRefs(remote, t.LocalRef())
		if err != nil {
			return "", problem.Errorf("cannot ask %s what this push replaces: %w", remote, err).
				WithNext("check that it can be reached, and push again")
		}
		old = refs[t.LocalRef()].ID
	}
	if strings.Trim(old, "0") == "" {
		tip, err := repo.ResolveIfAny(git.Tracking(remote, t.Name))
		return cmp.Or(tip, t.Fetched), err
	}
	tip, err := repo.ResolveIfAny(old)
	if tip == "" && err == nil {
		err = problem.Refusef("the remote has commits there that this clone lacks, which may tighten the contracts").
			WithNext("%s", contracts.Quote("git", "fetch", remote, t.Name))
	}
	return tip, err
}

package target

import (
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
)

// OnServer is [Find] for a repository that receives a push. Its own branch is the target, whatever remotes it has.
func OnServer(repo *git.Repo) (Target, error) {
	t, err := Find(repo, "")
	if err != nil {
		return t, err
	}
	t.Remote = ""
	t.Fetched = t.Local
	if t.Name != "" {
		return t, nil
	}
	// Only an empty server has no target. On any other, a new branch could bring its own policy.
	branch, err := repo.Ask("for-each-ref", "--count=1", "--format=%(refname:lstrip=2)", git.Branches)
	if branch != "" {
		err = problem.Errorf("the server has branches, but its HEAD names none of them, so it has no target").
			WithNext("on the server, name the target, as in %s", contracts.Quote("git", "config", Setting, branch))
	}
	return t, err
}

// serverNames are the branches that a server takes for its target, the most preferred first.
func serverNames(repo *git.Repo) []string {
	return append([]string{CurrentBranch(repo)}, usualNames...)
}

// DisplacedBy reports whether a new branch of this name would become a server's target instead of t.
func (t Target) DisplacedBy(repo *git.Repo, branch string) bool {
	names := serverNames(repo)
	rank := slices.Index(names, branch)
	if t.source != byDefault || t.Name == "" || rank < 0 {
		return false
	}
	// The target may have been reached through a symbolic ref, so its own name need not be among these.
	preferred, err := firstBranch(repo, "", names[:rank+1]...)
	return err != nil || preferred.Name == ""
}

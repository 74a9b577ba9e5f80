package target

import (
	"cmp"

	"claude-foundation/contracts"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
)

// RequireHistory fails if a shallow clone lacks commits between the target's tip and head.
// Those could hold the true base, an author of the work, or a trailer that puts a packet in force.
func (t Target) RequireHistory(repo *git.Repo, tip, head string) error {
	if tip == "" || head == "" || !repo.IsShallow() || Contains(repo, tip, head) {
		return nil
	}
	cut, err := repo.IsCut(tip + "..." + head)
	if err != nil || !cut {
		return err
	}
	return problem.Errorf("this shallow clone lacks history between the work and %s, so the two cannot be compared",
		t.Name).WithNext("%s", Unshallow(repo, t.Remote))
}

// Unshallow is the command that completes a shallow clone's history, from a remote or else the default one.
func Unshallow(repo *git.Repo, remote string) string {
	return fetchCommand(repo, cmp.Or(remote, DefaultRemote(repo), "ADDRESS"))
}

// fetchBranch is the command that brings a branch, with its history, even to a clone of another single branch.
func fetchBranch(repo *git.Repo, remote, name string) string {
	return fetchCommand(repo, remote, "+"+git.Branches+name+":"+git.Tracking(remote, name))
}

func fetchCommand(repo *git.Repo, remote string, what ...string) string {
	words := []string{"git", "fetch"}
	if repo.IsShallow() {
		words = append(words, "--unshallow")
	}
	words = append(words, remote)
	return contracts.Quote(append(words, what...)...)
}

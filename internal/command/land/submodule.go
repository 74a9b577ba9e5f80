package land

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/files/disk"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/target"
)

// gitlink is a submodule's entry in a tree, before and after a change.
type gitlink struct{ path, old, new string }

// checkSubmodules blocks a change that no other clone could check out, because it
// moves a submodule, at any depth, to a commit that is only on this machine.
func checkSubmodules(repo *git.Repo, from, to string) error {
	links, err := changedGitlinks(repo, from, to)
	if err != nil {
		return err
	}
	for _, link := range links {
		if err := checkSubmodule(repo, to, link); err != nil {
			return err
		}
	}
	return nil
}

// changedGitlinks compares two commits. With no first one, every submodule counts as added.
func changedGitlinks(repo *git.Repo, from, to string) (links []gitlink, err error) {
	const gitlinkMode = "160000"
	if from == "" {
		from, err = repo.Run("hash-object", "-t", "tree", "--stdin")
		if err != nil {
			return nil, err
		}
	}
	out, err := repo.Run("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to)
	for entry := range slices.Chunk(nulFields(out), 2) {
		// :old-mode new-mode old-id new-id status
		if fields := strings.Fields(entry[0]); fields[1] == gitlinkMode {
			links = append(links, gitlink{path: entry[1], old: fields[2], new: fields[3]})
		}
	}
	return links, err
}

// checkSubmodule passes a commit that this machine does not have, as git push does: it was not made here.
func checkSubmodule(parent *git.Repo, commit string, link gitlink) error {
	dir := submoduleFolder(parent, commit, link.path)
	if dir == "" {
		return nil
	}
	repo, err := git.OpenOther(dir)
	if err != nil {
		return err
	}
	present, err := repo.ResolveIfAny(link.new)
	if err != nil || present == "" {
		return err
	}
	published, err := isOnRemote(repo, link.new)
	if err != nil {
		return err
	}
	if !published {
		return unpublished(repo, dir, link)
	}
	old, err := repo.ResolveIfAny(link.old)
	if err != nil {
		return err
	}
	return checkSubmodules(repo, old, link.new)
}

func unpublished(repo *git.Repo, dir string, link gitlink) error {
	next := "give the repository in " + dir + " a remote, push that commit to it, and land again"
	if remote := target.DefaultRemote(repo); remote != "" {
		// A submodule is seldom on a branch, and a new branch overwrites nothing.
		refspec := link.new + ":" + git.Branches + "commit-" + link.new[:12]
		next = contracts.Quote("git", "-C", dir, "push", remote, refspec) + ", and land again"
	}
	message := fmt.Sprintf("the submodule %s is at %s, which is on none of its remotes", link.path, link.new[:12])
	return &obstacle{"submodule-not-pushed", message, next}
}

// submoduleFolder is where a submodule's repository is on this machine, or empty.
// One that is not checked out may still have its git folder.
func submoduleFolder(parent *git.Repo, commit, path string) string {
	if dir := filepath.Join(parent.WorkTree, path); parent.WorkTree != "" && disk.Resolves(filepath.Join(dir, ".git")) {
		return dir
	}
	key, _ := parent.Run("config", "--blob", commit+":.gitmodules",
		"--name-only", "--fixed-value", "--get-regexp", `\.path$`, path)
	name := strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path")
	for _, gitDir := range []string{parent.GitDir, parent.CommonDir} {
		dir := filepath.Join(gitDir, "modules", name)
		if filepath.IsLocal(name) && disk.Resolves(filepath.Join(dir, "HEAD")) {
			return dir
		}
	}
	return ""
}

// isOnRemote goes by the remote-tracking branches, and asks the remotes only if those lack the commit.
func isOnRemote(repo *git.Repo, commit string) (bool, error) {
	missing, err := repo.Run("rev-list", "--max-count=1", commit, "--not", "--remotes", "--")
	if err != nil || missing == "" {
		return err == nil, err
	}
	if repo.IsShallowAt(commit) {
		return true, nil // only a fetch cuts a commit from its parents
	}
	for _, remote := range repo.Remotes() {
		// It may be under a tag, or have been pushed from elsewhere. A remote that cannot be reached shows nothing.
		refs, _ := repo.RemoteRefs(remote)
		revisions := []string{commit}
		for _, ref := range refs {
			revisions = append(revisions, "^"+ref.ID)
		}
		input := strings.Join(revisions, "\n") + "\n"
		missing, err := repo.Feed(input, "rev-list", "--max-count=1", "--ignore-missing", "--stdin")
		if err != nil || missing == "" {
			return err == nil, err
		}
	}
	return false, nil
}

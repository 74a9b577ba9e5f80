package hook

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/tree"
)

const (
	hooksPathSetting = "core.hooksPath"
	// hooksFolder is the repository's own, from git's common directory.
	hooksFolder = "claude-foundation/hooks"
	// includeSetting always applies. Unlike include.path it gets a new section, which comes
	// after [core], so it outranks the user's core.hooksPath however often that is set again.
	includeSetting = "includeIf.gitdir:**.path"
	includedFile   = "hooks.config"
)

func ownFolder(repo *git.Repo) string { return filepath.Join(repo.CommonDir, hooksFolder) }

// isOurs reports whether a hook folder is one that [pointGit] names.
func isOurs(dir string) bool { return strings.Contains(filepath.ToSlash(dir), hooksFolder) }

// pointGit has git use the repository's own folder. Git runs nothing, and says nothing,
// if core.hooksPath leads nowhere, and no one path leads there from every work tree
// wherever the repository moves. So there are several, and the last that applies counts.
func pointGit(repo *git.Repo) error {
	set := func(file, key, value string) error {
		_, err := repo.Run("config", "--file", filepath.Join(ownFolder(repo), file), "--", key, value)
		return err
	}
	where := func(gitDir, file, dir string) error {
		return cmp.Or(set(file, hooksPathSetting, dir), set(includedFile, "includeIf.gitdir:"+gitDir+".path", file))
	}
	var err error
	if repo.WorkTree == "" {
		err = set(includedFile, hooksPathSetting, hooksFolder)
	} else {
		here := tree.Literal(filepath.ToSlash(repo.CommonDir))
		relay, relayErr := writeRelay(hooksIn(ownFolder(repo)))
		err = cmp.Or(relayErr,
			set(includedFile, hooksPathSetting, relay),
			where("**/.git", "beside.config", ".git/"+hooksFolder),
			where(here, "unmoved.config", ownFolder(repo)),
			where(here+"/worktrees/*", "unmoved.config", ownFolder(repo)),
		)
	}
	if err == nil {
		_, err = repo.Run("config", "--local", includeSetting, hooksFolder+"/"+includedFile)
	}
	return err
}

// writeRelay makes a folder in the user's home whose hooks ask git where the repository
// is now. Repositories with the same hooks share it, so it is never removed.
func writeRelay(hooks []string) (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(home, ".config", hooksFolder, receipt.Sum("relay/1", hooks).Short())
	for _, hook := range hooks {
		script := forwardScript(`hook="$(git rev-parse --git-common-dir)"/` + quote(hooksFolder+"/"+hook))
		if file := filepath.Join(dir, hook); !mentions(file, script) || !runnable(file) {
			if err := writeScript(file, script); err != nil {
				return "", err
			}
		}
	}
	return filepath.ToSlash(dir), nil
}

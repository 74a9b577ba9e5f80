package hook

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/files/disk"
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
	configSuffix   = ".config"
	includedFile   = "hooks" + configSuffix
)

// folder is where git looks for this repository's hooks.
func folder(repo *git.Repo) string {
	if repo.Config(hooksPathSetting) == "" {
		return defaultFolder(repo)
	}
	dir, err := repo.Ask("rev-parse", "--path-format=absolute", "--git-path", "hooks")
	if err != nil {
		return os.DevNull // the setting leads nowhere
	}
	return filepath.FromSlash(dir)
}

// defaultFolder is where git looks when no setting names a folder.
func defaultFolder(repo *git.Repo) string { return filepath.Join(repo.CommonDir, "hooks") }

func ownFolder(repo *git.Repo) string { return filepath.Join(repo.CommonDir, hooksFolder) }

// isOurs reports whether a hook folder is one that [pointGit] names.
func isOurs(dir string) bool { return strings.Contains(filepath.ToSlash(dir), hooksFolder) }

// pointGit has git use the repository's own folder. Git runs nothing, and says nothing,
// if core.hooksPath leads nowhere, and no one path leads there from every work tree
// wherever the repository moves. So there are three, and the last that applies counts:
// a relative path, the relay for as long as it exists, and the absolute path until a move.
func pointGit(repo *git.Repo) error {
	set := func(file, key, value string) error {
		_, err := repo.Run("config", "--file", file, "--", key, value)
		return err
	}
	included := filepath.Join(ownFolder(repo), includedFile)
	if err := cmp.Or(unpointGit(repo), ignoreMissing(os.Remove(included))); err != nil {
		return err
	}
	var err error
	if repo.WorkTree == "" {
		err = set(included, hooksPathSetting, hooksFolder)
	} else {
		const unmoved = "unmoved" + configSuffix
		here := "includeIf.gitdir:" + tree.Literal(filepath.ToSlash(repo.CommonDir))
		err = set(included, hooksPathSetting, ".git/"+hooksFolder)
		// Without a home to write in, the other two still serve.
		if relay, relayErr := writeRelay(hooksIn(ownFolder(repo))); relayErr == nil {
			file := relay + "/" + includedFile
			if !disk.Has(file) {
				err = cmp.Or(err, set(file, hooksPathSetting, relay))
			}
			err = cmp.Or(err, set(included, "include.path", file))
		}
		err = cmp.Or(err,
			set(filepath.Join(ownFolder(repo), unmoved), hooksPathSetting, ownFolder(repo)),
			set(included, here+".path", unmoved),
			set(included, here+"/worktrees/*.path", unmoved),
		)
	}
	for _, file := range configFiles(repo) {
		relative, relErr := filepath.Rel(filepath.Dir(file), included)
		err = cmp.Or(err, relErr)
		if err == nil {
			_, err = repo.Run("config", "--file", file, "--add", includeSetting, filepath.ToSlash(relative))
		}
	}
	return err
}

func unpointGit(repo *git.Repo) error {
	for _, file := range configFiles(repo) {
		if err := unset(repo, file, includeSetting, hooksFolder); err != nil {
			return err
		}
	}
	return nil
}

// configFiles are the repository's configuration and, since it outranks that, the work tree's own if it has one.
func configFiles(repo *git.Repo) []string {
	files := []string{filepath.Join(repo.CommonDir, "config")}
	if own := filepath.Join(repo.GitDir, "config.worktree"); disk.Has(own) {
		files = append(files, own)
	}
	return files
}

// unset takes the values of a key that match a pattern out of a configuration file, if there are any.
func unset(repo *git.Repo, file, key, pattern string) error {
	if value, _ := repo.Run("config", "--file", file, "--get", key, pattern); value == "" {
		return nil
	}
	_, err := repo.Run("config", "--file", file, "--unset-all", key, pattern)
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
		script := forwardScript(`hook="$(git rev-parse --git-common-dir)"/` + contracts.Quote(hooksFolder+"/"+hook))
		if err := writeIfMissing(filepath.Join(dir, hook), script); err != nil {
			return "", err
		}
	}
	return filepath.ToSlash(dir), nil
}

package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/internal/repo/git"
)

// everyday hooks are handed on even if the user's folder lacks them today.
var everyday = []string{
	"applypatch-msg", "pre-applypatch", "post-applypatch", "pre-commit", "pre-merge-commit", "prepare-commit-msg",
	"commit-msg", "post-commit", "pre-rebase", "post-checkout", "post-merge", "post-rewrite", "pre-auto-gc",
}

// installForwarding leaves alone a hook folder that is shared or committed, or whose hook
// must keep its name. The repository gets a folder of its own, whose hooks hand on to that one.
func installForwarding(repo *git.Repo, name Name, tool string, o Options) (string, error) {
	// An earlier install must not run as well.
	if _, err := removeInPlace(filepath.Join(defaultFolder(repo), string(name))); err != nil {
		return "", err
	}
	if err := removeForwarding(repo); err != nil {
		return "", err
	}
	theirs := folder(repo)
	scripts := map[string]string{}
	for _, hook := range slices.Concat(everyday, hooksIn(theirs)) {
		scripts[hook] = forwardScript(findTheirs(hook))
	}
	scripts[string(name)] = gateScript(name, tool, findTheirs(string(name)), o)
	for hook, script := range scripts {
		if err := writeScript(filepath.Join(ownFolder(repo), hook), script); err != nil {
			return "", err
		}
	}
	done := fmt.Sprintf("Installed %s\nThe hooks in %s are untouched, and still run.", filepath.Join(ownFolder(repo), string(name)), theirs)
	return done, pointGit(repo)
}

func hooksIn(dir string) (hooks []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() && !strings.Contains(entry.Name(), ".") {
			hooks = append(hooks, entry.Name())
		}
	}
	return hooks
}

func removeForwarding(repo *git.Repo) error {
	if err := unset(repo, includeSetting); err != nil {
		return err
	}
	return os.RemoveAll(ownFolder(repo))
}

// unset takes a key out of the repository's configuration, if it is there.
func unset(repo *git.Repo, key string) error {
	if value, _ := repo.Run("config", "--local", key); value == "" {
		return nil
	}
	_, err := repo.Run("config", "--local", "--unset-all", key)
	return err
}

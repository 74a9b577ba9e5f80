package hook

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/files/atomicfile"
	"claude-foundation/internal/files/disk"
	"claude-foundation/internal/repo/git"
)

// Before git 2.54, the gate needs a hook file. Where the hooks folder is shared, committed or a
// tool's, the repository gets a folder of its own, whose hooks hand on to that one.

// commonHooks are handed on even if the user's folder lacks them today.
var commonHooks = []string{
	"applypatch-msg", "pre-applypatch", "post-applypatch", "pre-commit", "pre-merge-commit", "prepare-commit-msg",
	"commit-msg", "post-commit", "pre-rebase", "post-checkout", "post-merge", "post-rewrite", "pre-auto-gc",
}

// keptFolder, in the repository's own folder, has a hook that a tool wrote over the gate. It keeps its name there.
const keptFolder = "kept"

func forwarding(repo *git.Repo) hookFile {
	name := string(nameFor(repo))
	kept := `"${0%/*}/` + keptFolder + "/" + name + `"`
	return hookFile{
		path:      filepath.Join(ownFolder(repo), name),
		kept:      filepath.Join(ownFolder(repo), keptFolder, name),
		findFirst: fmt.Sprintf("%s\n[ ! -x %s ] || hook=%[2]s", findTheirs(name), kept),
	}
}

// findTheirs is shell text that sets $hook to a hook of the folder that git would use but for [pointGit].
// Git puts itself on a hook's PATH.
func findTheirs(hook string) string {
	return fmt.Sprintf(`folder=$(git config --type=path --get %s '!%s') || folder=${0%%/*}/../../hooks
hook=$folder/%s`, hooksPathSetting, hooksFolder, contracts.Quote(hook))
}

func installForwarding(repo *git.Repo, c call) (string, error) {
	theirs := theirFolder(repo)
	for _, hook := range slices.Concat(commonHooks, hooksIn(theirs)) {
		if hook == string(c.name) {
			continue
		}
		if err := writeIfMissing(filepath.Join(ownFolder(repo), hook), forwardScript(findTheirs(hook))); err != nil {
			return "", err
		}
	}
	done, err := forwarding(repo).write(c)
	if err == nil {
		err = pointGit(repo)
	}
	if err == nil {
		// An earlier install must not run as well.
		_, err = removeFrom(defaultFolder(repo), c.name)
	}
	return fmt.Sprintf("%s\nThe hooks in %s are untouched, and still run.", done, theirs), err
}

// theirFolder is where git would look for hooks but for [pointGit].
func theirFolder(repo *git.Repo) string {
	dir, err := repo.Run("config", "--type=path", "--get", hooksPathSetting, "!"+hooksFolder)
	switch {
	case err != nil:
		return defaultFolder(repo)
	case filepath.IsAbs(dir):
		return dir
	case repo.WorkTree == "":
		return filepath.Join(repo.GitDir, dir)
	}
	return filepath.Join(repo.WorkTree, dir)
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

func writeIfMissing(file, script string) error {
	if disk.Has(file) {
		return nil
	}
	return atomicfile.Update(file, 0o755, func([]byte) ([]byte, error) { return []byte(script), nil })
}

// removeForwarding deletes only what this tool wrote, and says what it did.
func removeForwarding(repo *git.Repo) (done []string, err error) {
	if err := unpointGit(repo); err != nil {
		return nil, err
	}
	dir := ownFolder(repo)
	removed, err := forwarding(repo).remove()
	if err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name, file := entry.Name(), filepath.Join(dir, entry.Name())
		isForwarder := textOf(file) == forwardScript(findTheirs(strings.TrimSuffix(name, lefthookSuffix)))
		if isForwarder || name == gateFile || strings.HasSuffix(name, configSuffix) {
			err = errors.Join(err, os.Remove(file))
		}
	}
	// These go only if they are empty.
	_ = os.Remove(filepath.Join(dir, keptFolder))
	_ = os.Remove(dir)
	done = []string{removed}
	if disk.Has(dir) {
		done = append(done, fmt.Sprintf("What others wrote in %s is still there, and git no longer runs it.", dir))
	}
	return done, err
}

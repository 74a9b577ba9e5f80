package hook

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/internal/repo/git"
)

// Uninstall takes the gate out, whether or not git still runs it, and puts back what was there.
func Uninstall(repo *git.Repo) (string, error) {
	unlock, err := lock(repo)
	if err != nil {
		return "", err
	}
	defer unlock()
	if err := unset(repo, configFiles(repo)[0], installedSetting, "."); err != nil {
		return "", err
	}
	wasConfigured, err := unconfigure(repo)
	if err != nil {
		return "", err
	}
	done, err := removeForwarding(repo)
	if err != nil {
		return "", err
	}
	for _, dir := range []string{folder(repo), defaultFolder(repo)} {
		removed, err := removeFrom(dir, nameFor(repo))
		if err != nil {
			return "", err
		}
		done = append(done, removed...)
	}
	if wasConfigured {
		done = append(done, "Removed "+configuredSection+" from git's configuration")
	}
	for _, file := range callers(repo) {
		done = append(done, file+" still calls the gate. Remove the claude-foundation lines from it.")
	}
	done = slices.DeleteFunc(done, func(line string) bool { return line == "" })
	return cmp.Or(strings.Join(done, "\n"), "The hook is not installed"), nil
}

// removeFrom takes the gate out of a hooks folder, also where a manager has renamed its file.
func removeFrom(dir string, name Name) (done []string, err error) {
	file := inPlace(dir, name)
	for _, suffix := range []string{"", preCommitSuffix, lefthookSuffix} {
		file.path = filepath.Join(dir, string(name)+suffix)
		removed, err := file.remove()
		if err != nil {
			return nil, err
		}
		done = append(done, removed)
	}
	if !isOwnFile(file.gateFile()) {
		return done, nil
	}
	return done, os.Remove(file.gateFile())
}

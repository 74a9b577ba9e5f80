package hook

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"claude-foundation/internal/repo/git"
)

// Uninstall takes the gate out, whether or not git still runs it, and puts back what was there.
func Uninstall(repo *git.Repo) (string, error) {
	name := string(nameFor(repo))
	var done []string
	if file := filepath.Join(ownFolder(repo), name); mentions(file, marker) {
		done = append(done, "Removed "+file)
	}
	if err := cmp.Or(removeForwarding(repo), unset(repo, installedSetting)); err != nil {
		return "", err
	}
	for _, dir := range []string{folder(repo), defaultFolder(repo)} {
		removed, err := removeInPlace(filepath.Join(dir, name))
		if err != nil {
			return "", err
		}
		if removed != "" {
			done = append(done, removed)
		}
	}
	if m, managed := managerOf(repo); managed && m.caller(repo) != "" {
		done = append(done, fmt.Sprintf("%s still calls the gate. Remove the claude-foundation lines from %s.", m.name, m.caller(repo)))
	}
	return cmp.Or(strings.Join(done, "\n"), "The hook is not installed"), nil
}

// removeInPlace says what it did, which is nothing unless the file is the gate.
func removeInPlace(file string) (string, error) {
	if !mentions(file, marker) {
		return "", nil
	}
	err := os.Rename(file+keptSuffix, file)
	if errors.Is(err, fs.ErrNotExist) {
		return "Removed " + file, os.Remove(file)
	}
	return "Put back the earlier " + file, err
}

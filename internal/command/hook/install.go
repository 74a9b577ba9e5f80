package hook

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
)

// installedSetting records that the user wants the gate, so that its loss can be told.
const installedSetting = "claude-foundation.hookInstalled"

// Install puts the gate into a repository's hooks, and says what it did. A bare
// repository gets the server's hook, and any other the pre-push hook.
func Install(repo *git.Repo, o Options) (string, error) {
	for _, pattern := range o.Branches {
		if !doublestar.ValidatePattern(pattern) {
			return "", fmt.Errorf("--branch %q is not a valid pattern", pattern)
		}
	}
	name := nameFor(repo)
	if name == PreReceiveHook && o.Prove {
		return "", errors.New("a server runs nothing from a push, so --prove has no meaning here")
	}
	if advice := managedAdvice(repo, o); advice != "" {
		return advice, nil
	}
	tool, err := os.Executable()
	if err != nil {
		return "", err
	}
	var done string
	dir := folder(repo)
	if file := filepath.Join(dir, string(name)); !isOurs(dir) && isInside(repo.CommonDir, dir) && !readsOwnName(file) {
		done, err = installInPlace(file, gateScript(name, tool, `hook="$0`+keptSuffix+`"`, o))
	} else {
		done, err = installForwarding(repo, name, tool, o)
	}
	if err != nil {
		return "", err
	}
	if !Installed(repo) {
		return "", problem.Errorf("the hook is written, but git takes its hooks from %s", folder(repo)).
			WithNext("find that setting with git config --show-origin %s, and remove it", hooksPathSetting)
	}
	_, err = repo.Run("config", "--local", installedSetting, "true")
	return done, err
}

func nameFor(repo *git.Repo) Name {
	if repo.WorkTree == "" {
		return PreReceiveHook
	}
	return PrePushHook
}

// folder is where git looks for this repository's hooks.
func folder(repo *git.Repo) string {
	dir, _ := repo.Ask("rev-parse", "--path-format=absolute", "--git-path", "hooks")
	return dir
}

// defaultFolder is where git looks when no setting names a folder.
func defaultFolder(repo *git.Repo) string { return filepath.Join(repo.CommonDir, "hooks") }

func isInside(parent, dir string) bool {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	relative, err := filepath.Rel(parent, dir)
	return err == nil && filepath.IsLocal(relative)
}

func mentions(file, text string) bool {
	content, _ := os.ReadFile(file)
	return strings.Contains(string(content), text)
}

// readsOwnName reports whether someone else's hook may choose what to do by
// its file's name, as one script for many hooks does. Renamed, it would do nothing.
func readsOwnName(file string) bool {
	ways := []string{"$0", "${0", "BASH_SOURCE", "argv[", "__file__", "__FILE__", "__filename", "PROGRAM_NAME"}
	return !mentions(file, marker) && slices.ContainsFunc(ways, func(way string) bool { return mentions(file, way) })
}

func writeScript(file, script string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(file, []byte(script), 0o755), os.Chmod(file, 0o755))
}

func installInPlace(file, script string) (string, error) {
	done := "Installed " + file
	if _, err := os.Lstat(file); err == nil && !mentions(file, marker) {
		if _, err := os.Lstat(file + keptSuffix); err == nil {
			return "", problem.Errorf("both %s and %s hold a hook", file, file+keptSuffix).
				WithNext("merge them into the first, and install again")
		}
		if err := os.Rename(file, file+keptSuffix); err != nil {
			return "", err
		}
		done += "\nThe hook that was there runs first, as " + filepath.Base(file+keptSuffix)
	}
	return done, writeScript(file, script)
}

func absolute(repo *git.Repo, dir string) string {
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(repo.WorkTree, dir)
}

// Installed reports whether a push would meet the gate.
func Installed(repo *git.Repo) bool {
	if m, managed := managerOf(repo); managed {
		return m.caller(repo) != "" && m.active(repo)
	}
	works := func(dir string) bool {
		file := filepath.Join(dir, string(nameFor(repo)))
		return mentions(file, marker) && runnable(file)
	}
	dir := folder(repo)
	return works(dir) && (!isOurs(dir) || works(ownFolder(repo)))
}

// Lost warns if the gate was installed and git no longer runs it, as when another tool has taken over the hooks.
func Lost(repo *git.Repo) contracts.Findings {
	if repo.Config(installedSetting) == "" || Installed(repo) {
		return nil
	}
	return contracts.Findings{{
		Level: contracts.Warning, Code: "hook-lost", Next: gate.Invocation("hook", "install"),
		Message: "git no longer runs the hook that was installed, so nothing checks what you push",
	}}
}

// runnable reports whether git would run a hook file.
func runnable(file string) bool {
	info, err := os.Stat(file)
	return err == nil && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows")
}

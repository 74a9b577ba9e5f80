package hook

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/gofrs/flock"

	"claude-foundation/internal/files/disk"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
)

// installedSetting records that the user wants the gate, so that it can be put back.
const installedSetting = "claude-foundation.hookInstalled"

// Install puts the gate before a repository's pushes, and says what it did. A bare
// repository gets the server's hook, and any other the pre-push hook.
func Install(repo *git.Repo, o Options) (string, error) {
	for _, pattern := range o.Branches {
		if !doublestar.ValidatePattern(pattern) || strings.ContainsFunc(pattern, unicode.IsControl) {
			return "", fmt.Errorf("--branch %q is not a valid pattern", pattern)
		}
	}
	if nameFor(repo) == PreReceiveHook && o.Prove {
		return "", errors.New("a server runs nothing from a push, so --prove has no meaning here")
	}
	c, err := newCall(repo, o.arguments(nameFor(repo)))
	if err != nil {
		return "", err
	}
	unlock, err := lock(repo)
	if err != nil {
		return "", err
	}
	defer unlock()
	done, err := install(repo, c)
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(callers(repo), isOwnFile) && !runsConfigured(repo) {
		done += lefthookAdvice(repo, c)
	}
	if usesJujutsu(repo) {
		done += "\nwarning: " + jujutsuWarning + "\nnext: " + jujutsuNext
	}
	return done, nil
}

// lock keeps two commands from changing a repository's hooks at once.
func lock(repo *git.Repo) (unlock func(), err error) {
	if err := os.MkdirAll(repo.Home(), 0o755); err != nil {
		return nil, err
	}
	file := flock.New(filepath.Join(repo.Home(), "hooks.lock"))
	return func() { _ = file.Unlock() }, file.Lock()
}

func install(repo *git.Repo, c call) (string, error) {
	if err := configure(repo, c); err != nil {
		return "", err
	}
	if _, err := repo.Run("config", "--local", installedSetting, "true"); err != nil {
		return "", err
	}
	done, err := installFile(repo, c)
	switch {
	case err != nil:
		return "", err
	case switchedOff(repo) != "":
		return "", problem.Errorf("the hook is written, but git is told to skip it").
			WithNext("git config %s true", switchedOff(repo))
	case runsConfigured(repo):
		return strings.TrimSpace(fmt.Sprintf("Installed %s in git's configuration\n%s", configuredSection, done)), nil
	case !Installed(repo):
		return "", errOutranked(repo)
	}
	return done, nil
}

// installFile gives the gate a hook file. A git that runs the configured hook needs none. It gets one only where no
// other hook has to be moved, for the older git that an editor may bring.
func installFile(repo *git.Repo, c call) (string, error) {
	dir := folder(repo)
	file := inPlace(dir, c.name)
	fitsInPlace := isInside(repo.CommonDir, dir) && !readsOwnName(file.path)
	existing := callers(repo)
	switch {
	case isOurs(dir):
		return installForwarding(repo, c)
	case runsConfigured(repo):
		if fitsInPlace && (!disk.Has(file.path) || isOwnFile(file.path)) {
			return file.write(c)
		}
		return "", nil
	case !fitsInPlace || takesOverHooks(repo):
		return installForwarding(repo, c)
	case !c.hasOptions() && len(existing) > 0 && !isOwnFile(existing[0]) && getsWholeInput(existing[0]):
		return existing[0] + " calls the gate already", nil
	}
	return file.write(c)
}

func isOwnFile(file string) bool { return mentions(file, marker) }

func errOutranked(repo *git.Repo) error {
	return problem.Errorf("git takes its hooks from %s, and so skips the gate", repo.Config(hooksPathSetting)).
		WithNext("find that setting with git config --show-origin %s, and remove it", hooksPathSetting)
}

func isInside(parent, dir string) bool {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	relative, err := filepath.Rel(parent, dir)
	return err == nil && filepath.IsLocal(relative)
}

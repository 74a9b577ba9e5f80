package hook

import (
	"cmp"
	"path/filepath"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
)

// Mend puts the gate back if it was installed and git no longer runs it, as when another
// tool has taken over the hooks. It reports what it did, or why it could not.
func Mend(repo *git.Repo) contracts.Findings {
	if !isDisplaced(repo) {
		return nil
	}
	done, err := reinstall(repo)
	switch {
	case err != nil:
		return contracts.Findings{{
			Level: contracts.Warning, Code: "hook-lost", Next: cmp.Or(problem.Next(err), gate.Invocation("hook", "install")),
			Message: "git no longer runs the hook, so nothing checks what you push: " + err.Error(),
		}}
	case done == "":
		return nil
	}
	return contracts.Findings{{
		Level: contracts.Notice, Code: "hook-mended", Detail: strings.Split(done, "\n"),
		Message: "git no longer ran the hook, so it was put back",
	}}
}

func isDisplaced(repo *git.Repo) bool {
	return repo.Config(installedSetting) != "" && switchedOff(repo) == "" && !Installed(repo)
}

func reinstall(repo *git.Repo) (string, error) {
	// A setting from git -c or from the environment outranks every file, and ends with this process.
	if scope, _ := repo.Ask("config", "--show-scope", "--get", hooksPathSetting); strings.HasPrefix(scope, "command") {
		return "", errOutranked(repo)
	}
	unlock, err := lock(repo)
	if err != nil {
		return "", err
	}
	defer unlock()
	if !isDisplaced(repo) {
		return "", nil // another command has mended it, or uninstalled it
	}
	c, err := newCall(repo, installedArguments(repo))
	if err != nil {
		return "", err
	}
	return install(repo, c)
}

// installedArguments finds the options that the user installed the gate with.
func installedArguments(repo *git.Repo) string {
	name := nameFor(repo)
	arguments := argumentsIn(repo.Config(configuredSection + ".command"))
	for _, dir := range []string{ownFolder(repo), defaultFolder(repo)} {
		file := filepath.Join(dir, string(name))
		arguments = cmp.Or(arguments, argumentsIn(textOf(file)), argumentsIn(textOf(file+lefthookSuffix)))
	}
	return cmp.Or(arguments, Options{}.arguments(name))
}

package hook

import (
	"os/exec"
	"slices"
	"strings"

	"claude-foundation/internal/repo/git"
)

// From 2.54 on, git runs the hooks that its configuration names, whatever is in
// the hooks folder and wherever that is. An older git ignores these settings.
const (
	configuredName    = "claude-foundation"
	configuredSection = "hook." + configuredName
)

// configure names the gate in git's configuration. The command comes first, since git refuses an event that has none.
func configure(repo *git.Repo, c call) error {
	for _, setting := range []git.Setting{
		{Key: "command", Value: c.function() + "; claude_foundation"}, // git appends "$@"
		{Key: "event", Value: string(c.name)},
		{Key: "enabled", Value: "true"},
	} {
		_, err := repo.Run("config", "--local", "--replace-all", configuredSection+"."+setting.Key, setting.Value)
		if err != nil {
			return err
		}
	}
	return nil
}

func unconfigure(repo *git.Repo) (found bool, err error) {
	if keys, _ := repo.Run("config", "--local", "--get-regexp", `^hook\.`+configuredName+`\.`); keys == "" {
		return false, nil
	}
	_, err = repo.Run("config", "--local", "--remove-section", configuredSection)
	return true, err
}

// runsConfigured reports whether the git on PATH runs the gate from its configuration.
func runsConfigured(repo *git.Repo) bool {
	if repo.Config(configuredSection+".command") == "" {
		return false
	}
	// The answer is remembered, and holds for one git only, so the question names it.
	program, _ := exec.LookPath("git")
	hooks, err := repo.Ask("-c", "claude-foundation.git="+program, "hook", "list", string(nameFor(repo)))
	return err == nil && slices.Contains(strings.Split(hooks, "\n"), configuredName)
}

// switchedOff gives the setting by which the user has told git to skip the gate, or is empty.
func switchedOff(repo *git.Repo) string {
	settings, _ := repo.Settings()
	for _, key := range []string{configuredSection + ".enabled", "hook." + string(nameFor(repo)) + ".enabled"} {
		if !settings.Bool(key, true) {
			return key
		}
	}
	return ""
}

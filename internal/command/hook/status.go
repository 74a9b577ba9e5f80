package hook

import (
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/files/disk"
	"claude-foundation/internal/repo/git"
)

// Installed reports whether a push by git would call the gate. Asked again with nothing changed, it starts no process.
func Installed(repo *git.Repo) bool {
	return switchedOff(repo) == "" && (len(callers(repo)) > 0 || runsConfigured(repo))
}

// callers lists the files that call the gate, among the hook file that git runs and those that it takes commands from.
func callers(repo *git.Repo) []string {
	name, dir := nameFor(repo), folder(repo)
	hook := filepath.Join(dir, string(name))
	if isOurs(dir) && runnable(hook) {
		hook = forwarding(repo).path // dir may be the relay
	}
	if !runnable(hook) {
		return nil
	}
	files := append([]string{hook}, managerFiles(repo, hook)...)
	return slices.DeleteFunc(files, func(file string) bool { return !callsGate(file, name) })
}

// callsGate reports whether a script or a configuration file calls the gate outside a comment.
func callsGate(file string, name Name) bool {
	for line := range strings.Lines(textOf(file)) {
		if strings.TrimSpace(line) == strings.TrimSpace(gateLine) {
			return disk.Has(filepath.Join(filepath.Dir(file), gateFile))
		}
		code, _, _ := strings.Cut(line, "#")
		if strings.Contains(code, "hook run "+string(name)) {
			return true
		}
	}
	return false
}

// Findings says which pushes would not call the gate.
func Findings(repo *git.Repo) contracts.Findings {
	findings := contracts.Findings{}
	if !Installed(repo) {
		findings = append(findings, contracts.Finding{
			Level: contracts.Notice, Code: "hook-not-installed",
			Message: "no hook checks what you push", Next: gate.Invocation("hook", "install"),
		})
	}
	if usesJujutsu(repo) {
		findings = append(findings, contracts.Finding{
			Level: contracts.Warning, Code: "hook-not-run", Message: jujutsuWarning, Next: jujutsuNext,
		})
	}
	return findings
}

const (
	jujutsuWarning = "Jujutsu manages this repository, and jj git push runs no hook"
	jujutsuNext    = "push with git push, or put the gate in CI or on the server"
)

func usesJujutsu(repo *git.Repo) bool { return len(present(repo, []string{".jj/repo"})) > 0 }

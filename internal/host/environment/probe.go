package environment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/proc"
)

const probeTimeout = 20 * time.Second

// offline keeps a probe from fetching a toolchain or asking for updates.
const offline = `GOTOOLCHAIN=local RUSTUP_AUTO_INSTALL=0 COREPACK_ENABLE_NETWORK=0 MISE_OFFLINE=1 MISE_AUTO_INSTALL=0
	MISE_NOT_FOUND_AUTO_INSTALL=0 UV_OFFLINE=1 PIP_DISABLE_PIP_VERSION_CHECK=1 NPM_CONFIG_UPDATE_NOTIFIER=false
	DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1`

// askVersion runs a program with its version flag, unless the answer is cached.
func (s *survey) askVersion(ctx context.Context, n need, q question, file, flag string) (string, error) {
	declared := !n.probe.IsZero()
	return s.cache.answer(q.with("version", file, flag, fmt.Sprint(declared)), func() (string, error) {
		answer, result, err := s.askPinned(ctx, n, file, flag)
		switch {
		case err != nil || result.Exit != 0:
			return "", err
		case declared:
			return summarise(answer), nil
		}
		return versionPattern().FindString(answer), nil
	})
}

// probeFlag is the argument of a declared probe of the form `tool --version`.
// The answer of any other probe may depend on anything, and is never cached.
func (n need) probeFlag() string {
	words := n.probe.Argv
	if len(words) == 0 {
		words = strings.Fields(n.probe.Shell)
	}
	versionFlags := []string{"--version", "-version", "version", "-V", "-v"}
	if len(words) == 2 && words[0] == n.program && slices.Contains(versionFlags, words[1]) {
		return words[1]
	}
	return ""
}

// askDeclared takes a probe that fails to mean that its subject is not there.
// For a program that is there, it falls back on the content.
func (s *survey) askDeclared(ctx context.Context, n need) (string, error) {
	answer, result, err := s.ask(ctx, n, onDisk(s.root, n.dir), n.probe)
	if err != nil || result.Exit == 0 {
		return summarise(answer), err
	}
	n.probe = contracts.Command{}
	return s.identity(ctx, n)
}

func (s *survey) ask(ctx context.Context, n need, dir string, probe contracts.Command) (string, proc.Result, error) {
	// A program's own version holds no setting, but a declared probe may print one.
	secrets := s.declaredSecrets(n.declared)
	if !n.probe.IsZero() {
		secrets = s.Secrets(n.declared, s.Provider)
	}
	answer, result := s.probes.Ask(ctx, proc.Spec{
		Command: probe, Dir: dir, Timeout: probeTimeout, Secrets: secrets,
		Env: append(s.variables(n).list(), strings.Fields(offline)...),
	})
	if result.Aborted != "" && result.Exit != proc.ExitCannotRun {
		return "", result, cmp.Or(ctx.Err(), fmt.Errorf("could not ask %s for its version: %s", n.name, result.Aborted))
	}
	return answer, result, nil
}

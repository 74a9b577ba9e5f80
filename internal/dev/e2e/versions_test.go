//go:build runners

package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

// TestRunnerVersions runs the same scripts on an old and on the newest Go, pytest and Cargo, and others on Turborepo.
// The newest Go is the one that builds the tool, and TestScript covers it.
func TestRunnerVersions(t *testing.T) {
	t.Parallel()
	for _, row := range []struct{ tools, scripts string }{
		{"old-go/bin", "runners/met-go*.txtar"},
		{"old-pytest/bin", "runners/pytest/met*.txtar"},
		{"newest-pytest/bin", "runners/pytest/*.txtar"},
		{"turbo/node_modules/.bin", "runners/tasks/*.txtar"},
		{"old-rust/bin", "runners/cargo/met.txtar"},
		{"newest-rust/bin", "runners/cargo/*.txtar"},
	} {
		t.Run(strings.Split(row.tools, "/")[0], func(t *testing.T) {
			t.Parallel()
			runScriptsWith(t, row.tools, row.scripts)
		})
	}
}

// runScriptsWith puts a folder of .tools first on PATH.
func runScriptsWith(t *testing.T, tools, pattern string) {
	programs, err := filepath.Abs(filepath.Join(projectRoot, ".tools", tools))
	require.NoError(t, err)
	require.DirExists(t, programs, "make test-runners installs it")
	scripts, err := filepath.Glob(filepath.Join(projectRoot, "testdata", pattern))
	require.NoError(t, err)
	rustup := cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(os.Getenv("HOME"), ".rustup"))
	testscript.Run(t, testscript.Params{
		Files:               scripts,
		RequireExplicitExec: true,
		Cmds:                scriptCommands,
		Setup: func(env *testscript.Env) error {
			variables, err := userEnvironment(filepath.Join(env.WorkDir, "home"))
			env.Vars = append(env.Vars, variables...)
			env.Setenv("PATH", programs+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("RUSTUP_HOME", rustup)
			return err
		},
	})
}

package cargo_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/providers/runner"
	"claude-foundation/providers/runner/cargo"
)

func TestTheProjectsOwnRunnerIsFound(t *testing.T) {
	const target = "x86_64-unknown-linux-gnu"
	facts := func() []string { return []string{"unix", `target_os="linux"`} }
	for _, row := range []struct{ config, variable, want string }{
		{"", "", ""},
		{"[target." + target + "]\nrunner = 'valgrind -q'", "", "valgrind -q"},
		{"[target." + target + "]\nrunner = ['tools/run', 'a']", "", "ROOT/tools/run a"},
		{"[target." + target + "]\nrunner = 'valgrind'", "qemu -L", "qemu -L"},
		{"[target.wasm32-wasip1]\nrunner = 'wasmtime'", "", ""},
		{"[target.'cfg(any(windows, all(unix, target_os = \"linux\"),))']\nrunner = 'sudo -E'", "", "sudo -E"},
		{"[target.'cfg(not(unix))']\nrunner = 'wine'", "", ""},
		{"[target.'cfg(all(unix, target_os = \"none\"))']\nrunner = 'probe'", "", ""},
		{"[target", "", ""},
	} {
		root := t.TempDir()
		require.NoError(t, os.Mkdir(filepath.Join(root, ".cargo"), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, ".cargo", "config.toml"), []byte(row.config), 0o600))
		env := runner.Env{"HOME": t.TempDir(), cargo.RunnerVariable(target): row.variable}
		dir := filepath.Join(root, "member")
		words := cargo.ReadConfig(cargo.ParseCall([]string{"test"}), dir, env).Runner(target, dir, facts)
		assert.Equal(t, row.want, strings.ReplaceAll(strings.Join(words, " "), root, "ROOT"), row.config)
	}
}

//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const watchedProject = `git init -q .
cat > evidence.yaml <<'END'
version: 2
claims: [{id: works, scenario: It works, impact: low, capabilities: [static-analysis]}]
END
cat > execution.yaml <<'END'
version: 1
providers:
  a: {capability: static-analysis, inputs: [a.txt], writes: [a.out], command: 'echo a >> "$HOME/runs"; echo $RANDOM$$ >> a.out; grep -q sound a.txt'}
  b: {capability: static-analysis, inputs: [b.txt], localInputs: [.env], command: 'echo b >> "$HOME/runs"; if grep -q restless b.txt; then echo more >> b.txt; fi'}
END
echo .env > .gitignore; echo sound > a.txt; echo sound > b.txt; git add -A; git commit -qm start`

func TestWatch(t *testing.T) {
	t.Parallel()
	home, dir := t.TempDir(), t.TempDir()
	env, err := userEnvironment(home)
	require.NoError(t, err)
	shell := func(script string) {
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir, cmd.Env = dir, env
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, string(out))
	}
	read := func(name string) string {
		content, _ := os.ReadFile(filepath.Join(home, name))
		return string(content)
	}
	shell(watchedProject)
	screen, err := os.Create(filepath.Join(home, "screen"))
	require.NoError(t, err)
	defer screen.Close()
	watch := exec.CommandContext(t.Context(), binary, "prove", "--watch")
	watch.Dir, watch.Env, watch.Stdout, watch.Stderr = dir, env, screen, screen
	require.NoError(t, watch.Start())

	seen := 0
	after := func(edit, says string, runs ...string) {
		t.Helper()
		shell(edit)
		ended := func() bool {
			_, rest, said := strings.Cut(read("screen")[seen:], says)
			return said && strings.HasSuffix(rest, "Ctrl-C ends\n\n")
		}
		require.True(t, assert.Eventually(t, ended, 30*time.Second, 10*time.Millisecond), "after %q:\n%s", edit, read("screen"))
		assert.ElementsMatch(t, runs, strings.Fields(read("runs")), "after %q", edit)
		seen = len(read("screen"))
		require.NoError(t, os.RemoveAll(filepath.Join(home, "runs")))
	}
	after(":", "allowed", "a", "b")
	after("echo broken > a.txt", "blocked", "a")
	after("echo other > b.txt", "blocked", "b") // What fails is left alone until its own inputs change.
	after("echo A=1 > .env", "blocked", "b")
	after("echo sound > a.txt", "allowed")
	after("git commit -qam edit", "allowed")
	after("echo 'claims: [' >> evidence.yaml", "evidence.yaml:")
	after("git checkout -qf -b topic", "allowed")
	after("echo restless > b.txt", "waits for an edit", "b", "b", "b")
	after("echo calm > b.txt", "allowed", "b")

	require.NoError(t, watch.Process.Signal(os.Interrupt))
	require.EqualError(t, watch.Wait(), "exit status 2")
}

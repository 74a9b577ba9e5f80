//go:build unix

package e2e

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// watched is a sandbox in which prove --watch runs.
type watched struct {
	sandbox
	// seen is how much of its output has been checked.
	seen int
}

func startWatch(t *testing.T, providers string) *watched {
	s := newSandbox(t, map[string]string{
		"evidence.yaml":  "version: 2\nclaims: [{id: works, scenario: It works, impact: low, capabilities: [static-analysis]}]\n",
		"execution.yaml": "version: 1\nproviders:\n" + providers,
		".gitignore":     ".env\n",
		"a.txt":          "sound\n",
		"b.txt":          "sound\n",
	})
	watch := s.start("sh", "-c", `exec claude-foundation prove --watch >"$HOME/screen" 2>&1`)
	t.Cleanup(func() {
		assert.NoError(t, watch.Process.Signal(os.Interrupt))
		assert.Equal(t, 2, watch.finish())
	})
	return &watched{sandbox: s}
}

// after makes an edit, waits for a round that says something, and checks which providers have started.
// It gives all that was printed meanwhile.
func (w *watched) after(edit, says string, runs ...string) (said string) {
	w.t.Helper()
	w.sh(edit)
	ended := func() bool {
		_, rest, found := strings.Cut(w.read("../home/screen")[w.seen:], says)
		return found && strings.HasSuffix(rest, "Ctrl-C ends\n\n")
	}
	inTime := assert.Eventually(w.t, ended, 30*time.Second, 10*time.Millisecond)
	said = w.read("../home/screen")[w.seen:]
	require.True(w.t, inTime, "after %q:\n%s", edit, said)
	assert.ElementsMatch(w.t, runs, w.takeRuns(), "after %q:\n%s", edit, said)
	w.seen += len(said)
	return said
}

func TestWatch(t *testing.T) {
	t.Parallel()
	w := startWatch(t, `
  a: {capability: static-analysis, inputs: [a.txt], writes: [a.out], command: 'echo a >>"$HOME/runs"; echo $$ >>a.out; grep -q sound a.txt'}
  b: {capability: static-analysis, inputs: [b.txt], localInputs: [.env], command: 'echo b >>"$HOME/runs"; cat b.txt'}
`)
	w.after(":", "allowed", "a", "b")
	w.after("echo broken >a.txt", "blocked", "a")
	w.after("echo other >b.txt", "blocked", "b") // What fails is left alone until its own files change.
	w.after("echo A=1 >.env", "blocked", "b")
	w.after("echo sound >a.txt", "allowed")
	w.after("git commit -qam edit", "allowed")
	w.after("echo 'claims: [' >>evidence.yaml", "evidence.yaml:")
	w.after("git checkout -qf -b topic", "allowed")
}

func TestWatchEndsOnlyAUselessRun(t *testing.T) {
	t.Parallel()
	w := startWatch(t, `
  a:
    capability: static-analysis
    inputs: [a.txt]
    command: echo a >>"$HOME/runs"; while grep -q slow a.txt && test ! -e "$HOME/go"; do sleep 0.1; done
`)
	startSlowRun := func(content string) {
		w.write("a.txt", content)
		w.await("the provider has started", func() bool { return w.read("../home/runs") != "" })
	}
	w.after(":", "allowed", "a")

	// The first run would never end by itself.
	startSlowRun("slow\n")
	assert.NotContains(t, w.after("echo quick >a.txt", "allowed", "a", "a"), "blocked")

	startSlowRun("slow again\n")
	w.after(`echo other >b.txt; sleep 1; touch "$HOME/go"`, "allowed", "a")
}

func TestWatchDoesNotLoopOnAProviderThatEdits(t *testing.T) {
	t.Parallel()
	w := startWatch(t, `
  a:
    capability: static-analysis
    cleanCheckout: false
    command: echo a >>"$HOME/runs"; if grep -q sound a.txt; then echo more >>a.txt; fi
`)
	w.after(":", "waits for an edit", "a", "a", "a")
	w.after("echo calm >a.txt", "allowed", "a")
}

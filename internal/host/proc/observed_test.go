//go:build linux && (amd64 || arm64)

package proc

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/internal/effects/capture"
)

func tracedScript(t testing.TB, text string) Spec {
	s := script(t, text)
	s.TraceRoot = s.Dir
	return s
}

func TestTheShellsOwnUseOfFilesIsTraced(t *testing.T) {
	var pool Pool // One supervisor observes one command after another.
	defer pool.Close()
	for text, want := range map[string]string{
		`read x <file || true`:                "file",
		`echo >made`:                          "made",
		`[ -f file ] || true`:                 "file",
		`[[ -x file ]] || true`:               "file",
		`[ -L file ] || true`:                 "file",
		`[ a -nt file ] || true`:              "file",
		`echo dir/*`:                          "dir",
		`cd dir || true`:                      "dir",
		`: "$(<file)" || true`:                "file",
		`PATH=bin:$PATH; cat`:                 "bin/cat",
		`PATH=bin; command -v tool || true`:   "bin/tool",
		`PATH=bin; type tool || true`:         "bin/tool",
		`PATH=bin; source lib || true`:        "bin/lib",
		`echo | cat - file | cat || true`:     "file",
		`mkfifo p; echo >p & read x <p; wait`: "p",
		`cat "$(printf 'caf\351')" || true`:   "caf\xe9",
	} {
		result := pool.Run(t.Context(), tracedScript(t, text))
		require.NotNil(t, result.Trace, text)
		trace := result.Trace
		assert.Contains(t, slices.Concat(trace.Read, trace.Asked, trace.Written), want, text)
		assert.Empty(t, trace.Incomplete+result.Hindered+result.Aborted, text)
	}
}

func TestOneRunGivesATraceAndACapture(t *testing.T) {
	s := tracedScript(t, "echo >made; cat made")
	s.Capture = filepath.Join(t.TempDir(), "capture.tar.gz")
	assert.Equal(t, []string{"made"}, run(t.Context(), s).Trace.Written)
	seen, err := capture.ReadOwn(s.Capture)
	require.NoError(t, err)
	assert.Contains(t, seen.Surface.Paths, filepath.Join(s.Dir, "made"))
}

func TestAHinderedRunEndsEarly(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	s := tracedScript(t, `"$SELF" stand-in-for-the-tool 'sleep 50'`)
	s.Env = append(s.Env, "SELF="+self, "TRACE_ROOT="+s.Dir)
	result := run(t.Context(), s)
	assert.Contains(t, result.Hindered, "only one listener")
	assert.Less(t, result.Duration, 20*time.Second)
}

// The supervisor waits for each exec while Go cannot be paused, so a collection at that moment would never end.
func TestStartingProgramsWhileMakingGarbageNeverHangs(t *testing.T) {
	s := tracedScript(t, `
		until [ -e done ]; do x=$(printf '%9999s' x); done &
		for i in {1..200}; do env >/dev/null; done; echo >done; wait`)
	assert.Zero(t, run(t.Context(), s).Exit)
}

func TestOneSupervisorObservesManyCommands(t *testing.T) {
	var pool Pool
	defer pool.Close()
	s := tracedScript(t, "cat log")
	for range 300 {
		require.Equal(t, []string{"log"}, pool.Run(t.Context(), s).Trace.Read)
	}
}

func BenchmarkTrivialCommand(b *testing.B) {
	var pool Pool
	defer pool.Close()
	plain := script(b, "cat log")
	observed := plain
	observed.TraceRoot = plain.Dir
	for name, s := range map[string]Spec{"plain": plain, "observed": observed} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.Zero(b, pool.Run(b.Context(), s).Exit)
			}
		})
	}
}

//go:build unix

package proc

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
)

func TestMain(m *testing.M) {
	Main()
	if len(os.Args) == 3 && os.Args[1] == "stand-in-for-the-tool" {
		s := Spec{Command: contracts.Command{Shell: os.Args[2]}, Env: os.Environ(), TraceRoot: os.Getenv("TRACE_ROOT")}
		new(Pool).Run(context.Background(), s)
		return
	}
	os.Exit(m.Run())
}

func script(t testing.TB, text string) Spec {
	dir := t.TempDir()
	return Spec{
		Command: contracts.Command{Shell: text}, Dir: dir, Env: []string{"PATH=" + os.Getenv("PATH")},
		Stdout: filepath.Join(dir, "stdout"), Log: filepath.Join(dir, "log"), Timeout: time.Minute,
	}
}

func run(ctx context.Context, s Spec) Result {
	var pool Pool
	defer pool.Close()
	return pool.Run(ctx, s)
}

// pidIn waits for a command to write a process id to the file "pid".
func pidIn(t *testing.T, dir string) (pid int) {
	require.Eventually(t, func() bool {
		pid, _ = strconv.Atoi(strings.TrimSpace(head(filepath.Join(dir, "pid"))))
		return pid > 0
	}, 20*time.Second, 5*time.Millisecond)
	return pid
}

func alive(pid int) bool { return syscall.Kill(pid, 0) == nil }

const (
	sleeper    = `sh -c 'echo $$ >pid; exec sleep 60'`
	awaitChild = `; until [ -s pid ]; do sleep 0.01; done`
)

func TestOutcomes(t *testing.T) {
	for _, c := range []struct {
		script, stdout, aborted string
		exit                    int
	}{
		{script: `echo a | tr a b`, stdout: "b\n"},
		{script: `exit 3`, exit: 3},
		{script: `false; echo on`, exit: 1},
		{script: `false | cat`, exit: 1},
		{script: `cat; read line || echo end`, stdout: "end\n"},
		{script: `echo a >/dev/stdout; echo b >/dev/stderr; cat </dev/stdin`, stdout: "a\n"},
		{script: `export A=1 B=2; (unset A; sh -c 'echo $A$B$HOME')`, stdout: "2\n"},
		{script: `echo 'echo plain' >s; chmod +x s; ./s`, stdout: "plain\n"},
		{script: `kill -0 $$ && echo there`, stdout: "there\n"},
		{script: `trap 'echo tidy' INT 0 TERM; trap : HUP; false`, stdout: "tidy\n", exit: 1},
		{script: `sleep 60 & kill $!`, aborted: "cannot kill $!"},
		{script: `sh -c 'exit 127'`, exit: 127},
		{script: `not-installed || true`, aborted: "no such program: not-installed"},
		{script: `: "$(not-installed)"`, aborted: "no such program: not-installed"},
		{script: `touch s; ./s`, aborted: "could not start ./s: permission denied"},
		{script: `printf '#!/bin/sh\r\n' >s; chmod +x s; ./s`, aborted: "CRLF"},
		{script: `sh -c 'kill -9 $$' | cat`, aborted: "sh was killed by signal 9"},
		{script: `echo "`, aborted: "not a valid shell command"},
	} {
		for _, observed := range []bool{false, true} {
			s := script(t, c.script)
			if observed {
				s.TraceRoot = s.Dir
			}
			result := run(t.Context(), s)
			assert.Equal(t, c.stdout, head(s.Stdout), c.script)
			if c.aborted == "" {
				assert.Equal(t, Result{Exit: c.exit, Duration: result.Duration, Trace: result.Trace}, result, c.script)
			} else {
				assert.Contains(t, result.Aborted, c.aborted, c.script)
				assert.NotZero(t, result.Exit, c.script)
			}
		}
	}
}

func TestArgvIsPassedByteForByte(t *testing.T) {
	s := script(t, "")
	s.Command.Argv = []string{"printf", "%s", "$HOME; \xff"}
	require.Zero(t, run(t.Context(), s).Exit)
	assert.Equal(t, "$HOME; \xff", head(s.Stdout))

	s.Env = []string{"PATH=" + s.Dir}
	assert.Equal(t, "no such program: printf", run(t.Context(), s).Aborted)
}

func TestFilesAreMaskedAndPrivate(t *testing.T) {
	s := script(t, `printf hun; sleep 0.02; echo noise >&2; sleep 0.02; echo ter2; echo hunter2 >&2`)
	s.Secrets = []string{"hunter2"}
	require.Zero(t, run(t.Context(), s).Exit)
	assert.Equal(t, "***\n", head(s.Stdout))
	// The two streams reach the log in either order.
	assert.Equal(t, "******", strings.Join(strings.Fields(strings.Replace(head(s.Log), "noise", "", 1)), ""))
	assert.Contains(t, head(s.Log), "noise")
	for _, name := range []string{s.Stdout, s.Log} {
		info, err := os.Stat(name)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode())
	}
}

func TestLongLogKeepsHeadAndTail(t *testing.T) {
	s := script(t, `echo first; head -c 20000000 /dev/zero; echo last`)
	s.Stdout = ""
	require.Zero(t, run(t.Context(), s).Exit)
	log, err := os.ReadFile(s.Log)
	require.NoError(t, err)
	assert.Equal(t, "first\n", string(log[:6]))
	assert.Equal(t, "\n[2174219 bytes left out]\n", string(log[logHead:len(log)-logTail]))
	assert.Equal(t, "last\n", string(log[len(log)-5:]))
}

func TestFullDiskAborts(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /dev/full")
	}
	for _, text := range []string{"echo a", "yes"} {
		s := script(t, text)
		s.Stdout = "/dev/full"
		assert.Contains(t, run(t.Context(), s).Aborted, "output could not be written")
	}
}

func TestBackgroundChildrenEndWithTheCommand(t *testing.T) {
	children := []string{sleeper + " & true", `sh -c "sleep 60 & echo \$! >pid"`}
	if _, err := exec.LookPath("setsid"); err == nil {
		children = append(children, "setsid -f "+sleeper)
	}
	for _, child := range children {
		s := script(t, child+awaitChild)
		result := run(t.Context(), s)
		assert.Equal(t, Result{Duration: result.Duration}, result, child)
		assert.False(t, alive(pidIn(t, s.Dir)), child)
	}
}

func TestEndedDaemonDoesNotLookAlive(t *testing.T) {
	s := script(t, `sh -c 'sleep 0.05 & echo $! >pid'; while kill -0 $(cat pid); do sleep 0.01; done`)
	s.Timeout = 10 * time.Second
	assert.Empty(t, run(t.Context(), s).Aborted)
}

func TestTimeout(t *testing.T) {
	for _, text := range []string{"sleep 60", "while :; do :; done"} {
		s := script(t, text)
		s.Timeout = 50 * time.Millisecond
		assert.Equal(t, "timed out after 50ms", run(t.Context(), s).Aborted)
	}
}

func TestInterruptAsksFirstAndThenKills(t *testing.T) {
	t.Parallel()
	s := script(t, `sh -c 'trap "echo asked" TERM; echo $$ >pid; while :; do sleep 0.05; done'`)
	ctx, interrupt := context.WithCancel(t.Context())
	results := make(chan Result)
	go func() { results <- run(ctx, s) }()
	pid := pidIn(t, s.Dir)
	interrupt()
	assert.Equal(t, Interrupted, (<-results).Aborted)
	assert.Equal(t, "asked\n", head(s.Stdout))
	assert.False(t, alive(pid))
}

func TestNothingOutlivesAKilledTool(t *testing.T) {
	t.Parallel()
	self, err := os.Executable()
	require.NoError(t, err)
	tool := exec.Command(self, "stand-in-for-the-tool", `sh -c 'sleep 60 & echo $! >pid; wait'`)
	tool.Dir = t.TempDir()
	require.NoError(t, tool.Start())
	pid := pidIn(t, tool.Dir)
	require.NoError(t, tool.Process.Kill())
	require.Error(t, tool.Wait())
	assert.Eventually(t, func() bool { return !alive(pid) }, 20*time.Second, 5*time.Millisecond)
}

func TestSupervisorIsReusedAndReplaced(t *testing.T) {
	var pool Pool
	defer pool.Close()
	ask := func(text string) string {
		answer, result := pool.Ask(t.Context(), script(t, text))
		return answer + result.Aborted
	}
	first := ask(`export LEFT=over; echo $$`)
	assert.Equal(t, first, ask(`echo $$$LEFT`))
	assert.Contains(t, ask(`kill -9 $$`), "killed")
	assert.Equal(t, "fine\n", ask(`echo fine`))
}

// BenchmarkNoOp compares a supervised command with a bare start of the same program.
func BenchmarkNoOp(b *testing.B) {
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, exec.Command("true").Run())
		}
	})
	for name, command := range map[string]contracts.Command{"argv": {Argv: []string{"true"}}, "builtin": {Shell: "true"}} {
		b.Run(name, func(b *testing.B) {
			var pool Pool
			defer pool.Close()
			s := script(b, "")
			s.Command = command
			for b.Loop() {
				require.Zero(b, pool.Run(b.Context(), s).Exit)
			}
		})
	}
}

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// hangLimit ends a command that would otherwise hang the tests.
const hangLimit = 2 * time.Minute

// sandbox is a folder, and a user with a home of their own who works in it.
type sandbox struct {
	t         *testing.T
	tool      string
	home, dir string
	env       []string
}

// newSandbox makes a repository that has the default project, overlaid with files, as its one commit.
func newSandbox(t *testing.T, files map[string]string) sandbox {
	return sandboxIn(t, t.TempDir(), files)
}

func sandboxIn(t *testing.T, root string, files map[string]string) sandbox {
	s := sandbox{t: t, tool: binary, home: filepath.Join(root, "home"), dir: filepath.Join(root, "app")}
	env, err := userEnvironment(s.home)
	require.NoError(t, err)
	require.NoError(t, os.Mkdir(filepath.Join(root, "tmp"), 0o755))
	s.env = slices.Concat(env, []string{"TMPDIR=" + filepath.Join(root, "tmp")})
	for _, set := range []map[string]string{defaultProject, files} {
		for name, content := range set {
			s.write(name, content)
		}
	}
	s.sh("git init -q --template= && git add -A && git commit -qm Start")
	return s
}

// at is the same user in another folder, given relative to this one.
func (s sandbox) at(dir string) sandbox {
	s.dir = s.path(dir)
	return s
}

func (s sandbox) with(variables ...string) sandbox {
	s.env = slices.Concat(s.env, variables)
	return s
}

func (s sandbox) path(name string) string { return filepath.Join(s.dir, name) }

func (s sandbox) write(name, content string) {
	require.NoError(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	require.NoError(s.t, os.WriteFile(s.path(name), []byte(content), 0o644))
}

// read gives a file's content, which is empty if there is no such file.
func (s sandbox) read(name string) string {
	content, _ := os.ReadFile(s.path(name))
	return string(content)
}

// takeRuns returns the lines that providers have logged in $HOME/runs, sorted, and empties it.
func (s sandbox) takeRuns() []string { return s.takeWords("runs") }

// takeWords gives the sorted words of a file in the home folder, and removes it.
func (s sandbox) takeWords(name string) []string {
	words := strings.Fields(s.read("../home/" + name))
	_ = os.Remove(filepath.Join(s.home, name))
	slices.Sort(words)
	return words
}

// launched is a command that has been started.
type launched struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
	cancel         context.CancelFunc
}

func (s sandbox) prepare(program string, args ...string) *launched {
	ctx, cancel := context.WithTimeout(context.Background(), hangLimit)
	l := &launched{Cmd: exec.CommandContext(ctx, program, args...), cancel: cancel}
	l.Dir, l.Env, l.Stdout, l.Stderr, l.WaitDelay = s.dir, s.env, &l.stdout, &l.stderr, hangLimit
	return l
}

func (s sandbox) start(program string, args ...string) *launched {
	l := s.prepare(program, args...)
	require.NoError(s.t, l.Start())
	return l
}

// finish waits for the command, and gives its exit code, which is -1 if it was killed.
func (l *launched) finish() int {
	defer l.cancel()
	_ = l.Wait()
	return l.ProcessState.ExitCode()
}

func (l *launched) said() string {
	return strings.Join(l.Args, " ") + "\n" + l.stdout.String() + l.stderr.String()
}

// try runs a program, and reports whether it succeeded.
func (s sandbox) try(program string, args ...string) bool {
	return s.start(program, args...).finish() == 0
}

func (s sandbox) expect(exit int, program string, args ...string) *launched {
	s.t.Helper()
	l := s.start(program, args...)
	require.Equal(s.t, exit, l.finish(), l.said())
	return l
}

// cf runs the tool, expects an exit code, and gives all that was printed.
func (s sandbox) cf(exit int, args ...string) string {
	s.t.Helper()
	l := s.expect(exit, s.tool, args...)
	return l.stdout.String() + l.stderr.String()
}

func (s sandbox) git(args ...string) string {
	s.t.Helper()
	return strings.TrimSpace(s.expect(0, "git", args...).stdout.String())
}

func (s sandbox) sh(script string) string {
	s.t.Helper()
	return strings.TrimSpace(s.expect(0, "sh", "-ec", script).stdout.String())
}

func (s sandbox) await(what string, condition func() bool) {
	s.t.Helper()
	require.Eventually(s.t, condition, hangLimit, 2*time.Millisecond, what)
}

// gateAnswer is the part of a decision's JSON that these tests read.
type gateAnswer struct {
	Allowed bool
	Claims  []struct {
		ID       string
		Status   string
		Evidence []struct{ Capability, Status, Strength, Reason string }
	}
	Findings []struct{ Level, Code, Message, Digest string }
}

// answer runs a command that must come to a decision, and agree with it in its exit code.
func (s sandbox) answer(args ...string) gateAnswer {
	s.t.Helper()
	l := s.start(s.tool, append(args, "--json")...)
	exit := l.finish()
	var a gateAnswer
	require.NoError(s.t, json.Unmarshal(l.stdout.Bytes(), &a), l.said())
	require.Equal(s.t, map[bool]int{true: 0, false: 1}[a.Allowed], exit, l.said())
	return a
}

// dial reads a number that scales a test from the variable FOUNDATION_<name>.
func dial(t *testing.T, name string, usual int) int {
	text := os.Getenv("FOUNDATION_" + name)
	if text == "" {
		return usual
	}
	n, err := strconv.Atoi(text)
	require.NoError(t, err, "FOUNDATION_"+name)
	return n
}

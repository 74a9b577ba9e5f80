package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// crashProject has a setup, a service, a dependency and a child in a session of its own, so that a kill can meet each.
var crashProject = map[string]string{
	".gitignore": "made\n",
	"execution.yaml": `version: 1
setup: mkdir -p made
services:
  db:
    command: touch "$HOME/up-$FOUNDATION_PROOF_RUN_ID"; sleep 600
    readiness: {command: 'test -e "$HOME/up-$FOUNDATION_PROOF_RUN_ID"'}
providers:
  build: {capability: static-analysis, command: cp app.txt made/app, writes: [made/app]}
  unit:
    capability: test
    command: setsid sleep 600 & cmp app.txt made/app; test ! -e "$HOME/jinx"; sh suite.sh
    dependsOn: [build]
    services: [db]
`,
}

// crash is a command to kill.
type crash struct {
	name string
	args []string
	// movesRefs spares its git commands: one that is killed can leave a ref locked, which git has the user mend.
	movesRefs bool
	// prepare gives the command something to do, now that HEAD is a new commit.
	prepare func(sandbox)
	// intact checks, straight after the kill, that nothing is half done.
	intact func(sandbox)
	// done checks the state after the command has been run again.
	done func(sandbox)
}

var crashes = []crash{
	{name: "prove", args: []string{"prove"}, done: func(s sandbox) { s.cf(0, "land", "check") }},
	{name: "prove-commit", args: []string{"prove", "--commit", "HEAD"}, done: func(s sandbox) { s.cf(0, "land", "check", "--commit", "HEAD") }},
	{name: "gc", args: []string{"gc", "--days", "0"}, prepare: fillStore, intact: keptWhatItMust, done: keptWhatItMust},
	{name: "land", args: []string{"land"}, movesRefs: true, intact: movedOnlyIfProven, done: func(s sandbox) { s.git("merge-base", "--is-ancestor", "HEAD", "main") }},
	{name: "fetch", args: []string{"evidence", "fetch"}, movesRefs: true, prepare: shareFailure, intact: func(s sandbox) { s.cf(1, "land", "check") },
		done: func(s sandbox) { require.Equal(s.t, "fail", s.answer("land", "check").Claims[0].Status) }},
}

func movedOnlyIfProven(s sandbox) {
	if tip := s.git("rev-parse", "main"); tip != s.git("rev-parse", "HEAD~") {
		require.Equal(s.t, s.git("rev-parse", "HEAD"), tip)
		s.cf(0, "land", "check", "--commit", "main")
	}
}

// shareFailure has another clone push a pass for HEAD, and a failure after it.
func shareFailure(s sandbox) {
	s.sh(`test -d ../peer || git clone -q ../remote.git ../peer; cd ../peer; git pull -q ../app topic
		claude-foundation prove --commit HEAD
		touch "$HOME/jinx"; claude-foundation prove --commit HEAD --force || rm "$HOME/jinx"
		claude-foundation evidence push`)
}

// fillStore leaves a pass for HEAD, which gc keeps, and a pass then a failure for other content, which it drops.
func fillStore(s sandbox) {
	s.write("app.txt", "other\n")
	s.cf(0, "prove")
	s.write("../home/jinx", "")
	s.cf(1, "prove", "--force")
	s.sh("git checkout -q app.txt; rm ../home/jinx")
	s.cf(0, "prove")
}

func keptWhatItMust(s sandbox) {
	s.cf(0, "land", "check")
	s.write("app.txt", "other\n")
	s.cf(1, "land", "check")
	s.git("checkout", "--quiet", "app.txt")
}

// TestCrash kills commands at random moments.
func TestCrash(t *testing.T) {
	t.Parallel()
	kills := dial(t, "KILLS", 2*len(crashes))
	for i, c := range crashes {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(dial(t, "SEED", 1)), uint64(i)))
			s := newSandbox(t, crashProject)
			s.sh("git clone -q --bare . ../remote.git; git remote add origin ../remote.git; git fetch -q; git switch -qc topic")
			// The span follows how long the command takes: it grows after a kill, and shrinks after a miss.
			span := 100 * time.Millisecond
			for round, killed := 0, 0; killed*len(crashes) < kills; round++ {
				delay := time.Duration(random.Int64N(int64(span)))
				if c.strike(s, round, delay) {
					killed, span = killed+1, span+span/8
				} else {
					span = delay + delay/8 + time.Millisecond
				}
			}
		})
	}
}

// strike plays one round, and reports whether the kill came before the command ended.
func (c crash) strike(s sandbox, round int, delay time.Duration) bool {
	s.sh(fmt.Sprintf("echo %d >app.txt; git commit -qam Work", round))
	if c.prepare != nil {
		c.prepare(s)
	}
	victim := s.prepare(s.tool, c.args...)
	victim.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(s.t, victim.Start())
	target := victim.Process.Pid
	if !c.movesRefs && round%2 == 0 {
		target = -target // With the git commands that it has started.
	}
	time.Sleep(delay)
	_ = syscall.Kill(target, syscall.SIGKILL)
	exit := victim.finish()
	require.Contains(s.t, []int{0, -1}, exit, victim.said())

	finished := storedRuns(s)
	assert.Empty(s.t, s.git("status", "--porcelain"))
	if c.intact != nil {
		c.intact(s)
	}
	s.cf(0, c.args...)
	c.done(s)
	for _, name := range finished {
		if c.name != "gc" {
			requireWholeRun(s.t, name)
		}
	}
	s.await("every process has ended", func() bool { return len(processesOf(s)) == 0 })
	s.cf(0, "gc")
	left, _ := filepath.Glob(s.path("../tmp/claude-foundation-*"))
	require.Empty(s.t, left, "scratch folders")
	return exit == -1
}

// processesOf lists the live processes that run in the sandbox's folders.
func processesOf(s sandbox) []string {
	var found []string
	root := filepath.Dir(s.home) + "/"
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if dir, _ := os.Readlink(process + "/cwd"); strings.HasPrefix(dir, root) {
			command, _ := os.ReadFile(process + "/cmdline")
			found = append(found, string(command))
		}
	}
	return found
}

// A killed tool's locks fall at once, while a command that ignores SIGTERM lives on for the grace.
func TestKilledProofStillHoldsItsResources(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, map[string]string{
		"execution.yaml": "version: 1\nproviders:\n  unit: {capability: test, command: [sh, suite.sh], resources: [db]}\n",
		"suite.sh": `if test -e "$HOME/pid"; then
	kill -0 "$(cat "$HOME/pid")" && exit 1
	printf '1..1\nok 1 - alone\n'
else
	trap '' TERM; echo $$ >"$HOME/pid"; exec sleep 600
fi
`,
	})
	first := s.start(s.tool, "prove")
	s.await("the provider has started", func() bool { return s.read("../home/pid") != "" })
	require.NoError(t, first.Process.Kill())
	first.finish()
	s.cf(0, "prove")
	assert.Empty(t, processesOf(s))
	assert.Empty(t, s.sh("find ../tmp .git/claude-foundation/drafts -mindepth 1"))
}

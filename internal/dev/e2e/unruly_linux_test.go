package e2e

import (
	"archive/tar"
	"compress/gzip"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// capped runs the tool with each process held to 256 MiB of data and 20 s of processor time.
func capped(s sandbox, exit int, arguments string) string {
	s.t.Helper()
	l := s.expect(exit, "sh", "-c", "ulimit -d 262144; ulimit -t 20; exec claude-foundation "+arguments)
	said := l.stdout.String() + l.stderr.String()
	require.NotContains(s.t, said, "goroutine ")
	require.NotContains(s.t, said, "with its supervisor")
	return said
}

func withSuite(t *testing.T, keys, suite string) sandbox {
	return newSandbox(t, map[string]string{
		"execution.yaml": "version: 1\nproviders:\n  test: {command: [sh, suite.sh], " + keys + "}\n",
		"suite.sh":       suite,
	})
}

const (
	scratchReport = "report: $FOUNDATION_SCRATCH/report"
	passingTAP    = `printf '1..1\nok 1 - works\n'`
)

func TestFloodOfOutput(t *testing.T) {
	t.Parallel()
	megabytes := dial(t, "FLOOD_MB", 300)
	s := withSuite(t, scratchReport, fmt.Sprintf(`head -c %dM /dev/zero >&2; echo the-end >&2; %s >"$FOUNDATION_SCRATCH/report"`, megabytes, passingTAP))
	capped(s, 0, "prove")
	log := s.read(s.sh("ls -S .git/claude-foundation/artifacts/* | head -1"))
	assert.Less(t, len(log), 18<<20)
	assert.True(t, strings.HasSuffix(log, "the-end\n"))

	// On stdout, where the report is looked for, and all in one line.
	s = withSuite(t, "", fmt.Sprintf(`head -c %dM /dev/zero | tr '\0' x; exit 1`, megabytes))
	assert.Less(t, len(capped(s, 1, "prove")), 100_000)
}

func TestOutputStaysText(t *testing.T) {
	t.Parallel()
	const noise = `\033]0;title\007\033[2J\000\377\376\233\302\233\r\010`
	for name, suite := range map[string]string{
		"log":  `printf 'before` + noise + `after\n'; exit 1`,
		"test": `printf '1..2\nnot ok 1 - before` + noise + `after\nok 2 - other # SKIP why` + noise + `\n'`,
	} {
		s := withSuite(t, "", suite)
		for command, exit := range map[string]int{"prove": 1, "prove --verbose": 1, "prove --json": 1, "land check": 1, "evidence show": 0} {
			said := capped(s, exit, command)
			assert.True(t, utf8.ValidString(said) && !strings.ContainsAny(said, "\x00\a\b\x1b\u009b"), "%s, %s: %q", name, command, said)
		}
	}
}

func TestStubbornChildrenEnd(t *testing.T) {
	t.Parallel()
	const children = `trap '' TERM HUP INT; sleep 600 & setsid sh -c 'sleep 600 &'; `
	for name, c := range map[string]struct{ keys, suite, status string }{
		"after a pass":    {"", children + passingTAP, "pass"},
		"after a timeout": {"timeoutMs: 500", children + passingTAP + "; sleep 600", "error"},
		"stopped":         {"timeoutMs: 500", "kill -STOP $$", "error"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := withSuite(t, c.keys, c.suite)
			assert.Equal(t, c.status, s.answer("prove").Claims[0].Status)
			assert.Empty(t, processesOf(s))
		})
	}
	t.Run("after Ctrl-C", func(t *testing.T) {
		t.Parallel()
		s := withSuite(t, "", children+passingTAP+`; echo yes >"$HOME/started"; sleep 600`)
		proof := s.start(s.tool, "prove")
		s.await("the provider has started", func() bool { return s.read("../home/started") != "" })
		require.NoError(t, proof.Process.Signal(os.Interrupt))
		assert.Equal(t, 2, proof.finish())
		assert.Empty(t, processesOf(s))
		assert.Empty(t, storedRuns(s))
	})
}

func TestReportThatIsNoFile(t *testing.T) {
	t.Parallel()
	for _, suite := range []string{"mkdir out", "mkdir out; mkfifo out/a.xml", "ln -s out out", "ln -s /dev/zero out", "mkdir out; ln -s . out/loop"} {
		s := withSuite(t, "report: out", suite+"; "+passingTAP)
		assert.Contains(t, capped(s, 1, "prove --json"), `"inconclusive"`, suite)
	}
}

func TestLimitsRefuseCheaply(t *testing.T) {
	t.Parallel()
	aliases := []byte("a0: &a0 [x, x, x, x, x, x, x, x, x]\n")
	for i := 1; i < 12; i++ {
		aliases = fmt.Appendf(aliases, "a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	const packet = "mkdir -p openspec/changes/big; cp evidence.yaml openspec/changes/big; "
	const report = ` >"$FOUNDATION_SCRATCH/report"`
	repeat := func(text string, n int) string { return fmt.Sprintf(`yes -- '%s' | head -%d | tr -d '\n'`, text, n) }
	oversize := func(start string) string {
		return "(printf '" + start + "'; " + repeat("x", 1_000_000) + ")" + report + `; truncate -s 257M "$FOUNDATION_SCRATCH/report"`
	}
	for name, c := range map[string]struct{ prepare, suite, says string }{
		"contract size":    {prepare: "truncate -s 140M evidence.yaml", says: "MiB"},
		"contract nesting": {prepare: "(printf 'x: '; " + repeat("[", 200_000) + ") >>evidence.yaml", says: "depth"},
		"contract dashes":  {prepare: "(echo x:; " + repeat("- ", 200_000) + ") >>evidence.yaml", says: "depth"},
		"contract aliases": {prepare: "printf '" + string(aliases) + "' >>evidence.yaml", says: "alias"},
		"tasks size":       {prepare: packet + "truncate -s 140M openspec/changes/big/tasks.md", says: "MiB"},
		"JSON nesting":     {suite: "(printf '{\"a\":'; " + repeat("[", 200_000) + ")" + report, says: "nest"},
		"XML nesting":      {suite: repeat("<testsuite>", 200_000) + report, says: "nest"},
		"JSON size":        {suite: oversize(`{"a":"`), says: "larger than 256"},
		"XML size":         {suite: oversize(`<testsuite name="`), says: "larger than 256"},
	} {
		t.Run(name, func(t *testing.T) {
			s, exit := withSuite(t, scratchReport, c.suite), 1
			if c.prepare != "" {
				s.sh(c.prepare)
				exit = 2
			}
			assert.Contains(t, capped(s, exit, "prove"), c.says)
		})
	}
	t.Run("archive size", func(t *testing.T) {
		s := newSandbox(t, nil)
		file, err := os.Create(s.path("capture.tar.gz"))
		require.NoError(t, err)
		zipped := gzip.NewWriter(file)
		require.NoError(t, tar.NewWriter(zipped).WriteHeader(&tar.Header{Name: "manifest.json", Size: 4 << 30}))
		require.NoError(t, zipped.Close())
		require.NoError(t, file.Close())
		assert.Contains(t, capped(s, 2, "cells capture.tar.gz"), "MiB")
	})
}

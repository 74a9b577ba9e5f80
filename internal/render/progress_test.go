package render

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/internal/work/run"
	"claude-foundation/providers"
)

func logOf(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "log")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestProgressIsSilentWhenNothingRuns(t *testing.T) {
	p, out := screen(80, 24)
	progress := NewProgress(p, true)
	assert.Nil(t, progress.timer)
	progress.Close()
	assert.Empty(t, out.String())
}

func TestVerboseStreamsTheWholeLogAsText(t *testing.T) {
	p, out := screen(0, 0)
	progress := NewProgress(p, true)
	log := logOf(t, "\x1b[31mred\x1b[0m\r\n10%\r100%\n"+`{"Action":"run"}`+"\n"+`{"Action":"output","Output":"ok\n"}`+"\n\x1b]0;title\a")
	progress.Report(run.Event{Kind: run.Started, Name: "unit", Log: log, Usual: 3 * time.Second})
	progress.Report(run.Event{Kind: run.Finished, Name: "unit", Result: providers.Result{Status: providers.Pass}, Duration: time.Second, Tests: &providers.Counts{Passed: 4}})
	progress.Close()
	assert.Equal(t, `unit: running, last time 3.0s
unit │ red
unit │ 100%
unit │ ok
unit │ \x1b]0;title\a
unit: pass in 1.0s, 4 passed
`, out.String())
}

func TestLiveLinesFitTheTerminalAndAreTakenBack(t *testing.T) {
	p, out := screen(44, 8)
	progress := NewProgress(p, false)
	log := logOf(t, "ok 1\nok 2\nok 3 is half writ")
	for i := range 20 {
		progress.Report(run.Event{Kind: run.Started, Name: fmt.Sprint("パッケージ-", i), Log: log, Usual: time.Minute})
	}
	progress.tick()
	progress.Close()
	frames := strings.Split(out.String(), "\r\x1b[6A\x1b[J")
	assert.Empty(t, frames[len(frames)-1])
	lines := strings.Split(strings.TrimSuffix(frames[len(frames)-2], "\n"), "\n")
	require.Len(t, lines, 6)
	assert.Contains(t, lines[0], "2 tests  last time")
	assert.Contains(t, lines[5], "and 15 more")
	for _, line := range lines {
		assert.Less(t, painted(line).width(), 44)
	}
}

func TestFollowerPassesAnEndlessLineInPieces(t *testing.T) {
	var sizes []int
	f := follower{path: logOf(t, strings.Repeat("x", followChunk+5))}
	for _, ended := range []bool{false, false, true} {
		f.read(ended, func(lines []byte) { sizes = append(sizes, len(lines)) })
	}
	assert.Equal(t, []int{followChunk, 5}, sizes)
}

func TestProvidersThatPassLeaveOneLineOnATerminal(t *testing.T) {
	p, out := screen(80, 24)
	progress := NewProgress(p, false)
	pass := providers.Result{Status: providers.Pass}
	tests := &providers.Counts{Passed: 4}
	progress.Report(run.Event{Kind: run.Reused, Name: "docs"})
	progress.Report(run.Event{Kind: run.Finished, Name: "unit", Result: pass, Duration: time.Second, Tests: tests})
	progress.Report(run.Event{Kind: run.Finished, Name: "lint", Result: pass, Duration: time.Millisecond})
	progress.Close()
	frames := strings.Split(out.String(), "\x1b[J")
	assert.Equal(t, "✓ unit (4 passed in 1.0s), lint (1ms)\n", frames[len(frames)-1])
}

func TestALogSaysHowFarLongMutationHasCome(t *testing.T) {
	for log, want := range map[string]string{
		"progress: 1 of 20 mutants\nprogress: 3 of 20 mutants\n":                         "3 of 20 mutants",
		"Mutation testing 35% (elapsed: <1m, remaining: <1m) 7/20 tested (0 survived)\n": "7 of 20 mutants",
	} {
		p, out := screen(0, 0)
		progress := NewProgress(p, false)
		progress.Report(run.Event{Kind: run.Started, Name: "mutation", Log: logOf(t, log), Mutates: true})
		progress.tick()
		progress.mu.Lock()
		assert.Equal(t, "mutation: running\n", out.String())
		progress.active[0].since = time.Now().Add(-mutantsEvery)
		progress.mu.Unlock()
		progress.tick()
		progress.tick()
		progress.Close()
		assert.Equal(t, "mutation: running\nmutation: "+want+"\n", out.String())
	}
}

package trial

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/internal/work/mutate/mutant"
)

// TestMain plays a project's test. Its script has a letter for each run with a mutant, and then one for each
// run without: pass, fail, hang, spin or grow. The last letter of each part repeats.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != "play" {
		os.Exit(m.Run())
	}
	script, unmutated, _ := strings.Cut(os.Args[2], " ")
	id := os.Getenv(Variable)
	if id == "0" {
		script = unmutated
	}
	before, _ := os.ReadFile(os.Args[3])
	if os.WriteFile(os.Args[3], append(before, id...), 0o600) != nil {
		os.Exit(2)
	}
	done := strings.Count(string(before), "0")
	if id != "0" {
		done = len(before) - done
	}
	switch script[min(done, len(script)-1)] {
	case 'f':
		os.Exit(1)
	case 'g':
		held := strings.Repeat("x", 64<<20)
		time.Sleep(time.Minute)
		runtime.KeepAlive(held)
	case 's':
		for start := time.Now(); time.Since(start) < time.Minute; {
			runtime.Gosched()
		}
	case 'h':
		time.Sleep(time.Minute)
	}
}

func played(t *testing.T, script string) *Test {
	argv := []string{os.Args[0], "play", script, filepath.Join(t.TempDir(), "runs")}
	return &Test{Name: script, Process: Process{Argv: argv}, Usual: Usage{Time: time.Minute, CPU: time.Minute}, Reaches: []int{1, 2}}
}

// runsOf has the ID of the mutant of each run.
func runsOf(test *Test) string {
	runs, _ := os.ReadFile(test.Argv[3])
	return string(runs)
}

func TestWhatKillsAMutant(t *testing.T) {
	for name, c := range map[string]struct {
		scripts []string
		want    mutant.Fate
		doubted bool
	}{
		"no test":                           {nil, mutant.Uncovered, false},
		"a pass":                            {[]string{"p p"}, mutant.Survived, false},
		"a failure that repeats":            {[]string{"f p"}, mutant.Killed, false},
		"a failure that does not":           {[]string{"fp p"}, mutant.Survived, false},
		"failures, but never two in a row":  {[]string{"fpfp p"}, mutant.Survived, false},
		"a test that fails unmutated":       {[]string{"f f"}, mutant.Survived, true},
		"a sound test after a flaky one":    {[]string{"f f", "f p"}, mutant.Killed, false},
		"a sound test after a chance error": {[]string{"fp p", "f p"}, mutant.Killed, false},
	} {
		t.Run(name, func(t *testing.T) {
			var tests []*Test
			for _, script := range c.scripts {
				tests = append(tests, played(t, script))
			}
			m := &mutant.Mutant{ID: 1}
			require.NoError(t, Run([]*mutant.Mutant{m}, tests, 1, io.Discard))
			assert.Equal(t, c.want, m.Fate)
			assert.Equal(t, c.doubted, m.Doubt != "")
		})
	}
}

func TestAFlakyTestLosesItsEarlierKills(t *testing.T) {
	test := played(t, "f pf")
	test.vetted = true
	mutants := []*mutant.Mutant{{ID: 1}, {ID: 2}}
	require.NoError(t, Run(mutants, []*Test{test}, 1, io.Discard))
	assert.Equal(t, "12010", runsOf(test))
	assert.Equal(t, mutant.Survived, mutants[0].Fate)
	assert.Equal(t, mutant.Survived, mutants[1].Fate)
}

func TestAPassBesideOthersIsDoubtedOnceAFailureDoesNotRepeat(t *testing.T) {
	mutants := []*mutant.Mutant{{ID: 1}, {ID: 2}}
	require.NoError(t, Run(mutants, []*Test{played(t, "fpppf p")}, 1, io.Discard))
	assert.Equal(t, mutant.Survived, mutants[0].Fate)
	assert.Equal(t, mutant.Killed, mutants[1].Fate)
}

func TestOnlyReachingTestsRunQuickestFirstUntilOneFails(t *testing.T) {
	slow, quick, apart := played(t, "f p"), played(t, "f p"), played(t, "f p")
	slow.Usual.Time *= 2
	apart.Usual.Time, apart.Reaches = 0, nil
	mutants := []*mutant.Mutant{{ID: 1}, {ID: 2, Fate: mutant.Invalid}}
	require.NoError(t, Run(mutants, []*Test{slow, apart, quick}, 1, io.Discard))
	assert.Regexp(t, "^10+1$", runsOf(quick))
	assert.Empty(t, runsOf(slow)+runsOf(apart))
	assert.Equal(t, mutant.Invalid, mutants[1].Fate)
}

func TestAHangIsEndedAndIsAKill(t *testing.T) {
	test := played(t, "h p")
	test.Usual.Time = 0
	m := &mutant.Mutant{ID: 1}
	require.NoError(t, Run([]*mutant.Mutant{m}, []*Test{test}, 1, io.Discard))
	assert.Equal(t, mutant.TimedOut, m.Fate)
}

func TestARunawayIsEndedLongBeforeItsTimeIsUp(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("what a process uses is read from /proc")
	}
	for script, limit := range map[string]Usage{"g p": {Memory: 32 << 20}, "s p": {CPU: 20 * time.Millisecond}} {
		ended, err := played(t, script).run(1, limit)
		require.NoError(t, err)
		assert.True(t, ended.Stopped, script)
	}
}

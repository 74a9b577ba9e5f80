package providers_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/providers"
)

func TestAClaimWithNoChecksOfItsOwnCostsNothing(t *testing.T) {
	job := jobFor(provider{Criteria: contracts.Criteria{Cases: cases{"a": {"lends"}}, CriticalCases: []string{"renews"}}})
	seen := []providers.Observation{providers.Observe(job.Provider.Execution, printed(0, tap("ok - lends", "ok - renews")))}
	allocations := func() float64 { return testing.AllocsPerRun(5, func() { providers.Judge(job, seen) }) }
	few := allocations()
	for i := range 5000 {
		job.Claims = append(job.Claims, contracts.Claim{ID: contracts.ClaimID(fmt.Sprint("claim-", i))})
	}
	require.InDelta(t, few, allocations(), 10)

	verdict := providers.Judge(job, seen)
	require.Len(t, verdict.Claims, 2)
	require.Equal(t, "pass strong", cell(verdict.For("claim-7", contracts.Test)))
}

func BenchmarkGoTestStream(b *testing.B) {
	for _, packages := range []int{1, 100} {
		b.Run(fmt.Sprintf("packages=%d", packages), func(b *testing.B) {
			const tests = 1_000_000
			benchmarkJudge(b, tests, func(w io.Writer) {
				for i := range tests {
					event := fmt.Sprintf(`{"Time":"2026-01-01T10:00:00.123456789Z","Package":"example.com/library/p%d","Action":`, i/(tests/packages))
					fmt.Fprintf(w, `%[1]s"run","Test":"%[2]s"}
%[1]s"output","Test":"%[2]s","Output":"=== RUN   %[2]s\n"}
%[1]s"output","Test":"%[2]s","Output":"--- PASS: %[2]s (0.00s)\n"}
%[1]s"pass","Test":"%[2]s","Elapsed":0}
`, event, fmt.Sprintf("TestLend/book_%d", i))
					if (i+1)%(tests/packages) == 0 {
						fmt.Fprintf(w, "%s\"pass\"}\n", event)
					}
				}
			})
		})
	}
}

func BenchmarkJUnit(b *testing.B) {
	const tests = 100_000
	benchmarkJudge(b, tests, func(w io.Writer) {
		fmt.Fprintln(w, `<testsuites><testsuite name="pytest">`)
		for i := range tests {
			fmt.Fprintf(w, `<testcase classname="tests.test_shelf.TestLend" name="test_book[%d]" time="0.001"><system-out>lent</system-out></testcase>`+"\n", i)
		}
		fmt.Fprintln(w, `</testsuite></testsuites>`)
	})
}

func benchmarkJudge(b *testing.B, tests int, write func(io.Writer)) {
	path := filepath.Join(b.TempDir(), "report")
	out, err := os.Create(path)
	require.NoError(b, err)
	buffered := bufio.NewWriter(out)
	write(buffered)
	require.NoError(b, buffered.Flush())
	size, _ := out.Seek(0, io.SeekCurrent)
	require.NoError(b, out.Close())

	job := jobFor(provider{Criteria: contracts.Criteria{Cases: cases{"a": {"TestLend"}}}})
	outcome := providers.Outcome{Stdout: providers.File{Open: func() (io.ReadCloser, error) { return os.Open(path) }}}
	b.SetBytes(size)
	peak := watchMemory()
	for b.Loop() {
		verdict := play(job, outcome)
		require.Equal(b, tests, verdict.Tests.Passed)
		require.Equal(b, contracts.Strong, verdict.For("a", contracts.Test).Strength)
	}
	b.ReportMetric(float64(peak())/1e6, "peak-MB")
	b.ReportMetric(float64(size)/1e6, "report-MB")
}

// watchMemory samples all that the runtime holds of the system's memory, until the peak is asked for.
func watchMemory() (peak func() uint64) {
	debug.FreeOSMemory()
	result := make(chan uint64)
	go func() {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for most := uint64(0); ; {
			metrics.Read(samples)
			most = max(most, samples[0].Value.Uint64()-samples[1].Value.Uint64())
			select {
			case result <- most:
				return
			case <-time.After(2 * time.Millisecond):
			}
		}
	}()
	return func() uint64 { return <-result }
}

//go:build linux && (amd64 || arm64)

package observe

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"claude-foundation/internal/effects/cell"
)

// BenchmarkOverhead runs each workload bare, observed and under strace, in
// turn, and reports the medians and the observer's share of strace's overhead.
func BenchmarkOverhead(b *testing.B) {
	if _, err := exec.LookPath("strace"); err != nil {
		b.Skip("strace is not installed")
	}
	b.Run("go-build", func(b *testing.B) {
		p := newProject(b)
		p.file("go.mod", "module example.com/hello\n")
		compare(p, b, func(c cell.Capture) { p.expect(cell.Upheld, c, noNetwork, "") }, func() []string {
			// An edit, so that each build compiles and links on a warm cache.
			p.file("main.go", fmt.Sprintf("package main\n\nimport \"fmt\"\n\nfunc main() { fmt.Println(%d) }\n", time.Now().UnixNano()))
			return []string{"go", "build", "-o", "tmp/hello", "."}
		})
	})
	for _, threads := range []string{"1", "4"} {
		b.Run("files/threads="+threads, func(b *testing.B) {
			const files = 10000
			p := newProject(b)
			compare(p, b, func(c cell.Capture) { expectChurn(p, c, files) }, func() []string {
				return []string{tool, "act", "files", strconv.Itoa(files), threads}
			})
		})
	}
}

func compare(p project, b *testing.B, check func(cell.Capture), workload func() []string) {
	timed := func(wrapper ...string) time.Duration {
		cmd := p.command(append(wrapper, workload()...)...)
		cmd.Stderr = os.Stderr
		started := time.Now()
		require.NoError(b, cmd.Run())
		return time.Since(started)
	}
	timed()
	var bare, observed, traced []time.Duration
	for b.Loop() {
		bare = append(bare, timed())
		observed = append(observed, timed(tool, "observe", p.archive))
		check(p.capture())
		traced = append(traced, timed("strace", "-f", "--seccomp-bpf", "-qq", "-e", "signal=none", "-e", "trace="+straceCalls(), "-o", p.archive+".strace"))
	}
	median := func(times []time.Duration) float64 {
		slices.Sort(times)
		return times[len(times)/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(bare), "bare-ms")
	b.ReportMetric(median(observed), "observed-ms")
	b.ReportMetric(median(traced), "strace-ms")
	b.ReportMetric((median(observed)-median(bare))/(median(traced)-median(bare)), "share-of-strace")
}

// straceCalls names the watched calls by number; "?" excuses those newer than strace.
// It leaves out ioctl and sendto, which the filter mostly lets by and strace could not.
func straceCalls() string {
	var calls []string
	for number := range watchedCalls() {
		if number != unix.SYS_IOCTL && number != unix.SYS_SENDTO {
			calls = append(calls, fmt.Sprintf("?%d", number))
		}
	}
	return strings.Join(calls, ",")
}

package providers_test

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/providers"
	"claude-foundation/providers/report"
)

func file(name, content string) providers.File {
	return providers.File{Name: name, Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil }}
}

// jobFor serves the claims "a" and "b" with a provider that is for tests unless it says otherwise.
func jobFor(p contracts.Provider) providers.Job {
	p.Capability = cmp.Or(p.Capability, contracts.Test)
	p.Adapter = cmp.Or(p.Adapter, contracts.CommandAdapter)
	return providers.Job{Provider: &p, Claims: []contracts.Claim{{ID: "a"}, {ID: "b"}}}
}

func printed(exit int, stdout string) providers.Outcome {
	return providers.Outcome{Exit: exit, Stdout: file("stdout", stdout), Log: file("log", stdout)}
}

// play answers each step that the job asks for with the next outcome, and judges them.
func play(job providers.Job, outcomes ...providers.Outcome) providers.Verdict {
	var done []providers.Observation
	for _, outcome := range outcomes {
		step, more := providers.Next(job, done)
		if !more {
			break
		}
		outcome.Step = step
		done = append(done, providers.Observe(job.Provider.Execution, outcome))
	}
	return providers.Judge(job, done)
}

func judgeStdout(p contracts.Provider, exit int, stdout string) providers.Verdict {
	return play(jobFor(p), printed(exit, stdout))
}

func judgeReport(p contracts.Provider, exit int, content string) providers.Verdict {
	p.Report = "report"
	return play(jobFor(p), providers.Outcome{Exit: exit, Reports: []providers.File{file("report", content)}})
}

func countFindings(t *testing.T, content string) int {
	var r report.Report
	require.NoError(t, r.Read(file("report", content).Open, ""))
	n := len(r.Findings)
	for _, mutant := range r.Mutants {
		if mutant.Fate == report.Survived || mutant.Fate == report.NotCovered {
			n++
		}
	}
	return n
}

func fixture(t testing.TB, name string) string {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(content)
}

// tap is a whole TAP stream of these test lines.
func tap(lines ...string) string {
	return fmt.Sprintf("1..%d\n%s\n", len(lines), strings.Join(lines, "\n"))
}

func statuses(v providers.Verdict) [2]providers.Status {
	return [2]providers.Status{v.Capabilities[contracts.Test].Status, v.Capabilities[contracts.Discovery].Status}
}

// cell is a result as "status strength".
func cell(r providers.Result) string { return string(r.Status) + " " + string(r.Strength) }

type (
	provider = contracts.Provider
	cases    = map[contracts.ClaimID][]string
)

const (
	pass         = providers.Pass
	fail         = providers.Fail
	inconclusive = providers.Inconclusive
)

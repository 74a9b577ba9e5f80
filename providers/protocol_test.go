package providers_test

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/providers"
)

// What the fixtures give under the current numbers. A new fixture changes only the digests.
const (
	pinnedReading = "6 d532ec44bff2"
	pinnedJudging = "3 e19600f802c3"
)

// recording is a fixture, as a step's outcome and the execution that made it.
type recording struct {
	name      string
	execution contracts.Execution
	outcome   providers.Outcome
}

func recordings(t *testing.T) (all []recording) {
	for _, line := range strings.Split(strings.TrimSpace(fixture(t, "expected.tsv")), "\n")[1:] {
		row := strings.Split(line, "\t")
		outcome := printed(0, fixture(t, row[0]))
		_, err := fmt.Sscan(row[2], &outcome.Exit)
		require.NoError(t, err)
		all = append(all, recording{row[0], providerFor(row[1]).Execution, outcome})
	}
	builds, err := filepath.Glob("testdata/builds/*.txtar")
	require.NoError(t, err)
	for _, build := range builds {
		all = append(all, recordedBuild(t, strings.TrimSuffix(filepath.Base(build), ".txtar")))
	}
	for _, stdout := range []string{
		`{"tests": 4, "failed": 0, "skipped": 1, "p95_ms": 12.5, "criticalCases": [{"id": "C1", "status": "pass"}]}`,
		`{"version": "2.1.0", "runs": [{"tool": {}, "results": [{"ruleId": "R", "message": {"text": "unused"}}]}]}`,
		"planting\nFOUNDATION_MUTATION_RESULT=behavioral-kill\n",
		"asking\n" + `{"protocol": "foundation-evaluation-v1", "score": 0.9, "threshold": 0}`,
		"planting\n" + `{"mutants": [{"id": "M", "applied": true}], "criticalCases": [{"id": "C1", "status": "pass"}]}`,
		"BenchmarkIdle 1 NaN ns/op +Inf MB/s\n",
		"<testsuite><testcase name='a'>",
		"nothing \xff known",
	} {
		all = append(all, recording{name: stdout, outcome: printed(0, stdout)})
	}
	return all
}

// verdictsOn judges one observation under criteria that between them reach every rule.
func verdictsOn(r recording, seen providers.Observation) (verdicts []providers.Verdict) {
	for _, criteria := range []contracts.Criteria{
		{},
		{Minimum: 3, Cases: cases{"a": {"*e*"}}},
		{CriticalCases: []string{"C1"}, Capability: contracts.Mutation},
		{Outputs: []contracts.Capability{"static-analysis", "accessibility", "performance", "mutation", "evaluation"}},
		{Capability: contracts.Performance, Budgets: []contracts.Budget{{Name: "*", Max: &contracts.Quantity{Value: 1, Unit: "s"}}}},
	} {
		job := jobFor(provider{Execution: r.execution, Criteria: criteria})
		verdicts = append(verdicts, providers.Judge(job, []providers.Observation{seen}))
		job.Excused = seen.FailedTests()
		verdicts = append(verdicts, providers.Judge(job, []providers.Observation{seen}))
	}
	return verdicts
}

func TestAStoredObservationGivesTheSameVerdicts(t *testing.T) {
	for _, r := range recordings(t) {
		seen := providers.Observe(r.execution, r.outcome)
		stored, err := json.Marshal(seen)
		require.NoError(t, err, r.name)
		var loaded providers.Observation
		require.NoError(t, json.Unmarshal(stored, &loaded), r.name)
		assert.Equal(t, verdictsOn(r, seen), verdictsOn(r, loaded), r.name)

		again, err := json.Marshal(loaded)
		require.NoError(t, err)
		assert.Equal(t, string(stored), string(again), "judging changed the observation of %s", r.name)
	}
}

func TestAChangeInReadingOrJudgingRaisesItsNumber(t *testing.T) {
	reading, judging := sha256.New(), sha256.New()
	for _, r := range recordings(t) {
		seen := providers.Observe(r.execution, r.outcome)
		require.NoError(t, json.MarshalWrite(reading, seen))
		require.NoError(t, json.MarshalWrite(judging, verdictsOn(r, seen), json.Deterministic(true)))
	}
	assert.Equal(t, pinnedReading, fmt.Sprintf("%d %.6x", providers.Protocol(contracts.CommandAdapter), reading.Sum(nil)),
		"reports are read differently: raise readVersion, so that stored runs go stale, and pin the new pair")
	assert.Equal(t, pinnedJudging, fmt.Sprintf("%d %.6x", providers.JudgeVersion, judging.Sum(nil)),
		"runs are judged differently: raise JudgeVersion, so that stored verdicts are made again, and pin the new pair")
}

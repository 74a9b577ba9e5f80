package providers_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"claude-foundation/contracts"
	"claude-foundation/providers"
)

func TestPrintedTotalsAreCounted(t *testing.T) {
	for _, row := range []struct {
		name, stdout string
		status       providers.Status
		reason       string
	}{
		{"one line", "running\n12 passed, 0 failed\n", providers.Pass, "12 tests passed"},
		{"a line for each, in colour", "\n  Total:     5\x1b[32m\n  Passed:    5\x1b[39m\n  Skipped:   1\n  Duration:  2ms\n", providers.Pass, "5 tests passed"},
		{"two programs", "cc a.c\nPASSED: 16\nFAILED: 0\nPASSED: 3\r\nFAILED: 0\r\n", providers.Pass, "19 tests passed"},
		{"a total and its failures", "7 specs, 0 failures, 2 pending specs\n", providers.Pass, "5 tests passed"},
		{"a hidden failure", "PASSED: 16\nFAILED: 1\n", providers.Fail, "1 test failed"},
		{"a failure on a line apart", "3 tests passed\n\n1 test failed\n", providers.Fail, "1 test failed"},
		{"tests that are not accounted for", "Total: 5\nPassed: 4\n", providers.Inconclusive, "what became of 1"},
		{"none", "0 passed, 0 failed\n", providers.Inconclusive, "no test ran"},
		{"a sentence", "the user said 3 passed\n", providers.Inconclusive, "count"},
		{"a total alone", "Total: 3\nErrors: 0\n", providers.Inconclusive, "count"},
	} {
		t.Run(row.name, func(t *testing.T) {
			result := judgeMet(contracts.Test, metOutcome(row.stdout)).Overall()
			assert.Equal(t, row.status, result.Status)
			assert.Contains(t, result.Reason, row.reason)
		})
	}
}

func TestALinterIsNotJudgedByTotals(t *testing.T) {
	verdict := judgeMet(contracts.StaticAnalysis, metOutcome("3 passed, 1 failed\n"))
	assert.Equal(t, providers.Pass, verdict.Overall().Status)
}

package providers_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"claude-foundation/contracts"
	"claude-foundation/providers"
)

func TestSARIF(t *testing.T) {
	const raised = `, "invocations": [{"ruleConfigurationOverrides": [{"descriptor": {"index": 0}, "configuration": {"level": "error"}}]}, {}]`
	const extended = `{"version": "2.1.0", "runs": [{
		"tool": {"driver": {"name": "scan"}, "extensions": [{"rules": [{"id": "leak", "defaultConfiguration": {"level": "error"}}]}]},
		"results": [{"rule": {"index": 0, "toolComponent": {"index": 0}}}]}]}`
	log := func(run string) string {
		return `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "scan", "rules": [{"id": "style", "defaultConfiguration": {"level": "note"}}]}}` + run + `}]}`
	}
	result := func(fields string) string { return log(`, "results": [{` + fields + `}]`) }
	for _, c := range []struct {
		report, failOn string
		want           providers.Status
	}{
		{log(`, "results": []`), "", pass},
		{log(""), "", inconclusive},
		{`{"version": "2.1.0", "runs": []}`, "", inconclusive},
		{log(`, "results": [], "invocations": [{"executionSuccessful": false}]`), "", fail},
		{result(`"ruleId": "other"`), "", fail},
		{result(`"ruleId": "other"`), "error", pass},
		{result(`"ruleId": "style"`), "", pass},
		{result(`"ruleIndex": 0`), "", pass},
		{result(`"ruleId": "style"`), "note", fail},
		{result(`"ruleId": "style/tabs"`), "", pass},
		{result(`"rule": {"index": 0}`), "", pass},
		{result(`"ruleId": "other", "ruleIndex": 0`), "", fail},
		{log(raised + `, "results": [{"ruleId": "style"}]`), "error", fail},
		{log(raised + `, "results": [{"ruleId": "style", "level": "note"}]`), "", pass},
		{log(raised + `, "results": [{"ruleId": "style", "provenance": {"invocationIndex": 1}}]`), "", pass},
		{extended, "error", fail},
		{result(`"level": "dire"`), "error", fail},
		{result(`"kind": "pass"`), "", pass},
		{result(`"level": "error", "suppressions": [{"kind": "inSource"}]`), "", pass},
		{result(`"level": "error", "suppressions": [{"status": "rejected"}]`), "", fail},
		{"no findings", "error", inconclusive},
	} {
		assert.Equal(t, c.want, judgeStdout(provider{
			Criteria: contracts.Criteria{Capability: "security-static", FailOn: c.failOn},
		}, 0, c.report).Overall().Status, "%+v", c)
	}
}

func TestAxe(t *testing.T) {
	const rule = `{"id": "label", "impact": "serious", "nodes": [{"target": [["host", "input"]]}]}`
	results := func(passes, violations, incomplete string) string {
		return fmt.Sprintf(`{"passes": [%s], "violations": [%s], "incomplete": [%s]}`, passes, violations, incomplete)
	}
	for _, c := range []struct{ report, failOn, want string }{
		{results(rule, "", ""), "", "pass partial"},
		{results(rule, "", rule), "", "pass weak"},
		{results("", "", ""), "", "inconclusive absent"},
		{results("", "", rule), "", "inconclusive absent"},
		{results(rule, rule, ""), "serious", "fail absent"},
		{results(rule, rule, ""), "critical", "pass partial"},
		{"[" + results(rule, "", "") + "," + results("", rule, "") + "]", "", "fail absent"},
	} {
		assert.Equal(t, c.want, cell(judgeReport(provider{Criteria: contracts.Criteria{Capability: "accessibility", FailOn: c.failOn}}, 0, c.report).Overall()), "%+v", c)
	}
}

func TestBudgets(t *testing.T) {
	bench := fixture(t, "go-bench.txt")
	const hyperfine = `{"results": [{"command": "start", "median": 0.02, "exit_codes": [0, %d]}]}`
	most := func(name string, value float64, unit string) contracts.Budget {
		return contracts.Budget{Name: name, Max: &contracts.Quantity{Value: value, Unit: unit}}
	}
	for _, c := range []struct {
		report string
		budget contracts.Budget
		want   providers.Status
	}{
		{bench, most("BenchmarkSearch/short", 0.52, "µs"), pass}, // the median, though one sample is over
		{bench, most("BenchmarkSearch", 400, "ns/op"), fail},
		{bench, most("Search/l*", 400, "ns"), pass},
		{bench, most("BenchmarkSearch", 1, "allocs/op"), pass},
		{bench, most("BenchmarkSearch", 0.25, "KiB"), pass},
		{bench, most("BenchmarkSearch", 0.25, "kB"), fail},
		{bench, most("BenchmarkSearch", 9000, ""), inconclusive},
		{bench, most("BenchmarkSort", 1, "s"), inconclusive},
		{bench, contracts.Budget{Name: "BenchmarkSearch"}, inconclusive},
		{fmt.Sprintf(hyperfine, 0), most("start", 20, "ms"), pass},
		{fmt.Sprintf(hyperfine, 0), most("start", 19, "ms"), fail},
		{fmt.Sprintf(hyperfine, 1), most("start", 20, "ms"), fail},
		{`{"latency": {"p95_ms": 120}}`, most("latency.p95_ms", 0.1, "s"), fail},
		{`{"bundleKb": 120}`, most("bundleKb", 1, "MB"), pass},
		{`{"p95": 120}`, most("p95", 200, ""), pass},
		{`{"p95": 120}`, most("p95", 200, "ms"), inconclusive},
		{`{"p95": "120"}`, most("p95", 200, ""), inconclusive},
		{`[{"name": "copy", "value": 900, "unit": "MB/s"}]`, contracts.Budget{Name: "copy", Min: &contracts.Quantity{Value: 1, Unit: "GB/s"}}, fail},
	} {
		verdict := judgeStdout(provider{
			Criteria: contracts.Criteria{Capability: "performance", Budgets: []contracts.Budget{c.budget}},
		}, 0, c.report)
		assert.Equal(t, c.want, verdict.Overall().Status, "%s: %s", c.budget.Name, verdict.Overall().Reason)
		assert.Equal(t, c.want == pass, cell(verdict.For("a", "performance")) == "pass strong")
	}

	met, absent := most("p95", 200, ""), most("p99", 200, "")
	met.Claims, absent.Claims = []contracts.ClaimID{"a"}, []contracts.ClaimID{"b"}
	verdict := judgeStdout(provider{
		Criteria: contracts.Criteria{Capability: "performance", Budgets: []contracts.Budget{met, absent}},
	}, 0, `{"p95": 1}`)
	assert.Equal(t, "pass strong", cell(verdict.For("a", "performance")))
	assert.Equal(t, inconclusive, verdict.For("b", "performance").Status)
}

func TestMutation(t *testing.T) {
	stryker := func(first, second string) string {
		return fmt.Sprintf(`{"schemaVersion": "1", "files": {"a.js": {"mutants": [{"status": %q}, {"status": %q}]}}}`, first, second)
	}
	v1 := provider{Criteria: contracts.Criteria{ResultProtocol: "foundation-mutation-v1"}}
	v2 := provider{
		Criteria: contracts.Criteria{ResultProtocol: "foundation-mutation-v2", RequiredMutants: []string{"M"}, MutantKillers: map[string]string{"M": "C"}},
	}
	declared := func(mutant, status string) string {
		return fmt.Sprintf(`{"mutants": [{"id": "M", "applied": true, %s}], "criticalCases": [{"id": "C", "status": %q}]}`, mutant, status)
	}
	for _, c := range []struct {
		p      provider
		stdout string
		want   providers.Status
	}{
		{provider{}, stryker("Killed", "Timeout"), pass},
		{provider{}, stryker("Killed", "Survived"), fail},
		{provider{}, stryker("Killed", "Pending"), inconclusive},
		{provider{}, stryker("Timeout", "Ignored"), inconclusive},
		{provider{Criteria: contracts.Criteria{Threshold: new(50.0)}}, stryker("Killed", "NoCoverage"), pass},
		{provider{Criteria: contracts.Criteria{Threshold: new(0.8)}}, stryker("Killed", "NoCoverage"), fail},
		{provider{Criteria: contracts.Criteria{Threshold: new(50.0)}}, "done", inconclusive},
		{v1, "working\nFOUNDATION_MUTATION_RESULT=behavioral-kill\n", pass},
		{v1, `{"mutationResult": "test-failure"}`, pass},
		{v1, "FOUNDATION_MUTATION_RESULT=survived\nFOUNDATION_MUTATION_RESULT=test-failure", fail},
		{v1, "FOUNDATION_MUTATION_RESULT=not-applied", providers.Error},
		{v1, "", fail},
		{v2, declared(`"compiled": true, "result": "killed", "killedBy": "C"`, "pass"), pass},
		{v2, declared(`"compiled": true, "killed": true, "killerCaseId": "C"`, "skipped"), fail},
		{v2, declared(`"compiled": true, "result": "killed", "killedBy": "D"`, "pass"), fail},
		{v2, declared(`"result": "killed", "killedBy": "C"`, "pass"), fail},
		{v2, "{}", fail},
	} {
		c.p.Capability = contracts.Mutation
		assert.Equal(t, c.want, judgeStdout(c.p, 0, c.stdout).Overall().Status, c.stdout)
		assert.True(t, judgeStdout(c.p, 1, c.stdout).Overall().Status.Blocks(), c.stdout)
	}
}

func TestEvaluation(t *testing.T) {
	const stdout = "grading\n" + `{"protocol": "foundation-evaluation-v1", "score": 0.7, "threshold": 0.5}` + "\n"
	status := func(threshold *float64, stdout string) providers.Status {
		return judgeStdout(provider{
			Criteria: contracts.Criteria{Capability: "evaluation", Threshold: threshold},
		}, 0, stdout).Overall().Status
	}
	assert.Equal(t, pass, status(nil, stdout))
	assert.Equal(t, pass, status(new(0.7), stdout))
	assert.Equal(t, fail, status(new(0.8), stdout))
	assert.Equal(t, inconclusive, status(new(0.5), `{"score": 0.7}`))
}

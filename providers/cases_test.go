package providers_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/providers"
)

func TestCountRule(t *testing.T) {
	for stdout, want := range map[string][2]providers.Status{
		`{"numTotalTests": 12}`:                        {pass, pass},
		`{"summary": {"testCount": 12}}`:               {pass, pass},
		`{"stats": {"expected": 12, "skipped": 1}}`:    {pass, pass},
		`{"totalTests": 12, "failures": []}`:           {pass, pass},
		`{"totalTests": 0}`:                            {inconclusive, inconclusive},
		`{"totalTests": 12, "skipped": 12}`:            {inconclusive, inconclusive},
		`{"totalTests": 12, "passed": 0}`:              {inconclusive, inconclusive},
		`{"totalTests": 12, "failed": 1}`:              {fail, pass},
		`{"totalTests": 12, "stats": {"failures": 1}}`: {fail, pass},
		`{"totalTests": 12, "success": false}`:         {fail, pass},
		`{"totalTests": 12, "failed": "1"}`:            {inconclusive, inconclusive},
		`{"totalTests": 12, "failed": 1, "failed": 0}`: {inconclusive, inconclusive},
		`{"totalTests": 12, "fail`:                     {inconclusive, inconclusive},
		`{"totalTests": "12"}`:                         {pass, inconclusive},
		`{"totalTests": [12]}`:                         {pass, inconclusive},
		`{"totalTests": 12.5}`:                         {pass, inconclusive},
		`{"totalTests": -1}`:                           {pass, inconclusive},
		`{"result": {"totalTests": 12}}`:               {pass, inconclusive},
		`[{"totalTests": 12}]`:                         {pass, inconclusive},
		"starting\n" + `{"totalTests": 12}`:            {pass, inconclusive},
		`{"totalTests": 12}` + "\ndone\n":              {pass, inconclusive},
		"ok  \texample.com/library\t0.01s\n":           {pass, inconclusive},
		"":                                             {pass, inconclusive},
	} {
		assert.Equal(t, want, statuses(judgeStdout(provider{}, 0, stdout)), stdout)
	}
}

func TestFloor(t *testing.T) {
	for _, c := range []struct {
		ran, skipped, minimum int
		want                  providers.Status
	}{
		{ran: 0, skipped: 3, want: inconclusive},
		{ran: 0, minimum: 3, want: inconclusive},
		{ran: 2, skipped: 1, minimum: 3, want: fail},
		{ran: 3, minimum: 3, want: pass},
		{ran: 1, skipped: 49, want: fail},
		{ran: 25, skipped: 25, want: pass},
		{ran: 24, skipped: 26, want: fail},
		{ran: 1, skipped: 49, minimum: 1, want: pass},
	} {
		stdout := tap(slices.Concat(slices.Repeat([]string{"ok"}, c.ran), slices.Repeat([]string{"ok # SKIP"}, c.skipped))...)
		for capability, floored := range map[contracts.Capability]contracts.Capability{"test": "discovery", "integration": "integration"} {
			job := jobFor(provider{Criteria: contracts.Criteria{Capability: capability, Minimum: c.minimum}})
			assert.Equal(t, c.want, play(job, printed(0, stdout)).Capabilities[floored].Status, "%s %+v", capability, c)
		}
	}
}

func TestExitAndReportMustBothBeClean(t *testing.T) {
	hidden := judgeStdout(provider{}, 0, fixture(t, "go-fail.jsonl"))
	assert.Equal(t, fail, hidden.Overall().Status)
	assert.Equal(t, []providers.Failure{{
		Name: "TestFine/late", Message: "shelf_test.go:10: want 2, got 3", Test: true, Place: contracts.Place{Path: "shelf_test.go", Line: 10},
	}}, hidden.Failures)

	assert.Equal(t, fail, judgeStdout(provider{}, 1, fixture(t, "go-pass.jsonl")).Overall().Status)
	assert.Equal(t, fail, judgeStdout(provider{Criteria: contracts.Criteria{Capability: "discovery"}}, 1, tap("ok")).Overall().Status)

	build := judgeStdout(provider{}, 0, fixture(t, "go-build.jsonl"))
	require.Len(t, build.Failures, 1)
	assert.Contains(t, build.Failures[0].Message, "undefined: Reserve")
	assert.False(t, build.Failures[0].Test)
}

func TestFailuresAndSkipsAreExplained(t *testing.T) {
	for name, message := range map[string]string{
		"node-fail.tap": "want 2, got 3", "node-fail.txt": "want 2, got 3", "node-fail.xml": "want 2, got 3",
		"pytest-fail.xml": "assert 2 == 3", "cargo-fail.txt": "left: 2", "playwright-flaky.json": "clock is cold",
	} {
		p := provider{}
		if strings.HasPrefix(name, "cargo") {
			p.ReportFormat = contracts.FormatCargo
		}
		verdict := judgeReport(p, 1, fixture(t, name))
		require.Len(t, verdict.Failures, 1, name)
		assert.Contains(t, verdict.Failures[0].Message, message, name)
		assert.NotContains(t, verdict.Failures[0].Message, "[31m", name)
		assert.Contains(t, verdict.Skips, providers.Skip{Reason: "needs a server", Count: 1}, name)
	}
	assert.Equal(t, []providers.Skip{{Reason: "needs a server", Count: 1}}, judgeReport(provider{}, 0, fixture(t, "go-pass.jsonl")).Skips)
}

func TestBareCommand(t *testing.T) {
	for _, entry := range contracts.Catalog {
		want := "pass weak"
		switch {
		case entry.Rule == contracts.RuleFindings:
			want = "pass partial"
		case entry.Name == contracts.Discovery, entry.Rule == contracts.RuleAxe:
			want = "inconclusive absent"
		case entry.Adapter == contracts.ExternalAdapter:
			assert.Equal(t, providers.Missing, judgeStdout(provider{Criteria: contracts.Criteria{Capability: entry.Name}}, 0, "").Overall().Status)
			continue
		}
		p := provider{Criteria: contracts.Criteria{Capability: entry.Name}}
		assert.Equal(t, want, cell(judgeStdout(p, 0, "done\n").Capabilities[entry.Name]), entry.Name)

		failed := judgeStdout(p, 3, strings.Repeat("working\n", 1000)+"\x1b[31mno such table\n")
		assert.Equal(t, fail, failed.Overall().Status, entry.Name)
		assert.Equal(t, strings.Repeat("working\n", 19)+"no such table", failed.Failures[0].Message)

		p.Report = "out.xml"
		assert.Equal(t, inconclusive, judgeStdout(p, 0, tap("ok")).Capabilities[entry.Name].Status, "%s wrote no report", entry.Name)
		if entry.Name != contracts.Test && entry.Rule != contracts.RuleExit && entry.Rule != contracts.RuleDigests {
			assert.Equal(t, inconclusive, judgeReport(p, 0, "done").Overall().Status, "%s wrote nonsense", entry.Name)
		}
	}
}

func TestUncountedOutputNamesTheFlag(t *testing.T) {
	for command, flag := range map[string]string{"bats tests": "--tap", "./vendor/bin/phpunit": "--log-junit", "./mvnw test": "surefire"} {
		verdict := judgeStdout(provider{Execution: contracts.Execution{Command: contracts.Command{Shell: command}}}, 0, "fine\n")
		assert.Contains(t, verdict.Overall().Next, flag)
	}
}

func TestPatterns(t *testing.T) {
	const strong, none = "pass strong", "inconclusive absent"
	for name, patterns := range map[string]map[string]string{
		"go-pass.jsonl": {
			"TestLend": strong, "TestLend/one_book": strong, "TestLend/one book": strong, "TestLe*": strong, "*/two*": strong,
			"shelf.TestRenew": strong, "example.com/library/shelf.TestLend/*": strong,
			"TestLe": none, "testlend": none, "TestCatalogue": none, "Test*": none, "*library*Renew": none, "other.TestRenew": none,
		},
		"pytest-pass.xml": {
			"test_renew": strong, "TestLend": strong, "test_books": strong, "test_books[2]": strong, "TestLend::test_b*": strong,
			"tests/test_shelf.py::TestLend::test_books": strong, "test_books[3]": none, "renew": none, "test_shelf": none,
		},
		"node-pass.tap":         {"lending > lends*": strong, "lending counts copy #2": strong, "renews": strong, "lending": none, "reserving": none, "waives a fine": none},
		"node-expected.txt":     {"pays": strong, "refunds": none},
		"node-expected.tap":     {"pays": strong, "refunds": none},
		"vitest-pass.json":      {"lends a book": strong, "lending renews": strong, "shelf.test.mjs > lending > renews": strong, "lends": none},
		"vitest-pass.xml":       {"lends a book": strong, "lending renews": strong},
		"mocha-pass.json":       {"lends a book": strong, "lending > renews": strong},
		"playwright-flaky.json": {"reminds": "fail absent"},
	} {
		for pattern, want := range patterns {
			verdict := judgeReport(provider{Criteria: contracts.Criteria{Cases: cases{"a": {pattern}}}}, 0, fixture(t, name))
			assert.Equal(t, want, cell(verdict.For("a", contracts.Test)), "%s in %s", pattern, name)
			assert.NotEqual(t, strong, cell(verdict.For("b", contracts.Test)))
		}
	}
}

func TestARenamedTestBlocksOnlyItsClaim(t *testing.T) {
	verdict := judgeStdout(provider{Criteria: contracts.Criteria{Cases: cases{"a": {"lends", "renews"}}}}, 0, tap("ok 1 - lends", "ok 2 - extends"))
	assert.Equal(t, `no test matches "renews"`, verdict.For("a", contracts.Test).Reason)
	assert.Equal(t, "pass partial", cell(verdict.For("b", contracts.Test)))
}

func TestCriticalCases(t *testing.T) {
	p := provider{
		Criteria: contracts.Criteria{Capability: "resilience", CriticalCases: []string{"RETRY-1"}},
	}
	for stdout, want := range map[string]string{
		tap("ok 1 - retries [RETRY-1]"):                                          "pass strong",
		tap("ok 1 - retries [RETRY-10]"):                                         "inconclusive absent",
		tap("ok 1 - RETRY-1 once", "ok 2 - RETRY-1 twice # SKIP"):                "inconclusive absent",
		`{"criticalCases": [{"id": "RETRY-1", "status": "passed"}]}`:             "pass strong",
		`{"foundation": {"criticalCases": [{"id": "RETRY-1", "status": "no"}]}}`: "fail absent",
		"RETRY-1 is fine": "inconclusive absent",
	} {
		verdict := judgeStdout(p, 0, stdout)
		assert.Equal(t, want, cell(verdict.For("a", p.Capability)), stdout)
		assert.Equal(t, want, cell(verdict.For("b", p.Capability)), stdout)
	}
}

func TestCachedIsPartial(t *testing.T) {
	verdict := judgeStdout(provider{Criteria: contracts.Criteria{Cases: cases{"a": {"TestLend"}}}}, 0, fixture(t, "go-cached.jsonl"))
	assert.Equal(t, "pass partial", cell(verdict.For("a", contracts.Test)))
}

func TestExcused(t *testing.T) {
	judge := func(p provider, name string, excused ...string) providers.Verdict {
		p.Command.Shell = "go test -json ./..."
		job := jobFor(p)
		job.Excused = excused
		return play(job, printed(1, fixture(t, name)))
	}
	verdict := judge(provider{Criteria: contracts.Criteria{Cases: cases{"a": {"TestLend"}}}}, "go-fail.jsonl", "TestFine/late", "TestRenew")
	assert.Equal(t, "pass partial", cell(verdict.For("a", contracts.Test)))
	assert.Equal(t, []string{"TestFine/late"}, verdict.Excused)
	assert.Empty(t, verdict.Failures)

	assert.Equal(t, fail, judge(provider{Criteria: contracts.Criteria{Cases: cases{"a": {"TestFine"}}}}, "go-fail.jsonl", "TestFine/late").Overall().Status, "required")
	assert.Equal(t, fail, judge(provider{}, "go-fail.jsonl", "TestFine", "*").Overall().Status, "not named")
	assert.Equal(t, fail, judge(provider{}, "go-pass.jsonl", "TestRenew").Overall().Status, "nothing explains the exit")
	assert.Equal(t, inconclusive, judge(provider{}, "go-panic.jsonl", "TestPanic").Overall().Status, "later tests never ran")
}

func TestSeveralFilesAreMerged(t *testing.T) {
	judge := func(files ...providers.File) providers.Verdict {
		return play(jobFor(provider{Execution: contracts.Execution{Report: "out"}}), providers.Outcome{Reports: files})
	}
	first, second := file("a.xml", fixture(t, "pytest-pass.xml")), file("b.tap", tap("ok"))
	merged := judge(first, second, file("summary.txt", "Tests run: 4"))
	assert.Equal(t, &providers.Counts{Passed: 4, Skipped: 1}, merged.Tests)
	assert.Equal(t, pass, merged.Overall().Status)
	assert.Equal(t, inconclusive, judge(first, file("c.xml", "")).Overall().Status)
}

func TestVerdictsStaySmall(t *testing.T) {
	var lines []string
	for i := range 2000 {
		long := fmt.Sprint(i, strings.Repeat("é", 500))
		lines = append(lines, "not ok - "+long+"\n# "+long, "ok # SKIP "+long)
	}
	encoded, err := json.Marshal(judgeStdout(provider{}, 1, tap(lines...)))
	require.NoError(t, err)
	assert.Less(t, len(encoded), 40<<10)
}

func TestTheManualListsEveryCapability(t *testing.T) {
	manual, err := os.ReadFile("../docs/capabilities.md")
	require.NoError(t, err)
	for _, entry := range contracts.Catalog {
		assert.Contains(t, string(manual), "`"+string(entry.Name)+"`")
	}
}

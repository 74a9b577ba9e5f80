package providers_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/providers"
	"claude-foundation/providers/report"
)

func TestPlacesAndDurations(t *testing.T) {
	for _, c := range []struct{ fixture, test, want string }{
		{"go-fail.jsonl", "TestFine/late", "shelf_test.go:10 0s"},
		{"cargo-fail.txt", "shelf::fine", "src/lib.rs:1 0s"},
		{"node-fail.tap", "charges a fine", "/project/shelf.test.js:10 136µs"},
		{"node-fail.txt", "charges a fine", "shelf.test.js:10 138µs"},
		{"pytest-fail.xml", "TestLend::test_books[1]", " 1ms"},
		{"gtest-fail.xml", "Shelf.Renews", "g.cc:3 0s"},
		{"gtest-fail.json", "Shelf.Renews", "g.cc:3 0s"},
		{"vitest-pass.json", "lending > renews", "/project/v/shelf.test.mjs 104µs"},
		{"mocha-hook.json", "lending renews", "/project/m/shelf.js 0s"},
		{"ctrf-jest.json", "shelf > lending > lends", "/app/c/a.jest.js 1ms"},
		{"rspec-fail.json", "Shelf renews", "spec/shelf_spec.rb:3 17.581ms"},
		{"dotnet-fail.trx", "ShelfTests.Renews", "/project/ShelfTests.cs:14 3ms"},
		{"dotnet-fail.trx", "ShelfTests.Lends(copies: 1.5)", " 1.25s"},
	} {
		found := map[string]string{}
		var execution contracts.Execution
		if strings.HasPrefix(c.fixture, "cargo") {
			execution.ReportFormat = contracts.FormatCargo
		}
		for test := range providers.Observe(execution, printed(1, fixture(t, c.fixture))).Tests() {
			found[test.Name] = fmt.Sprint(test.Place, " ", test.Duration)
		}
		assert.Equal(t, c.want, found[c.test], c.fixture)
	}
}

func TestACountIsHeldToAllThatIsSaidBesideIt(t *testing.T) {
	for beside, want := range map[string]providers.Status{
		`"passed": 9`: inconclusive, `"passed": 9, "xfailed": 3`: pass, `"passCount": 9, "tests_skipped": 3`: pass,
		`"failCount": 3`: fail, `"numFailed": 3`: fail, `"FAILED": 3`: fail, `"tests_failed": 1`: fail, `"errorCount": 1`: fail,
		`"timedOut": 1`: fail, `"numFailedTestSuites": 1`: fail, `"totals": {"failures": 1}`: fail, `"failed": true`: inconclusive,
		`"status": "failed"`: fail, `"summary": {"result": "ERROR"}`: fail, `"ok": false`: fail, `"passed": false`: fail,
		`"results": [{"name": "a", "status": "fail"}]`:                                                         fail,
		`"status": "passed", "error": null, "failCount": 0, "maxFailures": 3, "errorRate": 0.5, "timeout": 30`: pass,
	} {
		assert.Equal(t, want, judgeStdout(provider{}, 0, `{"tests": 12, `+beside+`}`).Overall().Status, beside)
	}
}

func TestForbiddenCharactersInXML(t *testing.T) {
	// Some of these lengths put a reference across the end of a buffer.
	for padding := 4020; padding < 4100; padding++ {
		document := `<testsuite><!--` + strings.Repeat("x", padding) + `--><testcase name="a &amp;#27; &#98;">` +
			`<failure message="&#27;[31mred&#x1b;[0m&#10;&#0;&#xFFFF;"/></testcase></testsuite>`
		require.Equal(t, []providers.Failure{{Name: "a &#27; b", Message: "red\n␀\uFFFD", Test: true}},
			judgeStdout(provider{}, 1, document).Failures)
	}
}

func TestASARIFResultOfAnotherKindHasNoLevel(t *testing.T) {
	for result, want := range map[string]providers.Status{
		`"kind": "review"`: pass, `"kind": "open"`: pass, `"kind": "fail"`: fail, `"kind": "open", "level": "error"`: fail,
	} {
		log := `{"version": "2.1.0", "runs": [{"tool": {"driver": {"rules": [{"id": "R", "defaultConfiguration": {"level": "error"}}]}},
			"results": [{"ruleId": "R", ` + result + `}]}]}`
		assert.Equal(t, want, judgeStdout(providerFor("sarif"), 0, log).Overall().Status, result)
	}
}

func TestAccessibilityNeedsAxeResults(t *testing.T) {
	for _, stdout := range []string{"", tap("ok 1"), `{"tests": 3}`} {
		assert.Equal(t, "inconclusive: the run gave no axe results", summary(judgeStdout(providerFor("axe"), 0, stdout)))
	}
}

func TestATAPFailureWithoutAMessageShowsItsDetails(t *testing.T) {
	for block, want := range map[string]string{
		"    details:\n      diff: |-\n        - 1\n        + 2\n    message: ''": "details:\ndiff:\n- 1\n+ 2",
		"  operator: equal\n  expected: 1\n  actual: 2":                           "operator: equal\nexpected: 1\nactual: 2",
		"    name: Error\n    message: no stock":                                  "no stock",
	} {
		verdict := judgeStdout(provider{}, 1, tap("not ok 1 - adds\n  ---\n"+block+"\n  ..."))
		assert.Equal(t, want, verdict.Failures[0].Message)
	}
}

func TestATRXRunThatDidNotEndWell(t *testing.T) {
	const aborted = `<RunInfos><RunInfo outcome="Error"><Text>The active test run was aborted.</Text></RunInfo></RunInfos>`
	for ending, want := range map[string]providers.Status{
		`<ResultSummary outcome="Completed"/></TestRun>`:                                     pass,
		`<ResultSummary outcome="Failed"/></TestRun>`:                                        fail,
		`<ResultSummary outcome="Timeout"/></TestRun>`:                                       fail,
		`<ResultSummary outcome="Completed">` + aborted + `</ResultSummary></TestRun>`:       fail,
		`<ResultSummary outcome="Completed"><Counters total="2"/></ResultSummary></TestRun>`: inconclusive,
		`</TestRun>`: inconclusive,
		``:           inconclusive,
	} {
		document := `<TestRun><Results><UnitTestResult testName="A.B.c" outcome="Passed"/></Results>` + ending
		assert.Equal(t, want, judgeReport(provider{}, 0, document).Overall().Status, ending)
	}
}

func TestAnExpectedFailureThatOnlyTheSourceShows(t *testing.T) {
	for source, want := range map[string]report.Outcome{
		"  test.failing('known bug', () => {})":                report.Skipped,
		"it.concurrent.fails(\n`known bug`, () => {})":         report.Skipped,
		`test("known bug", { expectFailure: true }, () => {})`: report.Skipped,
		`test("known bug", { fails: false }, () => {})`:        report.Passed,
		"// test.failing('known bug', () => {})":               report.Passed,
		"test.failing('known bugs', () => {})":                 report.Passed,
	} {
		outcome := printed(0, fixture(t, "ctrf-jest.json"))
		outcome.Root = folderWith(t, files{"c/a.jest.js": source})
		outcomes := map[string]report.Outcome{}
		for test := range providers.Observe(contracts.Execution{}, outcome).Tests() {
			outcomes[test.Name] = test.Outcome
		}
		require.Contains(t, outcomes, "shelf > lending > known bug")
		assert.Equal(t, want, outcomes["shelf > lending > known bug"], source)
	}
}

func TestAnEmptySuiteProvesNoClaim(t *testing.T) {
	for _, name := range []string{"node-pass.txt", "node-pass.xml"} {
		verdict := judgeStdout(provider{Criteria: contracts.Criteria{Cases: cases{"a": {"reserving"}}}}, 0, fixture(t, name))
		assert.Equal(t, inconclusive, verdict.For("a", contracts.Test).Status, name)
	}
	const withNone = `<testsuites><testsuite name="lending"><testcase name="lends"/></testsuite><!-- pass 1 --></testsuites>`
	verdict := judgeStdout(provider{Criteria: contracts.Criteria{Cases: cases{"a": {"lending > lends"}}}}, 0, withNone)
	assert.Equal(t, "pass strong", cell(verdict.For("a", contracts.Test)))
}

func TestTheBenchmarkAdapterComparesWhatIsReported(t *testing.T) {
	job := jobFor(provider{
		Execution: contracts.Execution{Adapter: contracts.BenchmarkAdapter, Runs: 1},
		Criteria:  contracts.Criteria{Capability: contracts.Performance},
	})
	const hyperfine = `{"results": [{"command": "sort", "median": %v}]}`
	for _, c := range []struct{ base, subject, want string }{
		{"BenchmarkSum-2 9 100 ns/op", "BenchmarkSum-2 9 105 ns/op", "pass: the median of BenchmarkSum is 105 ns"},
		{"BenchmarkA 9 9 ns/op\nBenchmarkB 9 2 ns/op", "BenchmarkA 9 1 ns/op\nBenchmarkB 9 3 ns/op", "fail: the median of BenchmarkB"},
		{"BenchmarkOld 9 1 ns/op", "BenchmarkNew 9 50 ns/op", "inconclusive: the base and the change time nothing"},
		{fmt.Sprintf(hyperfine, 1), fmt.Sprintf(hyperfine, 2), "fail: the median of sort is 2s against the base's 1s"},
		{`{"p95_ms": 10}`, `{"p95_ms": 20}`, "fail: the median of p95_ms"},
		{`{"name": "parse", "value": 900, "unit": "ops/s"}`, `{"name": "parse", "value": 300, "unit": "ops/s"}`, "fail: the median of parse"},
		{`{"name": "parse", "value": 300, "unit": "ops/s"}`, `{"name": "parse", "value": 900, "unit": "ops/s"}`, "pass"},
	} {
		base, subject := printed(0, c.base), printed(0, c.subject)
		assert.Contains(t, summary(play(job, base, subject, base, subject)), c.want)
	}
}

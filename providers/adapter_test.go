package providers_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/providers"
)

func TestAnAbortedOrMissingStepIsAnError(t *testing.T) {
	job := jobFor(provider{
		Execution: contracts.Execution{Adapter: contracts.BenchmarkAdapter},
		Criteria:  contracts.Criteria{Capability: "performance"},
	})
	done := []providers.Observation{{Side: providers.OnBase, Aborted: "timed out"}}
	_, more := providers.Next(job, done)
	assert.False(t, more)
	assert.Equal(t, providers.Blocked(providers.Error, "on the base: timed out", ""), providers.Judge(job, done).Overall())
	assert.Equal(t, providers.Error, providers.Judge(jobFor(provider{}), nil).Overall().Status)
}

func TestPlaywrightStep(t *testing.T) {
	const scratch = "$FOUNDATION_SCRATCH/playwright.json"
	step := func(p provider) providers.Step {
		p.Adapter = contracts.PlaywrightAdapter
		step, more := providers.Next(jobFor(p), nil)
		require.True(t, more)
		return step
	}
	direct := step(provider{
		Execution: contracts.Execution{Command: contracts.Command{Argv: []string{"npx", "playwright", "test"}}, Project: "mobile"},
	})
	assert.Equal(t, []string{"npx", "playwright", "test", "--project=mobile", "--reporter=list,json"}, direct.Command.Argv)
	assert.Equal(t, scratch, direct.Report)
	assert.Equal(t, scratch, direct.Env["PLAYWRIGHT_JSON_OUTPUT_FILE"])

	shell := step(provider{
		Execution: contracts.Execution{Command: contracts.Command{Shell: "playwright test --reporter dot # all"}, Project: "a $b", Dir: "web", Report: "out/e2e.json"},
	})
	assert.Equal(t, `playwright test --reporter dot '--project=a $b' '--reporter=dot,json' # all`, shell.Command.Shell)
	assert.Equal(t, "../out/e2e.json", shell.Env["PLAYWRIGHT_JSON_OUTPUT_FILE"])

	for _, command := range []contracts.Command{{Argv: []string{"npm", "run", "e2e"}}, {Shell: "playwright test | tee log"}, {Shell: "playwright"}} {
		assert.Equal(t, providers.Step{Command: command}, step(provider{Execution: contracts.Execution{Command: command}}))
	}
}

func TestPlaywrightAnswersEachOutputByItsOwnRule(t *testing.T) {
	p := provider{
		Execution: contracts.Execution{Adapter: contracts.PlaywrightAdapter},
		Criteria:  contracts.Criteria{Capability: "browser", Outputs: []contracts.Capability{"accessibility"}},
	}
	content := fixture(t, "playwright-pass.json")
	verdict := judgeReport(p, 0, content)
	assert.Equal(t, "pass strong", cell(verdict.For("a", "browser")))
	assert.Equal(t, "pass weak", cell(verdict.For("a", "accessibility")), "axe could not decide a rule")
	assert.Equal(t, "inconclusive absent", cell(verdict.For("b", "browser")), "its test was skipped")
	assert.Equal(t, []string{"axe could not decide color-contrast at h1"}, verdict.Notes)

	p.Report = "axe/*.json"
	outcome := printed(0, content)
	outcome.Reports = []providers.File{file("axe/home.json", `{"passes": [], "violations": [{"id": "label"}]}`)}
	verdict = play(jobFor(p), outcome)
	assert.Equal(t, pass, verdict.Capabilities["browser"].Status)
	assert.Equal(t, fail, verdict.Capabilities["accessibility"].Status)

	p.CriticalCases = []string{"LEND-1"}
	assert.Equal(t, pass, judgeReport(p, 0, content).Overall().Status)
	p.InputMode, p.ForegroundRequired = contracts.OSInput, true
	assert.Equal(t, inconclusive, judgeReport(p, 0, content).For("a", "browser").Status)
	p.ForegroundAvailable = true
	assert.Equal(t, pass, judgeReport(p, 0, content).For("a", "browser").Status)
}

func TestContractDigest(t *testing.T) {
	job := jobFor(provider{
		Execution: contracts.Execution{Adapter: contracts.ContractDigestAdapter, Copies: map[string]string{"api": "api.yaml", "web": "api.yaml"}},
		Criteria:  contracts.Criteria{Capability: contracts.CrossRepoContract},
	})
	for web, want := range map[string]string{"1": "pass strong", "2": "fail absent", "": "error absent"} {
		job.Copies = map[string]string{"api": "1", "web": web}
		assert.Equal(t, want, cell(play(job).Overall()))
	}
}

func TestBenchmark(t *testing.T) {
	job := jobFor(provider{
		Execution: contracts.Execution{Adapter: contracts.BenchmarkAdapter, Runs: 3},
		Criteria:  contracts.Criteria{Capability: "performance"},
	})
	race := func(subject ...int64) (string, []providers.Side) {
		var done []providers.Observation
		var sides []providers.Side
		for step, more := providers.Next(job, done); more; step, more = providers.Next(job, done) {
			outcome := providers.Observation{Side: step.On, DurationNs: 100}
			if step.On == providers.OnSubject {
				outcome.DurationNs = subject[len(done)/2]
			}
			done, sides = append(done, outcome), append(sides, step.On)
		}
		return cell(providers.Judge(job, done).Overall()), sides
	}
	pair := []providers.Side{providers.OnBase, providers.OnSubject}
	got, sides := race(110, 900, 90)
	assert.Equal(t, "pass partial", got)
	assert.Equal(t, slices.Repeat(pair, 3), sides)
	got, sides = race(120, 120, 100, 100, 100, 100)
	assert.Equal(t, "pass partial", got)
	assert.Equal(t, slices.Repeat(pair, 6), sides)
	got, _ = race(120, 120, 120, 120, 100, 100)
	assert.Equal(t, "fail absent", got)

	assert.Equal(t, inconclusive, play(job, printed(1, "")).Overall().Status)
	assert.Equal(t, fail, play(job, printed(0, ""), printed(1, "")).Overall().Status)
	assert.True(t, providers.NeedsBase(job.Provider))
}

func TestRevert(t *testing.T) {
	job := jobFor(provider{
		Execution: contracts.Execution{Adapter: contracts.RevertAdapter},
		Criteria:  contracts.Criteria{Capability: "mutation", Cases: cases{"a": {"new"}}},
	})
	green := printed(0, tap("ok 1 - new", "ok 2 - old"))
	for _, c := range []struct {
		with, without providers.Outcome
		a, b          string
	}{
		{green, printed(1, tap("not ok 1 - new", "ok 2 - old")), "pass strong", "pass partial"},
		{green, printed(1, tap("ok 1 - new", "not ok 2 - old")), "fail absent", "pass partial"},
		{green, green, "fail absent", "fail absent"},
		{green, printed(1, fixture(t, "go-build.jsonl")), "pass weak", "pass weak"},
		{printed(0, tap("ok 1 - new", "ok 2 - new")), printed(1, tap("ok 1 - new", "not ok 2 - b.test.js")), "pass weak", "pass weak"},
		{green, printed(0, tap()), "inconclusive absent", "inconclusive absent"},
		{printed(1, tap("not ok 1 - new")), printed(1, tap("not ok 1 - new")), "fail absent", "fail absent"},
		{printed(0, tap("ok 1 - old")), printed(1, tap("not ok 1 - old")), "inconclusive absent", "pass partial"},
	} {
		verdict := play(job, c.with, c.without)
		assert.Equal(t, [2]string{c.a, c.b}, [2]string{cell(verdict.For("a", "mutation")), cell(verdict.For("b", "mutation"))})
		assert.Equal(t, c.with.Exit != 0, len(verdict.Failures) > 0, "only a failure with the change is one")
	}
}

func TestIsTestFile(t *testing.T) {
	for _, name := range []string{"a/b_test.go", "a/testdata/x.txt", "src/a.test.tsx", "src/__tests__/a.js", "app/test_a.py", "conftest.py", "tests/a.rs", "src/test/java/A.java"} {
		assert.True(t, providers.IsTestFile(&provider{}, name), name)
	}
	for _, name := range []string{"a/b.go", "latest/a.js", "contest.py", "src/main/java/Latest.java", "test"} {
		assert.False(t, providers.IsTestFile(&provider{}, name), name)
	}
	listed := &provider{
		Execution: contracts.Execution{TestFiles: []string{"checks/", "!checks/lib/**"}},
	}
	assert.True(t, providers.IsTestFile(listed, "checks/a.sh"))
	assert.False(t, providers.IsTestFile(listed, "checks/lib/a.sh"))
	assert.False(t, providers.IsTestFile(listed, "a_test.go"))
}

func TestTestsSoFar(t *testing.T) {
	for name, want := range map[string]int{"go-panic.jsonl": 2, "cargo-fail.txt": 4, "node-fail.tap": 8, "go-bench.txt": 0} {
		assert.Equal(t, want, providers.TestsSoFar([]byte(fixture(t, name))), name)
	}
}

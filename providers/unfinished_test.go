package providers_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/providers"
)

type files = map[string]string

func folderWith(t *testing.T, content files) string {
	root := t.TempDir()
	for name, text := range content {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o600))
	}
	return root
}

func TestAWaiverExcusesOnlyItsTest(t *testing.T) {
	const (
		passes   = "pass: 1 test passed"
		summed   = "=== 1 failed, 1 passed in 0.01s ==="
		notShown = "nothing shows that "
	)
	scripts := func(text string) files { return files{"package.json": `{"scripts": {` + text + `}}`} }
	for _, c := range []struct {
		command string
		exit    int
		files   files
		log     string
		want    string
	}{
		{"go test -json ./...", 1, nil, "", passes},
		{"go vet ./... && go test ./... | tee log", 1, nil, "", passes},
		{"go test -failfast=false", 1, nil, "", passes},
		{"go test -failfast", 1, nil, "", "-failfast stops the run"},
		{"GOFLAGS='-mod=mod -failfast' go test || true", 0, nil, "", "-failfast stops the run"},
		{"go test && go vet", 1, nil, "", notShown + "`go vet` ran and passed"},
		{"go test ./a && go test ./b", 1, nil, "", notShown + "`go test ./b` ran"},
		{"go test && [[ -f out ]]", 1, nil, "", notShown + "`test` ran"},
		{"for m in a b; do go test $m; done", 1, nil, "", "ran to its end"},
		{"make test && go test", 1, nil, "", notShown + "`make test` ran to its end"},
		{"make test", 0, nil, "", passes},
		{"mvn verify", 1, nil, "", "ran to its end"},
		{"cargo test", 101, nil, "", "cargo test stops at a failure"},
		{"cargo test --no-fail-fast", 101, nil, "", passes},

		{"uv run python -m pytest", 1, nil, summed, passes},
		{"pytest >/dev/null", 1, nil, "", "does not show how pytest ended"},
		{"pytest", 3, nil, summed, "does not explain the exit code 3"},
		{"pytest", 1, nil, "!!!! stopping after 1 failures !!!!\n" + summed, "pytest stopped"},
		{"pytest", 1, nil, "FAIL Required test coverage of 90% not reached\n" + summed, "also says: FAIL Required"},
		{"npx jest", 1, nil, "Test Suites: 1 failed, 1 of 3 total", "Jest stopped"},
		{"npx jest", 1, nil, "Test Suites: 1 failed, 1 skipped, 1 passed, 2 of 3 total", passes},
		{"vitest run", 1, nil, "Vitest caught 1 unhandled error during the test run.", "also says"},
		{"vitest run", 1, nil, "  Coverage enabled with v8", "does not check coverage"},
		{"vitest run", 1, files{"vitest.config.ts": "export default {test: {bail: 1}}"}, "", "bail in vitest.config.ts"},
		{"vitest run", 1, files{"vitest.config.ts": "// bail: 1"}, "", passes},

		{"npm test", 1, scripts(`"pretest": "npm run build", "build": "tsc", "test": "node --test"`), "", passes},
		{"npm test", 1, scripts(`"test": "node --test && node types.js"`), "", notShown + "`node types.js` ran"},
		{"npm test", 1, scripts(`"test": "node --test", "posttest": "eslint ."`), "", notShown + "`eslint .` ran"},
		{"npm test -- --bail", 1, scripts(`"test": "jest"`), "", "--bail stops"},
		{"npm test --workspaces", 1, scripts(`"test": "jest"`), "", "ran to its end"},
		{"npm test", 1, scripts(`"test": "npm test"`), "", "ran to its end"},
		{"cd web && pnpm test", 1, files{"web/package.json": `{"scripts": {"test": "jest"}}`}, "", passes},
		{"(cd web && tsc) && npm test", 1, files{
			"web/package.json": `{"scripts": {"test": "jest"}}`, "package.json": `{"scripts": {"test": "jest && tsc"}}`,
		}, "", notShown + "`tsc` ran"},
		{"sh ci.sh", 1, files{"ci.sh": "set -e\nnode --test\necho done\n"}, "", passes},
		{"./ci.sh", 1, files{"ci.sh": "set -e\nnode --test\ntsc\n"}, "", notShown + "`tsc` ran"},
		{"bash -ec 'node --test; tsc'", 1, nil, "", notShown + "`tsc` ran"},
		{"sh missing.sh", 1, nil, "", "ran to its end"},
	} {
		outcome := printed(c.exit, tap("not ok 1 - wobbles", "ok 2 - steady"))
		outcome.Log, outcome.Root = file("log", c.log), folderWith(t, c.files)
		job := jobFor(provider{Execution: contracts.Execution{Command: contracts.Command{Shell: c.command}}})
		job.Excused = []string{"wobbles"}
		verdict := play(job, outcome)
		assert.Contains(t, summary(verdict), c.want, c.command)
		if c.want != passes {
			assert.Equal(t, inconclusive, verdict.For("a", contracts.Test).Status, c.command)
			assert.NotEmpty(t, verdict.Overall().Next, c.command)
		}
	}
}

func TestARunnerThatEndsWithTheWaivedTestMayHaveStoppedThere(t *testing.T) {
	const (
		steady  = `{"title": "steady", "fullTitle": "steady", "duration": 1}`
		wobbles = `{"title": "wobbles", "fullTitle": "wobbles", "duration": 1}`
	)
	judge := func(command, order string) providers.Status {
		job := jobFor(provider{Execution: contracts.Execution{Command: contracts.Command{Shell: command}}})
		job.Excused = []string{"wobbles"}
		report := `{"stats": {}, "tests": [` + order + `], "passes": [` + steady + `], "failures": [` + wobbles + `]}`
		return play(job, printed(1, report)).Overall().Status
	}
	assert.Equal(t, pass, judge("mocha", wobbles+","+steady))
	assert.Equal(t, inconclusive, judge("mocha", steady+","+wobbles))
	assert.Equal(t, pass, judge("mocha --no-bail", steady+","+wobbles))
}

func TestAReportThatShowsAnEarlyStop(t *testing.T) {
	job := jobFor(provider{})
	job.Excused = []string{"flaky"}
	assert.Equal(t, "inconclusive: the run stopped at a failure", summary(play(job, printed(0, fixture(t, "vitest-bail.json")))))

	const serial = `{"config": {"rootDir": "/"}, "suites": [{"specs": [
		{"title": "first", "tests": [{"expectedStatus": "passed", "results": [{"status": "passed"}]}]},
		{"title": "flaky", "tests": [{"expectedStatus": "passed", "results": [{"status": "failed"}]}]},
		{"title": "last", "tests": [{"expectedStatus": "passed", "results": [{"status": "skipped"}]}]}]}]}`
	assert.Equal(t, "inconclusive: last did not run after a failure", summary(play(job, printed(0, serial))))
}

func TestADryRunIsNoPass(t *testing.T) {
	const listed = `{"examples": [{"description": "lends", "status": "passed"}], "summary": {"example_count": 1}}`
	for command, want := range map[string]providers.Status{"bundle exec rspec": pass, "bundle exec rspec --dry-run": inconclusive} {
		p := provider{Execution: contracts.Execution{Command: contracts.Command{Shell: command}}}
		assert.Equal(t, want, judgeStdout(p, 0, listed).Overall().Status, command)
	}
}

func TestNothingToRevert(t *testing.T) {
	p := provider{Contract: &contracts.Contract{}, Execution: contracts.Execution{Adapter: contracts.RevertAdapter}}
	assert.True(t, providers.NothingToRevert(&p, []string{"README.md", "docs/guide/start.rst", "LICENSE", "a_test.go"}))
	assert.False(t, providers.NothingToRevert(&p, []string{"README.md", "a.go"}))
	assert.False(t, providers.NothingToRevert(&p, []string{"prompts/system.md"}))

	p.Capability = contracts.Mutation
	job := jobFor(p)
	job.NothingToRevert = true
	assert.Equal(t, "pass partial", cell(play(job, printed(0, tap("ok"))).For("a", contracts.Mutation)))
	assert.Equal(t, fail, play(job, printed(1, tap("not ok"))).Overall().Status)

	p.Contract.Change = "add-fines"
	assert.False(t, providers.NothingToRevert(&p, []string{"README.md"}), "a packet's claim is about its own change")
}

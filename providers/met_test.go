package providers_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"claude-foundation/contracts"
	"claude-foundation/providers"
	"claude-foundation/providers/report"
)

const (
	metStart = `{"event":"start","runner":"pytest","dir":"/root of it/api"}` + "\n"
	metPass  = `{"event":"test","file":"/root of it/api/a.py","path":["lends"],"outcome":"passed"}` + "\n"
	metFail  = `{"event":"test","file":"b","source":"/root of it/api/b.py","line":3,"path":["renews"],` +
		`"outcome":"failed","message":"at /root of it/api/b.py:4","rerun":"pytest b.py"}` + "\n"
	metEnd = `{"event":"end"}` + "\n"
)

func metOutcome(stdout string, files ...string) providers.Outcome {
	textFile := func(text string) providers.File {
		return providers.File{Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }}
	}
	outcome := providers.Outcome{Root: "/root of it", Stdout: textFile(stdout), Log: textFile(stdout)}
	for _, text := range files {
		outcome.Met = append(outcome.Met, textFile(text))
	}
	return outcome
}

func judgeMet(capability contracts.Capability, outcome providers.Outcome) providers.Verdict {
	p := &contracts.Provider{}
	p.Adapter, p.Capability = contracts.CommandAdapter, capability
	return providers.Judge(providers.Job{Provider: p}, []providers.Observation{providers.Observe(p.Execution, outcome)})
}

func TestMetRunnersDecideTheResult(t *testing.T) {
	const whole = metStart + metPass + metEnd
	const goJSON = `{"Action":"pass","Package":"p","Test":"T"}` + "\n" + `{"Action":"pass","Package":"p"}` + "\n"
	for _, row := range []struct {
		name    string
		outcome providers.Outcome
		status  providers.Status
		reason  string
	}{
		{"two runners", metOutcome("", whole, whole), providers.Pass, "2 tests passed"},
		{"its own JSON too", metOutcome(goJSON, strings.Replace(whole, "pytest", "go", 1)), providers.Pass, "1 test passed"},
		{"a script's subject", metOutcome("1..2\nok 1\nok 2\n", metStart+metFail+metEnd), providers.Pass, "2 tests passed"},
		{"a failure", metOutcome("", whole, metStart+metFail+metEnd), providers.Fail, "renews failed"},
		{"an unknown outcome", metOutcome("", strings.Replace(whole, "passed", "fine", 1)), providers.Fail, "lends failed"},
		{"no end", metOutcome("", whole, metStart), providers.Inconclusive, "pytest in api stopped before its end"},
		{"an empty file", metOutcome("", whole, ""), providers.Inconclusive, "stopped before its end"},
		{"a torn line", metOutcome("", metStart+metPass+"{\"eve\n"+metEnd), providers.Inconclusive, "cannot be read"},
		{"unmet", metOutcome("", whole, metStart+`{"event":"unmet","why":"too old"}`), providers.Inconclusive, "too old"},
		{"no test", metOutcome("", metStart+metEnd), providers.Inconclusive, "no test ran"},
		{"Turborepo", metOutcome("Cached:    1 cached, 2 total\n", whole), providers.Inconclusive, "replayed 1 of 2"},
		{"Turborepo, afresh", metOutcome("Cached:    0 cached, 2 total\n", whole), providers.Pass, "1 test passed"},
		{
			"Nx", metOutcome("Nx read the output from the cache instead of running the command for 1 out of 2 tasks.\n", whole),
			providers.Inconclusive, "Nx replayed 1 of 2",
		},
		{"Make", metOutcome("make[1]: 'test' is up to date.\n", whole), providers.Inconclusive, "Make did not run test"},
		{"Automake", metOutcome("make[2]: Nothing to be done for 'check'.\n", whole), providers.Pass, "1 test passed"},
		{"Gradle", metOutcome("> Task :app:test FROM-CACHE\n"), providers.Inconclusive, "Gradle did not run :app:test"},
	} {
		result := judgeMet(contracts.Test, row.outcome).Capabilities[contracts.Test]
		assert.Equal(t, row.status, result.Status, row.name)
		assert.Contains(t, result.Reason, row.reason, row.name)
	}
}

func TestANamedReportDoesNotHideTheGapOfItsRunner(t *testing.T) {
	const start = `{"event":"start","runner":"node"}` + "\n"
	const exited = start + `{"event":"incomplete","why":"a.js exited","next":"remove it"}` + "\n" + metEnd
	const unmet = start + `{"event":"unmet","why":"too old"}` + "\n"
	for _, row := range []struct{ command, events, want string }{
		{"node --test --test-reporter=tap", exited, "a.js exited"},
		{"node --test --test-reporter=tap", unmet, ""},
		{"bats --tap test", exited, ""},
	} {
		e := contracts.Execution{Command: contracts.Command{Shell: row.command}, ReportFormat: contracts.FormatTAP}
		seen := providers.Observe(e, metOutcome("1..1\nok 1 a.js\n", row.events))
		assert.Equal(t, row.want, seen.Report.Incomplete, row.command)
	}
}

func TestAMetFailureIsGivenFromTheRoot(t *testing.T) {
	outcome := metOutcome("", metStart+metFail+metEnd, metStart+metPass+metEnd)
	failure := judgeMet(contracts.Test, outcome).Failures[0]
	assert.Equal(t, contracts.Place{Path: "api/b.py", Line: 3}, failure.Place)
	assert.Equal(t, "at api/b.py:4", failure.Message)
	assert.Equal(t, "cd api && pytest b.py", failure.Rerun)

	want := []report.Runner{{Name: "pytest", Dir: "api", Reached: []string{"api/a.py", "api/b.py"}}}
	assert.Equal(t, want, providers.Observe(contracts.Execution{}, outcome).Runners)
}

func TestAProviderThatJudgesNoTestsIgnoresItsRunners(t *testing.T) {
	verdict := judgeMet(contracts.Mutation, metOutcome("FOUNDATION_MUTATION_RESULT=behavioral-kill\n", metStart+metFail+metEnd))
	assert.Equal(t, providers.Pass, verdict.Overall().Status)
}

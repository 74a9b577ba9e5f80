package providers_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"claude-foundation/contracts"
	"claude-foundation/providers"
)

func TestTAPNumbersAndDirectives(t *testing.T) {
	for stream, want := range map[string]providers.Status{
		tap("ok 2", "ok 3", "ok 1"):                  pass,
		tap("ok 2", "ok 4", "ok 1"):                  inconclusive,
		tap("ok 1 - sends # TODO_later"):             inconclusive,
		tap("ok 1", "not ok 2 - counts the # todos"): fail,
	} {
		assert.Equal(t, want, judgeStdout(provider{}, 0, stream).Overall().Status, stream)
	}
}

func TestJestJUnitTodoIsNoPass(t *testing.T) {
	judge := func(total, required string) providers.Status {
		report := `<testsuites name="jest tests"><testsuite name="cart" tests="` + total + `">
			<testcase classname="cart adds" name="cart adds" time="0.002"/>
			<testcase classname="cart empties" name="cart empties" time="0"/>
		</testsuite></testsuites>`
		return judgeReport(provider{Criteria: contracts.Criteria{Cases: cases{"a": {required}}}}, 0, report).For("a", "test").Status
	}
	assert.Equal(t, inconclusive, judge("1", "empties"))
	assert.Equal(t, pass, judge("1", "adds"))
	assert.Equal(t, pass, judge("2", "empties"))
}

func TestTestsByNameInEachDialect(t *testing.T) {
	for _, c := range []struct {
		fixture, pattern string
		want             string
	}{
		{"tap-empty.tap", "real", "real > lends passed"},
		{"tap-empty.tap", "no cases", "the required test no cases was skipped"},
		{"tap-empty.tap", "outer", "the required test outer > inner was skipped"},
		{"perl-pass.tap", "skip all", "the required test skip all was skipped"},
		{"perl-buffered-pass.tap", "real > inner", "real > inner > renews passed"},
		{"perl-buffered-pass.tap", "skip all", "the required test skip all was skipped"},
		{"ctrf-jest.json", "lends", "shelf > lending > lends passed"},
		{"ctrf-vitest.json", "lends", "shelf > lending > lends passed"},
		{"ctrf-playwright.json", "lending > lends", "shelf > lending > lends passed"},
		{"ctrf-playwright.json", "known bug", "the required test shelf > lending > known bug was skipped"},
		{"rspec-fail.json", "Shelf lends", "Shelf lends passed"},
		{"rspec-fail.json", "reserves", "the required test Shelf reserves was skipped"},
		{"dotnet-fail.trx", "Library.ShelfTests.Lends", "ShelfTests.Lends(copies: 1.5) passed"},
		{"ctrf-mocha.json", "*lends", "shelf lending lends passed"},
	} {
		verdict := judgeReport(provider{Criteria: contracts.Criteria{Cases: cases{"a": {c.pattern}}}}, 0, fixture(t, c.fixture))
		assert.Equal(t, c.want, verdict.Claims["a"].Reason, c.fixture)
	}
}

func TestAnExpectedFailureInCTRFFailsNothing(t *testing.T) {
	job := jobFor(provider{})
	job.Excused = []string{"warms up"}
	assert.Equal(t, pass, play(job, printed(0, fixture(t, "ctrf-playwright.json"))).Overall().Status)
}

func TestStrykerScore(t *testing.T) {
	judge := func(threshold float64) providers.Verdict {
		return judgeReport(provider{Criteria: contracts.Criteria{Capability: "mutation", Threshold: &threshold}}, 0, fixture(t, "stryker.json"))
	}
	assert.Equal(t, "9 of 12 mutants caught", judge(75).Overall().Reason)
	assert.ElementsMatch(t, []providers.Failure{
		{Name: "s/shelf.js:2 EqualityOperator", Message: "survived as n > 3"},
		{Name: "s/shelf.js:3 ArrowFunction", Message: "survived as () => undefined"},
		{Name: "s/shelf.js:3 StringLiteral", Message: "no test runs this code"},
	}, judge(76).Failures)
}

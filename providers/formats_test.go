package providers_test

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"claude-foundation/contracts"
	"claude-foundation/providers"
	"claude-foundation/providers/report"
)

// passing gives each fixture of a passing run, with a provider that reads it.
func passing(t *testing.T, visit func(t *testing.T, p provider, content string)) {
	names, err := filepath.Glob("testdata/*-pass.*")
	require.NoError(t, err)
	for _, name := range append(names, "go-bench.txt") {
		name = filepath.Base(name)
		p := providerFor(map[string]string{"cargo-pass.txt": "cargo-text", "go-bench.txt": "go-bench"}[name])
		t.Run(name, func(t *testing.T) { visit(t, p, fixture(t, name)) })
	}
}

func TestACutReportNeverPassesWithFewerTests(t *testing.T) {
	passing(t, func(t *testing.T, p provider, content string) {
		whole := judgeReport(p, 0, content)
		require.Equal(t, pass, whole.Overall().Status)
		for size := 0; size < len(content); size += 13 {
			if cut := judgeReport(p, 0, content[:size]); cut.Overall().Status == pass {
				require.Equal(t, whole, cut, "cut at %d", size)
				require.Greater(t, size, len(content)/2)
			}
		}
	})
}

func TestReportsAsWindowsSavesThem(t *testing.T) {
	passing(t, func(t *testing.T, p provider, content string) {
		crlf := strings.ReplaceAll(content, "\n", "\r\n")
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
		require.NoError(t, err)
		for _, saved := range []string{crlf, "\ufeff" + content, "\n\n" + content, utf16} {
			assert.Equal(t, judgeReport(p, 0, content), judgeReport(p, 0, saved))
		}
	})
}

func TestDialects(t *testing.T) {
	suite := func(body string) string { return `<testsuite name="s">` + body + `</testsuite>` }
	const golang, one = `<properties><property name="go.version" value="go1"/></properties>`, `<testcase classname="a.B" name="c"/>`
	ctrf := func(test string) string { return `{"results": {"summary": {}, "tests": [` + test + `]}}` }
	for _, c := range []struct {
		report string
		want   providers.Status
		passed int
	}{
		{"1..3\nok 1\nok 2\n", inconclusive, 2},
		{"ok 1\nok 2\n", inconclusive, 2},
		{"1..1\nok 1\nBail out! no disk\n", fail, 1},
		{"1..1\n    1..2\n    ok 1\nok 1\n", inconclusive, 1},
		{"ok 1\n1..1\nok 1\n1..1\n", pass, 2},
		{"1..2\nok 1\n1..1\nok 1\n", inconclusive, 2},
		{"\n> app@1.0.0 test\n> node --test\n\n1..1\nok 1\n", pass, 1},
		{"1..2\nok 1\nnot ok 2 # SKIP\n", fail, 1},
		{"1..1\n    ok 1\n    1..1\nnot ok 1 - teardown failed\n", fail, 1},
		{"ℹ tests 2\nℹ pass 2\nℹ fail 0\n", pass, 2},
		{suite(one + one), pass, 2},
		{suite(`<testcase name="c"><flakyFailure message="cold"/></testcase>`), fail, 0},
		{suite(`<testcase name="c" status="notrun"/>`), inconclusive, 0},
		{suite(one + `<error message="no class"/>`), fail, 1},
		{`<testsuite failures="1">` + one + `</testsuite>`, fail, 1},
		{`<testsuite tests="9"/>`, inconclusive, 0},
		{`<?xml version="1.0" encoding="ISO-8859-1"?>` + suite("<testcase name=\"caf\xe9\"/>"), pass, 1},
		{`<testsuite name="pytest">` + one + one + `</testsuite>`, fail, 0},
		{suite(golang + `<testcase name="T"/><testcase name="T/a"><skipped/></testcase>`), inconclusive, 0},
		{ctrf(`{"name": "a", "status": "passed", "suite": ["x", "y"]}`), pass, 1},
		{ctrf(`{"name": "a", "status": "passed", "suite": "x", "retries": 1}`), fail, 0},
		{ctrf(`{"name": "a", "status": "unheard of"}`), fail, 0},
	} {
		verdict := judgeStdout(provider{}, 0, c.report)
		assert.Equal(t, c.want, verdict.Overall().Status, c.report)
		assert.Equal(t, c.passed, verdict.Tests.Passed, c.report)
	}
}

func TestNamingTheFormatAllowsOtherOutput(t *testing.T) {
	events := fixture(t, "go-pass.jsonl")
	for _, stdout := range []string{"building\n" + events, events + "done\n"} {
		assert.Equal(t, inconclusive, judgeStdout(provider{}, 0, stdout).Overall().Status)
		assert.Equal(t, pass, judgeStdout(provider{Execution: contracts.Execution{ReportFormat: contracts.FormatGoTest}}, 0, stdout).Overall().Status)
	}
	assert.Equal(t, pass, judgeStdout(provider{Execution: contracts.Execution{ReportFormat: contracts.FormatTAP}}, 0, fixture(t, "node-pass.txt")).Overall().Status)
}

func TestAnUnreadReportNamesTheCause(t *testing.T) {
	for stdout, cause := range map[string]string{
		"\n":                       "it is empty",
		"ready\n" + `{"tests": 1}`: "other output comes before its JSON",
		`{"tests": 1} done`:        "other output follows its JSON",
		`{"tests": NaN}`:           "its JSON is invalid at byte 10",
		"<testsuite>\n<a></b>":     "is not valid XML at line 2",
	} {
		assert.Contains(t, judgeStdout(provider{}, 0, stdout).Overall().Reason, cause)
	}
}

// endless repeats some text for ever, and counts what was taken.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = e.text[(e.read+i)%len(e.text)]
	}
	e.read += len(p)
	return len(p), nil
}

func TestEndlessOutputIsDismissedEarly(t *testing.T) {
	for text, reason := range map[string]string{
		"\x00\xff\x1b": "no known report format", "compiling\n": "no known report format", `{"level": "info"}` + "\n": "no known report format",
		"[": "levels deep", `{"a":`: "levels deep", "<testsuite>": "levels deep",
	} {
		var stream *endless
		open := func() (io.ReadCloser, error) {
			stream = &endless{text: text}
			return io.NopCloser(stream), nil
		}
		verdict := play(jobFor(provider{Execution: contracts.Execution{Report: "report"}}), providers.Outcome{Reports: []providers.File{{Open: open}}})
		assert.Contains(t, verdict.Overall().Reason, reason, text)
		assert.Less(t, stream.read, 1<<20, text)
	}
}

func TestPlainJSONHasALimit(t *testing.T) {
	verdict := judgeReport(provider{}, 0, `{"totalTests": 1}`+strings.Repeat(" ", report.MaxPlainJSON+1<<20))
	assert.Equal(t, "report is larger than 16 MB", verdict.Overall().Reason)
}

func FuzzJudge(f *testing.F) {
	names, err := filepath.Glob("testdata/*.*")
	require.NoError(f, err)
	for i, name := range names {
		f.Add(fixture(f, filepath.Base(name)), uint8(i))
	}
	f.Add(`{"version":"2.1.0","runs":[{"tool":{},"results":[{"ruleIndex":0}]}]}`, uint8(0))
	f.Add(`{"tests":1,"p_ms":{"value":1},"mutants":[{"id":"M"}],"criticalCases":[{"id":"a"}]}`, uint8(0))
	formats := []contracts.ReportFormat{"", "", "", "go-test", "junit", "tap", "spec", "cargo", "go-bench"}
	f.Fuzz(func(t *testing.T, content string, format uint8) {
		p := provider{
			Execution: contracts.Execution{ReportFormat: formats[int(format)%len(formats)]},
			Criteria:  contracts.Criteria{Cases: cases{"a": {"*e*", "a.b/c"}}, Outputs: []contracts.Capability{"static-analysis", "accessibility", "performance", "mutation", "evaluation"}, Budgets: []contracts.Budget{{Name: "*", Max: &contracts.Quantity{Value: 1, Unit: "s"}}}},
		}
		verdict := judgeStdout(p, 0, content)
		require.Equal(t, verdict, judgeStdout(p, 0, content))
		if statuses(verdict) == [2]providers.Status{pass, pass} {
			require.Positive(t, verdict.Tests.Passed)
			require.Zero(t, verdict.Tests.Failed)
		}
	})
}

func TestANodeFileThatDoesNotLoadShowsWhy(t *testing.T) {
	file := func(n, name string) string {
		return "# Error: Cannot find module './" + name + "'\n# Subtest: /app/" + name + ".test.js\nnot ok " + n + " - /app/" + name + ".test.js\n" +
			"  ---\n  exitCode: 1\n  error: 'test failed'\n  ...\n"
	}
	v := judgeStdout(provider{}, 1, "TAP version 13\n"+file("1", "a")+file("2", "b")+"1..2\n")
	require.Len(t, v.Failures, 2)
	assert.Equal(t, "Error: Cannot find module './a'\ntest failed", v.Failures[0].Message)
	assert.Equal(t, "Error: Cannot find module './b'\ntest failed", v.Failures[1].Message)
}

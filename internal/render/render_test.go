package render

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/hook"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/work/run"
	"claude-foundation/providers"
)

// screen is a printer for a terminal of some size or, with a width of zero, for a pipe.
func screen(width, height int) (*Printer, *strings.Builder) {
	out := &strings.Builder{}
	return &Printer{out: out, width: width, size: func() (int, int) { return width, height }}, out
}

func standing(status providers.Status, reason string) gate.Assessment {
	if status == providers.Pass {
		return gate.Assessment{Result: providers.Result{Status: status, Strength: contracts.Partial}, Receipt: &receipt.Receipt{}}
	}
	return gate.Assessment{Result: providers.Blocked(status, reason, "claude-foundation prove add-profile --commit 0123456789ab"), Receipt: &receipt.Receipt{}}
}

// decide gives each provider some claims, which stand as it does.
func decide(claimsEach int, states ...gate.ProviderState) gate.Decision {
	d := gate.Decision{Allowed: true, Providers: states}
	for _, state := range states {
		d.Allowed = d.Allowed && !state.Blocks()
		for i := range claimsEach {
			claim := gate.ClaimState{ID: contracts.ClaimID(fmt.Sprint(state.Name, "-", i)), Status: state.Status, Place: contracts.Place{Path: "a,b/evidence.yaml", Line: 3}}
			for _, capability := range []contracts.Capability{contracts.Test, contracts.Discovery} {
				claim.Evidence = append(claim.Evidence, gate.Row{Capability: capability, ProviderLabel: state.Name, Assessment: state.Assessment})
			}
			d.Claims = append(d.Claims, claim)
		}
	}
	return d
}

func failing(name, message string) gate.ProviderState {
	return gate.ProviderState{
		Name: name, Assessment: standing(providers.Fail, "TestSave failed"), Ran: true, Log: "/logs/1",
		Failures: []providers.Failure{{
			Name: "TestSave", Message: message, Test: true,
			Place: contracts.Place{Path: "db/save_test.go", Line: 14}, Rerun: "go test -run TestSave ./db",
		}},
		Skips: []providers.Skip{{Reason: "no database", Count: 2}},
	}
}

func passing(name string) gate.ProviderState {
	return gate.ProviderState{Name: name, Assessment: standing(providers.Pass, ""), Reused: true, DurationMs: 2500}
}

func TestDecisionShowsEachCauseOnce(t *testing.T) {
	stale := standing(providers.Stale, "a.go changed")
	stale.Changes = []receipt.Difference{{What: "edited", Name: "a.go"}, {What: "tool", Name: "node", Text: "tool node 22.4.0 -> 22.6.0"}}
	p, out := screen(0, 0)
	p.Decision(decide(1, passing("api"), gate.ProviderState{Name: "web", Assessment: stale}, gate.ProviderState{Name: "cli", Assessment: stale}, failing("unit", "\n    want 1\n\n    got 2")))
	assert.Equal(t, `fail  unit (unit-0)
  TestSave failed
  ✗ TestSave  db/save_test.go:14
    │ want 1
    │ got 2
    rerun: go test -run TestSave ./db
  log: /logs/1
  next: claude-foundation prove add-profile --commit 0123456789ab

stale  web, cli (web-0, cli-0)
  a.go changed
    edited  a.go
    tool    node 22.4.0 -> 22.6.0
  next: claude-foundation prove add-profile --commit 0123456789ab

blocked  1 fail, 2 stale, 1 pass of 4 claims (ran unit; reused api, saving 2.5s)
`, out.String())
}

func TestThreeHundredClaimsFitAScreen(t *testing.T) {
	p, out := screen(80, 24)
	p.Decision(decide(150, passing("api"), failing("unit", "no")))
	assert.Less(t, strings.Count(out.String(), "\n"), 24)
	assert.Contains(t, out.String(), "150 claims: unit-0")
}

func TestAFailingDependencyThatServesNoClaimIsShown(t *testing.T) {
	d := decide(1, gate.ProviderState{Name: "unit", Assessment: standing(providers.Fail, "it depends on build")})
	d.Providers = append(d.Providers, failing("build", "syntax error"))
	p, out := screen(0, 0)
	p.Decision(d)
	assert.Contains(t, out.String(), "syntax error")
}

func TestOnlySpeaksOfThoseProviders(t *testing.T) {
	other := failing("unit", "no")
	other.Ran = false
	d := decide(1, passing("api"), other)
	d.Only, d.Allowed, d.Findings = []string{"api"}, true, contracts.Findings{{Level: contracts.Error, Message: "elsewhere"}}
	p, out := screen(0, 0)
	p.Decision(d)
	assert.Equal(t, "done  1 provider proven; the claims are not judged (reused api, saving 2.5s)\n", out.String())
}

func TestAPassingPushIsOneLineUnlessSomethingWasLetThrough(t *testing.T) {
	d := decide(300, passing("unit"))
	d.Commit = "0123456789abcdef"
	p, out := screen(0, 0)
	p.Push([]hook.Judged{{Ref: "refs/heads/main", Decision: d}})
	assert.Equal(t, "allowed  main at 0123456789ab: 300 claims proven (reused unit, saving 2.5s)\n", out.String())

	review := standing(providers.Missing, "nothing is recorded yet")
	review.Pending = true
	d = decide(1, passing("unit"), gate.ProviderState{Name: "review", Assessment: review})
	d.Providers[0].Flaky = []string{"TestUpload"}
	d.Waivers = []gate.Waiver{{Waiver: contracts.Waiver{Test: "TestSlow", Reason: "slow disks", By: "author", Expires: "2030-01-01"}}}
	d.NotJudged = []gate.NotJudged{{Change: "idea", Proposal: true}}
	p.Push([]hook.Judged{{Ref: "refs/heads/topic", Decision: d}})
	for _, said := range []string{"pending  review", "missing: nothing is recorded yet", "TestUpload", "slow disks (by author, until 2030-01-01)", "idea is a proposal"} {
		assert.Contains(t, out.String(), said)
	}
}

func TestANarrowTerminalWrapsAllButTheNextStep(t *testing.T) {
	state := failing("単体テスト", "no")
	state.Reason = strings.Repeat("画像 が 保存 できない ", 8)
	p, out := screen(40, 24)
	p.colour = true
	p.Decision(decide(2, state, passing("api")))
	assert.Contains(t, out.String(), state.Next)
	for line := range strings.Lines(out.String()) {
		if !strings.Contains(line, "next:") && !strings.Contains(line, "rerun:") {
			assert.LessOrEqual(t, painted(strings.TrimSuffix(line, "\n")).width(), 40, line)
		}
	}
}

func TestColumnsAlignByWidth(t *testing.T) {
	p, out := screen(0, 0)
	p.table("", [][]painted{{"画像", "a"}, {"abc", "b"}})
	assert.Equal(t, "画像  a\nabc   b\n", out.String())
	assert.Equal(t, painted("\x1b[1m画\x1b[0m…"), painted("\x1b[1m画像です\x1b[0m").cut(4))
}

func TestOutputStaysText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"::", "##[", "#", "error", "\n", "\r", " ", "\t", "\x1b[2J", "\x1b", "\u202e", "\u2028", "\xff", "%0A", ":"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "text"), "")
		state := failing(text, text)
		state.Reason, state.Next, state.Failures[0].Name = text, text, text
		state.Failures[0].Rerun, state.Failures[0].Place.Path = text, "a"+text
		d := decide(1, state)
		d.Findings = contracts.Findings{{Level: contracts.Error, Message: text, Detail: []string{text}, Place: contracts.Place{Path: text}}}
		p, out := screen(rapid.SampledFrom([]int{0, 5, 30}).Draw(t, "width"), 24)
		p.actions = true
		p.Decision(d)
		p.Text(text)
		require.NoError(t, p.JSON(d))
		for line := range strings.SplitSeq(out.String(), "\n") {
			require.False(t, strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##["), line)
		}
		out.Reset()
		p.Decision(d)
		require.False(t, strings.ContainsFunc(out.String(), func(r rune) bool { return r != '\n' && unicode.IsControl(r) || r == '\u202e' }))
		out.Reset()
		p.Annotate(d)
		require.Equal(t, 3, strings.Count(out.String(), "\n"))
	})
}

func TestJSONKeepsItsValue(t *testing.T) {
	p, out := screen(0, 0)
	require.NoError(t, p.JSON(`\###[group]`))
	var back string
	require.NoError(t, json.Unmarshal([]byte(out.String()), &back))
	assert.Equal(t, `\###[group]`, back)
}

func TestAnnotations(t *testing.T) {
	d := decide(2, failing("unit", "100% wrong\nmore"))
	p, out := screen(0, 0)
	p.Annotate(d)
	assert.Empty(t, out.String())
	p.actions = true
	p.Annotate(d)
	const details = "100%25 wrong%0Amore%0Arerun: go test -run TestSave ./db"
	const atClaim = "::error title=fail%3A unit,file=a%2Cb/evidence.yaml,line=3::TestSave failed%0A"
	next := "next: " + d.Providers[0].Next + "\n"
	atTest := "::error title=unit%3A TestSave,file=db/save_test.go,line=14::TestSave%0A" + details + "\n"
	assert.Equal(t, atTest+atClaim+next, out.String())

	out.Reset()
	d.Providers[0].Failures[0].Place = contracts.Place{}
	p.Annotate(d)
	assert.Equal(t, atClaim+"✗ TestSave%0A"+details+"%0A"+next, out.String())
}

func TestAPassIsOneLine(t *testing.T) {
	p, out := screen(0, 0)
	p.Decision(decide(3, passing("api")))
	assert.Equal(t, "allowed  3 claims proven (reused api, saving 2.5s)\n", out.String())
}

func TestAnAgentIsToldThePlaceTheMessageAndTheRerun(t *testing.T) {
	p, out := screen(0, 0)
	p.Stop(decide(1, failing("unit", "def test():"+strings.Repeat("\n  step()", 30)+"\nE 1 != 2")), "", nil)
	assert.Contains(t, out.String(), "  TestSave at db/save_test.go:14\n")
	assert.Contains(t, out.String(), "│ E 1 != 2\n    rerun: go test -run TestSave ./db\n")
	assert.Less(t, strings.Count(out.String(), "\n"), 16)
}

func TestWhatIsNoFailureIsNotMarkedAsOne(t *testing.T) {
	p, out := screen(80, 24)
	progress := NewProgress(p, false)
	progress.Report(run.Event{Kind: run.Finished, Name: "unit", Purpose: "on the base", Duration: time.Second})
	progress.Close()
	assert.Contains(t, out.String(), "· unit on the base  ran in 1.0s")
	for _, strength := range []contracts.Strength{contracts.Weak, contracts.Partial, contracts.Strong} {
		assert.NotContains(t, p.marked(string(strength)), "✗")
	}
}

func TestAnAgentIsToldToAddTestsAndNoOtherWayOut(t *testing.T) {
	for step, want := range map[string]string{
		"add tests that fail for them; if one changes no behaviour, run claude-foundation change waive": "add tests that fail for them",
		"add a test for it or, if tests cover it already, name them in the `cases`":                     "add a test for it",
		"add a test, or correct report": "add a test",
		"add `writes: [a]`":             askAPerson,
	} {
		assert.Equal(t, want, agentStep(step))
	}
}

package gate

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/providers"
)

// scene is one passing run of a linter, for one claim. Each row of a table alters it.
type scene struct {
	*Facts
	provider *Provider
	receipt  *receipt.Receipt
}

func (s scene) result(status providers.Status, strength contracts.Strength) {
	s.receipt.Verdict = providers.Uniform(s.provider.Definition, providers.Result{Status: status, Strength: strength})
}

func (s scene) noRun() { s.provider.Evidence = trust.Evidence{} }

// onlyCI makes the run the user's own, under a policy that lists another key.
func (s scene) onlyCI() {
	s.Policy.Trust, s.Machine.SignsRuns = []contracts.TrustedKey{{Name: "ci"}}, false
}

func (s scene) ownRun() { s.provider.Evidence = trust.Evidence{Unlisted: s.provider.Evidence.Verified} }

func (s scene) waive(w contracts.Waiver, expires string) {
	w.Expires = expires
	s.Waivers = append(s.Waivers, Waiver{Waiver: w, Signed: true})
}

func (s scene) dependOn(other *Provider) {
	s.provider.DependsOn = []*Provider{other}
	s.Providers = []*Provider{other, s.provider}
}

func TestHowAClaimStands(t *testing.T) {
	const pass, fail, stale, missing = providers.Pass, providers.Fail, providers.Stale, providers.Missing
	const inconclusive, waived = providers.Inconclusive, providers.Waived
	capability := contracts.Waiver{
		Claim: claim.ID, Capability: contracts.StaticAnalysis, Digest: CapabilityDigest(claim.Digest, contracts.StaticAnalysis),
	}
	flaky := contracts.Waiver{Test: "wobbles", Digest: TestDigest("wobbles")}
	signer := ownKey(t)
	for name, c := range map[string]struct {
		alter        func(scene)
		want         providers.Status
		allowed, due bool
		reason       string
	}{
		"a pass":    {func(scene) {}, pass, true, false, ""},
		"a failure": {func(s scene) { s.result(fail, contracts.Absent) }, fail, false, true, ""},
		"no run":    {scene.noRun, missing, false, true, "has not run"},
		"a run of other files": {func(s scene) {
			s.noRun()
			s.provider.Since = []receipt.Difference{receipt.Edited("a.go")}
		}, stale, false, true, "a.go changed"},
		"another tool": {func(s scene) { s.provider.Environment = machine("2") }, stale, false, true, "lint 1 -> 2"},
		"another tool, on a server": {func(s scene) {
			s.provider.Environment, s.Mode.AnyEnvironment = machine("2"), true
		}, pass, true, false, ""},
		"no tool": {func(s scene) { s.provider.Environment.Tools = nil }, stale, false, true, "not found"},
		"no tool, in a hook": {func(s scene) {
			s.provider.Environment.Tools, s.Mode.BareEnvironment = nil, true
		}, pass, true, false, ""},
		"past its maxAge": {func(s scene) {
			s.provider.Definition.MaxAge, s.Now = time.Hour, today.Add(2*time.Hour)
		}, stale, false, true, "maxAge"},
		"too weak": {func(s scene) {
			s.result(pass, contracts.Weak)
			s.Claims[0].Impact = contracts.High
		}, inconclusive, false, false, "the evidence is weak"},
		"a passing run under a higher floor": {func(s scene) {
			s.result(fail, contracts.Absent)
			s.receipt.Final = true
		}, fail, false, false, ""},
		"a damaged record": {func(s scene) {
			s.provider.Evidence.Rejected = []trust.Rejected{{ID: "lost", Damaged: true, Why: "is damaged"}}
		}, missing, false, true, "is damaged"},
		"a stranger's record": {func(s scene) { s.provider.Evidence.Rejected = []trust.Rejected{{ID: "theirs"}} }, pass, true, false, ""},
		"an obstacle":         {func(s scene) { s.provider.Obstacle.Reason = "no base" }, inconclusive, false, false, "no base"},
		"a placeholder":       {func(s scene) { s.Claims[0].Scenario = Placeholder }, inconclusive, false, false, "placeholder"},
		"nothing wired":       {func(s scene) { s.Claims[0].Needs[0].Provider = nil }, missing, false, false, "no provider offers"},
		"another platform's, on a branch": {func(s scene) {
			s.noRun()
			s.provider.Definition.RunsOn, s.Mode.AllowPending = &contracts.Platform{OS: "windows"}, true
		}, missing, true, false, "runs on windows"},
		"a dependency with no run": {func(s scene) {
			s.dependOn(&Provider{Definition: &contracts.Provider{Name: "build", Contract: &contracts.Contract{}}})
		}, missing, false, false, "it depends on build"},

		"a waived failure": {func(s scene) {
			s.result(fail, contracts.Absent)
			s.waive(capability, "2030-01-01")
		}, waived, true, false, "waived by"},
		"an expired waiver": {func(s scene) {
			s.result(fail, contracts.Absent)
			s.waive(capability, "2029-12-31")
		}, fail, false, true, "expired"},
		"a waiver of another wording": {func(s scene) {
			s.result(fail, contracts.Absent)
			s.waive(capability, "2030-01-01")
			s.Claims[0].Digest = "reworded"
		}, fail, false, true, "another wording"},
		"a waived test": {func(s scene) {
			s.receipt.Verdict.Excused = []string{"wobbles"}
			s.provider.PassedOnce = []string{"wobbles"}
			s.waive(flaky, "2030-01-01")
		}, waived, true, false, "wobbles failed"},
		"a waived test that has never passed": {func(s scene) {
			s.receipt.Verdict.Excused = []string{"wobbles"}
			s.waive(flaky, "2030-01-01")
		}, fail, false, true, "never passed"},
		"a pass whose tests are not yet compared": {func(s scene) {
			s.provider.NotYetCompared = "the change edits its tests"
		}, stale, false, false, "edits its tests"},
		"a waived test, where the policy forbids waivers": {func(s scene) {
			s.receipt.Verdict.Excused, s.Policy.ForbidWaivers = []string{"wobbles"}, []contracts.Impact{contracts.Low}
			s.provider.PassedOnce = []string{"wobbles"}
			s.waive(flaky, "2030-01-01")
		}, fail, false, true, "forbids"},

		"CI's pass, with another tool here": {func(s scene) {
			s.onlyCI()
			s.provider.Environment = machine("2")
		}, pass, true, false, ""},
		"my pass, where only CI counts": {func(s scene) {
			s.onlyCI()
			s.ownRun()
		}, missing, false, false, "awaits"},
		"my pass on a branch, where only CI counts": {func(s scene) {
			s.onlyCI()
			s.ownRun()
			s.Mode.AllowPending = true
		}, missing, true, false, "awaits"},
		"my failure on a branch, where only CI counts": {func(s scene) {
			s.onlyCI()
			s.ownRun()
			s.result(fail, contracts.Absent)
			s.Mode.AllowPending = true
		}, fail, false, true, ""},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLedger(signer)
			made := l.run(t, pass, "1", nil)
			facts := l.facts("1")
			c.alter(scene{&facts, facts.Providers[0], made})
			d := Decide(facts)
			assert.Equal(t, c.want, d.Claims[0].Status)
			assert.Contains(t, d.Claims[0].Evidence[0].Reason, c.reason)
			assert.Equal(t, c.allowed, d.Allowed, "allowed")
			assert.Equal(t, c.due, d.ByLabel()["lint"].Due, "due")
		})
	}
}

func TestClaimsShareRowsUnlessOneStandsApart(t *testing.T) {
	l := newLedger(ownKey(t))
	l.run(t, providers.Pass, "1", nil).Verdict.Claims = map[contracts.ClaimID]providers.Result{"own": {Status: providers.Fail}}
	facts := l.facts("1")
	for _, id := range []contracts.ClaimID{"own", "plain", "other"} {
		another := facts.Claims[0]
		another.ID = id
		facts.Claims = append(facts.Claims, another)
	}
	groups := Decide(facts).Groups()
	require.Len(t, groups, 2)
	assert.Len(t, groups[0].Claims, 3)
	assert.Equal(t, providers.Pass, groups[0].Claims[2].Status)
	assert.Equal(t, providers.Fail, groups[1].Claims[0].Status)
}

func TestAReviewIsBoundToTheDocuments(t *testing.T) {
	reviewed := &receipt.Receipt{Documents: map[string]receipt.Digest{"execution.yaml": "1"}}
	for want, now := range map[string]map[string]receipt.Digest{
		"":               {"execution.yaml": "1"},
		"execution.yaml": {"execution.yaml": "2"},
		"evidence.yaml":  {"execution.yaml": "1", "evidence.yaml": "1"},
	} {
		var unseen []string
		for _, change := range (&Facts{Documents: now}).unreviewed(reviewed, nil) {
			unseen = append(unseen, change.Name)
		}
		assert.Equal(t, want, strings.Join(unseen, " "))
	}
}

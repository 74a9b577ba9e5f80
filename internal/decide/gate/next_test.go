package gate

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/providers"
)

func (s scene) fail() { s.result(providers.Fail, contracts.Absent) }

func (s scene) needStrong() {
	s.Policy.Strength = map[contracts.Impact]contracts.Strength{contracts.Low: contracts.Strong}
}

func (s scene) external() {
	s.noRun()
	s.provider.Definition.Adapter = contracts.ExternalAdapter
}

// excuseMutant makes the run one of mutants, which has set the mutant "m" aside.
func (s scene) excuseMutant() {
	s.receipt.Verdict.Mutants, s.receipt.Verdict.Excused = &providers.MutantCounts{}, []string{providers.MutantPrefix + "m"}
}

// newWork makes the claim a packet's, and the run one of tests, of which these are the change's own.
func (s scene) newWork(tests ...OwnTest) {
	s.provider.Definition.Capability, s.Claims[0].Needs[0].Capability = contracts.Test, contracts.Test
	s.result(providers.Pass, contracts.Partial)
	s.Claims[0].NeedsWork, s.provider.Own = true, &OwnTests{Tests: tests}
}

// capture gives the claim an effect, of which the run's capture shows these results.
func (s scene) capture(results ...providers.Status) {
	s.Claims[0].Effects = []contracts.Effect{{Dimension: contracts.Network, Kind: contracts.BoundedNegative}}
	s.provider.Definition.Observe = true
	s.receipt.Effects = map[receipt.Digest][]receipt.Effect{}
	for _, status := range results {
		effect := receipt.Effect{Result: providers.Result{Status: status, Strength: contracts.Strong}}
		s.receipt.Effects[claim.Digest] = append(s.receipt.Effects[claim.Digest], effect)
	}
}

func decideScene(t *testing.T, signer *trust.Signer, alter func(scene)) Decision {
	l := newLedger(signer)
	made := l.run(t, providers.Pass, "1", nil)
	facts := l.facts("1")
	alter(scene{&facts, facts.Providers[0], made})
	return Decide(facts)
}

func TestWhatIsAllowedAndWhatToDoNext(t *testing.T) {
	const prove, allowed = "^claude-foundation prove$", "allowed"
	mutant := contracts.Waiver{Finding: CodeMutant, Digest: "m"}
	lost := contracts.Finding{Level: contracts.Error, Code: CodeTestLost, Digest: "f"}
	failing := OwnTest{Name: "TestOther", FailsOnBase: true}
	signer := ownKey(t)
	for name, c := range map[string]struct {
		alter func(scene)
		// next matches the next step of the first claim's last row, unless the work is allowed.
		next string
	}{
		"a failure":            {scene.fail, prove},
		"a final failure":      {func(s scene) { s.fail(); s.receipt.Final = true }, "prove --force$"},
		"a commit with no run": {func(s scene) { s.noRun(); s.Commit = "c0ffee" }, "prove --commit c0ffee$"},
		"a base that is given": {func(s scene) { s.noRun(); s.GivenBase = "old" }, "prove --base old$"},
		"no run, on a branch":  {func(s scene) { s.noRun(); s.Mode.AllowPending = true }, prove},
		"no run and no key":    {func(s scene) { s.noRun(); s.Machine.SignsRuns = false }, prove},
		"no run and no key, on a branch": {func(s scene) {
			s.noRun()
			s.Mode.AllowPending, s.Machine.SignsRuns = true, false
		}, allowed},
		"no run of CI's": {func(s scene) { s.noRun(); s.onlyCI() }, "^push the branch"},
		"no run of CI's, nor the one asked of me": {func(s scene) {
			s.noRun()
			s.onlyCI()
			s.Mode.NeedsOwnRun, s.Mode.AllowPending = true, true
		}, prove},
		"a stranger's run": {func(s scene) {
			s.provider.Evidence = trust.Evidence{Rejected: []trust.Rejected{{ID: "theirs"}}}
		}, "evidence trust --add"},
		"nothing recorded":              {scene.external, "evidence record"},
		"nothing recorded, on a branch": {func(s scene) { s.external(); s.Mode.AllowPending = true }, allowed},
		"a run on another platform":     {func(s scene) { s.provider.Definition.RunsOn = &contracts.Platform{OS: "darwin"} }, "there"},
		"an old run with no maxAge":     {func(s scene) { s.Now = today.AddDate(1, 0, 0) }, allowed},
		"a run just at its maxAge": {func(s scene) {
			s.provider.Definition.MaxAge, s.Now = time.Hour, today.Add(time.Hour)
		}, allowed},
		"only a failing provider": {func(s scene) { s.fail(); s.Only = []string{"lint"} }, prove},
		"only another provider":   {func(s scene) { s.fail(); s.Only = []string{"other"} }, allowed},

		"too weak":           {scene.needStrong, "`cases`"},
		"too weak and flaky": {func(s scene) { s.needStrong(); s.receipt.Flaky = []string{"wobbles"} }, "flaky wobbles"},
		"a strong run": {func(s scene) {
			s.needStrong()
			s.result(providers.Pass, contracts.Strong)
		}, allowed},
		"a strong run that is only someone's word": {func(s scene) {
			s.needStrong()
			s.result(providers.Pass, contracts.Strong)
			s.receipt.Execution = receipt.Manual
		}, "record it with a key"},
		"a weak run beside another capability": {func(s scene) {
			s.needStrong()
			s.Claims[0].Capabilities = []contracts.Capability{contracts.Test}
		}, "`cases`"},
		"mutants beside another capability": {func(s scene) {
			s.needStrong()
			s.Claims[0].Capabilities, s.receipt.Verdict.Mutants = []contracts.Capability{contracts.Test}, &providers.MutantCounts{}
		}, allowed},
		"mutants alone, which are too weak": {func(s scene) {
			s.needStrong()
			s.Claims[0].Capabilities, s.receipt.Verdict.Mutants = []contracts.Capability{contracts.Mutation}, &providers.MutantCounts{}
		}, "."},

		"a waived mutant":             {func(s scene) { s.excuseMutant(); s.waive(mutant, "2030-01-01") }, allowed},
		"a mutant's waiver, run out":  {func(s scene) { s.excuseMutant(); s.waive(mutant, "2029-01-01") }, "add a test"},
		"a mutant's waiver, unsigned": {func(s scene) { s.excuseMutant(); s.waive(mutant, "2030-01-01"); s.Waivers[0].Signed = false }, "add a test"},
		"a finding":                   {func(s scene) { s.Findings = append(s.Findings, lost) }, "^$"},
		"a waived finding": {func(s scene) {
			s.Findings = append(s.Findings, lost)
			s.waive(contracts.Waiver{Finding: lost.Code, Digest: lost.Digest}, "2030-01-01")
		}, allowed},
		"a finding whose waiver has landed before": {func(s scene) {
			s.Findings = append(s.Findings, lost)
			s.waive(contracts.Waiver{Finding: lost.Code, Digest: lost.Digest}, "2030-01-01")
			s.Waivers[0].Spent = true
		}, "^$"},
		"a finding that another must waive, on a branch": {func(s scene) {
			s.Findings, s.Mode.AllowPending = append(s.Findings, lost), true
		}, allowed},
		"a finding that I can waive, on a branch": {func(s scene) {
			s.Findings, s.Mode.AllowPending, s.Machine.SignsWaivers = append(s.Findings, lost), true, true
		}, "^$"},

		"a weakened contract, on a branch": {func(s scene) {
			s.Findings = append(s.Findings, contracts.Finding{Level: contracts.Error, Code: CodeWeakened})
			s.Mode.AllowPending = true
		}, allowed},
		"another error, on a branch": {func(s scene) {
			s.Findings = append(s.Findings, contracts.Finding{Level: contracts.Error, Code: "other"})
			s.Mode.AllowPending = true
		}, "^$"},
		"only a passing provider": {func(s scene) { s.Only = []string{"lint"} }, allowed},
		"nothing wired, but waived": {func(s scene) {
			s.Claims[0].Needs[0].Provider = nil
			digest := CapabilityDigest(claim.Digest, contracts.StaticAnalysis)
			s.waive(contracts.Waiver{Claim: claim.ID, Capability: contracts.StaticAnalysis, Digest: digest}, "2030-01-01")
		}, allowed},
		"a dependency that only another can record, on a branch": {func(s scene) {
			deployed := &contracts.Provider{Name: "deploy", Contract: &contracts.Contract{}}
			deployed.Adapter, s.Mode.AllowPending = contracts.ExternalAdapter, true
			s.dependOn(&Provider{Definition: deployed})
		}, allowed},
		"a failing effect, after a claim that has none": {func(s scene) {
			plain := s.Claims[0]
			s.capture(providers.Fail)
			s.Claims = []Claim{plain, s.Claims[0]}
		}, "^$"},
		"a claim that its neighbour's new test does not name": {func(s scene) {
			s.needStrong()
			s.newWork(OwnTest{Name: "clean", FailsOnBase: true})
			s.Claims = append(s.Claims, s.Claims[0])
			s.Claims[1].ID = "other"
		}, "^$"},
		"a new test in a new file": {func(s scene) {
			s.newWork(failing)
			s.provider.Own.Files = []string{"a_test.go"}
		}, allowed},

		"new work with no test":    {func(s scene) { s.newWork() }, "^add a test for it"},
		"new work with a test":     {func(s scene) { s.newWork(OwnTest{Name: "TestOther"}) }, allowed},
		"new work that is linted":  {func(s scene) { s.Claims[0].NeedsWork, s.provider.Own = true, &OwnTests{} }, allowed},
		"another claim's new test": {func(s scene) { s.needStrong(); s.newWork(failing) }, "`cases`"},
		"the only claim's new test": {func(s scene) {
			s.needStrong()
			s.newWork(failing)
			s.Claims[0].IsOnly = true
		}, allowed},
		"a new test that names the claim": {func(s scene) {
			s.needStrong()
			s.newWork(OwnTest{Name: "TestIsCLEAN", FailsOnBase: true})
		}, allowed},
		"one that passes on the base too": {func(s scene) { s.needStrong(); s.newWork(failing, OwnTest{Name: "clean"}) }, "`cases`"},

		"an effect that holds":      {func(s scene) { s.capture(providers.Pass) }, allowed},
		"an effect that does not":   {func(s scene) { s.capture(providers.Fail) }, prove},
		"an effect with no capture": {func(s scene) { s.capture() }, prove},
		"an effect, never observed": {func(s scene) { s.capture(providers.Pass); s.provider.Definition.Observe = false }, "observe: true"},
	} {
		t.Run(name, func(t *testing.T) {
			d := decideScene(t, signer, c.alter)
			require.Equal(t, c.next == allowed, d.Allowed)
			if rows := d.Claims[0].Evidence; !d.Allowed {
				assert.Regexp(t, c.next, rows[len(rows)-1].Next)
			}
		})
	}
}

func TestWhichOfSeveralRunsIsShown(t *testing.T) {
	const pass, fail, erred = providers.Pass, providers.Fail, providers.Error
	type run struct {
		status   providers.Status
		strength contracts.Strength
		// clears is true if it came after those before it.
		clears, final, old bool
	}
	strong, weak := run{status: pass, strength: contracts.Strong}, run{status: pass, strength: contracts.Weak}
	signer := ownKey(t)
	for name, c := range map[string]struct {
		runs []run
		want int
	}{
		"the strongest pass":          {[]run{weak, strong, weak}, 1},
		"a pass that is not too old":  {[]run{{status: pass, strength: contracts.Strong, old: true}, weak}, 1},
		"an error, with nothing else": {[]run{{status: erred}}, 0},
		"the worst doubt":             {[]run{{status: providers.Inconclusive}, {status: fail}}, 1},
		"the latest failure":          {[]run{{status: fail}, {status: fail, clears: true}}, 1},
		"a failure before an error":   {[]run{{status: fail}, {status: erred, clears: true}}, 0},
		"an error after an old pass":  {[]run{{status: pass, old: true}, {status: erred, clears: true}}, 1},
		"an old pass after a failure": {[]run{{status: fail}, {status: pass, clears: true, old: true}}, 1},
		"too few tests, after a mended failure": {
			[]run{{status: fail}, {status: providers.Inconclusive, clears: true, final: true}}, 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLedger(signer)
			l.provider.MaxAge = time.Hour
			for _, r := range c.runs {
				var cleared []receipt.ID
				if r.clears {
					cleared = l.evidence().IDs()
				}
				made := l.run(t, r.status, "1", cleared)
				made.Verdict = providers.Uniform(l.provider, providers.Result{Status: r.status, Strength: r.strength})
				made.Final = r.final
				if r.old {
					made.StartedAt = today.AddDate(0, 0, -1)
				}
			}
			assert.Equal(t, l.records[c.want].ID, l.decide("1").Claims[0].Evidence[0].ReceiptID)
		})
	}
}

func TestADecisionListsOnlyTheWaiversThatItUses(t *testing.T) {
	d := decideScene(t, ownKey(t), func(s scene) {
		s.excuseMutant()
		s.waive(contracts.Waiver{Finding: CodeMutant, Digest: "gone"}, "2030-01-01")
		s.waive(contracts.Waiver{Finding: CodeMutant, Digest: "m"}, "2030-01-01")
	})
	require.Len(t, d.Waivers, 1)
	assert.Equal(t, "m", d.Waivers[0].Digest)
	assert.Equal(t, providers.Waived, d.Claims[0].Status)
}

func TestWhichTestsAndMutantsAreSetAside(t *testing.T) {
	waiver := func(w contracts.Waiver, expires string) Waiver {
		w.Expires = expires
		return Waiver{Waiver: w, Signed: true}
	}
	assert.Equal(t, []string{"wobbles", "mutant:m"}, ExcusedTests([]Waiver{
		waiver(contracts.Waiver{Test: "wobbles", Digest: TestDigest("wobbles")}, "2030-01-01"),
		waiver(contracts.Waiver{Test: "renamed", Digest: TestDigest("wobbles")}, "2030-01-01"),
		waiver(contracts.Waiver{Test: "old", Digest: TestDigest("old")}, "2029-01-01"),
		waiver(contracts.Waiver{Finding: CodeMutant, Digest: "m"}, "2030-01-01"),
		waiver(contracts.Waiver{Finding: CodeMutant, Digest: "old"}, "2029-01-01"),
		waiver(contracts.Waiver{Finding: CodeTestLost, Digest: "f"}, "2030-01-01"),
	}, today))
}

func TestAProviderThatIsOnlyAskedForAdviceBlocksNothing(t *testing.T) {
	d := decideScene(t, ownKey(t), func(s scene) {
		s.fail()
		s.receipt.Verdict.Mutants = &providers.MutantCounts{Survived: 1}
		s.receipt.Verdict.Failures = []providers.Failure{{Name: "survived", Digest: "m"}}
		s.provider.Advisory, s.Claims, s.OnlyProposes = true, nil, true
	})
	assert.True(t, d.Allowed)
	require.Len(t, d.Findings, 2)
	assert.Equal(t, CodeMutant, d.Findings[0].Code)
	assert.Equal(t, contracts.Notice, d.Findings[1].Level)
}

func TestAStatementHoldsForTheClaimsAsTheyWereWorded(t *testing.T) {
	l := newLedger(ownKey(t))
	l.provider.Adapter, l.provider.Command = contracts.ExternalAdapter, contracts.Command{}
	stated := &receipt.Receipt{
		Binding:     receipt.Binding{Claims: []receipt.Claim{{ID: claim.ID, Digest: claim.Digest}}},
		Attestation: &receipt.Attestation{Person: "someone"},
		Execution:   receipt.Manual, Verdict: providers.Uniform(l.provider, providers.Result{Status: providers.Pass, Strength: contracts.Weak}),
	}
	envelope, err := l.signer.Seal(receipt.Statement{Receipt: stated})
	require.NoError(t, err)
	facts := l.facts("1")
	records := []receipt.Record{{ID: receipt.IDOf(envelope), Envelope: envelope}}
	facts.Providers[0].Evidence = trust.NewKeyring(contracts.Policy{}, l.signer).Examine(l.provider, stated.Content.Key(), records)
	reworded := facts.Claims[0]
	reworded.Digest = "reworded"
	facts.Claims = append(facts.Claims, reworded)
	d := Decide(facts)
	assert.Equal(t, providers.Pass, d.Claims[0].Status)
	assert.Equal(t, providers.Stale, d.Claims[1].Status)
}

package gate

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/host/environment"
	"claude-foundation/providers"
)

// ledger is one provider's records for one content, as runs would leave them.
type ledger struct {
	signer   *trust.Signer
	provider *contracts.Provider
	records  []receipt.Record
	receipts map[receipt.ID]*receipt.Receipt
}

var (
	runKey = receipt.RunKey{Execution: "lint", Footprint: "all", State: "now"}
	claim  = Claim{Claim: contracts.Claim{ID: "clean", Impact: contracts.Low}, Digest: "wording"}
)

func ownKey(t *testing.T) *trust.Signer {
	t.Setenv("HOME", t.TempDir())
	signer, err := trust.OwnOrNew()
	require.NoError(t, err)
	return signer
}

func newLedger(signer *trust.Signer) *ledger {
	return &ledger{signer: signer, receipts: map[receipt.ID]*receipt.Receipt{}, provider: &contracts.Provider{
		Name:      "lint",
		Contract:  &contracts.Contract{},
		Execution: contracts.Execution{Adapter: contracts.CommandAdapter, Command: contracts.Command{Shell: "lint"}},
		Criteria:  contracts.Criteria{Capability: contracts.StaticAnalysis},
	}}
}

func machine(version string) environment.Environment {
	return environment.Environment{OS: "linux", Tools: map[string]string{"lint": version}}
}

func (l *ledger) evidence() trust.Evidence {
	evidence := trust.NewKeyring(contracts.Policy{}, l.signer).Examine(l.provider, runKey.Key(), l.records)
	for i, v := range evidence.Verified {
		evidence.Verified[i] = v.Judged(l.receipts[v.ID()])
	}
	return evidence
}

// run adds a run, and gives its receipt for a test to alter.
func (l *ledger) run(t require.TestingT, status providers.Status, version string, clears []receipt.ID) *receipt.Receipt {
	envelope, err := l.signer.Seal(receipt.Statement{Run: &receipt.Run{Key: runKey, DurationMs: int64(len(l.records))}})
	require.NoError(t, err)
	id := receipt.IDOf(envelope)
	l.records = append(l.records, receipt.Record{ID: id, Envelope: envelope})
	l.receipts[id] = &receipt.Receipt{
		Binding:   receipt.Binding{Environment: machine(version)},
		Execution: receipt.Harness, Clears: clears, StartedAt: today,
		Verdict: providers.Uniform(l.provider, providers.Result{Status: status, Strength: contracts.Partial}),
	}
	return l.receipts[id]
}

func (l *ledger) facts(version string) Facts {
	p := &Provider{Definition: l.provider, Evidence: l.evidence(), Environment: machine(version)}
	needing := claim
	needing.Needs = []Need{{Capability: contracts.StaticAnalysis, Provider: p}}
	return Facts{Claims: []Claim{needing}, Providers: []*Provider{p}, Machine: Machine{OS: "linux", SignsRuns: true}, Now: today}
}

func (l *ledger) decide(version string) Decision { return Decide(l.facts(version)) }

var today = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// The last result that was not an error decides, for each environment, in whatever order the records are read.
func TestTheLatestResultDecidesWithNoClock(t *testing.T) {
	signer := ownKey(t)
	rapid.Check(t, func(t *rapid.T) {
		l, passes := newLedger(signer), map[string]bool{}
		for range rapid.IntRange(0, 6).Draw(t, "steps") {
			version := rapid.SampledFrom([]string{"1", "2"}).Draw(t, "version")
			status := rapid.SampledFrom([]providers.Status{providers.Pass, providers.Fail, providers.Error, providers.Inconclusive, "unheard-of"}).Draw(t, "status")
			l.run(t, status, version, l.evidence().IDs())
			if status != providers.Error {
				passes[version] = status == providers.Pass
			}
		}
		l.records = rapid.Permutation(l.records).Draw(t, "order")
		for _, version := range []string{"1", "2"} {
			d := l.decide(version)
			assert.Equal(t, passes[version], d.Allowed)
			assert.Equal(t, !passes[version], d.Providers[0].Due)
		}
		if len(l.records) > 0 {
			blocked := !l.decide("1").Allowed
			l.records[0].Envelope = slices.Delete(l.records[0].Envelope, 0, 1)
			assert.False(t, blocked && l.decide("1").Allowed, "damage turned a block into a pass")
		}
	})
}

func TestAFailureStandsAgainstAPassThatNeverSawIt(t *testing.T) {
	l := newLedger(ownKey(t))
	l.run(t, providers.Fail, "1", nil)
	l.run(t, providers.Pass, "1", nil)
	assert.Equal(t, providers.Fail, l.decide("1").Claims[0].Status)
}

func TestNothingIsNeverAPass(t *testing.T) {
	assert.False(t, Decide(Facts{}).Allowed)
	assert.False(t, Decide(Facts{Claims: []Claim{claim}}).Allowed)
	assert.True(t, Decide(Facts{OnlyProposes: true}).Allowed)
}

func TestAWaiverHoldsThroughItsLastDay(t *testing.T) {
	w, midnight := contracts.Waiver{Expires: "2030-01-31"}, time.Date(2030, 2, 1, 0, 0, 0, 0, time.UTC)
	assert.False(t, Expired(w, midnight.Add(-time.Second)))
	assert.True(t, Expired(w, midnight))
	assert.True(t, Expired(contracts.Waiver{Expires: "never"}, midnight))
}

func TestSelfReview(t *testing.T) {
	authors := []string{"The Author <author@example.com>"}
	for reviewer, own := range map[string]bool{
		"the  author": true, "AUTHOR@example.com": true, "@author": true, "Other <author@example.com>": true,
		"reviewer": false, "author@example.org": false, "co-author": false,
	} {
		_, got := SelfReview(&receipt.Attestation{Person: reviewer}, "", authors)
		assert.Equal(t, own, got, reviewer)
	}
	who, _ := SelfReview(&receipt.Attestation{Person: "reviewer"}, "author@example.com", authors)
	assert.Equal(t, "author@example.com", who, "the key's holder counts, whatever name is given")
}

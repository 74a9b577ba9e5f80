package trust

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"github.com/secure-systems-lab/go-securesystemslib/signerverifier"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/providers"
)

var unit = &contracts.Provider{
	Name:      "unit",
	Execution: contracts.Execution{Adapter: contracts.TestDiscoveryAdapter},
	Criteria:  contracts.Criteria{Capability: contracts.Test},
}

func run(status providers.Status) *receipt.Run {
	return &receipt.Run{Key: receipt.RunKey{Execution: "unit", Footprint: "all", State: "now"}, Passed: status == providers.Pass}
}

func payloadOf(r *receipt.Run) []byte { return receipt.Statement{Run: r}.Payload() }

func signerOf(t *testing.T, private any) *Signer {
	key, err := ssh.NewSignerFromKey(private)
	require.NoError(t, err)
	return &Signer{key: key}
}

func newKey(t *testing.T) ed25519.PrivateKey {
	_, private, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	return private
}

func sealed(t *testing.T, s *Signer, r *receipt.Run) receipt.Record {
	return sealedStatement(t, s, receipt.Statement{Run: r})
}

func sealedStatement(t *testing.T, s *Signer, statement receipt.Statement) receipt.Record {
	envelope, err := s.Seal(statement)
	require.NoError(t, err)
	return receipt.Record{ID: receipt.IDOf(envelope), Envelope: envelope}
}

func examined(k Keyring, record receipt.Record) Evidence {
	return k.Examine(unit, run("").Key.Key(), []receipt.Record{record})
}

func listing(s *Signer, roles ...contracts.Role) contracts.Policy {
	return contracts.Policy{Trust: []contracts.TrustedKey{{Name: "holder", Key: s.Public(), For: roles}}}
}

func TestAnIndependentDSSEVerifierAcceptsAReceipt(t *testing.T) {
	private := newKey(t)
	var envelope dsse.Envelope
	require.NoError(t, json.Unmarshal(sealed(t, signerOf(t, private), run(providers.Pass)).Envelope, &envelope))

	public := private.Public().(ed25519.PublicKey)
	key, err := signerverifier.NewED25519SignerVerifierFromSSLibKey(&signerverifier.SSLibKey{KeyVal: signerverifier.KeyVal{Public: hex.EncodeToString(public)}})
	require.NoError(t, err)
	verifier, err := dsse.NewEnvelopeVerifier(key)
	require.NoError(t, err)
	accepted, err := verifier.Verify(t.Context(), &envelope)
	require.NoError(t, err)
	assert.Len(t, accepted, 1)

	payload, err := envelope.DecodeB64Payload()
	require.NoError(t, err)
	assert.Contains(t, string(payload), `"_type":"https://in-toto.io/Statement/v1"`)
}

func TestEveryKindOfSSHKeySigns(t *testing.T) {
	rsaKey, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	ecdsaKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	for _, private := range []any{newKey(t), rsaKey, ecdsaKey} {
		signer := signerOf(t, private)
		e := examined(NewKeyring(listing(signer, contracts.RoleRuns), nil), sealed(t, signer, run(providers.Pass)))
		require.Len(t, e.Verified, 1, "%T", private)
		assert.Equal(t, "holder", e.Verified[0].Signer())
	}
}

func TestAReceiptThatShouldNotCountIsRejected(t *testing.T) {
	own, other := signerOf(t, newKey(t)), signerOf(t, newKey(t))
	solo := NewKeyring(contracts.Policy{}, own)

	failed := sealed(t, own, run(providers.Fail))
	encode := base64.StdEncoding.EncodeToString
	edited := bytes.Replace(failed.Envelope, []byte(encode(payloadOf(run(providers.Fail)))), []byte(encode(payloadOf(run(providers.Pass)))), 1)
	require.NotEqual(t, failed.Envelope, edited)
	elsewhere := run(providers.Pass)
	elsewhere.Key.State = "earlier"

	for name, c := range map[string]struct {
		keyring Keyring
		record  receipt.Record
		why     string
		damaged bool
	}{
		"edited":             {solo, receipt.Record{ID: failed.ID, Envelope: edited}, "damaged or was edited", true},
		"edited and renamed": {solo, receipt.Record{ID: receipt.IDOf(edited), Envelope: edited}, "edited after it was signed", true},
		"empty":              {solo, receipt.Record{ID: failed.ID}, "damaged", true},
		"another provider's": {solo, sealed(t, own, elsewhere), "copied from another", true},
		"a stranger's":       {solo, sealed(t, other, run(providers.Pass)), "not trusted here", false},
		"another role's":     {NewKeyring(listing(other, contracts.RoleReview), own), sealed(t, other, run(providers.Pass)), "does not list for runs", false},
	} {
		t.Run(name, func(t *testing.T) {
			e := examined(c.keyring, c.record)
			assert.Empty(t, e.Verified)
			require.Len(t, e.Rejected, 1)
			assert.Contains(t, e.Rejected[0].Why, c.why)
			assert.Equal(t, c.damaged, e.Rejected[0].Damaged)
		})
	}
}

func TestAnOwnRunUnderAnUnlistedKeyIsKeptApart(t *testing.T) {
	own, other := signerOf(t, newKey(t)), signerOf(t, newKey(t))
	e := examined(NewKeyring(listing(other, contracts.RoleRuns), own), sealed(t, own, run(providers.Pass)))
	assert.Empty(t, e.Verified)
	assert.Len(t, e.Unlisted, 1)
}

func TestAPersonsWordIsNoRun(t *testing.T) {
	own, byHand := signerOf(t, newKey(t)), &receipt.Receipt{Execution: receipt.Manual}
	record := sealedStatement(t, own, receipt.Statement{Receipt: byHand})
	e := NewKeyring(contracts.Policy{}, own).Examine(unit, byHand.Content.Key(), []receipt.Record{record})
	assert.Empty(t, e.Verified)
	require.Len(t, e.Rejected, 1)
	assert.Contains(t, e.Rejected[0].Why, "must be run")
}

func TestRacingFirstUsesAgreeOnOneKey(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	keys := make([]string, 8)
	var racers sync.WaitGroup
	for i := range keys {
		racers.Go(func() {
			if signer, err := OwnOrNew(); assert.NoError(t, err) {
				keys[i] = signer.Public()
			}
		})
	}
	racers.Wait()
	for _, key := range keys {
		assert.Equal(t, keys[0], key)
	}
}

func TestSignWithFindsTheKeyInTheAgent(t *testing.T) {
	dir, private := t.TempDir(), newKey(t)
	held := agent.NewKeyring()
	require.NoError(t, held.Add(agent.AddedKey{PrivateKey: private}))
	listener, err := net.Listen("unix", filepath.Join(dir, "a"))
	require.NoError(t, err)
	defer listener.Close()
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			go func() { _ = agent.ServeAgent(held, connection) }()
		}
	}()
	t.Setenv("SSH_AUTH_SOCK", listener.Addr().String())

	write := func(name string, content []byte) string {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
		return filepath.Join(dir, name)
	}
	locked, err := ssh.MarshalPrivateKeyWithPassphrase(private, "", []byte("passphrase"))
	require.NoError(t, err)
	want := signerOf(t, private)
	for _, name := range []string{"agent", write("key.pub", []byte(want.Public()+" comment\n")), write("key", pem.EncodeToMemory(locked))} {
		signer, err := Choose(name)
		require.NoError(t, err, name)
		assert.Len(t, examined(NewKeyring(listing(want, contracts.RoleRuns), nil), sealed(t, signer, run(providers.Pass))).Verified, 1, name)
	}
	_, err = Choose(write("other.pub", []byte(signerOf(t, newKey(t)).Public())))
	assert.ErrorContains(t, err, "does not hold that key")
}

func TestAPacketsOwnCIKeyDoesNotStandInForAPerson(t *testing.T) {
	standing := contracts.Provider{
		Contract: &contracts.Contract{},
		Criteria: contracts.Criteria{Capability: contracts.Acceptance, CI: &contracts.CI{}},
	}
	assert.Equal(t, contracts.RoleRuns, RoleFor(&standing))
	inPacket := standing
	inPacket.Contract = &contracts.Contract{Change: "ship"}
	assert.Equal(t, contracts.RoleAcceptance, RoleFor(&inPacket))
}

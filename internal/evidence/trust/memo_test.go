package trust

import (
	"bytes"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/providers"
)

func keyFromFile(t *testing.T) *Signer {
	block, err := ssh.MarshalPrivateKey(newKey(t), "")
	require.NoError(t, err)
	signer, err := parseSigner("key", pem.EncodeToMemory(block), "")
	require.NoError(t, err)
	return signer
}

// checks runs with the memo at path, and counts the signatures that it had checked.
func checks(path string, own *Signer, from, to int) (count int) {
	memo := NewMemo(path)
	defer memo.Close()
	for i := from; i < to; i++ {
		memo.holds(own, receipt.ID(fmt.Sprint(i)), func() bool { count++; return true })
	}
	return count
}

func TestTheMemoSparesOnlyWhatItsOwnKeyHasChecked(t *testing.T) {
	path, own := filepath.Join(t.TempDir(), "memo"), keyFromFile(t)
	assert.Equal(t, 100, checks(path, own, 0, 100))
	assert.Equal(t, 50, checks(path, own, 50, 150))
	assert.Equal(t, 0, checks(path, own, 0, 150))
	assert.Equal(t, 150, checks(path, keyFromFile(t), 0, 150), "another key's marks")
	assert.Equal(t, 150, checks(path, nil, 0, 150), "no key")

	assert.Equal(t, maxMarks, checks(path, own, 1000, 1000+maxMarks))
	assert.Equal(t, 0, checks(path, own, 1000, 1000+maxMarks), "the latest stay")
	assert.Equal(t, 1, checks(path, own, 0, 1), "the earlier go")

	require.NoError(t, os.Truncate(path, 1000))
	assert.Equal(t, 10, checks(path, own, 1000, 1010), "a torn file")
}

func TestARememberedSignatureIsJudgedLikeAnyOther(t *testing.T) {
	own, memo := keyFromFile(t), NewMemo(filepath.Join(t.TempDir(), "memo"))
	solo := NewKeyring(contracts.Policy{}, own).Remembering(memo)
	failed := sealed(t, own, run(providers.Fail))
	require.Len(t, examined(solo, failed).Verified, 1)

	encode := base64.StdEncoding.EncodeToString
	edited := bytes.Replace(failed.Envelope, []byte(encode(payloadOf(run(providers.Fail)))), []byte(encode(payloadOf(run(providers.Pass)))), 1)
	for range 2 {
		assert.Empty(t, examined(solo, receipt.Record{ID: failed.ID, Envelope: edited}).Verified)
		assert.Empty(t, examined(solo, receipt.Record{ID: receipt.IDOf(edited), Envelope: edited}).Verified)
	}
	revoked := NewKeyring(listing(keyFromFile(t), contracts.RoleRuns), own).Remembering(memo)
	assert.Empty(t, examined(revoked, failed).Verified)
}

func TestAMarkVouchesForNoMoreThanItsKeyMaySign(t *testing.T) {
	own, other := keyFromFile(t), keyFromFile(t)
	forged := sealed(t, own, run(providers.Pass))
	fingerprint := func(s *Signer) []byte { return []byte(ssh.FingerprintSHA256(s.key.PublicKey())) }
	forged.Envelope = bytes.Replace(forged.Envelope, fingerprint(own), fingerprint(other), 1)
	forged.ID = receipt.IDOf(forged.Envelope)
	memo := NewMemo(filepath.Join(t.TempDir(), "memo"))
	memo.Sealed(own, forged.Envelope)

	review := &contracts.Provider{Name: "unit", Criteria: contracts.Criteria{Capability: contracts.Review}}
	for p, ownRole := range map[*contracts.Provider]contracts.Role{unit: contracts.RoleWaivers, review: contracts.RoleRuns} {
		policy := contracts.Policy{Trust: append(listing(other, Roles...).Trust, listing(own, ownRole).Trust...)}
		e := NewKeyring(policy, own).Remembering(memo).Examine(p, run("").Key.Key(), []receipt.Record{forged})
		assert.Empty(t, e.Verified, p.Capability)
	}
}

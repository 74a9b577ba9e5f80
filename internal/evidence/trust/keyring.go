// Package trust signs runs, receipts and waivers, and says whose signatures count.
// Only this package can make a [Verified] receipt, and the gate takes no other.
package trust

import (
	"slices"

	"golang.org/x/crypto/ssh"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
)

// Keyring is the keys that a policy lists or, where it lists none, the user's own.
type Keyring struct {
	listed  bool
	holders []holder
	own     *Signer
	memo    *Memo
}

type holder struct {
	name        string
	key         ssh.PublicKey
	fingerprint string
	roles       []contracts.Role
}

// Roles lists what a key can be trusted with.
var Roles = []contracts.Role{contracts.RoleRuns, contracts.RoleReview, contracts.RoleAcceptance, contracts.RoleWaivers}

// NewKeyring applies a policy. own may be nil.
func NewKeyring(policy contracts.Policy, own *Signer) Keyring {
	k := Keyring{listed: len(policy.Trust) > 0, own: own}
	add := func(name string, key ssh.PublicKey, roles []contracts.Role) {
		k.holders = append(k.holders, holder{name, key, ssh.FingerprintSHA256(key), roles})
	}
	if !k.listed && own != nil {
		add("", own.key.PublicKey(), Roles)
	}
	for _, entry := range policy.Trust {
		if key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(entry.Key)); err == nil {
			add(entry.Name, key, entry.For)
		}
	}
	return k
}

// Remembering is the keyring with a memo of the signatures that it has checked. Whoever
// holds the user's key can write one, so it serves only for runs, and only if that key may sign them.
func (k Keyring) Remembering(memo *Memo) Keyring {
	if _, trusted := k.Trusts(k.own, contracts.RoleRuns); trusted {
		k.memo = memo
	}
	return k
}

func (k Keyring) memoFor(role contracts.Role) *Memo {
	if role != contracts.RoleRuns {
		return nil
	}
	return k.memo
}

// Listed reports whether the policy names the keys to trust.
func (k Keyring) Listed() bool { return k.listed }

// Trusts reports whether what this signer signs in this role would count, and
// under which name. A nil signer stands for a key that is yet to be made.
func (k Keyring) Trusts(signer *Signer, role contracts.Role) (name string, trusted bool) {
	if signer == nil {
		return "", !k.listed
	}
	h, trusted := k.find(ssh.FingerprintSHA256(signer.key.PublicKey()), role)
	return h.name, trusted
}

// find gives the key's holder, if it has one, and whether it may act in the role.
func (k Keyring) find(fingerprint string, role contracts.Role) (found holder, may bool) {
	for _, h := range k.holders {
		if h.fingerprint == fingerprint {
			found = h
			if slices.Contains(h.roles, role) {
				return h, true
			}
		}
	}
	return found, false
}

// RoleFor is what a key must be trusted with to vouch for a provider.
func RoleFor(p *contracts.Provider) contracts.Role {
	switch {
	case p.Capability == contracts.Review:
		return contracts.RoleReview
	case p.Capability == contracts.Acceptance && p.Contract.Change != "":
		// No ratchet guards a packet's wiring, so a CI key that it names cannot stand in for a person.
		return contracts.RoleAcceptance
	case p.Capability.Entry().Rule == contracts.RuleAttested && p.CI == nil:
		return contracts.RoleAcceptance
	}
	return contracts.RoleRuns
}

const waiverType = "application/vnd.claude-foundation.waiver+json"

// SignWaiver fills in the waiver's signature.
func (s *Signer) SignWaiver(w contracts.Waiver) (contracts.Waiver, error) {
	var err error
	w.Signature, err = s.sign(waiverType, waiverPayload(w))
	return w, err
}

// Honours reports whether a waiver is signed as the policy asks.
func (k Keyring) Honours(w contracts.Waiver) bool {
	return !k.listed || slices.ContainsFunc(k.holders, func(h holder) bool {
		return slices.Contains(h.roles, contracts.RoleWaivers) && verifies(h.key, waiverType, waiverPayload(w), w.Signature)
	})
}

func waiverPayload(w contracts.Waiver) []byte {
	w.Signature = ""
	return receipt.Encode(w)
}

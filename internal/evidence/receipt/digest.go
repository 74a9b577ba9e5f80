package receipt

import (
	"crypto/sha256"
	"encoding/hex"

	"claude-foundation/contracts"
)

// Digest is a SHA-256 in hex.
type Digest string

// Key is what the store finds records by: the digest of a [Content] or, for runs, the path of a [RunKey].
type Key Digest

// ID is the digest of a signed receipt's bytes.
type ID Digest

// Short is enough of the digest for a person to tell it from others.
func (d Digest) Short() string { return string(d[:min(len(d), 12)]) }

// Short is enough of the id for a person to tell it from others.
func (id ID) Short() string { return Digest(id).Short() }

// IDOf names a signed receipt.
func IDOf(envelope []byte) ID { return ID(hash(envelope)) }

// Sum digests values by their JSON form. The scheme names what they are, so
// that equal values of different kinds never share a digest.
func Sum(scheme string, values ...any) Digest {
	return hash(append([]byte(scheme+"\n"), Encode(values)...))
}

// ClaimDigest pins what a claim promises, under its contract's invariants.
func ClaimDigest(claim contracts.Claim, invariants []string) Digest {
	if len(invariants) == 0 {
		return Sum("claim/1", claim)
	}
	return Sum("claim/1", claim, invariants)
}

func hash(data []byte) Digest {
	sum := sha256.Sum256(data)
	return Digest(hex.EncodeToString(sum[:]))
}

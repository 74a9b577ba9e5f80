package environment

import (
	"crypto/rand"
	"errors"
	"path/filepath"
	"strings"

	"claude-foundation/internal/files/atomicfile"
	"claude-foundation/internal/problem"
)

// privateDigest lets this user, and nobody else, recognise a value. A salt is not enough:
// whoever has the receipt has the salt, and can try one short value after another.
// The digest starts with the id of its key.
func (h *Host) privateDigest(salt, name, value string) (string, error) {
	key, err := h.digestKey()
	if err != nil {
		return "", problem.Errorf("cannot keep the key that hides %s in receipts: %w", name, err).
			WithNext("set HOME to a folder that you can write to")
	}
	return salted(key, "id", "")[:8] + ":" + salted(key+salt, name, value), nil
}

// keysDiffer reports whether both digests are set, and were made with different keys.
func keysDiffer(a, b string) bool {
	keyOf := func(digest string) string { return digest[:strings.Index(digest, ":")+1] }
	return a != "" && b != "" && keyOf(a) != keyOf(b)
}

// loadDigestKey makes the user's key on first use. CI, whose home folder does not last, uses its signing key.
func (h *Host) loadDigestKey() (string, error) {
	if key := h.inherited[SigningKeyVariable]; key != "" {
		return key, nil
	}
	if h.inherited.home() == "" {
		return "", errors.New("there is no home folder")
	}
	file := filepath.Join(h.inherited.home(), ".config", "claude-foundation", "digest-key")
	key, err := atomicfile.Read(file)
	if err != nil || len(key) > 0 {
		return string(key), err
	}
	err = atomicfile.Update(file, 0o600, func(existing []byte) ([]byte, error) {
		key = existing
		if len(key) == 0 {
			key = []byte(rand.Text())
		}
		return key, nil
	})
	return string(key), err
}

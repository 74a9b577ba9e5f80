//go:build unix

package e2e

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func storedReceipts(s sandbox) []string {
	names, err := filepath.Glob(s.path(".git/claude-foundation/receipts/*/*/*"))
	require.NoError(s.t, err)
	return names
}

func requireWholeReceipt(t *testing.T, name string) {
	content, err := os.ReadFile(name)
	require.NoError(t, err)
	require.Equal(t, fmt.Sprintf("%x.json", sha256.Sum256(content)), filepath.Base(name))
}

// jinxable is a suite that fails while $HOME/jinx exists, which nothing binds.
var jinxable = map[string]string{"suite.sh": "test -e \"$HOME/jinx\" && exit 1\n" + defaultProject["suite.sh"]}

var damages = map[string]func(*rand.Rand, []byte) []byte{
	"emptied":   func(*rand.Rand, []byte) []byte { return nil },
	"truncated": func(r *rand.Rand, data []byte) []byte { return data[:r.IntN(len(data))] },
	"zeroed":    func(_ *rand.Rand, data []byte) []byte { return make([]byte, len(data)) },
	"one bit": func(r *rand.Rand, data []byte) []byte {
		data[r.IntN(len(data))] ^= 1 << r.IntN(8)
		return data
	},
}

// TestDamage spoils half of the files of the store, the caches and the separate checkout at a time.
func TestDamage(t *testing.T) {
	t.Parallel()
	for name, damage := range damages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(dial(t, "SEED", 1)), 0))
			s := newSandbox(t, jinxable)
			spoil := func() {
				for file := range strings.Lines(s.sh(`find .git/claude-foundation "$HOME"/.cache/claude-foundation "$HOME"/Library -type f -size +0 2>/dev/null || true`)) {
					if file = strings.TrimSpace(file); !filepath.IsAbs(file) {
						file = s.path(file)
					}
					if data, err := os.ReadFile(file); err == nil && random.IntN(2) == 0 {
						require.NoError(t, os.Chmod(file, 0o600))
						require.NoError(t, os.WriteFile(file, damage(random, data), 0o600))
					}
				}
			}
			for round := range dial(t, "DAMAGES", 1) {
				s.sh(fmt.Sprintf("echo %d >app.txt; git commit -qam Work", round))
				hash := s.cf(0, "hash")
				s.cf(0, "prove", "--commit", "HEAD")
				s.write("../home/jinx", "")
				s.cf(1, "prove", "--force")
				require.NoError(t, os.Remove(s.path("../home/jinx")))

				spoil()
				require.Equal(t, hash, s.cf(0, "hash"))
				s.cf(1, "land", "check") // The older pass must not come back.
				s.cf(0, "evidence", "show")
				spoil()
				s.cf(0, "prove", "--commit", "HEAD")
				s.cf(0, "land", "check")
				spoil()
				s.cf(0, "gc")
				s.cf(0, "prove")
			}
		})
	}
}

func TestPassFromBeforeDamageIsNotShared(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, jinxable)
	s.sh("git clone -q --bare . ../remote.git; git remote add origin ../remote.git; git clone -q ../remote.git ../peer")
	s.cf(0, "prove", "--commit", "HEAD")
	pass := storedReceipts(s)[0]
	s.sh(`touch "$HOME/jinx"; claude-foundation prove --commit HEAD --force || rm "$HOME/jinx"`)
	for _, name := range storedReceipts(s) {
		if name != pass {
			require.NoError(t, os.Truncate(name, 10))
		}
	}
	const share = "claude-foundation evidence push; cd ../peer; claude-foundation evidence fetch"
	s.sh(share)
	s.at("../peer").cf(1, "land", "check")
	s.sh("claude-foundation prove --commit HEAD; " + share)
	s.at("../peer").cf(0, "land", "check")
}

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

// storedRuns lists the files of the store's runs, without their parts.
func storedRuns(s sandbox) []string {
	return inRunsFolder(s, "*.json")
}

func inRunsFolder(s sandbox, pattern string) []string {
	names, err := filepath.Glob(s.path(".git/claude-foundation/receipts/runs/*/*/*/" + pattern))
	require.NoError(s.t, err)
	return names
}

func requireWholeRun(t *testing.T, name string) {
	content, err := os.ReadFile(name)
	require.NoError(t, err)
	require.Equal(t, fmt.Sprintf("%x.json", sha256.Sum256(content)), filepath.Base(name))
}

// jinxable is a suite that fails while $HOME/jinx exists, which nothing binds. It then stops
// before it has read app.txt, so the failure has another footprint than the pass.
var jinxable = map[string]string{"suite.sh": "test -e \"$HOME/jinx\" && exit 1\n" + defaultProject["suite.sh"]}

// largeSuite is jinxable too. Its list of tests and its footprint are too large to lie inside a run.
var largeSuite = map[string]string{"suite.sh": `i=0
while test $((i += 1)) -le 300; do test -e "an-absent-file-$i"; echo "ok $i - one of many tests, number $i"; done
test -e "$HOME/jinx" && exit 1
read -r word <app.txt
echo 1..300
`}

var damages = map[string]func(*rand.Rand, []byte) []byte{
	"emptied":   func(*rand.Rand, []byte) []byte { return nil },
	"truncated": func(r *rand.Rand, data []byte) []byte { return data[:r.IntN(len(data))] },
	"zeroed":    func(_ *rand.Rand, data []byte) []byte { return make([]byte, len(data)) },
	"one bit": func(r *rand.Rand, data []byte) []byte {
		data[r.IntN(len(data))] ^= 1 << r.IntN(8)
		return data
	},
}

// TestDamage spoils half of the files of the store, the caches and the checkout at a time.
func TestDamage(t *testing.T) {
	t.Parallel()
	for name, damage := range damages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(dial(t, "SEED", 1)), 0))
			s := newSandbox(t, largeSuite)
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

// Each file that a verdict is read from is lost in turn, with and without what was remembered of it.
func TestLostFileBringsNoPassBack(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, largeSuite)
	s.cf(0, "prove")
	s.sh(`touch "$HOME/jinx"; claude-foundation prove --force || rm "$HOME/jinx"`)
	parts := inRunsFolder(s, "*.part")
	require.GreaterOrEqual(t, len(parts), 2)
	const derived = ".git/claude-foundation/cache/derived"
	for _, name := range append(storedRuns(s), parts...) {
		content, err := os.ReadFile(name)
		require.NoError(t, err)
		require.NoError(t, os.Truncate(name, 10))
		s.cf(1, "land", "check")
		require.NoError(t, os.Remove(s.path(derived)))
		s.cf(1, "land", "check")
		require.NoError(t, os.WriteFile(name, content, 0o600))
		s.cf(1, "land", "check")
	}
	s.cf(0, "prove")
}

func TestPassFromBeforeDamageIsNotShared(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, jinxable)
	s.sh("git clone -q --bare . ../remote.git; git remote add origin ../remote.git; git clone -q ../remote.git ../peer")
	s.cf(0, "prove")
	pass := storedRuns(s)[0]
	s.sh(`touch "$HOME/jinx"; claude-foundation prove --force || rm "$HOME/jinx"`)
	for _, name := range storedRuns(s) {
		if name != pass {
			require.NoError(t, os.Truncate(name, 10))
		}
	}
	const share = "claude-foundation evidence push; cd ../peer; claude-foundation evidence fetch"
	s.sh(share)
	s.at("../peer").cf(1, "land", "check")
	s.sh("claude-foundation prove; " + share)
	s.at("../peer").cf(0, "land", "check")
}

//go:build unix

package e2e

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const racers = 16

var runsOrWaits = regexp.MustCompile(`: running|waiting for (another proof|another run of the same content|resource db)`)

// race starts a proof in each of sixteen linked worktrees, and collects over and over until they have ended.
// Providers are held back until every proof either runs one or has said that it waits.
func race(s sandbox, contents int) {
	s.sh(fmt.Sprintf(`for i in $(seq 0 %d); do git worktree add -q ../tree$i; echo content$((i %% %d)) >../tree$i/app.txt; done`, racers-1, contents))
	collector := s.start("sh", "-ec", `until test -e "$HOME/done"; do claude-foundation gc; done`)
	var proofs []*launched
	for i := range racers {
		proofs = append(proofs, s.at(fmt.Sprint("../tree", i)).start("sh", "-c", fmt.Sprintf(`exec claude-foundation prove 2>"$HOME/said%d"`, i)))
	}
	defer func() {
		s.write("../home/go", "")
		for i, proof := range proofs {
			assert.Zero(s.t, proof.finish(), proof.said()+s.read(fmt.Sprint("../home/said", i)))
		}
		s.write("../home/done", "")
		require.Zero(s.t, collector.finish(), collector.said())
	}()
	s.await("each proof runs or waits", func() bool {
		for i := range racers {
			said := s.read(fmt.Sprint("../home/said", i))
			if !runsOrWaits.MatchString(said) {
				return false
			}
		}
		return true
	})
}

const heldSuite = `cat app.txt >>"$HOME/runs"
until test -e "$HOME/go"; do sleep 0.1; done
printf '1..1\nok 1 - works\n'
`

func TestRaceRunsEachContentOnce(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, map[string]string{"suite.sh": heldSuite})
	race(s, 2)
	assert.Equal(t, []string{"content0", "content1"}, s.takeRuns())
	assert.Len(t, storedRuns(s), 2)
}

func TestRaceSharesNoResource(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, map[string]string{
		"suite.sh":       heldSuite,
		"execution.yaml": "version: 1\nproviders:\n  test:\n    command: mkdir \"$HOME/db\"; sh suite.sh; rmdir \"$HOME/db\"\n    resources: [db]\n",
	})
	race(s, racers)
	assert.Len(t, s.takeRuns(), racers)
}

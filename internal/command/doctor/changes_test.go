package doctor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/internal/command/check"
	"claude-foundation/internal/dev/gittest"
)

func claims(n int) string {
	var text strings.Builder
	text.WriteString("claims:\n")
	for i := range n {
		fmt.Fprintf(&text, "  - {id: c%d, scenario: It works, impact: low, capabilities: [test]}\n", i)
	}
	return text.String()
}

// work counts the allocations that listing and validating take, with so many packets and standing claims.
func work(t *testing.T, size int) float64 {
	repo := gittest.New(t)
	repo.Write("evidence.yaml", claims(size))
	repo.Write("execution.yaml", "providers: {test: {command: git --version}}\n")
	for i := range size {
		repo.Write(fmt.Sprintf("openspec/changes/p%d/evidence.yaml", i), claims(1))
	}
	p, err := check.Open(repo.Dir)
	require.NoError(t, err)
	defer p.Close()
	s, err := p.Subject("", "")
	require.NoError(t, err)
	return testing.AllocsPerRun(1, func() {
		changes, err := Changes(t.Context(), p, s)
		require.NoError(t, err)
		require.Len(t, changes, size)
		require.Equal(t, Blocked, changes[0].State)
		_, err = Validate(p, s, "")
		require.NoError(t, err)
	})
}

func TestPacketsAndStandingClaimsDoNotMultiply(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	assert.Less(t, work(t, 160)/work(t, 20), 10.0, "eight times the input")
}

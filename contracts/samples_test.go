package contracts

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/internal/dev/sampletest"
)

func TestChangeLoopPacketsLoadUnedited(t *testing.T) {
	samples := sampletest.Dir(t)
	files, err := filepath.Glob(filepath.Join(samples, "packets", "*", EvidenceFile))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		id := filepath.Base(filepath.Dir(file))
		t.Run(id, func(t *testing.T) {
			c, findings := Load(os.DirFS(samples), "packets/"+id, id, &Contract{})
			assert.NotEmpty(t, c.Serving(c.Claims[0], Discovery))
			if id != "expose-seeded-review-assurance-waivers" {
				assert.Empty(t, findings)
				return
			}
			require.Len(t, findings, 1)
			assert.Contains(t, findings[0].Message, "minimumTests")
			assert.Equal(t, `did you mean "minimum"?`, findings[0].Next)
		})
	}
}

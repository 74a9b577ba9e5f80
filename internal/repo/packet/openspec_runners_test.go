//go:build runners

package packet

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
)

func TestOpenSpecArchivesExactlyTheValidDeltas(t *testing.T) {
	for _, c := range deltaCases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			root := t.TempDir()
			require.NoError(t, os.CopyFS(root, c.files()))
			archive := exec.Command(filepath.Join(os.Getenv("FOUNDATION_NODE_MODULES"), ".bin", "openspec"), "archive", "--yes", "demo")
			archive.Dir = root
			archive.Env = append(os.Environ(), "HOME="+t.TempDir(), "OPENSPEC_TELEMETRY=0", "OPENSPEC_NO_UPDATE_CHECK=1")
			out, _ := archive.CombinedOutput()
			archived, err := Archived(os.DirFS(root))
			require.NoError(t, err)

			p, _ := Load(c.files(), RefOf(dir), nil)
			assert.Equal(t, len(archived) == 1, !Validate(c.files(), p).Has(contracts.Error), "%s", out)
		})
	}
}

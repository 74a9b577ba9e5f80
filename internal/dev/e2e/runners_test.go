//go:build runners

package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
)

// TestRunners runs testdata/runners, with the tools that `make test-runners` installs.
func TestRunners(t *testing.T) {
	// A script has a home folder of its own, in which rustup would find no toolchain.
	home, _ := os.UserHomeDir()
	runScripts(t, "runners", "RUSTUP_HOME="+cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup")))
}

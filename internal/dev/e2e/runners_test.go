//go:build runners

package e2e

import "testing"

// TestRunners runs testdata/runners, with the tools that `make test-runners` installs.
func TestRunners(t *testing.T) { runScripts(t, "runners") }

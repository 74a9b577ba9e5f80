//go:build runners

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

// TestOldJavaScriptRunners runs testdata/runners/javascript with old runners, on the installed Node.
func TestOldJavaScriptRunners(t *testing.T) {
	runScripts(t, "runners/javascript", "FOUNDATION_NODE_MODULES="+inTools(t, "old/node_modules"))
}

// TestNewestJavaScriptRunners runs the same scripts with the newest runners, on the newest Node.
func TestNewestJavaScriptRunners(t *testing.T) { runWithNewest(t, "runners/javascript") }

// TestNewestJavaScriptFeatures runs the scripts that need what the old runners lack.
func TestNewestJavaScriptFeatures(t *testing.T) { runWithNewest(t, "runners/javascript/newest") }

func runWithNewest(t *testing.T, folder string) {
	t.Helper()
	path := inTools(t, "newest-node/bin") + string(os.PathListSeparator) + filepath.Dir(binary)
	path += string(os.PathListSeparator) + os.Getenv("PATH")
	runScripts(t, folder, "FOUNDATION_NODE_MODULES="+inTools(t, "newest/node_modules"), "PATH="+path)
}

func inTools(t *testing.T, path string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join(projectRoot, ".tools", path))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

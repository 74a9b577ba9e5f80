//go:build runners && unix

package e2e

import (
	"encoding/json"
	"image"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestReportInChromium needs chromium and node on PATH, and axe-core and playwright-core
// in FOUNDATION_NODE_MODULES. It keeps its screenshots in FOUNDATION_SCREENSHOTS, if that is set.
func TestReportInChromium(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	require.NoError(t, err)
	modules := os.Getenv("FOUNDATION_NODE_MODULES")
	require.NotEmpty(t, modules, "FOUNDATION_NODE_MODULES is not set; make test-runners sets it")
	dir := t.TempDir()
	fixture, err := txtar.ParseFile(filepath.Join(projectRoot, "testdata", "report.txtar"))
	require.NoError(t, err)
	require.NoError(t, txtar.Write(fixture, dir))
	writeGradient(t, filepath.Join(dir, "shot.png"))
	env, err := userEnvironment(t.TempDir())
	require.NoError(t, err)
	env = append(env, "NODE_PATH="+modules)
	run := func(argv ...string) []byte {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Env, cmd.Stderr = dir, env, t.Output()
		out, err := cmd.Output()
		require.NoError(t, err, string(out))
		return out
	}
	run("sh", "-e", "write.sh")

	var views []struct {
		Name, Verdict, Background, Text  string
		Violations, Complaints, Requests []string
		Sections, Unreached              []string
		Images, Passes                   int
		Overflows, Toggles               bool
	}
	require.NoError(t, json.Unmarshal(run("node", "look.cjs", chromium, os.Getenv("FOUNDATION_SCREENSHOTS")), &views))
	require.Len(t, views, 4)
	for _, view := range views {
		assert.Empty(t, view.Violations, view.Name)
		assert.Positive(t, view.Passes, view.Name)
		assert.Empty(t, view.Complaints, view.Name)
		assert.Empty(t, view.Requests, view.Name)
		assert.Empty(t, view.Unreached, view.Name)
		assert.False(t, view.Overflows, view.Name)
		assert.True(t, view.Toggles, view.Name)
	}
	light, dark, allowed := views[0], views[1], views[3]
	assert.Equal(t, "Blocked", light.Verdict)
	assert.Equal(t, "Allowed", allowed.Verdict)
	assert.Equal(t, []string{"blocks", "contracts", "waivers", "negatives", "claims", "chain", "receipts"}, light.Sections)
	assert.NotEqual(t, light.Background, dark.Background)
	assert.Equal(t, 1, light.Images)
	assert.Contains(t, light.Text, "expected <b>200</b> & got 500")
}

func writeGradient(t *testing.T, path string) {
	picture := image.NewRGBA(image.Rect(0, 0, 480, 160))
	for i := range 480 * 160 {
		picture.Set(i%480, i/480, color.RGBA{uint8(i % 480 / 2), uint8(i / 480), 200, 255})
	}
	file, err := os.Create(path)
	require.NoError(t, err)
	defer file.Close()
	require.NoError(t, png.Encode(file, picture))
}

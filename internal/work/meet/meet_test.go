//go:build unix

package meet_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/internal/work/meet"
	"claude-foundation/providers/runner"
)

// machine has a go and no other runner, and gives the environment of a command on it.
func machine(t testing.TB) []string {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	programs := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(programs, "go"), nil, 0o700))
	return []string{"PATH=" + programs}
}

func prepare(t *testing.T, env []string) (meet.Meeting, runner.Env) {
	meeting, err := new(meet.Homes).Prepare(filepath.Join(t.TempDir(), "scratch"), env)
	require.NoError(t, err)
	return meeting, runner.ParseEnv(meeting.Env)
}

func TestWrappersKeepTheirPathAndAreMadeAgainIfLost(t *testing.T) {
	env := machine(t)
	_, first := prepare(t, env)
	wrappers := filepath.SplitList(first["PATH"])[0]
	require.NoError(t, os.Remove(filepath.Join(wrappers, "go")))

	_, second := prepare(t, env)
	assert.Equal(t, first["PATH"], second["PATH"])
	assert.NotEqual(t, first[runner.FolderVariable], second[runner.FolderVariable])
	assert.FileExists(t, filepath.Join(wrappers, "go"))
	assert.NoFileExists(t, filepath.Join(wrappers, "cargo"), "a script may ask whether cargo is installed")
}

func TestAUserWithNoCacheFolderStillGetsWrappers(t *testing.T) {
	env := machine(t)
	t.Setenv("HOME", "")
	_, variables := prepare(t, env)
	assert.FileExists(t, filepath.Join(filepath.SplitList(variables["PATH"])[0], "go"))
}

func TestReportsAreReadWithSecretsMasked(t *testing.T) {
	meeting, variables := prepare(t, machine(t))
	path := filepath.Join(variables[runner.FolderVariable], "go.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(`{"message":"token open-sesame refused"}`), 0o600))

	file, err := meeting.Reports("open-sesame")[0].Open()
	require.NoError(t, err)
	text, err := io.ReadAll(file)
	require.NoError(t, err)
	assert.Contains(t, string(text), "refused")
	assert.NotContains(t, string(text), "sesame")
}

func BenchmarkPrepare(b *testing.B) {
	scratch := filepath.Join(b.TempDir(), "scratch")
	machine(b)
	for b.Loop() {
		_, err := new(meet.Homes).Prepare(scratch, os.Environ())
		require.NoError(b, err)
	}
}

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func addByte(content []byte) ([]byte, error) { return append(content, 'x'), nil }

func TestUpdatesAtTheSameMomentAreAllKept(t *testing.T) {
	name := filepath.Join(t.TempDir(), "new", "file")
	require.NoError(t, Update(name, 0o755, addByte))
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(name, link))

	var writers sync.WaitGroup
	for range 10 {
		for _, path := range []string{name, link} {
			writers.Go(func() { assert.NoError(t, Update(path, 0o600, addByte)) })
		}
	}
	writers.Wait()

	info, err := os.Stat(name)
	require.NoError(t, err)
	assert.EqualValues(t, 21, info.Size())
	assert.Equal(t, fs.FileMode(0o755), info.Mode().Perm())
	entries, _ := os.ReadDir(filepath.Dir(name))
	assert.Len(t, entries, 1, "no lock or draft is left")
}

func TestAnEditorsSaveIsKept(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	err := Update(name, 0o644, func([]byte) ([]byte, error) {
		return []byte("ours"), os.WriteFile(name, []byte("theirs"), 0o644)
	})
	require.ErrorContains(t, err, "edited in the meantime")
	content, _ := Read(name)
	assert.Equal(t, "theirs", string(content))
}

func TestAFailedEditWritesNothing(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	refused := errors.New("refused")
	require.ErrorIs(t, Update(name, 0o644, func([]byte) ([]byte, error) { return []byte("half"), refused }), refused)
	assert.NoFileExists(t, name)
}

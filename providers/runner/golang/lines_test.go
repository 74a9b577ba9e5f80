package golang

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/providers/runner"
)

// Otherwise go would compile that package again, and all that import it.
func TestWatchingAPackageLeavesTheTextOfAnotherAsItIs(t *testing.T) {
	packages, err := ReadPackages([]byte(`{"ImportPath": "m/a", "Name": "lib", "Dir": "/m/a", "Match": ["./..."], "GoFiles": ["lib.go"]}
{"ImportPath": "m/b", "Name": "lib", "Dir": "/m/b", "Match": ["./..."], "GoFiles": ["lib.go"]}`))
	require.NoError(t, err)
	list, err := NewList(packages, ParseTest([]string{"test", "./..."}, ""))
	require.NoError(t, err)
	first, second := filepath.Join("/m/a", "lib.go"), filepath.Join("/m/b", "lib.go")
	overlay := func(files ...string) map[string][]byte {
		watch := runner.Watch{Files: map[string]runner.Marks{}}
		for _, file := range files {
			watch.Files[file] = runner.Marks(strings.Repeat(string(runner.NotLoaded), strings.Count(libSource, "\n")))
		}
		read := func(string) []byte { return []byte(libSource) }
		return list.Watch(watch, func(folder string) string { return folder }, read, read).Overlay
	}
	alone := overlay(second)
	require.Contains(t, string(alone[second]), "_foundationRan")
	assert.Subset(t, overlay(first, second), alone)
}

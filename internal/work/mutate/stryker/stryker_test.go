package stryker

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/internal/repo/diff"
	"claude-foundation/internal/work/mutate/mutant"
	"claude-foundation/providers/report"
)

// TestMain plays Stryker: each start moves the next prepared report into place.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "run" {
		os.Exit(m.Run())
	}
	waiting, _ := filepath.Glob("report*")
	if len(waiting) == 0 || os.Rename(waiting[0], "stryker.json") != nil {
		os.Exit(1)
	}
}

const source = "é = a < b;\nconsole.log(a + b);\n"

// reportOf has a mutant for each status: the first two of the comparison, and then one of the sum.
func reportOf(t *testing.T, statuses string) []byte {
	places := []struct {
		line, from, to int
		replacement    string
	}{{1, 5, 10, "a <= b"}, {1, 5, 10, "a >= b"}, {2, 13, 18, "a - b"}}
	var file report.StrykerFile
	for i, status := range strings.Fields(statuses) {
		m := report.StrykerMutant{Mutator: "EqualityOperator", Replacement: places[i].replacement, Status: status}
		m.Location.Start = report.StrykerPosition{Line: places[i].line, Column: places[i].from}
		m.Location.End = report.StrykerPosition{Line: places[i].line, Column: places[i].to}
		file.Mutants = append(file.Mutants, m)
	}
	encoded, err := json.Marshal(report.StrykerReport{Files: map[string]report.StrykerFile{"a.ts": file}})
	require.NoError(t, err)
	return encoded
}

func TestAKillHasToRepeatAndLoggingIsLeftOut(t *testing.T) {
	root := t.TempDir()
	t.Chdir(root)
	self, err := os.Executable()
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll("node_modules/.bin", 0o700))
	require.NoError(t, os.Symlink(self, "node_modules/.bin/stryker"))
	require.NoError(t, os.WriteFile("a.ts", []byte(source), 0o600))
	require.NoError(t, os.WriteFile("report1", reportOf(t, "Killed Killed Survived"), 0o600))
	require.NoError(t, os.WriteFile("report2", reportOf(t, "Survived Timeout"), 0o600))

	files := []mutant.File{{Path: "a.ts", Lines: diff.Ranges{{First: 1, Last: 2}}}}
	mutants, err := Run(mutant.Request{Root: root, Scratch: root, Files: files}, io.Discard)
	require.NoError(t, err)
	fates := map[string]mutant.Fate{}
	for _, m := range mutants {
		_, after := m.Diff()
		fates[after] = m.Fate
	}
	assert.Equal(t, map[string]mutant.Fate{"é = a <= b;": mutant.Survived, "é = a >= b;": mutant.Killed}, fates)
}

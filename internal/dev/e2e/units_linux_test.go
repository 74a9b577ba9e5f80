//go:build runners

package e2e

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"
)

// Two clones of one project get the same random edits. One reuses units. The other runs everything, unobserved
// and from the sources as they are. They must agree. FOUNDATION_PROJECT may name the folder of any Go module.
func TestUnitsAgreeWithFullRuns(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(uint64(dial(t, "SEED", 1)), 0))
	project := unitsProject(t)
	reusing, whole := cloneForUnits(t, project, ""), cloneForUnits(t, project, "    cleanCheckout: false\n")
	first := proveUnits(reusing)
	require.Equal(t, "pass", first.Status, "the project's tests must pass at the start")
	require.Equal(t, proveUnits(whole).Tests, first.Tests)

	edits, ran, reused, failed := dial(t, "EDITS", 4), 0, 0, 0
	fullRuns := map[string]unitsAnswer{}
	for done := 0; done < edits; {
		kind := editKinds[random.IntN(len(editKinds))]
		changes := kind.make(editor{random, reusing, strings.Split(reusing.git("ls-files", "-co"), "\n")})
		if len(changes) == 0 {
			continue
		}
		done++
		applyAll(changes, reusing, whole)
		content := whole.sh("git add -A && git write-tree")
		if _, known := fullRuns[content]; !known {
			fullRuns[content] = proveUnits(whole)
		}
		got, want := proveUnits(reusing), fullRuns[content]
		about := []any{"edit %d, %s:\n%s", done, kind.name, reusing.sh("git status --short; git diff")}
		require.Equal(t, want.Status, got.Status, about...)
		// Where a package does not build, a full run counts no test of those that import it.
		if !want.hasBuildFailure() {
			require.Equal(t, want.Tests, got.Tests, about...)
			require.ElementsMatch(t, want.Failures, got.Failures, about...)
		}
		ran, reused = ran+got.Units.Ran, reused+got.Units.Reused
		if got.Status != "pass" {
			failed++
		}
		t.Logf("%d %s: %s, %d units ran, %d reused", done, kind.name, got.Status, got.Units.Ran, got.Units.Reused)
		// Some edits stay for the next, and others are taken back.
		if random.IntN(4) != 0 && (got.Status != "pass" || random.IntN(2) == 0) {
			for _, clone := range []sandbox{reusing, whole} {
				clone.sh("git reset -q --hard && git clean -qfd")
			}
		}
	}
	t.Logf("%d edits to %d distinct contents, of which %d did not pass; %d units ran, and %d were reused",
		edits, len(fullRuns), failed, ran, reused)
	require.Positive(t, reused, "no edit let a unit be reused, so nothing was tested")
}

func unitsProject(t *testing.T) string {
	if folder := os.Getenv("FOUNDATION_PROJECT"); folder != "" {
		return folder
	}
	archive, err := txtar.ParseFile(filepath.Join(projectRoot, "testdata", "units", "project.txtar"))
	require.NoError(t, err)
	folder := t.TempDir()
	require.NoError(t, txtar.Write(archive, folder))
	return folder
}

func cloneForUnits(t *testing.T, project, moreKeys string) sandbox {
	s := newSandbox(t, nil)
	s.expect(0, "cp", "-R", "--no-preserve=ownership", project, s.path("../project"))
	s.sh("chmod -R u+w ../project; rm -rf ../project/.git ../project/evidence.yaml; cp -R ../project/. .")
	const command = "go test -timeout=20s ./..." // An edit may make a test hang.
	s.write("execution.yaml", "version: 1\nproviders:\n  unit:\n    capability: test\n    command: "+command+"\n    minimum: 1\n"+moreKeys)
	s.sh("git add -A && git commit -qm Project")
	return s
}

// unitsAnswer is the part of a provider's JSON that is compared.
type unitsAnswer struct {
	Status   string
	Tests    struct{ Passed, Failed, Skipped int }
	Failures []struct{ Name string }
	Units    struct{ Ran, Reused int }
}

func (a unitsAnswer) hasBuildFailure() bool {
	for _, failure := range a.Failures {
		if strings.HasSuffix(failure.Name, " does not build") {
			return true
		}
	}
	return false
}

func proveUnits(s sandbox) unitsAnswer {
	l := s.start(s.tool, "prove", "--json")
	l.finish()
	var decision struct{ Providers []unitsAnswer }
	require.NoError(s.t, json.Unmarshal(l.stdout.Bytes(), &decision), l.said())
	require.Len(s.t, decision.Providers, 1, l.said())
	return decision.Providers[0]
}

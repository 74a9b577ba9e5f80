//go:build faults && unix

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// plantedFault replaces one piece of the source, in the build alone.
type plantedFault struct{ name, file, sound, faulty string }

var plantedFaults = []plantedFault{
	{"ctime is not looked at", "files/stamp/stamp_unix.go", "st.Ctim.Nano()", "0"},
	{"the executable bit is dropped", "repo/tree/list.go", "disk&0o100 != 0", "false"},
	{"variables are not compared", "host/environment/environment.go", "changed(recorded.Variables, now.Variables)", "changed(nil, nil)"},
	{"the command is not bound", "work/plan/bind.go", "receipt.Encode(provider)", "nil"},
	{"inputs do not narrow", "work/plan/inputs.go", "contracts.SplitInputs(rootInputs(provider))", "nil, nil"},
	{"a review is bound to no edit", "work/plan/bind.go", "nothing.With(p.Workspace, changed)", "nothing, nil"},
	{"an older pass overrules a failure", "decide/gate/standing.go", "pass.clears[earlier.ReceiptID] && !unequal", "!unequal"},
	{"a reworded claim keeps its pass", "decide/gate/standing.go", `e.claims[claim.Digest] == ""`, "false"},
	{"a work tree's run counts as clean", "decide/gate/standing.go", "f.facts.Mode.Clean && r.Location == receipt.Worktree", "false"},
	{"a waiver outlives its wording", "decide/gate/waiver.go", "case w.Digest != digest(w):", "case false:"},
	{"what is fresh runs again", "decide/gate/decide.go", "s.Blocks() && !s.settled", "!s.settled"},
	{"a work tree's run is shared", "work/share/file.go", "r.Location == receipt.Checkout", "true"},
	{"land proves the branch, not the merge", "command/land/land.go", "l.judge(ctx, merged.commit, at.onto)", "l.judge(ctx, l.head, at.onto)"},
}

// TestModelCatchesFaults shows that the model test can fail.
func TestModelCatchesFaults(t *testing.T) {
	const mostEpisodes = 100
	observes := hasObserver(t)
	for _, fault := range plantedFaults {
		t.Run(fault.name, func(t *testing.T) {
			t.Parallel()
			tool := fault.build(t)
			for seed := 1; seed <= mostEpisodes; seed++ {
				if err := newEpisode(t, tool, seed, observes).play(episodeSteps); err != nil {
					require.NoError(t, newEpisode(t, binary, seed, observes).play(episodeSteps), "the sound tool must pass the same steps")
					first, _, _ := strings.Cut(err.Error(), "\n")
					t.Logf("caught with seed %d, at %s", seed, first)
					return
				}
			}
			t.Fatalf("not caught in %d steps", mostEpisodes*episodeSteps)
		})
	}
}

func (f plantedFault) build(t *testing.T) string {
	file, err := filepath.Abs(filepath.Join(projectRoot, "internal", f.file))
	require.NoError(t, err)
	source, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Equal(t, 1, strings.Count(string(source), f.sound), "%s has changed: plant this fault anew", f.file)

	s := sandbox{t: t, dir: t.TempDir()}
	s.write("faulty.go", strings.Replace(string(source), f.sound, f.faulty, 1))
	overlay, _ := json.Marshal(map[string]map[string]string{"Replace": {file: s.path("faulty.go")}})
	s.write("overlay.json", string(overlay))
	cmd := exec.Command("go", "build", "-overlay", s.path("overlay.json"), "-o", s.path("claude-foundation"), "./cmd/claude-foundation")
	cmd.Dir = projectRoot
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, string(out))
	return s.path("claude-foundation")
}

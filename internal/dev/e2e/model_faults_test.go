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
	// Files and the environment
	{"ctime is not looked at", "files/stamp/stamp_unix.go", "st.Ctim.Nano()", "0"},
	{"the executable bit is dropped", "repo/tree/list.go", "disk&0o100 != 0", "false"},
	{"variables are not compared", "host/environment/environment.go",
		"changed(recorded.Variables, now.Variables)", "changed(nil, nil)"},
	{"the command is not bound", "work/plan/bind.go", "receipt.Encode(job.execution())", "receipt.Encode(provider.Name)"},
	{"inputs do not narrow", "work/plan/inputs.go", "contracts.SplitInputs(rootInputs(provider))", "nil, nil"},

	// Footprints
	{"a listing binds nothing", "repo/footprint/footprint.go", "Folders: trace.Listed,", ""},
	{"an absent file binds nothing", "repo/footprint/footprint.go", "trace.Read, trace.Asked,", "trace.Read,"},
	{"a remembered state serves every tree", "evidence/lookup/lookup.go", "q.Tree.ID().String(), q.Workspace", "q.Workspace"},
	{"a whole run binds only what it read", "evidence/lookup/lookup.go", `paths.Whole != ""`, "false"},
	{"incremental is not heeded", "work/run/footprint.go", "p.Incremental != nil && !*p.Incremental", "false"},
	{"every run binds everything", "work/run/footprint.go", "case a.job.InWorkTree:", "case true:"},

	// Units
	{"a unit is reused whatever it read", "work/run/units_offer.go", "return !holds[id]", "return false"},
	{"a unit's failure is forgotten", "work/run/units_offer.go", "!slices.Contains(unit.Clears, failure)", "false"},
	{"a reused unit does not bind the run", "work/run/footprint.go", ", c.reusedFootprints()...)", ")"},
	{"no unit is reused", "work/run/units_offer.go", "a.Force || a.task.Whole", "true || a.task.Whole"},

	// Decisions
	{"an older pass overrules a failure", "decide/gate/assess.go", "!pass.clears[doubt.ReceiptID]", "false"},
	{"a higher floor runs again", "decide/gate/decide.go", "s.Blocks() && !s.final", "s.Blocks()"},
	{"a review is bound to no edit", "work/plan/review.go", "nothing.With(p.Workspace, changed)", "nothing, nil"},
	{"a review is bound to no contract", "decide/gate/assess.go", "len(unseen) > 0", "len(unseen) < 0"},
	{"a waiver outlives its wording", "decide/gate/waiver.go", "case w.Digest != digest(w):", "case false:"},
	{"a work tree's run is shared", "work/share/outgoing.go", "!sealed.InWorkTree()", "true"},

	// The target and the hook
	{"land proves the branch, not the merge", "command/land/land.go",
		"l.judge(ctx, merged.commit, at.onto)", "l.judge(ctx, l.head, at.onto)"},
	{"a rename of the target goes unnoticed", "repo/target/default.go",
		`!mayBeRenamed(repo, guess, branchIn(refs, remote, "main"))`, "true"},
	{"a push is compared with itself", "repo/target/baseline.go", "Tip: old, Base: old", "Tip: old, Base: commit"},
	{"a displaced hook stays displaced", "command/hook/mend.go",
		"func isDisplaced(repo *git.Repo) bool {", "func isDisplaced(repo *git.Repo) bool { return false }\nfunc _(repo *git.Repo) bool {"},
}

// TestModelCatchesFaults shows that the model test can fail.
func TestModelCatchesFaults(t *testing.T) {
	const mostEpisodes = 100
	observes := hasObserver(t)
	if !observes {
		t.Skip("there is no observer here, and some of the faults are in footprints")
	}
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

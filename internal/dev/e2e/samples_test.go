package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/internal/dev/gittest"
	"claude-foundation/internal/dev/sampletest"
	"claude-foundation/internal/repo/packet"
)

// Packets that Change Loop and its users wrote go through the binary unedited.
func TestSamplePackets(t *testing.T) {
	samples := sampletest.Dir(t)
	t.Parallel()
	type answer struct {
		exit     int
		findings []string
	}
	misspelt := answer{2, []string{"misspelt-key execution.yaml:14"}}
	unclean := map[string]map[string]answer{
		"expose-seeded-review-assurance-waivers": {"validate": misspelt, "audit": misspelt},
		"dag-cycle-diagnostics":                  {"validate": {0, []string{"no-deltas .openspec.yaml:0"}}},
		"copy-root-read-refresh": {"audit": {1, []string{
			"scenario-without-claim spec.md:9", "scenario-without-claim spec.md:14", "scenario-without-claim spec.md:19",
		}}},
	}
	env, err := userEnvironment(t.TempDir())
	require.NoError(t, err)
	packets, err := filepath.Glob(filepath.Join(samples, "packets", "*", contracts.EvidenceFile))
	require.NoError(t, err)
	require.NotEmpty(t, packets)

	for _, evidence := range packets {
		id := filepath.Base(filepath.Dir(evidence))
		repo := projectWithSample(t, filepath.Dir(evidence))
		for _, command := range []string{"validate", "audit"} {
			cmd := exec.Command(binary, "change", command, id, "--json")
			cmd.Dir, cmd.Env = repo.Dir, env
			out, _ := cmd.Output()
			var printed struct {
				Findings []struct {
					Code, Path string
					Line       int
				}
			}
			require.NoError(t, json.Unmarshal(out, &printed), "%s %s: %s", command, id, out)
			got := answer{exit: cmd.ProcessState.ExitCode()}
			for _, f := range printed.Findings {
				got.findings = append(got.findings, fmt.Sprintf("%s %s:%d", f.Code, filepath.Base(f.Path), f.Line))
			}
			assert.Equal(t, unclean[id][command], got, "%s %s: %s", command, id, out)
		}
	}
}

// projectWithSample adds an empty file for each input, since a sample comes without its project's code.
func projectWithSample(t *testing.T, sample string) *gittest.Repo {
	repo, id := gittest.New(t), filepath.Base(sample)
	require.NoError(t, os.CopyFS(repo.Path("openspec/changes/"+id), os.DirFS(sample)))
	loaded, _ := packet.Load(os.DirFS(filepath.Dir(sample)), packet.RefOf(id), nil)
	for _, p := range loaded.Contract.Providers {
		for _, input := range p.Inputs {
			repo.Write(input, "")
		}
	}
	return repo
}

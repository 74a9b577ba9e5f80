//go:build runners

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"
)

func TestWorkflowPassesActionlint(t *testing.T) {
	for _, platform := range []string{"github", "github --matrix"} {
		t.Run(platform, func(t *testing.T) {
			p := newPipeline(t, platform, oneProvider)
			out, err := exec.Command("actionlint", filepath.Join(p.author, gitHubFile)).CombinedOutput()
			require.NoError(t, err, "%s", out)
		})
	}
}

// Each of these packages carries the platform's published schema.
func TestJobsFitThePlatformsSchemas(t *testing.T) {
	for platform, check := range map[string]string{
		"github":          "action-validator " + gitHubFile,
		"github --matrix": "action-validator " + gitHubFile,
		"gitlab":          "gitlab-ci-local --list-all --variable CI_PIPELINE_SOURCE=merge_request_event | grep claude-foundation-gate",
	} {
		t.Run(platform, func(t *testing.T) {
			p := newPipeline(t, platform, oneProvider)
			check = "PATH='" + inTools(t, "newest-node/bin") + "':$PATH; " + check
			p.asAuthor("git add .; git commit -qm Start; " + check)
			p.asAuthor("sed -i -e 's/runs-on:/runs-at:/' -e 's/action: verify/action: guess/' .git[hl]*/{,*/}*.yml || true")
			require.Error(t, bash(p.author, p.authorEnv, check), "the schema is not checked")
		})
	}
}

func TestGitLabInstallsATagOfTheTool(t *testing.T) {
	p := newPipeline(t, "gitlab", oneProvider)
	var file struct {
		Install struct{ Script []string } `yaml:"claude-foundation-install"`
	}
	require.NoError(t, yaml.Unmarshal(p.read(gitLabFile), &file))
	env := append(os.Environ(), "CLAUDE_FOUNDATION_SOURCE="+taggedCopy(t), "CLAUDE_FOUNDATION_VERSION=v9.9.9")
	env = append(env, "CI_PROJECT_DIR="+p.author, "TMPDIR="+t.TempDir())
	require.NoError(t, bash(p.author, env, file.Install.Script[0]+`
		test "$(.claude-foundation-bin/claude-foundation --version)" = "claude-foundation version v9.9.9"`))
}

// taggedCopy is the address of a copy of this project, with the tag v9.9.9.
func taggedCopy(t *testing.T) string {
	dir := t.TempDir()
	script := `git clone -q --bare . "$COPY"; git -C "$COPY" update-ref refs/tags/v9.9.9 HEAD`
	require.NoError(t, bash(projectRoot, append(os.Environ(), "COPY="+dir), script))
	return "file://" + dir
}

func TestWorkflowInstallsATagOfTheTool(t *testing.T) {
	p := newPipeline(t, "github --matrix", oneProvider)
	var install []string
	for _, job := range p.Jobs {
		for _, step := range job.Steps {
			if step.ID == "install" {
				install = append(install, step.Run)
			}
		}
	}
	require.Equal(t, []string{install[0], install[0], install[0]}, install)

	temp := t.TempDir()
	env := append(os.Environ(), "TOOL_SOURCE="+taggedCopy(t), "RUNNER_TEMP="+temp, "GITHUB_PATH="+filepath.Join(temp, "path"))
	require.ErrorContains(t, bash(p.author, env, install[0]), "TOOL_VERSION: set CLAUDE_FOUNDATION_VERSION")
	require.NoError(t, bash(p.author, append(env, "TOOL_VERSION=v9.9.9"), install[0]+`
		test "$("$(cat "$GITHUB_PATH")/claude-foundation" --version)" = "claude-foundation version v9.9.9"`))
}

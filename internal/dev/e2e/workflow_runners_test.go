//go:build runners

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWorkflowPassesActionlint(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("actionlint", workflowFile).CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func TestWorkflowInstallsATagOfTheTool(t *testing.T) {
	p := newPipeline(t, "")
	var install []string
	for _, job := range p.Jobs {
		for _, step := range job.Steps {
			if step.ID == "install" {
				install = append(install, step.Run)
			}
		}
	}
	require.Equal(t, []string{install[0], install[0], install[0]}, install)

	source, temp := t.TempDir(), t.TempDir()
	env := append(os.Environ(), "TOOL_SOURCE=file://"+source, "RUNNER_TEMP="+temp, "GITHUB_PATH="+filepath.Join(temp, "path"))
	require.NoError(t, bash(projectRoot, env, `git clone -q --bare . "${TOOL_SOURCE#file://}"; git -C "${TOOL_SOURCE#file://}" update-ref refs/tags/v9.9.9 HEAD`))
	require.ErrorContains(t, bash(p.author, env, install[0]), "TOOL_VERSION: set CLAUDE_FOUNDATION_VERSION")
	require.NoError(t, bash(p.author, append(env, "TOOL_VERSION=v9.9.9"), install[0]+`
		test "$("$(cat "$GITHUB_PATH")/claude-foundation" --version)" = "claude-foundation version v9.9.9"`))
}

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"gopkg.in/yaml.v3"

	"claude-foundation/internal/command/prove"
)

const workflowFile = projectRoot + "/docs/examples/github-actions.yml"

// pipeline plays the example workflow's own steps, each job in a new clone with a new home.
type pipeline struct {
	*testing.T
	remote, author, key string
	authorEnv           []string
	Jobs                map[string]struct {
		Steps []struct {
			ID, Run string
			Env     map[string]string
		}
	}
}

func newPipeline(t *testing.T, execution string) *pipeline {
	t.Parallel()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the workflow's steps need bash")
	}
	p := &pipeline{T: t, remote: t.TempDir(), author: t.TempDir()}
	workflow, err := os.ReadFile(workflowFile)
	require.NoError(t, err)
	var parsed struct{ Jobs yaml.Node }
	require.NoError(t, yaml.Unmarshal(workflow, &parsed))
	require.NoError(t, parsed.Jobs.Decode(&p.Jobs))
	home := t.TempDir()
	p.authorEnv, err = userEnvironment(home)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(p.author, "execution.yaml"), []byte("version: 1\nproviders:\n"+execution), 0o644))
	p.asAuthor(`echo 'claims: [{id: sound, scenario: It is sound, impact: low, capabilities: [static-analysis]}]' >evidence.yaml
		git init -q --bare "$REMOTE"; git init -q; git remote add origin "$REMOTE"; claude-foundation evidence trust --add`)
	key, err := os.ReadFile(filepath.Join(home, ".config", "claude-foundation", "signing-key"))
	require.NoError(t, err)
	p.key = string(key)
	return p
}

func bash(dir string, env []string, script string) error {
	cmd := exec.Command("bash", "-eo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = dir, env
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", script, err, out)
	}
	return nil
}

func (p *pipeline) asAuthor(script string) {
	require.NoError(p, bash(p.author, append(p.authorEnv, "REMOTE="+p.remote), script))
}

// run plays one job on the branch "work", and gives its outputs.
func (p *pipeline) run(job, provider string) (string, error) {
	dir, home := p.TempDir(), p.TempDir()
	env, err := userEnvironment(home)
	if err != nil {
		return "", err
	}
	outputs := filepath.Join(home, "outputs")
	env = append(env, "BASE=origin/main", "GITHUB_OUTPUT="+outputs, "REMOTE="+p.remote)
	expand := strings.NewReplacer("${{ matrix.provider }}", provider, "${{ secrets.CLAUDE_FOUNDATION_KEY }}", p.key).Replace
	failure := bash(dir, env, `git clone -q "$REMOTE" .; git switch -q --detach origin/work`)
	for _, step := range p.Jobs[job].Steps {
		if step.Run == "" || step.ID == "install" {
			continue
		}
		stepEnv := slices.Clone(env)
		for name, value := range step.Env {
			stepEnv = append(stepEnv, name+"="+expand(value))
		}
		if err := bash(dir, stepEnv, step.Run); failure == nil {
			failure = err
		}
	}
	written, _ := os.ReadFile(outputs)
	return string(written), failure
}

// plan gives the value of --provider for each job of the matrix.
func (p *pipeline) plan() (jobs []string) {
	outputs, err := p.run("plan", "")
	require.NoError(p, err)
	var matrix prove.Matrix
	require.NoError(p, json.Unmarshal([]byte(strings.TrimPrefix(outputs, "matrix=")), &matrix))
	for _, group := range matrix.Include {
		jobs = append(jobs, group.Provider)
	}
	return jobs
}

func (p *pipeline) prove(jobs ...string) error {
	var running errgroup.Group
	for _, provider := range jobs {
		running.Go(func() error {
			_, err := p.run("prove", provider)
			return err
		})
	}
	return running.Wait()
}

func (p *pipeline) gate() error {
	_, err := p.run("gate", "")
	return err
}

func TestWorkflowProvesAcrossClones(t *testing.T) {
	p := newPipeline(t, `
  build: {capability: static-analysis, command: cp a built, inputs: [a], writes: [built]}
  use: {capability: static-analysis, command: test -f built, inputs: [a], dependsOn: [build]}
  lint: {capability: static-analysis, command: grep -q good b, inputs: [b], runsOn: {}}
`)
	p.asAuthor(`echo a >a; echo good >b; git add .; git commit -qm Start; git push -q origin main main:work`)
	require.Error(t, p.gate())
	jobs := p.plan()
	require.ElementsMatch(t, []string{"build,use", "lint"}, jobs)
	require.NoError(t, p.prove(jobs...))
	require.NoError(t, p.gate())
	require.Empty(t, p.plan())

	p.asAuthor(`echo bad >b; git commit -qam Break; git push -q origin main:work`)
	require.Equal(t, []string{"lint"}, p.plan())
	require.Error(t, p.prove("lint"))
	require.ErrorContains(t, p.gate(), "fail")
}

func TestWorkflowPlansOneJobOfTwoHundred(t *testing.T) {
	var execution strings.Builder
	for n := range 200 {
		fmt.Fprintf(&execution, "  p%d: {capability: static-analysis, command: test -s part%[1]d, inputs: [part%[1]d]}\n", n)
	}
	p := newPipeline(t, execution.String())
	p.asAuthor(`for n in {0..199}; do echo $n >part$n; done; git add .; git commit -qm Start; git push -q origin main main:work`)
	jobs := p.plan()
	require.Len(t, jobs, 200)
	require.NoError(t, p.prove(strings.Join(jobs, ",")))
	p.asAuthor(`echo edited >part137; git commit -qam Edit; git push -q origin main:work`)
	require.Equal(t, []string{"p137"}, p.plan())
}

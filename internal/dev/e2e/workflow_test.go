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

const (
	gitHubFile = ".github/workflows/claude-foundation.yml"
	gitLabFile = ".gitlab/claude-foundation.yml"
)

// pipeline plays the steps that "ci" wrote, each job in a new clone with a new home.
type pipeline struct {
	*testing.T
	remote, author, secret string
	authorEnv              []string
	Jobs                   map[string]struct {
		Steps []struct {
			ID, Run, If string
			Env         map[string]string
		}
	}
}

// newPipeline makes a project with these providers, and sets it up with these arguments to "ci".
func newPipeline(t *testing.T, platform, execution string) *pipeline {
	t.Parallel()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the workflow's steps need bash")
	}
	p := &pipeline{T: t, remote: t.TempDir(), author: t.TempDir()}
	var err error
	p.authorEnv, err = userEnvironment(t.TempDir())
	require.NoError(t, err)
	contract := []byte("version: 1\nproviders:\n" + execution)
	require.NoError(t, os.WriteFile(filepath.Join(p.author, "execution.yaml"), contract, 0o644))
	p.asAuthor(`echo 'claims: [{id: sound, scenario: It is sound, impact: low, capabilities: [static-analysis]}]' >evidence.yaml
		git init -q --bare "$REMOTE"; git init -q; git remote add origin "$REMOTE"; claude-foundation ci ` + platform)
	p.secret = string(p.read(".git/claude-foundation-ci-key"))
	if strings.HasPrefix(platform, "github") {
		var parsed struct{ Jobs yaml.Node }
		require.NoError(t, yaml.Unmarshal(p.read(gitHubFile), &parsed))
		require.NoError(t, parsed.Jobs.Decode(&p.Jobs))
	}
	return p
}

func (p *pipeline) read(file string) []byte {
	content, err := os.ReadFile(filepath.Join(p.author, file))
	require.NoError(p, err)
	return content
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

// run plays one job of GitHub's on the merge of the branch "work", and gives its outputs and summary.
func (p *pipeline) run(job, provider string) (string, error) {
	dir, home := p.TempDir(), p.TempDir()
	env, err := userEnvironment(home)
	if err != nil {
		return "", err
	}
	outputs := filepath.Join(home, "outputs")
	env = append(env, "BASE=origin/main", "GITHUB_OUTPUT="+outputs, "REMOTE="+p.remote)
	env = append(env, "GITHUB_STEP_SUMMARY="+outputs)
	expand := strings.NewReplacer("${{ matrix.provider }}", provider, "${{ secrets.CLAUDE_FOUNDATION_KEY }}", p.secret).Replace
	failure := bash(dir, env, `git clone -q "$REMOTE" .; git switch -q --detach origin/main; git merge -q --no-ff --no-edit origin/work`)
	for _, step := range p.Jobs[job].Steps {
		if step.Run == "" || step.ID == "install" || failure != nil && step.If == "" {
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
	p := newPipeline(t, "github --matrix", `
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
	p := newPipeline(t, "github --matrix", execution.String())
	p.asAuthor(`for n in {0..199}; do echo $n >part$n; done; git add .; git commit -qm Start; git push -q origin main main:work`)
	jobs := p.plan()
	require.Len(t, jobs, 200)
	require.NoError(t, p.prove(strings.Join(jobs, ",")))
	p.asAuthor(`echo edited >part137; git commit -qam Edit; git push -q origin main:work`)
	require.Equal(t, []string{"p137"}, p.plan())
}

// runOnGitLab plays the gate's job on the branch "work". GitLab checks out the branch, and not its merge.
func (p *pipeline) runOnGitLab() error {
	var file struct {
		Gate struct {
			Script []string
			After  []string `yaml:"after_script"`
		} `yaml:"claude-foundation-gate"`
	}
	require.NoError(p, yaml.Unmarshal(p.read(gitLabFile), &file))
	require.NotEmpty(p, file.Gate.Script)
	dir := p.TempDir()
	env, err := userEnvironment(p.TempDir())
	require.NoError(p, err)
	env = append(env, "REMOTE="+p.remote, "CI_PROJECT_DIR="+dir, "CI_DEFAULT_BRANCH=main")
	env = append(env, "CLAUDE_FOUNDATION_KEY_BASE64="+p.secret)
	require.NoError(p, bash(dir, env, `git init -q; git remote add origin "$REMOTE"
		git fetch -q origin +refs/heads/work:refs/remotes/origin/work; git switch -q --detach origin/work`))
	failure := bash(dir, env, strings.Join(file.Gate.Script, "\n"))
	require.NoError(p, bash(dir, env, strings.Join(file.Gate.After, "\n")))
	return failure
}

const oneProvider = "  lint: {capability: static-analysis, command: grep -q good a && grep -q good b}\n"

func TestWhatCIProvedLands(t *testing.T) {
	for platform, job := range map[string]func(*pipeline) error{"github": (*pipeline).gate, "gitlab": (*pipeline).runOnGitLab} {
		t.Run(platform, func(t *testing.T) {
			p := newPipeline(t, platform, oneProvider)
			// The target moves on, so only a proof of the merge lets the branch land.
			p.asAuthor(`echo good | tee a >b; git add .; git commit -qm Start; git branch work
				echo 'good too' >b; git commit -qam Other; git push -q origin main
				git switch -q work; echo bad >a; git commit -qam Break; git push -q origin work`)
			require.ErrorContains(t, job(p), "fail  lint")
			p.asAuthor(`(claude-foundation land --push || true) | grep '^fail  lint'`)

			p.asAuthor(`echo 'good again' >a; git commit -qam Mend; git push -q origin work`)
			p.asAuthor(`if claude-foundation land --push; then exit 1; fi`)
			require.NoError(t, job(p))
			p.asAuthor(`claude-foundation land --push`)
		})
	}
}

func TestAJobWithoutTheSecretDoesNotPass(t *testing.T) {
	p := newPipeline(t, "github", oneProvider)
	p.asAuthor(`echo good | tee a >b; git add .; git commit -qm Start; git push -q origin main main:work`)
	p.secret = ""
	require.ErrorContains(t, p.gate(), "awaits a run by a key that policy.trust lists")
}

func TestTheExampleIsWhatTheCommandWrites(t *testing.T) {
	example, err := os.ReadFile(projectRoot + "/docs/examples/github-actions.yml")
	require.NoError(t, err)
	written := newPipeline(t, "github", oneProvider).read(gitHubFile)
	require.Equal(t, string(written), strings.ReplaceAll(string(example), "\r\n", "\n"))
}

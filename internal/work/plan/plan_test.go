package plan_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/internal/dev/gittest"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/plan"
)

const (
	claims = "claims:\n  - {id: works, scenario: It works, impact: low, capabilities: [test, review]}\n"
	wiring = `providers:
  build: {capability: deployment, command: make}
  unit: {capability: test, command: sh suite.sh, dependsOn: [build], inputs: [src], minimum: 1}
`
)

// project is a repository with a base, whose work tree can be edited and planned.
type project struct {
	*gittest.Repo
	t *testing.T
}

func newProject(t *testing.T) project {
	p := project{gittest.New(t), t}
	p.edit(map[string]string{"evidence.yaml": claims, "execution.yaml": wiring, "src/a": "1", "suite.sh": "", "README": ""})
	p.Git("add", "-A")
	p.Git("commit", "-qm", "Base")
	p.edit(map[string]string{"src/a": "2"})
	return p
}

func (p project) edit(files map[string]string) {
	for name, content := range files {
		file := filepath.Join(p.Dir, name)
		require.NoError(p.t, os.MkdirAll(filepath.Dir(file), 0o755))
		require.NoError(p.t, os.WriteFile(file, []byte(content), 0o644))
	}
}

func (p project) plan() *plan.Plan {
	trees := tree.NewLoader(p.Open())
	p.t.Cleanup(func() { _ = trees.Close() })
	work, err := trees.Work()
	require.NoError(p.t, err)
	base, err := trees.Commit(p.Git("rev-parse", "HEAD"))
	require.NoError(p.t, err)
	root, mistakes := contracts.Load(work.Tree, ".", "", nil)
	require.False(p.t, mistakes.Has(contracts.Error), mistakes)
	planned, err := plan.New(plan.Request{Tree: work.Tree, Base: base, Policy: root.Policy, Judged: []*contracts.Contract{root}})
	require.NoError(p.t, err)
	return planned
}

// binding is what a plan binds: the unit tests' execution and files, and the review's patch and documents.
type binding struct{ execution, files, patch, documents string }

func (p project) binding() (b binding) {
	planned := p.plan()
	for _, job := range planned.Jobs {
		switch job.Label() {
		case "unit":
			b.execution, b.files = string(job.Key), job.Inputs.Hash()
		case "review":
			b.patch = string(job.Key)
		}
	}
	documents, err := planned.Documents()
	require.NoError(p.t, err)
	b.documents = fmt.Sprint(documents)
	return b
}

func TestWhatAnEditUnbinds(t *testing.T) {
	rewired := func(old, now string) map[string]string {
		return map[string]string{"execution.yaml": strings.Replace(wiring, old, now, 1)}
	}
	for name, c := range map[string]struct {
		edit map[string]string
		want string
	}{
		"an input":               {map[string]string{"src/b": ""}, "files patch"},
		"the command's script":   {map[string]string{"suite.sh": "true"}, "files patch"},
		"a manifest":             {map[string]string{"package.json": "{}"}, "files patch"},
		"a file outside inputs":  {map[string]string{"README": "Hello"}, "patch"},
		"a spec":                 {map[string]string{"openspec/specs/a/spec.md": "# A"}, "documents"},
		"a claim":                {map[string]string{"evidence.yaml": strings.Replace(claims, "It works", "It is so", 1)}, "documents"},
		"the floor":              {rewired("minimum: 1", "minimum: 2"), "documents"},
		"the required tests":     {rewired("minimum: 1", "cases: {works: [a]}"), "documents"},
		"a resource":             {rewired("minimum: 1", "resources: [db]"), "documents"},
		"a default, spelt out":   {rewired("minimum: 1", "cleanCheckout: true"), "documents"},
		"the command":            {rewired("sh suite.sh", "sh -e suite.sh"), "execution documents"},
		"a variable":             {rewired("minimum: 1", "env: {A: b}"), "execution documents"},
		"where it runs":          {rewired("minimum: 1", "cleanCheckout: false"), "execution documents"},
		"a dependency's command": {rewired("make", "make all"), "execution documents"},
		"setup":                  {rewired("providers:", "setup: make deps\nproviders:"), "execution documents"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			was := p.binding()
			p.edit(c.edit)
			is := p.binding()
			var unbound []string
			for part, same := range map[string]bool{
				"execution": was.execution == is.execution, "files": was.files == is.files,
				"patch": was.patch == is.patch, "documents": was.documents == is.documents,
			} {
				if !same {
					unbound = append(unbound, part)
				}
			}
			assert.ElementsMatch(t, strings.Fields(c.want), unbound)
		})
	}
}

func TestTickingAndArchivingNeedNoNewReview(t *testing.T) {
	p := newProject(t)
	p.edit(map[string]string{"openspec/changes/more/tasks.md": "- [ ] Do it\n"})
	reviewed := p.binding()

	require.NoError(t, os.RemoveAll(filepath.Join(p.Dir, "openspec")))
	const archived = "openspec/changes/archive/2030-01-01-more/"
	p.edit(map[string]string{archived + "tasks.md": "- [x] Do it\n", archived + "receipts.md": "", "openspec/specs/a/spec.md": "# A"})
	assert.Equal(t, reviewed, p.binding())

	p.edit(map[string]string{archived + "tasks.md": "- [x] Do less\n"})
	assert.NotEqual(t, reviewed, p.binding())
}

func TestWorkThatHasLandedNeedsNoReview(t *testing.T) {
	p := newProject(t)
	assert.NotEmpty(t, p.binding().patch)
	p.Git("checkout", ".")
	assert.Empty(t, p.binding().patch)
}

func TestClaimsThatNeedTheSameJobsAreOneGroup(t *testing.T) {
	p := newProject(t)
	p.edit(map[string]string{
		"evidence.yaml": claims + "  - {id: same, scenario: S, impact: low, capabilities: [test, review]}\n" +
			"  - {id: named, scenario: N, impact: low, capabilities: [test, review]}\n",
		"execution.yaml": wiring + "  extra: {capability: test, command: sh extra.sh, claims: [named]}\n",
	})
	planned := p.plan()
	assert.Equal(t, planned.Claims[0].Group, planned.Claims[1].Group)
	assert.NotEqual(t, planned.Claims[0].Group, planned.Claims[2].Group)
	served := map[string]int{}
	for _, job := range planned.Jobs {
		served[job.Label()] = len(job.Served.Claims)
	}
	assert.Equal(t, map[string]int{"build": 0, "unit": 3, "extra": 1, "review": 3}, served)
}

package scaffold

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/audit"
	"claude-foundation/internal/repo/packet"
)

const demo = packet.Folder + "/demo/"

func project(t *testing.T, pairs ...string) string {
	t.Helper()
	root := t.TempDir()
	for i := 0; i < len(pairs); i += 2 {
		write(t, root, pairs[i], pairs[i+1])
	}
	return root
}

func write(t *testing.T, root, name, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(onDisk(root, name)), 0o777))
	require.NoError(t, os.WriteFile(onDisk(root, name), []byte(content), 0o666))
}

func snapshot(t *testing.T, root string) map[string]string {
	t.Helper()
	files, fsys := map[string]string{}, os.DirFS(root)
	require.NoError(t, fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(fsys, name)
		files[name] = string(content)
		return err
	}))
	return files
}

func loadDemo(t *testing.T, root string) *packet.Packet {
	t.Helper()
	p, findings := packet.Load(os.DirFS(root), packet.RefOf(demo), nil)
	require.Empty(t, findings)
	return p
}

func TestNewIsAValidProposal(t *testing.T) {
	root := project(t)
	w, err := New(root, "demo")
	require.NoError(t, err)
	p, before := loadDemo(t, root), snapshot(t, root)
	assert.Len(t, before, len(w.Files))
	assert.True(t, p.Proposal())
	assert.Empty(t, packet.Validate(os.DirFS(root), p))
	assert.Empty(t, audit.Blocking(p))

	for _, id := range []string{"demo", "../out", ""} {
		_, err = New(root, id)
		require.Error(t, err)
	}
	assert.Equal(t, before, snapshot(t, root))
}

const sampleDraft = `{"version": 3, "intent": "Demo", "impact": "medium", "diagrams": [],
"requirements": [
  {"key": "login", "capability": "../auth", "outcome": "A session starts\n#### Scenario: smuggled", "scenarios": [
    {"name": "Right password", "given": ["a user", "no session"], "when": "they sign in"}, {"name": "รหัสผิด"}, {"name": "Right password!"}]},
  {"key": "speed", "capability": "auth", "description": "# It MUST be quick", "outcome": "Quick", "scenario": "many sign in"}],
"tasks": [{"outcome": "Build it", "covers": ["login", "speed"], "verify": "go test ./auth", "paths": ["auth/**"]}],
"evidence": {"login": {"capabilities": ["test"]}, "speed": {"capabilities": ["performance"], "impact": "low"}}}`

func TestStart(t *testing.T) {
	root := project(t)
	id, w, err := Start(root, "draft.json", []byte("\ufeff"+sampleDraft))
	require.NoError(t, err)
	assert.Equal(t, "demo", id)
	assert.Contains(t, w.Files, demo+"specs/auth/spec.md")
	assert.Contains(t, strings.Join(w.Notes, "\n"), "diagrams")

	p := loadDemo(t, root)
	assert.Len(t, p.Scenarios, 4)
	assert.Empty(t, audit.Blocking(p))
	require.Len(t, p.Contract.Providers, 1)
	assert.Equal(t, "go test ./auth", p.Contract.Providers[0].Command.Shell)
	assert.Equal(t, []contracts.ClaimID{"login-2", "login-right-password", "login-right-password-2"}, p.Contract.Providers[0].Claims)
	assert.Empty(t, p.Contract.Serving(p.Contract.Claims[3], contracts.Performance))
}

func TestABadDraftWritesNothing(t *testing.T) {
	for want, edit := range map[string][2]string{
		"draft.json:2: not JSON":     {`"requirements":`, `"requirements"`},
		`"version" must be 3`:        {`3`, `4`},
		"tasks.covers cannot be":     {`["login", "speed"]`, `"login"`},
		"duplicate":                  {`"intent": "Demo",`, `"intent": "Demo", "intent": "Other",`},
		`covers "sped"`:              {`"speed"]`, `"sped"]`},
		`"tset"`:                     {`"test"`, `"tset"`},
		"would not read back":        {`Build it`, `Build it [claims:other]`},
		`has no requirement "speed"`: {`"key": "speed",`, `"key": "speed", "operation": "modified",`},
	} {
		root := project(t)
		_, _, err := Start(root, "draft.json", []byte(strings.Replace(sampleDraft, edit[0], edit[1], 1)))
		require.ErrorContains(t, err, want)
		assert.Empty(t, snapshot(t, root), want)
	}
}

const evidence = `# Kept.
version: 2
claims:
  - id: a # Also kept.
    scenario: The owner of a profile can update it
    impact: low
    capabilities: [test, static-analysis, performance]
  - {id: b, scenario: Data moves, impact: low, capabilities: [data-migration]}
providers:
  review: {adapter: external}
`

func TestWire(t *testing.T) {
	const second = "- [ ] T2 x [claims:b] — verify: `./migrate.sh`\n"
	root := project(t, demo+"evidence.yaml", evidence, demo+"tasks.md",
		"- [ ] T1 x [claims:a] — verify: `go vet ./... && go test ./a`\n"+second+
			"- [ ] T3 x [claims:a,b] — verify: `go test ./a`\n- [ ] T4 x [claims:b] — verify: `make test`\n- [ ] T5 x [claims:a] — verify: `rm -r x` fails\n")
	wire := func() (Written, []string) {
		w, err := Wire(root, loadDemo(t, root))
		require.NoError(t, err)
		var wired []string
		for _, p := range loadDemo(t, root).Contract.Providers {
			wired = append(wired, strings.TrimSpace(p.Name+" "+string(p.Capability)+" "+p.Command.String()))
		}
		return w, wired
	}
	claims := loadDemo(t, root).Contract.Claims
	w, wired := wire()
	assert.Equal(t, []string{"review review", "task-t1 static-analysis go vet ./...", "task-t1-2 test go test ./a", "task-t2 data-migration ./migrate.sh"}, wired)
	assert.Len(t, w.Notes, 3, "T4, T5, and a's performance")
	assert.Equal(t, claims, loadDemo(t, root).Contract.Claims)
	w, _ = wire()
	assert.Empty(t, w.Files)

	tuned := strings.Replace(snapshot(t, root)[demo+"evidence.yaml"], "command: ./migrate.sh", "command: ./migrate.sh\n    minimum: 7", 1)
	write(t, root, demo+"evidence.yaml", tuned)
	write(t, root, demo+"tasks.md", second)
	_, wired = wire()
	assert.Equal(t, []string{"review review", "task-t2 data-migration ./migrate.sh"}, wired)
	assert.Equal(t, 7, loadDemo(t, root).Contract.Provider("task-t2").Minimum)
}

func TestACommandIsCreditedOnce(t *testing.T) {
	root := project(t, demo+"evidence.yaml", evidence, demo+"tasks.md",
		"- [ ] T1 x [claims:b] — verify: `make check`\n- [ ] T2 x [claims:a] — verify: `make check`\n")
	_, err := Wire(root, loadDemo(t, root))
	require.NoError(t, err)
	c := loadDemo(t, root).Contract
	assert.Len(t, c.Serving(c.Claims[0], contracts.Test), 1)
	assert.Empty(t, c.Serving(c.Claims[1], contracts.DataMigration))
}

func TestFix(t *testing.T) {
	const spec = "#### Scenario: Owner updates the profile\n#### Scenario: ลบบัญชี\n#### Scenario: ลบบัญชี\n#### Scenario: B: \"x\" #1"
	accept := func(string, contracts.Claim) (bool, error) { return true, nil }
	for name, c := range map[string]struct {
		evidence string
		link     func(string, contracts.Claim) (bool, error)
		claims   int
	}{"stubs": {evidence, nil, 5}, "linked": {evidence, accept, 4}, "plain OpenSpec": {"", accept, 3}} {
		root := project(t, demo+"specs/a/spec.md", spec)
		if c.evidence != "" {
			write(t, root, demo+"evidence.yaml", c.evidence)
		}
		_, err := Fix(root, loadDemo(t, root), c.link)
		require.NoError(t, err, name)
		p := loadDemo(t, root)
		assert.Empty(t, audit.Blocking(p), name)
		assert.Len(t, p.Contract.Claims, c.claims, name)
		assert.Equal(t, strings.Count(c.evidence, "ept."), strings.Count(snapshot(t, root)[demo+"evidence.yaml"], "ept."), "comments")
	}
}

func TestAnInterruptedFixWritesNothing(t *testing.T) {
	root := project(t, demo+"evidence.yaml", evidence, demo+"specs/a/spec.md", "#### Scenario: New\n#### Scenario: Owner updates the profile")
	before := snapshot(t, root)
	_, err := Fix(root, loadDemo(t, root), func(string, contracts.Claim) (bool, error) { return false, context.Canceled })
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, before, snapshot(t, root))
}

func TestFixPutsThePlaceholderToUse(t *testing.T) {
	root := project(t)
	_, err := New(root, "demo")
	require.NoError(t, err)
	write(t, root, demo+"specs/demo/spec.md", "#### Scenario: It lends\n#### Scenario: It renews")
	_, err = Fix(root, loadDemo(t, root), nil)
	require.NoError(t, err)
	claims := loadDemo(t, root).Contract.Claims
	require.Len(t, claims, 2)
	assert.Equal(t, []string{"demo", "It lends", "It renews"}, []string{string(claims[0].ID), claims[0].Scenario, claims[1].Scenario})
}

func TestAnEditMadeMeanwhileIsKept(t *testing.T) {
	root := project(t, "f", "theirs")
	require.ErrorContains(t, rewrite(root, "f", []byte("old"), []byte("ours"), func(fs.FS) error { return nil }), "in the meantime")
	assert.Equal(t, map[string]string{"f": "theirs"}, snapshot(t, root))
}

func TestWhatACommandShows(t *testing.T) {
	const test, static = contracts.Test, contracts.StaticAnalysis
	for command, want := range map[string][]check{
		"go vet ./... && go test ./a && pytest": {{"go vet ./...", static}, {"go test ./a", test}, {"pytest", test}},
		"cd tests && pytest":                    {{"cd tests && pytest", test}},
		"tsc && node --test":                    {{"tsc && node --test", test}},
		"npm install jest && .bin/eslint .":     {{"npm install jest && .bin/eslint .", static}},
		"go test -bench=. ./...":                {{"go test -bench=. ./...", contracts.Performance}},
		"make lint":                             {{"make lint", static}},
		"sh tests/run.sh | tee log":             {{"sh tests/run.sh | tee log", test}},
		"./probe 'unclosed":                     {{"./probe 'unclosed", ""}},
	} {
		assert.Equal(t, want, checksIn(command))
	}
}

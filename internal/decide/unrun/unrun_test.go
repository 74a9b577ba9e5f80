package unrun

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/internal/dev/gittest"
	"claude-foundation/internal/repo/footprint"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/providers"
)

const (
	goTest   = "package a\n\nfunc TestA(t *testing.T) {}\n"
	jsTest   = "test('a', () => {});\n"
	withJest = `{"scripts": {"test": "jest"}}`
	withAVA  = `{"scripts": {"test": "ava"}}`
)

type files = map[string]string

// baseFiles has a suite of each kind that the runs below reach, and one package that they miss.
var baseFiles = files{
	"go.mod": "module a", "a_test.go": goTest, "old/old_test.go": goTest + "// old",
	"web/package.json": withJest, "web/src/a.test.js": jsTest,
	"py/pyproject.toml": "", "py/tests/test_a.py": "def test_a(): pass",
	"rust/Cargo.toml": "", "rust/src/lib.rs": "#[test]\nfn a() {}", "quiet/Cargo.toml": "", "quiet/src/lib.rs": "",
}

var met = providers.Reach{"go": {"."}, "jest": {"web/src"}, "pytest": {"py/tests"}, "cargo": {"rust"}}

func observed(reached providers.Reach, read ...string) Run {
	return Run{".", reached, func() footprint.Footprint { return footprint.Footprint{Files: read} }}
}

func unobserved(dir string, reached providers.Reach) Run {
	return Run{dir, reached, func() footprint.Footprint { return footprint.Footprint{Whole: "there is no observer"} }}
}

func TestGaps(t *testing.T) {
	repo := gittest.New(t)
	for name, content := range baseFiles {
		repo.Write(name, content)
	}
	loader := tree.NewLoader(repo.Open())
	defer loader.Close()
	base, err := loader.Commit(repo.Commit("Base"))
	require.NoError(t, err)

	plugin := files{"plugin/go.mod": "", "plugin/a_test.go": goTest, "plugin/b/b_test.go": goTest}
	ava := files{"ava/package.json": withAVA, "ava/test/a.js": jsTest}
	for name, c := range map[string]struct {
		added    files
		run      Run
		untested []string
		// want has each gap's paths, after "+" if it is new.
		want string
	}{
		"nothing new":               {run: observed(met), want: "old"},
		"a module":                  {added: plugin, run: observed(met), want: "old +plugin"},
		"left out":                  {added: plugin, run: observed(met), untested: []string{"plugin", "old"}},
		"a package":                 {added: files{"b/b_test.go": goTest}, run: observed(met), want: "+b old"},
		"one more test":             {added: files{"old/more_test.go": goTest}, run: observed(met), want: "old"},
		"a moved package":           {added: files{"old/old_test.go": "", "new/old_test.go": baseFiles["old/old_test.go"]}, run: observed(met), want: "new"},
		"a go.mod that hides tests": {added: files{"old/go.mod": ""}, run: observed(met), want: "+old"},
		"the first test of a crate": {added: files{"quiet/src/lib.rs": "#[tokio::test]"}, run: observed(met), want: "old +quiet"},
		"a Python project": {
			added: files{"py/inner/setup.py": "", "py/inner/test_b.py": "def test_b(): pass"}, run: observed(met), want: "old +py/inner",
		},
		"a package that Jest only scanned": {
			added: files{"lib/package.json": withJest, "lib/a.spec.ts": jsTest}, run: observed(met, "lib/a.spec.ts"), want: "+lib old",
		},
		"no tests of the project's own": {
			added: files{
				"examples/a/a_test.go": goTest, "testdata/a_test.go": goTest, "vendor/a/a_test.go": goTest, "_old/a_test.go": goTest,
				"e2e/a_test.go": "//go:build e2e\n\n" + goTest, "win/a_windows_test.go": goTest, "speed/a_test.go": "func BenchmarkA(",
				"template-react/package.json": withJest, "template-react/a.test.js": jsTest, "{{name}}/a_test.go": goTest,
				"web/test/app/package.json": withJest, "web/test/app/a.test.js": jsTest,
				"helpers/package.json": "{}", "helpers/test/setup.js": "exports.a = 1", "scripts/test_a.py": "def test_a(): pass",
			},
			run: observed(met), want: "old",
		},
		"another runner, unread":    {added: ava, run: observed(met), want: "+ava old"},
		"another runner, read":      {added: ava, run: observed(met, "ava/test/a.js"), want: "old"},
		"another runner, unseen":    {added: ava, run: unobserved(".", met), want: "old"},
		"a module, with no tracing": {added: plugin, run: unobserved(".", met), want: "old +plugin"},
		"nothing met or seen":       {added: plugin, run: unobserved(".", nil)},
		"a report's own paths": {
			added: ava, run: observed(providers.Reach{providers.ByReport: {".", "ava/test", "old", "py", "rust", "web"}}),
		},
	} {
		repo.Git("checkout", "--quiet", "main", "--detach")
		for name, content := range c.added {
			repo.Write(name, content)
			if content == "" && strings.HasSuffix(name, ".go") {
				repo.Remove(name)
			}
		}
		subject, err := loader.Commit(repo.Commit(name))
		require.NoError(t, err)
		gaps, err := Gaps(Facts{Subject: subject, Base: base, Untested: c.untested, Runs: []Run{c.run}})
		require.NoError(t, err)
		var got []string
		for _, g := range gaps {
			got = append(got, map[bool]string{true: "+"}[g.New]+strings.Join(g.Paths, ","))
		}
		assert.Equal(t, c.want, strings.Join(got, " "), name)
	}
}

func manifest(scripts string) fstest.MapFS {
	return fstest.MapFS{"package.json": {Data: []byte(`{"scripts": {` + scripts + `}}`)}}
}

// Each command is what the first release wrote for the scripts.
func TestACopyIsHeldToItsScript(t *testing.T) {
	const jest = `--json --outputFile="$FOUNDATION_SCRATCH/report.json"`
	const tap = `--test-reporter=tap --test-reporter-destination="$FOUNDATION_SCRATCH/report.tap"`
	for scripts, command := range map[string]string{
		`"test": "jest --watch"`:                                "jest " + jest,
		`"test": "jest && tsd", "pretest": "tsc"`:               "npm run pretest && jest " + jest + " && tsd",
		`"test": "jest", "posttest": "upload"`:                  "jest " + jest,
		`"test": "A=1 node --test --test-reporter spec test/"`:  "A=1 node --test " + tap + " test/",
		`"test": "npm run a && yarn b", "a": "c", "b": "jest"`:  "npm run a && yarn b " + jest,
		`"test": "nyc npm run a", "a": "tape 't/*.js'"`:         `nyc tape 't/*.js' > "$FOUNDATION_SCRATCH/report.tap"`,
		`"test": "karma", "test:unit": "vitest --reporter dot"`: `vitest --reporter=default --reporter=json --outputFile="$FOUNDATION_SCRATCH/report.json"`,
	} {
		p := &contracts.Provider{Name: "test"}
		p.Command.Shell = command
		base := manifest(scripts)
		assert.Empty(t, Copied(p, base, base), scripts)

		edited := manifest(strings.NewReplacer(`"test": "`, `"test": "lint && `, `"test:unit": "`, `"test:unit": "lint && `).Replace(scripts))
		assert.Equal(t, contracts.Error, Copied(p, edited, base)[0].Level, scripts)
		assert.Equal(t, contracts.Warning, Copied(p, edited, edited)[0].Level, scripts)
	}
	for _, noCopy := range []string{"npm run test -- " + jest, `phpunit --log-junit "$FOUNDATION_SCRATCH/report.xml"`} {
		p := &contracts.Provider{Name: "test"}
		p.Command.Shell = noCopy
		assert.Empty(t, Copied(p, manifest(`"test": "jest e2e"`), manifest(`"test": "jest"`)), noCopy)
	}
}

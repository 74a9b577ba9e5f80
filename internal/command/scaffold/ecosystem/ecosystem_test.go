package ecosystem

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
)

func tree(pairs ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return files
}

// short abbreviates the scratch folder to "@".
func short(command string) string {
	return strings.NewReplacer(scratch, "@", `"`, "").Replace(command)
}

// detect gives each provider's command by name, and the setup under "setup".
func detect(t *testing.T, files fstest.MapFS) (map[string]string, map[string]*contracts.Provider) {
	t.Helper()
	project, err := Detect(Source{Files: files, Disk: files, Works: func(argv ...string) bool { return argv[0] == "pytest" }})
	require.NoError(t, err)
	commands, byName := map[string]string{}, map[string]*contracts.Provider{}
	for _, p := range project.Providers {
		commands[p.Name], byName[p.Name] = short(p.Command.String()), p
	}
	if project.Setup != nil {
		commands["setup"] = strings.Join(project.Setup, "\n")
	}
	return commands, byName
}

func TestScriptsKeepTheirFlags(t *testing.T) {
	const jest, tap = "--json --outputFile=@report.json", "--test-reporter=tap --test-reporter-destination=@report.tap"
	for scripts, want := range map[string]string{
		`"test": "eslint . && cross-env A=1 jest --ci"`:                     "npm test -- " + jest,
		`"test": "node --experimental-vm-modules node_modules/.bin/jest"`:   "npm test -- " + jest,
		`"test": "jest --watch"`:                                            "jest " + jest,
		`"test": "jest && tsd", "pretest": "tsc"`:                           "npm run pretest && jest " + jest + " && tsd",
		`"test": "jest", "posttest": "upload"`:                              "jest " + jest,
		`"test": "c8 node --test"`:                                          "npm test -- " + tap,
		`"test": "A=1 node --test --test-reporter spec test/"`:              "A=1 node --test " + tap + " test/",
		`"test": "npm run a && npm run b", "a": "node --test", "b": "jest"`: "npm run a -- " + tap + " && npm run b -- --json --outputFile=@report-2.json",
		`"test": "nyc npm run a", "a": "mocha -R spec"`:                     "nyc npm run a -- --reporter json --reporter-option output=@report.json",
		`"test": "nyc npm run a", "a": "tape 't/*.js'"`:                     "nyc tape 't/*.js' > @report.tap",
		`"test": "npm test"`:                                                "npm test",
		`"test": "rm -r jest && npm install mocha"`:                         "npm test",
		`"test": "npm run a --workspaces", "a": "jest"`:                     "npm test",
	} {
		assert.Equal(t, want, short(Tests(tree("package.json", `{"scripts": {`+scripts+`}}`), ".", "npm test").Command.Shell), scripts)
	}
}

func TestDetect(t *testing.T) {
	const junit, install = " --junitxml=@report.xml", "npm install --no-package-lock --no-audit --no-fund"
	type commands = map[string]string
	for name, c := range map[string]struct {
		files fstest.MapFS
		want  commands
	}{
		"nothing": {tree("package.json", `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`), commands{}},
		"go": {
			tree("go.mod", "module a", "a_test.go", "", "examples/go.mod", "module b", "examples/b_test.go", ""),
			commands{"go-test": "go test -json ./...", "go-vet": "go vet ./..."},
		},
		"pnpm": {
			tree("package.json", "\ufeff"+`{"scripts": {"test": "vitest", "lint": "eslint --fix"}, "devDependencies": {"eslint": "9", "typescript": "5", "@playwright/test": "1"}}`,
				"pnpm-lock.yaml", "", "eslint.config.js", "", "tsconfig.json", "{}", "playwright.config.ts", ""),
			commands{
				"setup": "pnpm install --frozen-lockfile", "test": "pnpm run test --reporter=default --reporter=json --outputFile=@report.json",
				"eslint": "eslint .", "tsc": "tsc --noEmit", "playwright": "playwright test",
			},
		},
		"old mocha in a folder": {
			tree("my app/package.json", `{"devDependencies": {"mocha": "^8.1"}}`, "my app/test/a.js", ""),
			commands{"setup": "(cd './my app' && " + install + ")", "test-my app": "mocha --reporter xunit --reporter-options output=@report.xml"},
		},
		"pytest": {tree("tests/test_a.py", ""), commands{"pytest": "pytest" + junit}},
		"uv": {
			tree("uv.lock", "", "test_a.py", "", "pyproject.toml", "[project.optional-dependencies]\ndocs = []\nqa = [\n  \"pytest>=8\",\n]"),
			commands{"setup": "uv sync --locked --extra qa", "pytest": "uv run --no-sync python -m pytest" + junit},
		},
		"poetry": {tree("poetry.lock", "", "test_a.py", ""), commands{"setup": "poetry install --no-interaction", "pytest": "poetry run python -m pytest" + junit}},
		"venv": {
			tree("requirements.txt", "", "test_a.py", ""),
			commands{
				"setup":  "python3 -m venv .venv\n.venv/bin/python -m pip install --quiet pytest -r requirements.txt",
				"pytest": ".venv/bin/python -m pytest" + junit,
			},
		},
		"npm with a lockfile": {
			tree("package.json", `{"scripts": {"test": "sh t"}, "dependencies": {"a": "1"}}`, "package-lock.json", "{}"),
			commands{"setup": "npm ci --no-audit --no-fund", "test": "npm --silent run test"},
		},
		"android": {
			tree("settings.gradle", "", "app/src/main/AndroidManifest.xml", ""),
			commands{"gradle": "gradle --no-daemon --continue --rerun-tasks test"},
		},
		"compiled": {
			tree("Cargo.toml", "", "Cargo.lock", "", "crate/Cargo.toml", "", "api/pom.xml", "", "app/build.gradle.kts", "", "app/gradlew", ""),
			commands{
				"cargo-test": "cargo test --workspace --no-fail-fast --locked 2>&1", "maven-api": "mvn --batch-mode clean test --fail-at-end",
				"gradle-app": "./gradlew --no-daemon --continue --no-build-cache cleanTest test",
			},
		},
	} {
		got, _ := detect(t, c.files)
		assert.Equal(t, c.want, got, name)
	}
	_, err := Detect(Source{Files: tree("package.json", "{")})
	assert.ErrorContains(t, err, "package.json is not JSON")
}

func TestWritesNameOnlyWhatIsNotIgnored(t *testing.T) {
	assert.Equal(t, []string{"x/Cargo.lock", "x/target"}, Tests(tree(), "x", "cargo test").Writes)
	assert.Empty(t, Tests(tree(".gitignore", "/target/\r\n", "Cargo.lock", ""), ".", "cargo test").Writes)
}

func TestWritesNameEveryModule(t *testing.T) {
	files := tree("api/settings.gradle", "", "api/core/src/main/java/build/A.java", "", "api/web/build.gradle", "", "api/buildSrc/build.gradle", "")
	assert.Equal(t, []string{"api/.gradle", "api/build", "api/buildSrc/.gradle", "api/buildSrc/build", "api/core/build", "api/web/build"},
		Tests(files, "api", "./gradlew check").Writes)
	assert.Equal(t, []string{"core/target", "target"}, Tests(tree("pom.xml", "", "core/pom.xml", ""), ".", "mvn verify").Writes)
	assert.Empty(t, Tests(tree(".gitignore", "target/", "pom.xml", "", "core/pom.xml", ""), ".", "mvn verify").Writes)
}

func TestBuildToolsRunEveryTestAfresh(t *testing.T) {
	for command, want := range map[string]string{
		"gradle --build-cache :core:test --tests Lend": "gradle --no-daemon --continue --rerun-tasks :core:test --tests Lend",
		"./gradlew testDebugUnitTest --rerun-tasks":    "./gradlew --no-daemon --continue --rerun-tasks testDebugUnitTest",
		"gradle assemble": "gradle assemble",
		"mvn -fae verify": "mvn verify --fail-at-end",
	} {
		assert.Equal(t, want, Tests(tree(), ".", command).Command.Shell)
	}
}

func TestAnIgnoredSDKLocationIsALocalInput(t *testing.T) {
	project, err := Detect(Source{Files: tree("build.gradle", ""), Disk: tree("local.properties", "sdk.dir=/sdk")})
	require.NoError(t, err)
	assert.Equal(t, []string{".env", "local.properties"}, project.Providers[0].LocalInputs)
}

func TestInputsFollowTheDependencyGraph(t *testing.T) {
	member := func(name, dependency string) string {
		return `{"name": "` + name + `", "scripts": {"test": "jest"}, "dependencies": {"` + dependency + `": "*"}}`
	}
	_, node := detect(t, tree("package.json", `{"workspaces": ["p/*", "!p/skip"], "scripts": {"test": "npm test --workspaces"}}`,
		"p/a/package.json", member("a", "b"), "p/b/package.json", member("b", "c"), "p/c/package.json", member("c", "other"), "p/skip/package.json", member("skip", "a")))
	require.Len(t, node, 3)
	assert.Empty(t, node["test-a"].Inputs)
	assert.Equal(t, []string{"!p/a/**"}, node["test-b"].Inputs)
	assert.Equal(t, []string{"!p/a/**", "!p/b/**"}, node["test-c"].Inputs)

	_, golang := detect(t, tree("go.work", "use (\n./app\n./lib\n)", "app/go.mod", "module x/app", "app/a_test.go", `import "x/lib/sub"`,
		"lib/go.mod", "module x/lib", "lib/a_test.go", `import "x/application"`))
	assert.Empty(t, golang["go-test-app"].Inputs)
	assert.Equal(t, []string{"!app/**"}, golang["go-test-lib"].Inputs)
}

func TestChecks(t *testing.T) {
	const test, static = contracts.Test, contracts.StaticAnalysis
	for command, want := range map[string][]Check{
		"go vet ./... && go test ./a && pytest": {{"go vet ./...", static}, {"go test ./a", test}, {"pytest", test}},
		"cd tests && pytest":                    {{"cd tests && pytest", test}},
		"tsc && node --test":                    {{"tsc && node --test", test}},
		"go test -bench=. ./...":                {{"go test -bench=. ./...", contracts.Performance}},
		"make lint":                             {{"make lint", static}},
		"sh tests/run.sh | tee log":             {{"sh tests/run.sh | tee log", test}},
		"./probe 'unclosed":                     {{"./probe 'unclosed", ""}},
	} {
		assert.Equal(t, want, Checks(tree(), command))
	}
}

func FuzzTests(f *testing.F) {
	f.Add("A=1 nyc npm run a -- x >out && go test; b")
	f.Add("jest <<E\nx\nE")
	f.Fuzz(func(t *testing.T, command string) {
		files := tree("package.json", `{"scripts": {"a": "jest && tape"}}`)
		assert.NotEmpty(t, Checks(files, command))
		assert.Equal(t, contracts.Test, Tests(files, ".", command).Capability)
	})
}

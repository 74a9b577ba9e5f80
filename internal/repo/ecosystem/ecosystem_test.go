package ecosystem

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/internal/repo/suite"
)

func filesOf(pairs ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return files
}

func script(test string) string { return `{"scripts": {"test": "` + test + `"}}` }

// spelt is a candidate on one line, with "@" for the scratch folder, and "?" before a spare one.
func spelt(c *Candidate) string {
	line := strings.Join(append(c.Setup, c.Name+": "+c.Command.Shell), "; ")
	if c.Spare {
		line = "? " + line
	}
	return strings.NewReplacer(scratch, "@", `"`, "").Replace(line)
}

func TestDetect(t *testing.T) {
	const install, vet = "npm install --no-package-lock --no-audit --no-fund", "go-vet: go vet ./..."
	type lines = []string
	for name, c := range map[string]struct{ files, want lines }{
		"nothing": {lines{"package.json", script(`echo no test && exit 1`)}, nil},
		"go modules": {
			lines{"go.mod", "", "a_test.go", "", "b/go.mod", "", "b/b_test.go", "", "examples/go.mod", "", "examples/c_test.go", ""},
			lines{"go-test: go test ./...", "go-test-b: go test ./...", vet},
		},
		"only benchmarks": {lines{"go.mod", "", "a_test.go", "func BenchmarkA("}, lines{vet}},
		"make": {
			lines{"go.mod", "", "a_test.go", "", "Makefile", "all test: generate\n"},
			lines{"test: make test", "? go-test: go test ./...", vet},
		},
		"a variable is no target": {lines{"Makefile", "test := 1\nlatest:\n"}, nil},
		"npm before make":         {lines{"package.json", script("make test"), "Makefile", "test:\n"}, lines{"test: npm test"}},
		"pnpm": {
			lines{
				"package.json", "\ufeff" + `{"scripts": {"test": "vitest", "lint": "eslint --fix"}, "devDependencies": {"eslint": "9"}}`,
				"pnpm-lock.yaml", "", "eslint.config.js", "",
			},
			lines{"pnpm install --frozen-lockfile; test: pnpm test", "pnpm install --frozen-lockfile; eslint: eslint ."},
		},
		"a workspace with no script": {
			lines{"package.json", "{}", "pnpm-workspace.yaml", "packages: [p/*]", "p/a/package.json", script("jest")},
			lines{"pnpm install --no-lockfile; test: pnpm -r test", "? pnpm install --no-lockfile; test-a: pnpm test"},
		},
		"a package below the root": {
			lines{"package.json", script("node --test"), "my app/package.json", `{"devDependencies": {"mocha": "8"}}`, "my app/test/a.js", ""},
			lines{"test: npm test", "? (cd './my app' && " + install + "); test-my app: mocha"},
		},
		"ava":    {lines{"package.json", script("xo && ava")}, lines{"test: npm test -- --tap"}},
		"bun":    {lines{"package.json", "{}", "bun.lock", "", "a.test.ts", ""}, lines{"bun install --frozen-lockfile; test: bun test --reporter=junit --reporter-outfile=@bun.xml"}},
		"deno":   {lines{"deno.json", "{}", "a_test.ts", ""}, lines{"deno-test: deno test --junit-path=@deno.xml"}},
		"pytest": {lines{"tests/test_a.py", ""}, lines{"pytest: pytest"}},
		"uv": {
			lines{"uv.lock", "", "test_a.py", "", "pyproject.toml", "[project.optional-dependencies]\ndocs = []\nqa = [\n  \"pytest>=8\",\n]"},
			lines{"uv sync --locked --extra qa; pytest: uv run --no-sync python -m pytest"},
		},
		"venv": {
			lines{"requirements.txt", "", "test_a.py", ""},
			lines{"python3 -m venv .venv; .venv/bin/python -m pip install --quiet pytest -r requirements.txt; pytest: .venv/bin/python -m pytest"},
		},
		"cargo": {
			lines{"Cargo.toml", "[package]\n[workspace]", "a/Cargo.toml", ""},
			lines{"cargo-test: cargo test --workspace", "? cargo-test-a: cargo test"},
		},
		"jvm": {
			lines{"api/pom.xml", "", "api/core/pom.xml", "", "app/build.gradle.kts", "", "app/gradlew", "", "app/src/AndroidManifest.xml", ""},
			lines{"maven-api: mvn --batch-mode clean test --fail-at-end", "gradle-app: ./gradlew --no-daemon --continue --rerun-tasks test"},
		},
		"cmake": {
			lines{"CMakeLists.txt", "option(A_BUILD_TESTS \"Tests\" OFF)\ninclude(CTest)", "Makefile", "test:\n"},
			lines{"ctest: cmake -B build -DA_BUILD_TESTS=ON && cmake --build build && " +
				"ctest --test-dir build --output-on-failure --output-junit @ctest.xml"},
		},
		"rspec": {lines{".rspec", "", "spec/a_spec.rb", ""}, lines{"rspec: rspec --format progress --format json --out @rspec.json"}},
		"rake": {
			lines{"Gemfile", "", "Rakefile", "", "test/a_test.rb", ""},
			lines{"bundle config set --local path vendor/bundle && bundle install; rake: bundle exec rake test"},
		},
		"php": {
			lines{"composer.json", "{}", "phpunit.xml.dist", ""},
			lines{"composer install --no-interaction; phpunit: vendor/bin/phpunit --log-junit @phpunit.xml"},
		},
		"dotnet": {
			lines{"A.sln", "", "A.csproj", "", "tests/B/B.csproj", "Microsoft.NET.Test.Sdk"},
			lines{"dotnet-test: dotnet test A.sln --logger trx --results-directory @trx"},
		},
	} {
		files := filesOf(c.files...)
		found, err := Detect(Source{Files: files, Disk: files, Works: func(argv ...string) bool { return argv[0] == "pytest" }})
		require.NoError(t, err, name)
		var got lines
		for _, candidate := range found {
			got = append(got, spelt(candidate))
		}
		assert.Equal(t, c.want, got, name)
	}
	_, err := Detect(Source{Files: filesOf("package.json", "{")})
	assert.ErrorContains(t, err, "package.json is not JSON")
}

func TestOnlyIgnoredFilesThatExistAreLocalInputs(t *testing.T) {
	files := filesOf("build.gradle", "", ".env", "A=1")
	found, err := Detect(Source{Files: files, Disk: filesOf(".env", "A=1", "local.properties", "sdk.dir=/sdk")})
	require.NoError(t, err)
	assert.Equal(t, []string{"local.properties"}, found[0].LocalInputs)
}

func TestInputsFollowTheManifests(t *testing.T) {
	member := func(name, dependency string) string {
		return `{"name": "` + name + `", "dependencies": {"` + dependency + `": "*"}}`
	}
	node := ReadWorkspace(filesOf("package.json", `{"workspaces": ["p/*", "!p/skip"]}`, "p/a/package.json", member("a", "b"),
		"p/b/package.json", member("b", "c"), "p/c/package.json", member("c", "other"), "p/skip/package.json", member("skip", "a")), suite.Node)
	require.Len(t, node, 3)
	assert.Empty(t, node.Inputs("p/a"))
	assert.Equal(t, []string{"!p/a/**"}, node.Inputs("p/b"))
	assert.Equal(t, []string{"!p/a/**", "!p/b/**"}, node.Inputs("p/c"))

	golang := ReadWorkspace(filesOf("go.work", "", "app/go.mod", "module x/app", "app/a.go", `import "x/lib/sub"`,
		"lib/go.mod", "module x/lib", "lib/a.go", `import "x/application"`), suite.Go)
	assert.Empty(t, golang.Inputs("app"))
	assert.Equal(t, []string{"!app/**"}, golang.Inputs("lib"))
}

//go:build unix

package environment

import (
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/proc"
)

func TestToolIsKnownByVersionNotByPath(t *testing.T) {
	m := newMachine(t, "node test.js")
	m.install("bin/node", "v22.4.0")
	m.settle()
	recorded := m.describe()
	assert.Equal(t, map[string]string{"node": "22.4.0"}, recorded.Tools)

	before, err := os.Stat(m.path("bin/node"))
	require.NoError(t, err)
	m.install("bin/node", "v22.6.0")
	require.NoError(t, os.Chtimes(m.path("bin/node"), before.ModTime(), before.ModTime()))
	assert.Equal(t, "node 22.4.0 -> 22.6.0", m.changesSince(recorded))

	m.install("other/node", "node 22.4.0")
	m.vars["PATH"] = m.path("other") + ":" + m.path("bin")
	assert.Empty(t, m.changesSince(recorded))
}

func TestMavenIsKnownByVersion(t *testing.T) {
	m := newMachine(t, "mvn test")
	m.install("bin/mvn", "Apache Maven 3.8.7")
	m.install("bin/java", "openjdk version 17.0.15")
	assert.Equal(t, map[string]string{"mvn": "3.8.7", "java": "17.0.15"}, m.describe().Tools)
}

func TestUnknownProgramIsKnownByContentAndNeverRun(t *testing.T) {
	m := newMachine(t, "checker")
	m.install("bin/checker", "1.0")
	recorded := m.describe()
	m.install("bin/checker", "1.1")
	assert.Contains(t, m.changesSince(recorded), "checker sha256:")
	assert.Zero(t, m.runs())
}

func TestWarmDescribeStartsNothingAndWritesNothing(t *testing.T) {
	m := newMachine(t, "node test.js")
	m.Provider.Tools = []contracts.Tool{{Name: "db", Probe: contracts.Command{Shell: "db --version"}}}
	m.install("bin/node", "v22.4.0")
	m.install("bin/db", "db 7")
	m.settle()
	recorded := m.describe()
	assert.Equal(t, map[string]string{"node": "22.4.0", "db": "db 7"}, recorded.Tools)
	saved := question{}.about(m.path("cache/probes")).key()
	assert.Empty(t, m.changesSince(recorded))
	assert.Equal(t, 2, m.runs())
	assert.Equal(t, saved, question{}.about(m.path("cache/probes")).key())

	m.write("cache/probes", strings.Replace(headOnDisk(m.path("cache/probes"), maxScript), "22.4.0", "22.5.0", 1))
	assert.Empty(t, m.changesSince(recorded), "a garbled cache is a miss")
	require.NoError(t, os.RemoveAll(m.path("cache")))
	m.write("cache", "not a folder")
	assert.Empty(t, m.changesSince(recorded), "a cache that cannot be written is no error")
}

func TestHostLooksAgainAfterACommandHasRun(t *testing.T) {
	m := newMachine(t, "node test.js")
	h := m.host()
	defer h.Close()
	before, err := h.Describe(t.Context(), m.request())
	require.NoError(t, err)
	m.install("staged/node", "v22.4.0")
	var pool proc.Pool
	defer pool.Close()
	require.Zero(t, pool.Run(t.Context(), proc.Spec{Command: contracts.Command{Shell: "mv staged bin"}, Dir: m.home, Env: os.Environ()}).Exit)
	after, err := h.Describe(t.Context(), m.request())
	require.NoError(t, err)
	assert.Equal(t, []Difference{{Kind: KindTool, Name: "node", Now: "22.4.0"}}, Diff(before, after))
}

func TestToolchainsBehindACommand(t *testing.T) {
	for command, want := range map[string]string{
		"npm test":               "go node npm",
		"npm run lint":           "node npm ruby",
		"cd web && npm test":     "node npm rustc",
		"npm --prefix web test":  "node npm rustc",
		"make check":             "go make python3",
		"./scripts/report.py":    "python3",
		"bash scripts/check.sh":  "bash go",
		"cargo test":             "cargo rustc",
		"vitest run":             "node",
		"linter .":               "node",
		"./go version":           "",
		"go build && ./bin/made": "go",
	} {
		m := newMachine(t, command)
		for name := range strings.FieldsSeq("go node npm ruby rustc cargo make python3 bash") {
			m.install("bin/"+name, "1.2.3")
		}
		m.install("repo/bin/made", "1.0")
		m.Files = fstest.MapFS{
			"package.json":      {Data: []byte(`{"devDependencies": {"linter": "1"}, "scripts": {"pretest": "go generate", "test": "npm test", "lint": "ruby a.rb"}}`)},
			"web/package.json":  {Data: []byte("\uFEFF" + `{"scripts": {"test": "rustc a.rs"}}`)},
			"Makefile":          {Data: []byte("GO ?= go # not ruby\ncheck:\n\t@$(GO) vet && ./scripts/report.py\n")},
			"scripts/report.py": {Data: []byte("#!/usr/bin/env -S python3 -u\r\n")},
			"scripts/check.sh":  {Data: []byte("go vet\nbash scripts/check.sh\n")},
			"go":                {Data: []byte("exit 1\n")},
		}
		assert.Equal(t, want, strings.Join(slices.Sorted(maps.Keys(m.describe().Tools)), " "), command)
	}
}

func TestInstalledScriptIncludesItsInterpreter(t *testing.T) {
	m := newMachine(t, "checker")
	m.write("bin/checker", "#!/usr/bin/env ruby\n")
	m.install("bin/ruby", "ruby 3.2.0")
	recorded := m.describe()
	m.install("bin/ruby", "ruby 3.3.0")
	assert.Regexp(t, `^checker \S+ on ruby 3.2.0 -> \S+ on ruby 3.3.0$`, m.changesSince(recorded))
}

func TestShimIsSeenThrough(t *testing.T) {
	m := newMachine(t, "node test.js")
	m.write(".nodenv/shims/node", "#!/bin/sh\nexec nodenv exec node\n")
	m.write(".nodenv/bin/nodenv", `#!/bin/sh
echo run >>"$HOME/runs"
read v <.node-version || read v <"$HOME/.nodenv/version"
echo "$HOME/.nodenv/versions/${NODENV_VERSION:-$v}/$2"`)
	m.write(".nodenv/version", "20\n")
	m.install(".nodenv/versions/20/node", "v20.1.0")
	m.install(".nodenv/versions/22/node", "v22.4.0")
	m.vars["PATH"] = m.path(".nodenv/shims")
	m.settle()
	node := func() string { return m.describe().Tools["node"] }
	assert.Equal(t, "20.1.0", node())
	cold := m.runs()
	assert.Equal(t, "20.1.0", node())
	assert.Equal(t, cold, m.runs())

	m.install(".nodenv/versions/20/node", "v20.2.0")
	assert.Equal(t, "20.2.0", node(), "replaced in place")
	m.write(".nodenv/version", "22\n")
	assert.Equal(t, "22.4.0", node(), "the manager's setting")
	m.write("repo/.node-version", "20\n")
	assert.Equal(t, "20.2.0", node(), "a pin")
	m.Files = fstest.MapFS{".node-version": {Data: []byte("22\n")}}
	assert.Equal(t, "22.4.0", node(), "the subject's pin, not the disk's")
	m.Files = fstest.MapFS{}
	assert.Equal(t, "20.2.0", node(), "an ignored pin")
	m.Clean = true
	assert.Equal(t, "22.4.0", node(), "which the checkout lacks")
	m.vars["NODENV_VERSION"] = "20"
	assert.Equal(t, "20.2.0", node(), "the manager's variable")
}

func TestManagersThatWouldDownloadAreNotRun(t *testing.T) {
	m := newMachine(t, "pnpm test")
	m.install("lib/node_modules/corepack/dist/pnpm.js", "")
	m.write("lib/node_modules/corepack/package.json", `{"name": "corepack", "version": "0.30.0"}`)
	m.link("bin/pnpm", "../lib/node_modules/corepack/dist/pnpm.js")
	m.install("bin/volta-shim", "")
	m.link("bin/node", "volta-shim")
	m.write("repo/package.json", `{"packageManager": "pnpm@9.1.0+sha512.00", "volta": {"node": "22.4.0"}}`)
	assert.Equal(t, map[string]string{"pnpm": "9.1.0", "node": "22.4.0"}, m.describe().Tools)
	assert.Zero(t, m.runs())
}

func TestGoToolchainSwitch(t *testing.T) {
	for _, c := range []struct{ setting, module, want string }{
		{"", "go 1.22", "1.24.1"},
		{"", "go 1.25", "1.25.0"},
		{"", "go 1.24.0\r\ntoolchain go1.25.3 // newer", "1.25.3"},
		{"local", "go 1.25.3", "1.24.1"},
		{"go1.23.2", "go 1.25.3", "1.23.2"},
		{"go1.23.2+auto", "go 1.23.4", "1.23.4"},
	} {
		m := newMachine(t, "go test")
		m.install("bin/go", "go version go1.24.1 linux/amd64")
		m.write("go.env", "GOTOOLCHAIN=auto\n")
		m.vars["GOTOOLCHAIN"] = c.setting
		m.Files = fstest.MapFS{"go.mod": {Data: []byte(c.module)}}
		assert.Equal(t, c.want, m.describe().Tools["go"], c)
	}
}

func TestProjectsOwnTools(t *testing.T) {
	m := newMachine(t, "vitest run")
	m.install("bin/node", "v22.4.0")
	m.Clean = true
	cleanBefore := m.describe()
	m.write("repo/node_modules/vitest/cli.js", "#!/usr/bin/env node\n")
	m.write("repo/node_modules/vitest/package.json", `{"version": "3.0.0"}`)
	m.link("repo/node_modules/.bin/vitest", "../vitest/cli.js")
	assert.Equal(t, cleanBefore, m.describe())

	m.Clean = false
	recorded := m.describe()
	assert.Empty(t, Diff(cleanBefore, recorded))
	m.write("repo/node_modules/vitest/package.json", `{"version": "3.1.0"}`)
	assert.Equal(t, "vitest 3.0.0 (in the project) -> 3.1.0 (in the project)", m.changesSince(recorded))
	require.NoError(t, os.RemoveAll(m.path("repo/node_modules")))
	assert.Empty(t, m.changesSince(recorded))
}

func TestExternalServiceIsProbedEveryTime(t *testing.T) {
	m := newMachine(t, "true")
	m.Provider.Services = []string{"db"}
	m.Provider.Contract = &contracts.Contract{Services: map[string]*contracts.Service{
		"db": {Name: "db", External: true, Probe: contracts.Command{Shell: `read v <"$HOME/server"; echo $v`}},
	}}
	m.write("server", "16.1\n")
	m.settle()
	recorded := m.describe()
	m.write("server", "17.0\n")
	assert.Equal(t, "service db 16.1 -> 17.0", m.changesSince(recorded))
	require.NoError(t, os.Remove(m.path("server")))
	assert.Equal(t, "service db 16.1 -> not found", m.changesSince(recorded))
}

func TestProbeAnswerShowsNoPathAndNoSecret(t *testing.T) {
	m := newMachine(t, "true")
	m.vars["TOKEN"] = "hunter2"
	m.Provider.Secrets = []string{"TOKEN"}
	m.Provider.Tools = []contracts.Tool{
		{Name: "a", Probe: contracts.Command{Shell: "echo 1.2 from $HOME"}},
		{Name: "b", Probe: contracts.Command{Shell: "echo 1.2 $TOKEN"}},
	}
	tools := m.describe().Tools
	assert.Regexp(t, `^1.2 sha256:\w+$`, tools["a"])
	assert.Equal(t, "1.2 ***", tools["b"])
}

func TestHookEnvironment(t *testing.T) {
	m := newMachine(t, "go test ./... && git status")
	m.vars["PATH"], m.vars["TZ"] = os.Getenv("PATH"), "UTC"
	m.vars["GOFLAGS"] = "-trimpath"
	recorded := m.describe()
	assert.Regexp(t, `^1\.\d+`, recorded.Tools["go"])
	assert.Regexp(t, `^\d+\.\d+`, recorded.Tools["git"])

	own, err := exec.Command("git", "--exec-path").Output()
	require.NoError(t, err)
	m.vars["GIT_EXEC_PATH"] = strings.TrimSpace(string(own))
	m.vars["PATH"] = m.vars["GIT_EXEC_PATH"] + ":" + m.vars["PATH"]
	assert.Empty(t, m.changesSince(recorded))

	m.vars = variables{"HOME": m.home, "PATH": m.vars["GIT_EXEC_PATH"]}
	assert.Equal(t, []Difference{
		{Kind: KindTool, Name: "go", Was: recorded.Tools["go"], Absent: true},
		{Kind: KindVariable, Name: "GOFLAGS", Absent: true},
		{Kind: KindVariable, Name: "TZ", Absent: true},
	}, Diff(recorded, m.describe()))
}

func TestApplesGitAddsNoVariable(t *testing.T) {
	const tools, xcode = "/Library/Developer/CommandLineTools", "/Applications/Xcode.app/Contents/Developer"
	inHook := func(developer, sdk string) variables {
		return inherit([]string{"GIT_EXEC_PATH=" + developer + "/usr/libexec/git-core", "SDKROOT=" + developer + sdk})
	}
	assert.NotContains(t, inHook(tools, "/SDKs/MacOSX.sdk"), "SDKROOT")
	assert.NotContains(t, inHook(xcode, "/Platforms/MacOSX.platform/Developer/SDKs/MacOSX.sdk"), "SDKROOT")
	assert.Contains(t, inHook(tools, "/SDKs/MacOSX13.sdk"), "SDKROOT")
	assert.Contains(t, inherit([]string{"SDKROOT=" + tools + "/SDKs/MacOSX.sdk"}), "SDKROOT")
}

func TestMissing(t *testing.T) {
	m := newMachine(t, "vitest run | checker")
	m.Provider.Tools = []contracts.Tool{{Name: "psql"}}
	m.install("bin/npm", "10.0.0")
	assert.ElementsMatch(t, []string{"psql", "vitest", "node", "checker"}, m.host().Missing(m.request()))
	m.Setup = contracts.Command{Shell: "npm ci"}
	assert.ElementsMatch(t, []string{"psql", "node", "checker"}, m.host().Missing(m.request()))
	assert.Zero(t, m.runs())
}

// BenchmarkWarmDescribe compares one command's look at 1 and at 200 providers.
func BenchmarkWarmDescribe(b *testing.B) {
	m := newMachine(b, "go test ./...")
	m.vars = inherit(os.Environ())
	m.describe()
	for name, providers := range map[string]int{"1": 1, "200": 200} {
		b.Run(name, func(b *testing.B) {
			environ, r := m.vars.list(), m.request()
			for b.Loop() {
				h := NewHost(environ, m.path("repo"), m.path("cache"))
				for range providers {
					_, err := h.Describe(b.Context(), r)
					require.NoError(b, err)
				}
			}
		})
	}
}

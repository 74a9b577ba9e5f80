//go:build runners && linux

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fileRunner is a runner whose test files are units.
type fileRunner struct {
	name, command string
	// modules is its folder in .tools, if it is not that of the newest runners.
	modules string
	// header starts each test file, and defines test, require and load. export starts a module.
	header, export string
	files          map[string]string
	dependencies   []hiddenDependency
}

// hiddenDependency is one way for a test to depend on a file. The test passes while its value is "sound".
type hiddenDependency struct {
	name, value string
	// file is what breaks the test, by a change of "sound" to "broken", or by appearing if it is not in the project.
	file string
}

var hiddenDependencies = []hiddenDependency{
	{"data", `fs.readFileSync('data/word.txt', 'utf8').split('\n')[0]`, "data/word.txt"},
	{"listing", `fs.readdirSync('listed').length === 1 ? 'sound' : 'broken'`, "listed/new.txt"},
	{"absence", `fs.existsSync('data/absent.txt') ? 'broken' : 'sound'`, "data/absent.txt"},
	{"size", `fs.statSync('data/size.txt').size === 6 ? 'sound' : 'broken'`, "data/size.txt"},
	{"child", `String(require('child_process').execSync('head -n1 data/child.txt')).trim()`, "data/child.txt"},
	{"required", `require('module').createRequire(process.cwd() + '/x.js')('./src/required.cjs')`, "src/required.cjs"},
	{"computed", `await load('../src/' + ['comp', 'uted'].join('') + '.js')`, "src/computed.js"},
	{"shadowed", `require('../src/shadowed')`, "src/shadowed.js"},
	{"shared-1", `await load('../src/outer.js')`, "src/inner.js"},
	{"shared-2", `await load('../src/outer.js')`, "src/inner.js"},
}

var fileRunners = []fileRunner{
	{
		name: "node", command: "node --test", export: "module.exports = ",
		header: "const test = require('node:test');\nconst load = async (name) => (await import(name)).default;\n",
	},
	vitestFrom("vitest-4", "node_modules"),
	vitestFrom("vitest-5", ""),
	jestWith("jest", "--runInBand"),
	jestWith("jest-workers", "--maxWorkers=2 --workerIdleMemoryLimit=1GB"), // The limit makes Jest use workers.
}

func vitestFrom(name, modules string) fileRunner {
	return fileRunner{
		name: name, modules: modules, command: "node_modules/.bin/vitest run", export: "export default ",
		header: "import { test, vi } from 'vitest';\nconst load = async (name) => (await import(name)).default;\n",
		files: map[string]string{
			"vitest.config.mjs": "export default { cacheDir: process.env.TMPDIR + '/vite', test: { setupFiles: 'set-up.js' } }\n",
			"set-up.js":         "globalThis.setUp = 'sound';\n",
			"src/outer.js":      "export { default } from './inner.js';\n",
			"src/bare/index.js": "export default 'sound';\n",
			"src/globbed/a.js":  "",
			"src/mocked.js":     "export const sound = () => {};\n",
			"data/raw.txt":      "sound\n",
		},
		dependencies: []hiddenDependency{
			{"set-up", `globalThis.setUp`, "set-up.js"},
			{"bare", `(await import('../src/bare')).default`, "src/bare.js"},
			{"glob", `Object.keys(import.meta.glob('../src/globbed/*')).length === 1 ? 'sound' : 'broken'`, "src/globbed/b.js"},
			{"raw", `(await import('../data/raw.txt?raw')).default.split('\n')[0]`, "data/raw.txt"},
			{"mocked", `Object.keys(await vi.importMock('../src/mocked.js'))[0]`, "src/mocked.js"},
		},
	}
}

func jestWith(name, options string) fileRunner {
	return fileRunner{
		name: name, command: "node_modules/.bin/jest " + options, export: "module.exports = ",
		header: "const load = (name) => require(name);\n",
		files: map[string]string{
			"package.json":          `{"jest": {"setupFiles": ["./set-up.js"], "testMatch": ["**/*.test.js"]}}`,
			"set-up.js":             "globalThis.setUp = 'sound';\n",
			"babel.config.js":       "module.exports = { plugins: ['./plugin.js'] };\n",
			"plugin.js":             "module.exports = () => ({ visitor: {} });\n",
			"src/main/package.json": `{"main": "sound.js"}`,
			"src/main/sound.js":     "module.exports = 'sound';\n",
		},
		dependencies: []hiddenDependency{
			{"set-up", `globalThis.setUp`, "set-up.js"},
			{"main", `require('../src/main')`, "src/main/package.json"},
			{"mock", `(() => { try { return require('absent'); } catch { return 'sound'; } })()`, "far/__mocks__/absent.js"},
		},
	}
}

func (r fileRunner) project() map[string]string {
	files := map[string]string{
		"execution.yaml":        "version: 1\nproviders:\n  unit: {capability: test, command: " + r.command + "}\n",
		"package.json":          "{}",
		"README.md":             "words\n",
		"data/word.txt":         "sound\n",
		"data/size.txt":         "sound\n",
		"data/child.txt":        "sound\n",
		"listed/old.txt":        "",
		"src/required.cjs":      "module.exports = 'sound';\n",
		"src/shadowed/index.js": "module.exports = 'sound';\n",
		"src/computed.js":       r.export + "'sound';\n",
		"src/inner.js":          r.export + "'sound';\n",
		"src/outer.js":          "module.exports = require('./inner.js');\n",
	}
	maps.Copy(files, r.files)
	for _, d := range slices.Concat(hiddenDependencies, r.dependencies) {
		files["test/"+d.name+".test.js"] = r.header + "const fs = require('fs');\n" +
			fmt.Sprintf("test('%s', async () => require('assert').equal(%s, 'sound'));\n", d.name, d.value)
	}
	return files
}

// TestUnitsByFile breaks each hidden dependency in turn. It then makes FOUNDATION_EDITS rounds of random
// edits, and compares each verdict with that of the plain command.
func TestUnitsByFile(t *testing.T) {
	for _, r := range fileRunners {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			p := newFileProject(t, r)
			p.prove(0)
			p.write("README.md", "other words\n")
			p.cf(0, "land", "check")

			p.write("src/inner.js", p.read("src/inner.js")+"\n")
			assert.Equal(t, 2, p.prove(0), "only the files that import a module run")
			p.write("test/data.test.js", p.read("test/data.test.js")+"\n")
			assert.Equal(t, 1, p.prove(0), "an edit of a test file runs it alone")
			p.write("more/test/new.test.js", p.read("test/data.test.js"))
			assert.Equal(t, 1, p.prove(0), "a new test file runs alone")

			for _, d := range p.dependencies {
				mend := p.damage(d)
				p.prove(1)
				mend()
			}
			p.compareWithPlainRuns(dial(t, "SEED", 1), dial(t, "EDITS", 2))
		})
	}
}

type fileProject struct {
	sandbox
	runner       fileRunner
	dependencies []hiddenDependency
}

func newFileProject(t *testing.T, r fileRunner) fileProject {
	s := newSandbox(t, r.project())
	tools := inTools(t, cmp.Or(r.modules, "newest/node_modules"))
	require.NoError(t, os.Symlink(tools, s.path("node_modules")))
	s.sh("git add -Af && git commit -qm Tools")
	path := []string{inTools(t, "newest-node/bin"), filepath.Dir(binary), os.Getenv("PATH")}
	s = s.with("PATH=" + strings.Join(path, string(os.PathListSeparator)))
	return fileProject{s, r, slices.Concat(hiddenDependencies, r.dependencies)}
}

// prove expects an exit code, and gives the number of units that ran.
func (p fileProject) prove(exit int) int {
	p.t.Helper()
	l := p.expect(exit, p.tool, "prove", "--json")
	var answer struct {
		Providers []struct{ Units json.RawMessage }
	}
	var units struct{ Ran int }
	require.NoError(p.t, json.Unmarshal(l.stdout.Bytes(), &answer))
	if len(answer.Providers) > 0 && answer.Providers[0].Units != nil {
		p.t.Log(strings.Join(strings.Fields(string(answer.Providers[0].Units)), " "))
		require.NoError(p.t, json.Unmarshal(answer.Providers[0].Units, &units))
	}
	return units.Ran
}

// damage breaks a dependency, and returns the function that mends it.
func (p fileProject) damage(d hiddenDependency) (mend func()) {
	before := p.read(d.file)
	if before == "" {
		p.write(d.file, p.runner.export+"'broken';\n")
		return func() { require.NoError(p.t, os.Remove(p.path(d.file))) }
	}
	p.write(d.file, strings.ReplaceAll(before, "sound", "broken"))
	return func() { p.write(d.file, before) }
}

func (p fileProject) compareWithPlainRuns(seed, rounds int) {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	files := slices.Sorted(maps.Keys(p.runner.project()))
	for range rounds {
		file := files[random.IntN(len(files))]
		before, d := p.read(file), p.dependencies[random.IntN(len(p.dependencies))]
		undo := func() { p.write(file, before) }
		switch random.IntN(6) {
		case 0, 1:
			undo = p.damage(d)
		case 2:
			if strings.HasPrefix(file, "src/") || strings.HasPrefix(file, "data/") {
				require.NoError(p.t, os.Remove(p.path(file)))
			}
		case 3:
			p.write(fmt.Sprintf("%s/%d.md", filepath.Dir(file), random.IntN(1000)), "")
		default:
			p.write(file, before+"\n")
		}
		if p.try("sh", "-c", p.runner.command) {
			p.prove(0)
			continue
		}
		p.prove(1)
		undo()
		p.sh("git clean -qf listed src/globbed")
	}
}

//go:build runners && linux

package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// scriptRunner is a runner of JavaScript tests.
type scriptRunner struct {
	name, command string
	// modules is its folder in .tools, if it is not that of the newest runners.
	modules string
	// header starts each test file, and defines test, require and load. export starts a module.
	header, export string
	files          map[string]string
	dependencies   []hiddenDependency
}

var scriptDependencies = []hiddenDependency{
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

var nodeTest = scriptRunner{
	name: "node", command: "node --test", export: "module.exports = ",
	header: "const test = require('node:test');\nconst load = async (name) => (await import(name)).default;\n",
}

func vitestFrom(name, modules string) scriptRunner {
	return scriptRunner{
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

func jestWith(name, options string) scriptRunner {
	return scriptRunner{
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

func (r scriptRunner) suite() fileSuite {
	files := map[string]string{
		"package.json":          "{}",
		"src/required.cjs":      "module.exports = 'sound';\n",
		"src/shadowed/index.js": "module.exports = 'sound';\n",
		"src/computed.js":       r.export + "'sound';\n",
		"src/inner.js":          r.export + "'sound';\n",
		"src/outer.js":          "module.exports = require('./inner.js');\n",
	}
	maps.Copy(files, r.files)
	dependencies := slices.Concat(scriptDependencies, r.dependencies)
	for _, d := range dependencies {
		files["test/"+d.name+".test.js"] = r.header + "const fs = require('fs');\n" +
			fmt.Sprintf("test('%s', async () => require('assert').equal(%s, 'sound'));\n", d.name, d.value)
	}
	return fileSuite{
		name: r.name, command: r.command, tools: "newest-node/bin", modules: cmp.Or(r.modules, "newest/node_modules"),
		files: files, dependencies: dependencies, appears: r.export + "'broken';\n",
		passed: `(?:ℹ pass |# pass |Tests:? +)(\d+)`,
		edits: []countedEdit{
			{"src/inner.js", "\n", 2}, {"test/data.test.js", "\n", 1}, {"more/test/new.test.js", files["test/data.test.js"], 1},
		},
	}
}

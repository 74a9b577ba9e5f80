// Package node meets node:test, and loads the scripts that meet the other JavaScript runners.
//
// Every Node process of a command preloads one small script, through NODE_OPTIONS.
// Scripts overwrite that variable, so a wrapper for node puts the option back. Once
// a runner starts, the option is taken out again, and its workers and tests never see it.
package node

import (
	_ "embed"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/providers/runner"
)

// Folder holds the scripts of all JavaScript runners, in the home folder. Coverage
// tools and transpilers leave alone what lies under node_modules.
const Folder = "node_modules/claude-foundation/"

var (
	//go:embed preload.cjs
	preloadScript string
	//go:embed report.cjs
	reportScript string
	//go:embed node.cjs
	nodeScript string
)

// Hook preloads the first script in every Node process.
func Hook() runner.Hook {
	return runner.Hook{
		Files: map[string]string{
			Folder + "preload.cjs": preloadScript,
			Folder + "report.cjs":  reportScript,
			Folder + "node.cjs":    nodeScript,
		},
		Prepare:  addPreload,
		Programs: []string{"node"},
		Wrap:     wrap,
	}
}

const optionsVariable = "NODE_OPTIONS"

func wrap(call *runner.Call) {
	addPreload(call.Env, call.Home)
	options := slices.Concat(call.Args, strings.Fields(call.Env[optionsVariable]))
	if slices.Contains(options, "--permission") || slices.Contains(options, "--experimental-permission") {
		// This process may not read the script, and would fail.
		call.Env[optionsVariable] = withoutPreload(call.Env, call.Home)
	}
}

// addPreload puts the option first, so that it comes before any script that declares tests.
func addPreload(env runner.Env, home string) {
	env[optionsVariable] = strings.TrimSpace(preloadOption(home) + " " + withoutPreload(env, home))
}

func withoutPreload(env runner.Env, home string) string {
	return strings.TrimSpace(strings.ReplaceAll(env[optionsVariable], preloadOption(home), ""))
}

// preloadOption is quoted as NODE_OPTIONS requires.
func preloadOption(home string) string {
	script := filepath.Join(home, filepath.FromSlash(Folder), "preload.cjs")
	return `--require="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(script) + `"`
}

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
	//go:embed units.cjs
	unitsScript string
	//go:embed node-units.cjs
	nodeUnitsScript string
	//go:embed lines.cjs
	linesScript string
)

// Hook preloads the first script in every Node process.
func Hook() runner.Hook {
	return runner.Hook{
		Files: map[string]string{
			Folder + "preload.cjs":    preloadScript,
			Folder + "report.cjs":     reportScript,
			Folder + "node.cjs":       nodeScript,
			Folder + "units.cjs":      unitsScript,
			Folder + "node-units.cjs": nodeUnitsScript,
			Folder + "lines.cjs":      linesScript,
		},
		Prepare:  addPreload,
		Programs: []string{"node"},
		Wrap:     wrap,
	}
}

func wrap(call *runner.Call) {
	options := slices.Concat(call.Args, strings.Fields(call.Env[runner.NodeOptions]))
	if slices.Contains(options, "--permission") || slices.Contains(options, "--experimental-permission") {
		call.Env.DropPreload() // this process may not read the script, and would fail
		return
	}
	addPreload(call.Env, call.Home)
}

// addPreload puts the option first, so that it comes before any script that declares tests.
func addPreload(env runner.Env, home string) {
	script := filepath.Join(home, filepath.FromSlash(Folder), "preload.cjs")
	quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(script) + `"`
	env.DropPreload()
	env[runner.NodeOptions] = strings.TrimSpace("--require=" + quoted + " " + env[runner.NodeOptions])
}

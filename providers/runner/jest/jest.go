// Package jest meets Jest, from version 24 on. Package node loads its script.
package jest

import (
	_ "embed"

	"claude-foundation/providers/runner"
	"claude-foundation/providers/runner/node"
)

var (
	//go:embed jest.cjs
	script string
	//go:embed jest-marks.cjs
	marksScript string
	//go:embed jest-units.cjs
	unitsScript string
	//go:embed jest-runtime.cjs
	runtimeScript string
	//go:embed jest-lines.cjs
	linesScript string
)

// Hook installs the scripts.
func Hook() runner.Hook {
	return runner.Hook{Files: map[string]string{
		node.Folder + "jest.cjs":         script,
		node.Folder + "jest-marks.cjs":   marksScript,
		node.Folder + "jest-units.cjs":   unitsScript,
		node.Folder + "jest-runtime.cjs": runtimeScript,
		node.Folder + "jest-lines.cjs":   linesScript,
	}}
}

// Package vitest meets Vitest, from version 1 on. Package node loads its script.
package vitest

import (
	_ "embed"

	"claude-foundation/providers/runner"
	"claude-foundation/providers/runner/node"
)

var (
	//go:embed vitest.cjs
	script string
	//go:embed vitest-units.cjs
	unitsScript string
	//go:embed vitest-lines.cjs
	linesScript string
)

// Hook installs the script.
func Hook() runner.Hook {
	return runner.Hook{Files: map[string]string{
		node.Folder + "vitest.cjs":       script,
		node.Folder + "vitest-units.cjs": unitsScript,
		node.Folder + "vitest-lines.cjs": linesScript,
	}}
}

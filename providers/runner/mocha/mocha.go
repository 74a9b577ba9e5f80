// Package mocha meets Mocha, from version 6 on. Package node loads its script.
package mocha

import (
	_ "embed"

	"claude-foundation/providers/runner"
	"claude-foundation/providers/runner/node"
)

//go:embed mocha.cjs
var script string

// Hook installs the script.
func Hook() runner.Hook {
	return runner.Hook{Files: map[string]string{node.Folder + "mocha.cjs": script}}
}

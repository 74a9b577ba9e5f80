package meet

import (
	"sync"

	"claude-foundation/providers/runner"
	"claude-foundation/providers/runner/jest"
	"claude-foundation/providers/runner/mocha"
	"claude-foundation/providers/runner/node"
	"claude-foundation/providers/runner/vitest"
)

// hooks has one row for each way to meet runners.
var hooks = sync.OnceValue(func() []runner.Hook {
	return []runner.Hook{
		node.Hook(),
		jest.Hook(),
		mocha.Hook(),
		vitest.Hook(),
	}
})

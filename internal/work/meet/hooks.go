package meet

import (
	"sync"

	"claude-foundation/internal/work/mutate/python"
	"claude-foundation/providers/runner"
	"claude-foundation/providers/runner/cargo"
	"claude-foundation/providers/runner/golang"
	"claude-foundation/providers/runner/jest"
	"claude-foundation/providers/runner/mocha"
	"claude-foundation/providers/runner/node"
	"claude-foundation/providers/runner/pytest"
	"claude-foundation/providers/runner/vitest"
)

// hooks has one row for each way to meet runners.
var hooks = sync.OnceValue(func() []runner.Hook {
	return []runner.Hook{
		node.Hook(),
		jest.Hook(),
		mocha.Hook(),
		vitest.Hook(),
		golang.Hook(),
		pytest.Hook(),
		python.Hook(),
		cargo.Hook(),
		{Prepare: turnOffTaskCaches},
	}
})

// turnOffTaskCaches has task runners run every task, since a replayed one starts no runner.
func turnOffTaskCaches(env runner.Env, _ string) {
	env["TURBO_FORCE"] = "true"
	env["NX_SKIP_NX_CACHE"] = "true"
	env["WIREIT_CACHE"] = "none"
}

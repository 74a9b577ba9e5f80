package meet

import (
	"sync"

	"claude-foundation/providers/runner"
)

// hooks has one row for each way to meet runners.
var hooks = sync.OnceValue(func() []runner.Hook {
	return []runner.Hook{
		{},
	}
})

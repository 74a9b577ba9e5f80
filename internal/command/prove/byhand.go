package prove

import (
	"context"
	"fmt"

	"claude-foundation/internal/command/check"
	"claude-foundation/internal/work/plan"
	"claude-foundation/internal/work/run"
)

// ByHand runs a command where a provider would run, and gives its exit code. It records nothing of that command.
func ByHand(
	ctx context.Context, c *check.Case, job *plan.Job, argv []string, o Options, onStart func(dir string),
) (int, error) {
	if job.Provider.Command.IsZero() {
		return 0, fmt.Errorf("provider %q runs no command, and so has no checkout", job.Label())
	}
	evidence, err := c.Gather(ctx, o.Mode)
	if err != nil {
		return 0, err
	}
	decision, err := c.DecideOn(evidence, o.Mode)
	if err != nil {
		return 0, err
	}
	decision.Only = []string{job.Label()}
	decision.ByLabel()[job.Label()].Due = true
	config, err := configure(c, evidence, o)
	if err != nil {
		return 0, err
	}
	// Ctrl-C is for the command, and must not end the services that it uses.
	return run.ByHand(context.WithoutCancel(ctx), config, Tasks(c.Plan, evidence, decision, false), argv, onStart)
}

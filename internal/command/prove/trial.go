package prove

import (
	"context"

	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/unrun"
	"claude-foundation/providers"
)

// Trial proves the work tree's standing contracts, just written. It gives each
// provider's verdict by name and, if the tests pass, those that did not run.
func Trial(ctx context.Context, p *check.Project, o Options) (map[string]providers.Verdict, []unrun.Gap, error) {
	s, err := p.Subject("", "")
	if err != nil {
		return nil, nil, err
	}
	c, err := p.Examine(s, check.Question{Alone: true})
	if err != nil {
		return nil, nil, err
	}
	o.Uncounted = true
	decision, err := Prove(ctx, c, o)
	if err != nil {
		return nil, nil, err
	}
	verdicts := map[string]providers.Verdict{}
	for _, state := range decision.Providers {
		if state.Receipt != nil {
			verdicts[state.Name] = state.Receipt.Verdict
		}
	}
	evidence, err := c.Gather(ctx, o.Mode)
	if err != nil {
		return nil, nil, err
	}
	gaps, err := c.Gaps(evidence)
	return verdicts, gaps, err
}

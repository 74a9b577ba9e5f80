package prove

import (
	"context"

	"claude-foundation/internal/command/check"
	"claude-foundation/providers"
)

// Trial proves the work tree's standing contracts, just written, and gives each provider's verdict by name.
func Trial(ctx context.Context, p *check.Project, o Options) (map[string]providers.Verdict, error) {
	s, err := p.Subject("", "")
	if err != nil {
		return nil, err
	}
	c, err := p.Examine(s, check.Question{Alone: true})
	if err != nil {
		return nil, err
	}
	o.Uncounted = true
	decision, err := Prove(ctx, c, o)
	verdicts := map[string]providers.Verdict{}
	for _, state := range decision.Providers {
		if state.Receipt != nil {
			verdicts[state.Name] = state.Receipt.Verdict
		}
	}
	return verdicts, err
}

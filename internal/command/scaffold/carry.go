package scaffold

import (
	"context"

	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
)

// CarryOver spares the first proof from repeating the trial of [Init]. A run that
// passed with no minimum is filed again under the minimum that it gave rise to,
// since it meets that, and the command never sees it.
func CarryOver(ctx context.Context, p *check.Project) error {
	s, err := p.Subject("", "")
	if err != nil {
		return err
	}
	c, err := p.Examine(s, check.Question{Alone: true})
	if err != nil {
		return err
	}
	for _, job := range c.Plan.Jobs {
		if job.Provider.Minimum > 0 {
			if err := carry(ctx, c, job); err != nil {
				return err
			}
		}
	}
	return nil
}

func carry(ctx context.Context, c *check.Case, job *plan.Job) error {
	keyring, signer, err := c.Keyring()
	if err != nil || signer == nil {
		return err
	}
	// Whatever is known of the settled contract comes first.
	if known, err := c.Evidence(job, keyring); err != nil || len(known.Verified)+len(known.Rejected) > 0 {
		return err
	}
	// The gate says whether the trial still holds: for these files, tools and claims.
	floorless, tried := *job.Provider, *job
	floorless.Minimum = 0
	tried.Content.Definition = receipt.Encode(&floorless)
	tried.Key = tried.Content.Key()
	state, err := c.DecideJob(ctx, gate.Mode{}, &tried)
	if err != nil || state.Status != providers.Pass || state.Tests == nil || state.Tests.Passed < job.Provider.Minimum {
		return err
	}

	made := *state.Receipt
	made.Binding, made.Clears = job.Binding(), nil
	if made.Environment, err = c.Host.Describe(ctx, c.Plan.Environment(job, made.Location)); err != nil {
		return err
	}
	envelope, err := signer.Seal(&made)
	if err == nil {
		_, err = c.Store.Add(&made, envelope)
	}
	return err
}

// Package doctor gives the views of a check that are not a decision: whether the
// contracts are valid, how each change stands, and what would stop a proof.
// None of them runs a provider.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/command/hook"
	"claude-foundation/internal/decide/audit"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/repo/target"
	"claude-foundation/internal/work/plan"
)

// Diagnose finds what would stop a proof or a push, each with its fix.
func Diagnose(ctx context.Context, p *check.Project, s check.Subject, change string) (contracts.Findings, error) {
	findings := repository(p, s)
	c, err := p.Examine(s, check.Question{Change: change})
	if invalid, is := errors.AsType[*check.InvalidError](err); is {
		return append(invalid.Findings, findings...), nil
	}
	if err != nil {
		return nil, err
	}
	decision, err := c.Decide(ctx, gate.Mode{})
	if err != nil {
		return nil, err
	}
	findings = append(findings, decision.Findings...)
	for _, report := range audits(c) {
		// The gate's own findings are in already, and may be waived.
		isFromGate := func(f contracts.Finding) bool { return f.Digest != "" }
		findings = append(findings, slices.DeleteFunc(report.Findings, isFromGate)...)
	}
	runs := false
	for i, job := range c.Plan.Jobs {
		findings = append(findings, provider(ctx, c, job, decision.Providers[i])...)
		runs = runs || decision.Providers[i].Runnable
	}
	if runs {
		findings = append(findings, signingKey(c)...)
		findings = append(findings, leftoverKey(c)...)
		findings = append(findings, shorterContract(c)...)
		findings = append(findings, perPackage(ctx, c)...)
	}
	return findings, nil
}

func audits(c *check.Case) []audit.Report {
	var reports []audit.Report
	if len(c.Root.Claims) > 0 {
		reports = append(reports, audit.Standing(c.Root, c.Policy))
	}
	for _, p := range c.Packets {
		reports = append(reports, audit.Packet(p, c.Policy))
	}
	return reports
}

func repository(p *check.Project, s check.Subject) contracts.Findings {
	findings := hook.Findings(p.Repo)
	if s.Target == "" && s.Head != "" {
		findings = append(findings, contracts.Finding{
			Level: contracts.Warning, Code: "no-target",
			Message: "there is no target branch to compare with, " +
				"so every active packet is in force and no contract edit is checked",
			Next: "git config " + target.Setting + " BRANCH",
		})
	}
	return findings
}

func provider(ctx context.Context, c *check.Case, job *plan.Job, state gate.ProviderState) contracts.Findings {
	var findings contracts.Findings
	if obstacle := job.Obstacle; obstacle.Reason != "" {
		findings = append(findings, contracts.Finding{
			Level: contracts.Error, Code: "cannot-run", Place: job.Provider.Place, Next: obstacle.Next,
			Message: fmt.Sprintf("provider %q cannot run: %s", job.Label(), obstacle.Reason),
		})
	}
	if state.Runnable {
		findings = append(findings, startOf(ctx, c, job)...)
	}
	return findings
}

// Diagnosis is findings, and whether none of them is an error.
type Diagnosis struct {
	OK       bool               `json:"ok"`
	Findings contracts.Findings `json:"findings"`
}

// Of sums findings up.
func Of(findings contracts.Findings) Diagnosis {
	return Diagnosis{!findings.Has(contracts.Error), findings}
}

package audit

import (
	"fmt"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
)

// The warnings here are for chains that are whole, but show less than they seem to.

func (r *Report) checkOwnTests(claim contracts.Claim, serving []*contracts.Provider) {
	runsTests := func(p *contracts.Provider) bool {
		return p.Capability.Entry().Rule == contracts.RuleCases && !p.Command.IsZero()
	}
	// Playwright's tests name their claims in annotations, which only a run shows.
	namesTests := func(p *contracts.Provider) bool {
		return len(p.Cases[claim.ID]) > 0 || p.Adapter == contracts.PlaywrightAdapter
	}
	i := slices.IndexFunc(serving, runsTests)
	if claim.Impact == contracts.High && i >= 0 && !slices.ContainsFunc(serving, namesTests) {
		r.add(contracts.Finding{
			Level: contracts.Warning, Code: "high-impact-without-cases", Place: claim.Place, ClaimID: claim.ID,
			Message: fmt.Sprintf("claim %q has high impact but no tests of its own: any passing suite would do", claim.ID),
			Next:    fmt.Sprintf("name them in provider %q (%s), under cases: %s", serving[i].Name, serving[i].Place, claim.ID),
		})
	}
}

// checkSharedCommands finds one run that is credited twice. A provider that
// reads its own tests, budgets or report from the run does show something of its own.
func (r *Report) checkSharedCommands(providers []*contracts.Provider) {
	type run struct{ command, dir, repository, project, env, report string }
	first := map[run]*contracts.Provider{}
	for _, p := range providers {
		if p.Command.IsZero() || p.Capability == contracts.Discovery ||
			p.Capability != contracts.Test && len(p.Cases)+len(p.CriticalCases)+len(p.Budgets) > 0 {
			continue
		}
		key := run{p.Command.String(), p.Dir, p.Repository, p.Project, fmt.Sprint(p.Env), p.Report}
		other, seen := first[key]
		if !seen {
			first[key] = p
			continue
		}
		if other.Capability == p.Capability {
			continue
		}
		if p.Capability == contracts.Test {
			p, other = other, p // the test command is the one that was borrowed
		}
		r.add(contracts.Finding{
			Level: contracts.Warning, Code: "shared-command", Place: p.Place, Capability: p.Capability,
			Message: fmt.Sprintf("provider %q claims %s with the command that %q runs for %s",
				p.Name, p.Capability, other.Name, other.Capability),
			Next: fmt.Sprintf("give %q a command that shows %s, or name its own cases or budgets", p.Name, p.Capability),
		})
	}
}

// counterpart is a kind of claim that should come with a capability.
type counterpart struct {
	capability contracts.Capability
	code, what string
	stems      []string
}

var counterparts = []counterpart{
	{
		"security-static", "security-negative-path-missing", "what is refused",
		[]string{"cannot", "denied", "reject", "refus", "unauthor", "forbid", "invalid", "another user", "cross user"},
	},
	{
		contracts.DataMigration, "migration-recovery-claim-missing", "how the data is recovered",
		[]string{"rollback", "roll back", "rolls back", "integrity", "backward", "recover"},
	},
}

func (r *Report) checkClaims(c *contracts.Contract) {
	if len(c.Claims) == 0 {
		r.add(contracts.Finding{
			Level: contracts.Warning, Code: "no-claims", Place: contracts.Place{Path: evidenceFile(c)},
			Message: "nothing is claimed", Next: "add a claim with an id, a scenario, an impact and capabilities",
		})
	}
	for _, claim := range c.Claims {
		if gate.IsPlaceholder(claim.Scenario) {
			r.add(contracts.Finding{
				Level: contracts.Error, Code: "placeholder-claim", Place: claim.Place, ClaimID: claim.ID,
				Message: fmt.Sprintf("claim %q is still a placeholder", claim.ID), Next: gate.Unwritten(claim, c.Change).Next,
			})
		}
	}
	for _, wanted := range counterparts {
		i := slices.IndexFunc(c.Claims, func(claim contracts.Claim) bool {
			return slices.Contains(claim.Capabilities, wanted.capability)
		})
		if i >= 0 && !slices.ContainsFunc(c.Claims, wanted.statedBy) {
			r.add(contracts.Finding{
				Level: contracts.Warning, Code: wanted.code, Place: c.Claims[i].Place, Capability: wanted.capability,
				Message: fmt.Sprintf("%s is claimed, but no claim says %s", wanted.capability, wanted.what),
				Next:    "add one whose id or scenario has any of: " + strings.Join(wanted.stems, ", "),
			})
		}
	}
}

func (c counterpart) statedBy(claim contracts.Claim) bool {
	text := strings.Join(words(exactForm(fmt.Sprint(claim.ID, " ", claim.Scenario, " ", claim.Scenarios))), " ")
	return slices.ContainsFunc(c.stems, func(stem string) bool { return strings.Contains(text, stem) })
}

package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/audit"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/render/explain"
	"claude-foundation/internal/repo/packet"
	"claude-foundation/providers"
)

// branch is a line of a tree, and what hangs from it.
type branch struct {
	text  painted
	twigs []branch
}

func (p *Printer) tree(indent string, branches []branch) {
	for i, b := range branches {
		fork, stem := "├─ ", "│  "
		if i == len(branches)-1 {
			fork, stem = "└─ ", "   "
		}
		p.clipped(p.paint(faint, indent+fork) + b.text)
		p.tree(indent+stem, b.twigs)
	}
}

func (p *Printer) section(title string, branches []branch) {
	if len(branches) > 0 {
		p.gap()
		p.line("%s", p.paint(bold, title))
		p.tree("", branches)
	}
}

// Audit prints the chain from scenario to provider, the way back, and the findings.
func (p *Printer) Audit(r audit.Report) {
	claims := make(map[contracts.ClaimID]audit.Claim, len(r.Claims))
	var scenarios, loose []branch
	for _, claim := range r.Claims {
		if claims[claim.ID] = claim; len(claim.Scenarios) == 0 {
			loose = append(loose, p.claimBranch(r, claim))
		}
	}
	for _, s := range r.Scenarios {
		b := branch{text: sprint("%s", s.Name)}
		for _, id := range s.ClaimIDs {
			b.twigs = append(b.twigs, p.claimBranch(r, claims[id]))
		}
		if len(b.twigs) == 0 {
			b.twigs = []branch{{text: p.paint(red, "no claim")}}
			if s.Near != "" {
				b.twigs[0].text += p.paint(faint, " (is it "+string(s.Near)+"?)")
			}
		}
		scenarios = append(scenarios, b)
	}
	p.section("Scenarios", scenarios)
	if len(scenarios) == 0 {
		p.section("Claims", loose)
	} else {
		p.section("Claims with no scenario", loose)
	}
	p.section("Tasks with no claim", p.looseTasks(r.Tasks, claims))
	p.section("Providers", p.providerBranches(r.Providers))
	p.gap()
	p.Findings(r.Findings)
	p.gap()
	p.prose(p.marked(string(r.Status))+"  ", sprint("audit of %s: %s", cmp.Or(r.ChangeID, "the standing claims"), auditCounts(r)))
}

func (p *Printer) claimBranch(r audit.Report, claim audit.Claim) branch {
	b := branch{text: sprint("%s %s  %s", p.paint(faint, "claim"), p.paint(bold, string(claim.ID)), p.paint(faint, string(claim.Impact)+" impact"))}
	for _, i := range claim.Tasks {
		b.twigs = append(b.twigs, branch{text: p.task(r.Tasks[i])})
	}
	if len(claim.Tasks) == 0 && r.ChangeID != "" {
		b.twigs = append(b.twigs, branch{text: p.paint(yellow, "no task")})
	}
	for _, need := range claim.Needs {
		colour := cyan
		if need.Unwired {
			colour = red
		} else if need.Capability == contracts.Discovery && slices.Contains(claim.Capabilities, contracts.Test) {
			continue
		}
		b.twigs = append(b.twigs, branch{text: sprint("%s → %s", need.Capability, p.paint(colour, explain.Served(need)))})
	}
	if len(claim.Tests) > 0 {
		b.twigs = append(b.twigs, branch{text: sprint("%s %s", p.paint(faint, "by"), gate.Few(claim.Tests, 3))})
	}
	return b
}

func (p *Printer) task(t packet.Task) painted {
	box := p.paint(faint, "["+cmp.Or(t.Mark, " ")+"]")
	if t.Done {
		box = p.paint(green, "[x]")
	}
	return sprint("%s %s", box, explain.Task(t))
}

func (p *Printer) looseTasks(tasks []packet.Task, claims map[contracts.ClaimID]audit.Claim) []branch {
	var loose []branch
	for _, t := range tasks {
		b := branch{text: p.task(t)}
		for _, id := range t.Claims {
			if _, known := claims[id]; !known {
				b.twigs = append(b.twigs, branch{text: p.paint(red, "unknown claim "+string(id))})
			}
		}
		if len(b.twigs) == len(t.Claims) {
			loose = append(loose, b)
		}
	}
	return loose
}

func (p *Printer) providerBranches(all []audit.Provider) []branch {
	branches := make([]branch, len(all))
	for i, provider := range all {
		served := p.paint(yellow, "serves no claim")
		if len(provider.ClaimIDs) > 0 {
			served = sprint("%s for %s", strings.Join(texts(provider.Capabilities), ", "), gate.Few(texts(provider.ClaimIDs), 5))
		}
		name := p.paint(cyan, receipt.Label(provider.Change, provider.Name))
		branches[i] = branch{explain.Join("  ", name, p.paint(faint, strings.TrimSpace(provider.Command))), []branch{{text: served}}}
	}
	return branches
}

func auditCounts(r audit.Report) string {
	parts := providers.Plural(len(r.Claims), "claim")
	if r.ChangeID != "" {
		parts = fmt.Sprintf("%s, %s, %s", providers.Plural(len(r.Scenarios), "scenario"), parts, providers.Plural(len(r.Tasks), "task"))
	}
	return fmt.Sprintf("%s, %s; %s", parts, providers.Plural(len(r.Providers), "provider"), countFindings(r.Findings))
}

func texts[T ~string](names []T) []string {
	all := make([]string, len(names))
	for i, name := range names {
		all[i] = string(name)
	}
	return all
}

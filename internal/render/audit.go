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

// branch is a line of a tree, and the lines below it.
type branch struct {
	text     painted
	children []branch
}

func (p *Printer) tree(indent string, branches []branch) {
	for i, b := range branches {
		fork, stem := "├─ ", "│  "
		if i == len(branches)-1 {
			fork, stem = "└─ ", "   "
		}
		p.clipped(p.paint(faint, indent+fork) + b.text)
		p.tree(indent+stem, b.children)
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
		claims[claim.ID] = claim
		if len(claim.Scenarios) == 0 {
			loose = append(loose, p.claimBranch(r, claim))
		}
	}
	for _, s := range r.Scenarios {
		b := branch{text: sprint("%s", s.Name)}
		for _, id := range s.ClaimIDs {
			b.children = append(b.children, p.claimBranch(r, claims[id]))
		}
		if len(b.children) == 0 {
			b.children = []branch{{text: p.paint(red, "no claim")}}
			if s.Near != "" {
				b.children[0].text += p.paint(faint, " (is it "+string(s.Near)+"?)")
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
	subject := cmp.Or(r.ChangeID, "the standing claims")
	p.prose(p.marked(string(r.Status))+"  ", sprint("audit of %s: %s", subject, auditCounts(r)))
}

func (p *Printer) claimBranch(r audit.Report, claim audit.Claim) branch {
	impact := p.paint(faint, string(claim.Impact)+" impact")
	b := branch{text: sprint("%s %s  %s", p.paint(faint, "claim"), p.paint(bold, string(claim.ID)), impact)}
	for _, i := range claim.Tasks {
		b.children = append(b.children, branch{text: p.task(r.Tasks[i])})
	}
	if len(claim.Tasks) == 0 && r.ChangeID != "" {
		b.children = append(b.children, branch{text: p.paint(yellow, "no task")})
	}
	for _, need := range claim.Needs {
		colour := cyan
		if need.Unwired {
			colour = red
		} else if need.Capability == contracts.Discovery && slices.Contains(claim.Capabilities, contracts.Test) {
			continue
		}
		served := p.paint(colour, explain.Served(need))
		b.children = append(b.children, branch{text: sprint("%s → %s", need.Capability, served)})
	}
	if len(claim.Tests) > 0 {
		b.children = append(b.children, branch{text: sprint("%s %s", p.paint(faint, "by"), gate.Few(claim.Tests, 3))})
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
				b.children = append(b.children, branch{text: p.paint(red, "unknown claim "+string(id))})
			}
		}
		if len(b.children) == len(t.Claims) {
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
		command := p.paint(faint, strings.TrimSpace(provider.Command))
		branches[i] = branch{explain.Join("  ", name, command), []branch{{text: served}}}
	}
	return branches
}

func auditCounts(r audit.Report) string {
	parts := providers.Plural(len(r.Claims), "claim")
	if r.ChangeID != "" {
		parts = providers.Plural(len(r.Scenarios), "scenario") + ", " + parts + ", " + providers.Plural(len(r.Tasks), "task")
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

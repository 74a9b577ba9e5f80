package render

import (
	"fmt"
	"strconv"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/attest"
	"claude-foundation/internal/command/ci"
	"claude-foundation/internal/command/scaffold"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/render/explain"
	"claude-foundation/providers"
)

// Recorded confirms a receipt made from someone's statement.
func (p *Printer) Recorded(r attest.Recorded) {
	p.line("Recorded %s for %s, covering %s (receipt %s)",
		r.Status, r.Provider, providers.Plural(len(r.Claims), "claim"), r.ID.Short())
	p.next("", r.Next)
}

// Waived tells what happened to the waivers.
func (p *Printer) Waived(w attest.Waived) {
	for _, group := range []struct {
		verb    string
		waivers []gate.Waiver
	}{{"Waived", w.Added}, {"Revoked", w.Revoked}, {"Pruned", w.Pruned}} {
		for _, waiver := range group.waivers {
			p.line("%s %s (until %s)", group.verb, waiver.Subject(), waiver.Expires)
		}
	}
}

// KeyEntry prints a key as an item of policy.trust.
func (p *Printer) KeyEntry(k contracts.TrustedKey) {
	p.line("- name: %s", strconv.Quote(k.Name))
	p.line("  key: %s", k.Key)
	p.line("  for: %s", strings.ReplaceAll(fmt.Sprint(k.For), " ", ", "))
}

// KeyAdded confirms a new entry in policy.trust.
func (p *Printer) KeyAdded(k contracts.TrustedKey) {
	p.line("Added %s to policy.trust in %s. It counts once that edit is on the target branch.",
		k.Name, contracts.EvidenceFile)
	p.next("", gate.Invocation("land", "check"))
}

// SetUp tells what was written for CI, and what is left to do.
func (p *Printer) SetUp(r ci.Result) {
	for _, file := range r.Files {
		p.line("Wrote %s", file)
	}
	for _, key := range r.Listed {
		p.line("Listed %s in policy.trust, for %s", key.Name, explain.Join(", ", key.For...))
	}
	p.gap()
	for i, step := range r.Steps {
		p.prose(sprint("%d. ", i+1), sprint("%s", step))
	}
	p.gap()
	p.next("", gate.Invocation("prove"))
}

// Written lists the files that a command wrote, and what it has to add.
func (p *Printer) Written(w scaffold.Written) {
	for _, file := range w.Files {
		p.line("Wrote %s", file)
	}
	for _, note := range w.Notes {
		p.Text(note)
	}
}

// Reported confirms a report, and tells its verdict.
func (p *Printer) Reported(file string, d gate.Decision) {
	p.line("Wrote %s (%s: %s)", file, p.word(explain.Verdict(d)), explain.Tally(d))
}

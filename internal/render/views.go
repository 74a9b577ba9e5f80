package render

import (
	"maps"
	"slices"
	"strings"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/command/doctor"
	"claude-foundation/internal/command/prove"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/render/explain"
	"claude-foundation/providers"
)

// Changes prints the active packets.
func (p *Printer) Changes(changes []doctor.Change) {
	if len(changes) == 0 {
		p.line("There is no active change.")
		p.next("", gate.Invocation("change", "new", "NAME"))
		return
	}
	rows := [][]painted{p.heading("change", "state", "tasks", "claims", "next")}
	for _, c := range changes {
		rows = append(rows, []painted{
			p.paint(bold, c.ID), p.marked(string(c.State)),
			sprint("%d/%d", c.TasksDone, c.Tasks), sprint("%d/%d", c.Proven, c.Claims), sprint("%s", c.Next),
		})
	}
	for i, lead := range leads("", rows) {
		p.line("%s%s", lead, rows[i][4]) // A command is never wrapped.
	}
}

// Receipts prints the receipts behind a decision.
func (p *Printer) Receipts(shown []check.Shown) {
	if len(shown) == 0 {
		p.line("No provider is in force, so there is no receipt to show.")
	}
	for _, s := range shown {
		p.gap()
		p.line("%s  %s", p.marked(string(s.Status)), p.paint(bold, s.Provider))
		var rows [][]painted
		for _, fact := range explain.Facts(s) {
			rows = append(rows, []painted{p.paint(faint, fact.Label), sprint("%s", fact.Text)})
		}
		p.table("  ", rows)
		if s.Receipt != nil {
			p.failures(s.Receipt.Verdict.Failures, true)
		}
		for _, name := range slices.Sorted(maps.Keys(s.Files)) {
			p.line("  %s %s", p.paint(faint, name+":"), s.Files[name])
		}
	}
}

// Plan prints the jobs that still need a run, and why.
func (p *Printer) Plan(m prove.Matrix) {
	var rows [][]painted
	for _, g := range m.Include {
		for i, label := range g.Providers {
			name := p.paint(bold, label)
			if i > 0 {
				name = p.paint(faint, "+ ") + name // It runs on the same machine as the one above.
			}
			if g.OS != "" || g.Arch != "" {
				name += p.paint(faint, " on "+gate.PlatformName(contracts.Platform{OS: g.OS, Arch: g.Arch}))
			}
			rows = append(rows, []painted{name, sprint("%s", strings.TrimSpace(g.Why[i]))})
		}
	}
	if len(rows) == 0 {
		p.line("Nothing needs to run.")
		return
	}
	p.table("", rows)
	p.gap()
	p.line("%s would run, in %s.",
		providers.Plural(len(rows), "provider"), providers.Plural(len(m.Include), "independent group"))
}

// Catalog prints the capabilities.
func (p *Printer) Catalog(catalog []contracts.CatalogEntry) {
	rows := [][]painted{p.heading("capability", "rule", "adapter", "shows that")}
	for _, entry := range catalog {
		rows = append(rows, []painted{
			p.paint(bold, string(entry.Name)),
			sprint("%s", entry.Rule),
			sprint("%s", entry.Adapter),
			sprint("%s", entry.Shows),
		})
	}
	p.table("", rows)
}

// Watching ends one round of a watch. keepsChanging says that files changed while it ran, yet again.
func (p *Printer) Watching(now time.Time, keepsChanging bool) {
	if keepsChanging {
		p.prose(p.marked("warning")+"  ", "files changed during each of the last runs, so the next one waits for an edit")
	}
	p.line("%s", p.paint(faint, now.Format(time.TimeOnly)+" watching for edits; Ctrl-C ends"))
	p.line("")
}

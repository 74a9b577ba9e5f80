package render

import (
	"fmt"

	"claude-foundation/contracts"
	"claude-foundation/internal/effects/cell"
	"claude-foundation/internal/render/explain"
)

// Cells prints what a capture lets one claim, what it does not, and why.
func (p *Printer) Cells(c cell.Capture) {
	verdict, table := cell.Table(c)
	p.prose("", explain.Join("  ", "capture: "+p.word(verdict), p.paint(faint, c.Health.RunID)))
	rows := make([][]painted, len(table))
	var allowed int
	for i, r := range table {
		status := p.marked("blocked")
		if r.Allowed {
			status = p.marked(string(r.Strength)) + p.paint(faint, "/"+string(r.Basis))
			allowed++
		} else if r.Kind == contracts.Positive && r.Observed == 0 {
			status = p.marked(string(contracts.Absent))
		}
		rows[i] = []painted{sprint("%s", r.Kind), status, sprint("%s", r.Why)}
	}
	for i, lead := range leads("  ", rows) {
		if r := table[i]; i == 0 || r.Dimension != table[i-1].Dimension {
			p.gap()
			p.line("%s  %s", p.paint(bold, string(r.Dimension)), p.paint(faint, fmt.Sprintf("%d observed", r.Observed)))
		}
		p.prose(lead, rows[i][2])
	}
	p.gap()
	p.prose("", sprint("%d of %d kinds of claim may be made. A positive says that something happened, "+
		"an exhaustive set that nothing else did, and a bounded negative that something did not.", allowed, len(table)))
}

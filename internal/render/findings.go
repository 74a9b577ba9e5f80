package render

import (
	"errors"
	"fmt"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/command/doctor"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/render/explain"
	"claude-foundation/providers"
)

// Findings prints each finding as a compiler would, so that editors link its place.
func (p *Printer) Findings(findings contracts.Findings) {
	for _, f := range findings {
		roomy := f.Next != "" || len(f.Detail) > 0
		if roomy {
			p.gap()
		}
		p.prose("", explain.Join(": ", p.paint(bold, fmt.Sprint(f.Place)), p.word(string(f.Level)), sprint("%s", f.Message)))
		for _, detail := range f.Detail {
			for line := range strings.SplitSeq(detail, "\n") {
				switch {
				case strings.HasPrefix(detail, "- "):
					p.line("    %s", p.paint(red, line))
				case strings.HasPrefix(detail, "+ "):
					p.line("    %s", p.paint(green, line))
				default:
					p.prose("    ", sprint("%s", line))
				}
			}
		}
		p.next("  ", f.Next)
		if roomy {
			p.gap()
		}
	}
}

// Diagnosis prints findings, or that there are none.
func (p *Printer) Diagnosis(d doctor.Diagnosis) {
	p.Findings(d.Findings)
	word := "ok"
	if !d.OK {
		word = "not ok"
	}
	p.line("%s  %s", p.marked(word), countFindings(d.Findings))
}

func countFindings(findings contracts.Findings) string {
	return providers.Plural(len(findings.At(contracts.Error)), "error") + ", " +
		providers.Plural(len(findings.At(contracts.Warning)), "warning")
}

// Error prints why a command could not do its job.
func (p *Printer) Error(err error) {
	if invalid, is := errors.AsType[*check.InvalidError](err); is {
		p.Findings(invalid.Findings)
		p.annotateFindings(invalid.Findings)
		return
	}
	lead := p.paint(red, "claude-foundation:") + " "
	for line := range strings.SplitSeq(err.Error(), "\n") {
		p.line("%s%s", lead, line)
		lead = ""
	}
	p.next("", problem.Next(err))
}

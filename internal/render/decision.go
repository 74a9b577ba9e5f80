package render

import (
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/hook"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/render/explain"
	"claude-foundation/internal/repo/git"
	"claude-foundation/providers"
)

// Decision prints what blocks, then the verdict. A claim that passes is only counted; the report lists them all.
func (p *Printer) Decision(d gate.Decision) {
	p.obstacles(d)
	p.verdict(d, "")
}

// Push prints one line for each pushed ref, after whatever stands in its way.
func (p *Printer) Push(judged []hook.Judged) {
	for _, j := range judged {
		p.obstacles(j.Decision)
		name := strings.TrimPrefix(strings.TrimPrefix(j.Ref, git.Branches), git.Tags)
		p.verdict(j.Decision, name+" at "+receipt.Digest(j.Commit).Short())
	}
}

func (p *Printer) verdict(d gate.Decision, subject string) {
	word, summary := explain.Verdict(d), explain.Tally(d)
	next := ""
	if awaited, only := explain.OnlyAwaitsCI(d); only {
		word, summary, next = explain.Waiting, awaited.Reason, awaited.Next
	}
	text := explain.Join(": ", p.paint(bold, subject), sprint("%s", summary))
	if effort := explain.Effort(d); effort != "" {
		text += " " + p.paint(faint, "("+effort+")")
	}
	p.prose(p.marked(word)+"  ", text)
	p.next("", next)
}

// obstacles prints all that keeps a decision from being a plain pass. What blocks
// comes last, so that it is on the screen when the command ends.
func (p *Printer) obstacles(d gate.Decision) {
	d = p.ForReader(d)
	p.remarks(d)
	if len(d.Only) == 0 {
		isError := func(f contracts.Finding) bool { return f.Level == contracts.Error }
		p.Findings(slices.DeleteFunc(slices.Clone(d.Findings), isError))
	}
	causes := explain.Causes(d)
	if _, only := explain.OnlyAwaitsCI(d); only {
		causes = nil // The verdict says it.
	}
	for i, cause := range causes {
		if cause.Status == providers.Fail && cause.Next == d.Prove() {
			cause.Next = "mend what fails, and run " + cause.Next
		}
		p.gap()
		p.cause(cause, i < mostInFull)
		p.gap()
	}
	if len(d.Only) == 0 {
		p.Findings(d.Findings.At(contracts.Error))
	}
}

// remarks prints what was let through, which a reader must know although it blocks nothing.
func (p *Printer) remarks(d gate.Decision) {
	var rows [][]painted
	add := func(word, text string) { rows = append(rows, []painted{p.marked(word), sprint("%s", text)}) }
	for _, state := range explain.Providers(d) {
		if len(state.Flaky) > 0 {
			add("flaky", state.Label()+": "+explain.Flaky(state))
		}
	}
	if skips := explain.PassedOver(d); skips != "" {
		add("skipped", skips)
	}
	if untested := explain.Untested(d); untested != "" {
		add("not run", untested)
	}
	isWaived := func(s gate.ProviderState) bool { return s.Status == providers.Waived }
	for _, waiver := range d.Waivers {
		waives := func(f contracts.Finding) bool { return f.Digest != "" && f.Digest == waiver.Digest }
		if slices.ContainsFunc(d.Findings, waives) {
			continue // The finding itself says who waived it, and why.
		}
		if len(d.Only) == 0 || slices.ContainsFunc(explain.Providers(d), isWaived) {
			add(string(providers.Waived), explain.Waiver(waiver))
		}
	}
	if len(d.Only) == 0 {
		for _, left := range d.NotJudged {
			add("not judged", explain.NotJudged(left))
		}
	}
	p.table("", rows)
}

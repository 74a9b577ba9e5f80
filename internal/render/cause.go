package render

import (
	"slices"
	"strings"

	"claude-foundation/internal/render/explain"
	"claude-foundation/internal/render/plain"
	"claude-foundation/providers"
)

// How much of a block is shown. The log and --json have the rest.
const (
	mostListed       = 8
	mostMessageLines = 12
	mostInFull       = 4
	mostLineWidth    = 400
)

// cause prints one block: what, why, the details, and the next step. Unless
// it is in full, a failure has only the first line of its message.
func (p *Printer) cause(c explain.Cause, inFull bool) {
	title := p.paint(bold, c.Title())
	if len(c.Claims) > 0 {
		title += " " + p.paint(faint, "("+c.Holds()+")")
	}
	p.prose(p.marked(explain.Word(c.Assessment))+"  ", title)
	first(p, "  ", c.Reasons, mostListed, func(reason string) { p.prose("  ", sprint("%s", reason)) })
	first(p, "    ", c.Changed(), mostListed, func(change string) {
		what, subject, _ := strings.Cut(change, " ")
		p.line("    %s %s", p.paint(yellow, what), subject)
	})
	repeatsReason := func(f providers.Failure) bool { return !f.Test && f.Message == c.Reason }
	p.failures(slices.DeleteFunc(slices.Clone(c.Run.Failures), repeatsReason), inFull)
	if inFull && len(c.Run.Failures) == 0 && c.Run.Tests == nil && c.Status.Worse(providers.Inconclusive) {
		p.quote("  ", plain.Tail(c.Run.Log, mostListed), mostListed)
	}
	if len(c.Run.Failures) == 0 { // Beside a failure, skips only take the eye off it.
		first(p, "  ", c.Run.Skips, mostListed, func(s providers.Skip) { p.prose("  ", sprint("%s", explain.Skip(s))) })
	}
	first(p, "  ", c.Run.Notes, mostListed, func(note string) { p.prose("  ", p.paint(faint, note)) })
	if c.Run.Log != "" {
		p.line("  %s", p.paint(faint, "log: "+c.Run.Log))
	}
	p.next("  ", c.Next)
}

func (p *Printer) failures(failures []providers.Failure, inFull bool) {
	first(p, "  ", failures, mostListed, func(f providers.Failure) {
		p.prose("  "+p.paint(red, "✗")+" ", explain.Join("  ", p.paint(bold, f.Name), p.paint(cyan, explain.PlaceOf(f))))
		message := explain.MessageOf(f)
		if !inFull {
			message = message[:min(len(message), 1)]
		}
		p.quote("    ", message, mostMessageLines)
		p.rerun(f)
	})
}

// rerun prints the command that runs just one test, whole, so that it can be pasted.
func (p *Printer) rerun(f providers.Failure) {
	if f.Rerun != "" {
		p.line("    %s %s", p.paint(faint, "rerun:"), f.Rerun)
	}
}

// quote prints a tool's own lines behind a bar, so that none reads as one of ours.
// Of many it keeps both ends, since tools differ in where they put the point.
func (p *Printer) quote(indent string, lines []string, most int) {
	kept := most / 2
	for i, line := range lines {
		switch left := len(lines) - 2*kept; {
		case left < 2 || i < kept || i >= kept+left:
			p.line("%s%s %s", indent, p.paint(faint, "│"), sprint("%s", line).cut(mostLineWidth))
		case i == kept:
			p.line("%s%s", indent, p.paint(faint, "┆ "+providers.Plural(left, "more line")))
		}
	}
}

package render

import (
	"fmt"
	"slices"
	"time"

	"claude-foundation/internal/render/explain"
	"claude-foundation/internal/work/run"
	"claude-foundation/providers"
)

const (
	spinner     = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
	mostWaiting = 5
)

// frame takes the live lines off the screen, lets lasting ones be printed, and draws them anew.
func (p *Progress) frame(lasting func()) {
	defer p.screen.Flush()
	if p.drawn > 0 {
		fmt.Fprintf(p.screen, "\r\x1b[%dA\x1b[J", p.drawn)
		p.drawn = 0
	}
	lasting()
	width, height := p.printer.size()
	if width == 0 {
		return
	}
	p.printer.width = width
	// A line that wraps, or scrolls off the top, could not be taken back.
	for _, line := range p.liveLines(max(height-2, 1), time.Now()) {
		fmt.Fprintln(p.screen, line.cut(width-1))
		p.drawn++
	}
}

// liveLines shows what runs, then the first of what waits, in at most some rows.
func (p *Progress) liveLines(rows int, now time.Time) []painted {
	out := p.printer
	var running, waiting []painted
	for _, a := range p.active {
		name := sprint("%s", a.name).pad(p.nameWidth)
		switch a.latest.Kind {
		case run.Started:
			running = append(running, p.runningLine(a, name, now))
		case run.Waiting:
			running = append(running, "  "+name+"  "+out.paint(yellow, "waiting for "+a.latest.Detail))
		default:
			waiting = append(waiting, "  "+name+"  "+out.paint(faint, "queued"))
		}
	}
	if len(p.passed) > 0 {
		running = slices.Insert(running, 0, p.passedLine())
	}
	rows = min(rows, len(running)+mostWaiting)
	lines := slices.Concat(running, waiting)
	if len(lines) > rows {
		return append(lines[:rows-1], "  "+out.paint(faint, fmt.Sprintf("… and %d more", len(lines)-rows+1)))
	}
	return lines
}

// runningLine shows a spinner, the name, the time so far, and how far the run has come.
func (p *Progress) runningLine(a *activity, name painted, now time.Time) painted {
	elapsed := now.Sub(a.since).Truncate(frameTime)
	frames := []rune(spinner)
	spin := p.printer.paint(cyan, string(frames[int(elapsed/frameTime)%len(frames)]))
	clock := explain.Duration(elapsed)
	if elapsed < time.Second {
		clock = fmt.Sprintf("%.1fs", elapsed.Seconds())
	}
	done := a.mutants
	if a.tests > 0 {
		done = providers.Plural(a.tests, "test")
	}
	usual := p.printer.paint(faint, usually(a.latest.Usual))
	return explain.Join("  ", spin+" "+name, sprint("%5s", clock), sprint("%s", done), usual)
}

func (p *Progress) passedLine() painted {
	return p.printer.paint(green, "✓") + " " + explain.Join(", ", p.passed...)
}

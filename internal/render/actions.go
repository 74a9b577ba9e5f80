package render

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/render/explain"
	"claude-foundation/internal/render/plain"
)

// GitHub Actions obeys a line that begins with command, or has legacyCommand anywhere.
const (
	command       = "::"
	legacyCommand = "##["
)

func withoutCommands(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), command) {
		line = strings.Replace(line, command, ": :", 1)
	}
	return strings.ReplaceAll(line, legacyCommand, "## [")
}

// Annotate repeats a decision's blocks as annotations, if this is GitHub Actions.
func (p *Printer) Annotate(d gate.Decision) {
	if !p.actions {
		return
	}
	for _, c := range explain.Causes(d) {
		p.annotateCause(c)
	}
	if len(d.Only) == 0 {
		p.annotateFindings(d.Findings)
	}
}

// annotateCause puts each failure at its own line in the diff. The rest of the cause goes to its claim.
func (p *Printer) annotateCause(c explain.Cause) {
	level := contracts.Error
	if c.Pending {
		level = contracts.Notice
	}
	lines := slices.Clone(c.Reasons[:min(len(c.Reasons), mostListed)])
	for _, f := range c.Run.Failures[:min(len(c.Run.Failures), mostListed)] {
		details := explain.Details(f, mostMessageLines)
		if filepath.IsLocal(f.Place.Path) {
			p.annotation(level, explain.Where(f), c.Title()+": "+f.Name, append([]string{f.Name}, details...), "")
			continue
		}
		lines = append(lines, explain.Heading(f))
		lines = append(lines, details...)
	}
	p.annotation(level, c.Place, explain.Word(c.Assessment)+": "+c.Title(), lines, c.Next)
}

func (p *Printer) annotateFindings(findings contracts.Findings) {
	for _, f := range findings {
		if p.actions && f.Level != contracts.Notice {
			p.annotation(f.Level, f.Place, f.Code, append([]string{f.Message}, f.Detail...), f.Next)
		}
	}
}

func (p *Printer) annotation(level contracts.Level, place contracts.Place, title string, lines []string, next string) {
	if next != "" {
		lines = append(lines, "next: "+next)
	}
	for i, line := range lines {
		lines[i] = escapeData(line)
	}
	properties := "title=" + escapeProperty(title)
	if place.Path != "" {
		properties += fmt.Sprintf(",file=%s,line=%d", escapeProperty(place.Path), max(place.Line, 1))
	}
	fmt.Fprintf(p.out, "::%s %s::%s\n", level, properties, strings.Join(lines, "%0A"))
}

func escapeData(text string) string {
	return strings.NewReplacer("%", "%25", legacyCommand, "## [").Replace(plain.Line(text))
}

func escapeProperty(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeData(text))
}

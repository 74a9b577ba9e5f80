package render

import (
	"iter"
	"strings"

	"github.com/rivo/uniseg"
)

// leastRoom is the narrowest column that prose is wrapped into.
const leastRoom = 24

// cells yields each character or colour code of a text, and the columns that it takes.
func (t painted) cells() iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for rest := string(t); rest != ""; {
			var cell string
			var width int
			if rest[0] == '\x1b' {
				end := strings.IndexByte(rest, 'm') + 1
				cell, rest = rest[:end], rest[end:]
			} else {
				cell, rest, width, _ = uniseg.FirstGraphemeClusterInString(rest, -1)
			}
			if !yield(cell, width) {
				return
			}
		}
	}
}

func (t painted) width() (columns int) {
	for _, width := range t.cells() {
		columns += width
	}
	return columns
}

func (t painted) pad(columns int) painted { return t + spaces(columns-t.width()) }

func spaces(n int) painted { return painted(strings.Repeat(" ", max(n, 0))) }

// cut shortens a text to some columns, and keeps its colour codes so that each is ended.
func (t painted) cut(columns int) painted {
	if t.width() <= columns {
		return t
	}
	var b strings.Builder
	room := columns - 1
	for cell, width := range t.cells() {
		room -= width
		if room >= 0 || cell[0] == '\x1b' {
			b.WriteString(cell)
		}
	}
	return painted(b.String() + "…")
}

// wrap breaks a text at spaces. A longer word stays whole, since it may be a path to copy.
func (t painted) wrap(columns int) []painted {
	lines, used := []painted{""}, 0
	for i, text := range strings.Split(string(t), " ") {
		word := painted(text)
		width := word.width()
		switch {
		case i == 0:
			lines[0] = word
			used = width
		case used+1+width > columns && used > 0 && width > 0:
			lines = append(lines, word)
			used = width
		default:
			lines[len(lines)-1] += " " + word
			used += 1 + width
		}
	}
	return lines
}

// prose prints a text after a lead. On a terminal it wraps, under its own first word if there is room.
func (p *Printer) prose(lead, text painted) {
	if p.width == 0 || (lead+text).width() <= p.width {
		p.line("%s%s", lead, text)
		return
	}
	indent := spaces(lead.width())
	if p.width-len(indent) < leastRoom && len(indent) > 4 {
		p.line("%s", lead)
		lead, indent = spaces(4), spaces(4)
	}
	for _, line := range text.wrap(p.width - len(indent)) {
		p.line("%s%s", lead, line)
		lead = indent
	}
}

// clipped prints a line that a terminal may cut short.
func (p *Printer) clipped(text painted) {
	if p.width > 0 {
		text = text.cut(p.width)
	}
	p.line("%s", text)
}

// table prints rows with their columns aligned, and the last one as prose.
func (p *Printer) table(indent string, rows [][]painted) {
	for i, lead := range leads(indent, rows) {
		p.prose(lead, rows[i][len(rows[i])-1])
	}
}

// leads aligns all but the last cell of each row. One very long cell moves only its own row.
func leads(indent string, rows [][]painted) []painted {
	const widest = 44
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			if width := cell.width(); width <= widest {
				widths[i] = max(widths[i], width)
			}
		}
	}
	aligned := make([]painted, len(rows))
	for r, row := range rows {
		aligned[r] = painted(indent)
		for i, cell := range row[:len(row)-1] {
			aligned[r] += cell.pad(widths[i]) + "  "
		}
	}
	return aligned
}

func (p *Printer) heading(names ...string) []painted {
	row := make([]painted, len(names))
	for i, name := range names {
		row[i] = p.paint(faint, name)
	}
	return row
}

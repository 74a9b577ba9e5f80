package contracts

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"
)

// layout is how a file is indented, so that what is added looks like the rest.
type layout struct {
	json bool
	// step indents a map under its key, and listStep a list; dash starts a list's item.
	step, listStep, dash string
}

func layoutOf(src *source, top *yaml.Node) layout {
	l := layout{json: top.Style&yaml.FlowStyle != 0, step: "  ", listStep: "  ", dash: "- "}
	if l.json && len(top.Content) > 0 && top.Content[0].Line > top.Line {
		l.step = src.margin(src.start(top.Content[0]))
	}
	for key, value := range pairs(top) {
		if len(value.Content) == 0 || value.Style&yaml.FlowStyle != 0 || value.Anchor != "" {
			continue
		}
		step := strings.Repeat(" ", max(value.Column-key.Column, 0))
		l.step = cmp.Or(step, l.step)
		if value.Kind == yaml.SequenceNode {
			l.listStep = step
			l.dash = "-" + strings.Repeat(" ", max(value.Content[0].Column-value.Column-1, 1))
		}
	}
	return l
}

// fitsOnALine reports whether a node is a scalar, empty, or a short list of scalars.
func fitsOnALine(n *yaml.Node) bool {
	const width = 72
	used := 0
	for _, item := range n.Content {
		used += len(item.Value) + len(", ")
		if n.Kind == yaml.MappingNode || len(item.Content) > 0 || used > width {
			return false
		}
	}
	return true
}

// block prints an entry in YAML's block style. Its first line is not indented.
func (l layout) block(e entry, indent string) string {
	switch {
	case e.key != nil:
		return inline(e.key) + ":" + l.afterKey(e.value, indent)
	case fitsOnALine(e.value):
		return l.dash + inline(e.value)
	}
	return l.dash + strings.TrimLeft(l.lines(e.value, indent+strings.Repeat(" ", len(l.dash))), "\n ")
}

// afterKey prints what follows the colon of a key at this indentation.
func (l layout) afterKey(n *yaml.Node, indent string) string {
	switch {
	case fitsOnALine(n):
		return " " + inline(n)
	case n.Kind == yaml.SequenceNode:
		return l.lines(n, indent+l.listStep)
	}
	return l.lines(n, indent+l.step)
}

func (l layout) lines(n *yaml.Node, indent string) string {
	var b strings.Builder
	for _, e := range entriesOf(n) {
		b.WriteString("\n" + indent + l.block(e, indent))
	}
	return b.String()
}

// bracketed prints a node as JSON is usually laid out, an entry to a line.
func (l layout) bracketed(n *yaml.Node, indent string) string {
	if fitsOnALine(n) {
		return flow(n, l.json)
	}
	var lines []string
	for _, e := range entriesOf(n) {
		lines = append(lines, "\n"+indent+l.step+l.label(e)+l.bracketed(e.value, indent+l.step))
	}
	if n.Kind == yaml.SequenceNode {
		return "[" + strings.Join(lines, ",") + "\n" + indent + "]"
	}
	return "{" + strings.Join(lines, ",") + "\n" + indent + "}"
}

// label is what comes before an entry's value between brackets.
func (l layout) label(e entry) string {
	if e.key == nil {
		return ""
	}
	return flow(e.key, l.json) + ": "
}

// inline prints a node on one line outside brackets, where less needs quotes.
func inline(n *yaml.Node) string {
	if n.Tag == "!!str" && isPlain(n.Value) {
		return n.Value
	}
	return flow(n, false)
}

// flow prints a node on one line, as JSON or in YAML's flow style.
func flow(n *yaml.Node, json bool) string {
	var parts []string
	switch n.Kind {
	case yaml.MappingNode:
		for key, value := range pairs(n) {
			parts = append(parts, flow(key, json)+": "+flow(value, json))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case yaml.SequenceNode:
		for _, item := range n.Content {
			parts = append(parts, flow(item, json))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case yaml.AliasNode:
		return "*" + n.Value
	}
	if isNull(n) {
		return "null"
	}
	if n.Tag != "!!str" || !json && isPlain(n.Value) && !strings.ContainsAny(n.Value, ",[]{}?:") {
		return n.Value
	}
	return quoted(n.Value)
}

// isPlain reports whether YAML reads the text as itself without quotes.
func isPlain(text string) bool {
	if strings.ContainsFunc(text, needsEscape) {
		return false
	}
	printed, err := yaml.Marshal(text)
	return err == nil && string(printed) == text+"\n" && text != "<<" && text != "-"
}

func needsEscape(r rune) bool {
	return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' || r == '\uFEFF' || r == '\uFFFE' || r == '\uFFFF'
}

// quoted is a string that JSON and YAML both read, and read alike.
func quoted(text string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case r == '\n':
			b.WriteString(`\n`)
		case needsEscape(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}

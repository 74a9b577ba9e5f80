package contracts

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// same reports whether two nodes hold the same data, however it is laid out.
func same(a, b *yaml.Node) bool {
	switch {
	case a == b:
		return true
	case a == nil || b == nil || a.Kind != b.Kind || len(a.Content) != len(b.Content):
		return false
	case a.Kind == yaml.SequenceNode:
		return slices.EqualFunc(a.Content, b.Content, same)
	case a.Kind == yaml.MappingNode:
		others := valuesOf(b)
		for key, value := range pairs(a) {
			if !same(value, others[key.Value]) {
				return false
			}
		}
		return true
	case isNull(a) || isNull(b):
		return isNull(a) == isNull(b)
	case isBlockText(a) && isBlockText(b):
		// Such text gains a line end when something follows it.
		return strings.TrimRight(a.Value, "\n") == strings.TrimRight(b.Value, "\n")
	}
	return a.Value == b.Value
}

func valuesOf(n *yaml.Node) map[string]*yaml.Node {
	values := map[string]*yaml.Node{}
	for key, value := range pairs(n) {
		values[key.Value] = value
	}
	return values
}

// entry is a map's key with its value, or a list's item with no key.
type entry struct{ key, value *yaml.Node }

func entriesOf(n *yaml.Node) (entries []entry) {
	for key, value := range pairs(n) {
		entries = append(entries, entry{key, value})
	}
	if n.Kind == yaml.SequenceNode {
		for _, item := range n.Content {
			entries = append(entries, entry{value: item})
		}
	}
	return entries
}

// match gives what each old entry becomes, or nil if it goes, and the entries to append.
func match(old, wanted *yaml.Node) (becomes []*yaml.Node, added []entry) {
	added = entriesOf(wanted)
	if old.Kind == yaml.MappingNode {
		had := valuesOf(old)
		values := valuesOf(wanted)
		for key := range pairs(old) {
			becomes = append(becomes, values[key.Value])
		}
		return becomes, slices.DeleteFunc(added, func(e entry) bool { return had[e.key.Value] != nil })
	}
	for _, item := range old.Content {
		var next *yaml.Node
		if len(added) > 0 && (samePlace(item, added[0].value) || same(item, added[0].value)) {
			next, added = added[0].value, added[1:]
		}
		becomes = append(becomes, next)
	}
	return becomes, added
}

func samePlace(a, b *yaml.Node) bool { return a.Line == b.Line && a.Column == b.Column }

// differ finds the splices that turn one document into another.
type differ struct {
	*source
	layout
	splices []splice
}

func diff(src *source, old, wanted *yaml.Node) []splice {
	d := &differ{source: src, layout: layoutOf(src, old)}
	if !d.update(old, wanted) {
		d.replace(src.start(old), src.end(old), d.bracketed(wanted, ""))
	}
	return d.splices
}

func (d *differ) replace(from, to int, text string) {
	d.splices = append(d.splices, splice{from, to, text})
}

// update changes a list or a map entry by entry, and reports whether it could.
func (d *differ) update(old, wanted *yaml.Node) bool {
	// What has an anchor may be shared, so it is left alone and the edit is refused.
	if same(old, wanted) || old.Anchor != "" {
		return true
	}
	if old.Kind != wanted.Kind || len(old.Content) == 0 {
		return false
	}
	becomes, added := match(old, wanted)
	if old.Style&yaml.FlowStyle != 0 {
		return d.updateFlow(old, becomes, added)
	}
	d.updateBlock(old, becomes, added)
	return true
}

func (d *differ) updateFlow(n *yaml.Node, becomes []*yaml.Node, added []entry) bool {
	entries := entriesOf(n)
	start := func(i int) int {
		if entries[i].key != nil {
			return d.start(entries[i].key)
		}
		return d.start(entries[i].value)
	}
	lastKept := len(becomes) - 1
	for lastKept >= 0 && becomes[lastKept] == nil {
		lastKept--
	}
	if lastKept < 0 {
		return false
	}
	separator := ", "
	printed := func(n *yaml.Node) string { return flow(n, d.json) }
	if n.Content[0].Line > n.Line {
		indent := d.margin(start(lastKept))
		separator = ",\n" + indent
		printed = func(n *yaml.Node) string { return d.bracketed(n, indent) }
	}
	for i, e := range entries[:lastKept+1] {
		if becomes[i] == nil {
			d.replace(start(i), start(i+1), "")
		} else if !d.update(e.value, becomes[i]) {
			d.replace(d.start(e.value), d.end(e.value), printed(becomes[i]))
		}
	}
	var tail strings.Builder
	for _, e := range added {
		tail.WriteString(separator + d.label(e) + printed(e.value))
	}
	d.replace(d.end(entries[lastKept].value), d.end(entries[len(entries)-1].value), tail.String())
	return true
}

func (d *differ) updateBlock(n *yaml.Node, becomes []*yaml.Node, added []entry) {
	entries := entriesOf(n)
	indent := strings.Repeat(" ", n.Column-1)
	start := func(e entry) int {
		if e.key != nil {
			return d.lineStart(d.start(e.key))
		}
		return strings.LastIndex(d.text[:d.start(e.value)], "\n"+indent+"-") + 1
	}
	for i, e := range entries {
		switch {
		case becomes[i] == nil:
			d.remove(start(e), d.entryEnd(e.value, indent))
		case !d.update(e.value, becomes[i]):
			d.replaceValue(e, becomes[i], indent)
		}
	}
	last := entries[len(entries)-1]
	separator := "\n"
	if len(entries) > 1 && strings.HasSuffix(d.text[:start(last)], "\n\n") {
		separator = "\n\n"
	}
	var tail strings.Builder
	for _, e := range added {
		tail.WriteString(separator + indent + d.block(e, indent))
	}
	end := d.entryEnd(last.value, indent)
	d.replace(end, end, tail.String())
}

// remove takes out whole lines, and a blank one that set them apart.
func (d *differ) remove(from, to int) {
	switch {
	case from <= 0:
		d.replace(0, min(to+1, len(d.text)), "")
	case strings.HasSuffix(d.text[:from], "\n\n"):
		d.replace(from-2, to, "")
	default:
		d.replace(from-1, to, "")
	}
}

// replaceValue keeps the key, and a comment at the end of its line.
func (d *differ) replaceValue(e entry, wanted *yaml.Node, indent string) {
	if e.key == nil {
		d.replace(d.start(e.value), d.end(e.value), flow(wanted, false))
		return
	}
	afterColon := d.past(d.end(e.key), ":")
	end := max(afterColon, d.end(e.value))
	value := d.afterKey(wanted, indent)
	if !strings.HasPrefix(value, "\n") {
		d.replace(afterColon, end, value)
		return
	}
	d.replace(afterColon, end, "")
	d.replace(d.lineEnd(end), d.lineEnd(end), value)
}

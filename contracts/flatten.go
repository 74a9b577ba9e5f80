package contracts

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"
)

// flattener rewrites a document in place so that it has no alias, merge key or
// duplicate key, and holds it to the limits. Nothing later needs to know of them.
type flattener struct {
	*reader
	// aliased is the size of what aliases have stood for so far.
	aliased int
}

// nodeSize is what a node counts for beside its text, so that empty ones are not free.
const nodeSize = 8

func (f *flattener) flatten(n *yaml.Node, depth int, inAlias bool) *syntaxError {
	if depth > MaxDepth {
		return tooDeep(n.Line)
	}
	if inAlias {
		f.aliased += nodeSize + len(n.Value)
		if f.aliased > MaxFileSize {
			return &syntaxError{n.Line, fmt.Sprintf("aliases expand to more than %d MiB", MaxFileSize>>20), "use fewer aliases"}
		}
	}
	if n.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(n.Tag, "!!") {
		f.fail(n, "syntax", fmt.Sprintf("YAML reads %s as a tag, not as text", quote(n.Tag)),
			`put quotes around a value that starts with "!"`)
		n.Style &^= yaml.TaggedStyle
		n.Value = n.Tag
	}
	for i, child := range n.Content {
		if child.Kind == yaml.AliasNode {
			n.Content[i] = child.Alias
		}
		// Below the top, a node with an anchor may be an alias that an earlier visit has replaced.
		shared := inAlias || child.Kind == yaml.AliasNode || depth > 0 && child.Anchor != ""
		if err := f.flatten(n.Content[i], depth+1, shared); err != nil {
			return err
		}
	}
	if n.Kind == yaml.MappingNode {
		n.Content = firstValue(n.Content, func(key, first *yaml.Node) {
			f.fail(key, "duplicate-key", fmt.Sprintf("%s is already set on line %d", quote(key.Value), first.Line),
				"keep one of the two")
		})
		f.merge(n)
	}
	return nil
}

// merge replaces a "<<" key by the entries that it brings and the map lacks.
func (f *flattener) merge(n *yaml.Node) {
	mergeKey, value := lookup(n, "<<")
	if mergeKey == nil || mergeKey.Tag != "!!merge" {
		return
	}
	var content []*yaml.Node
	for key, value := range pairs(n) {
		if key != mergeKey {
			content = append(content, key, value)
		}
	}
	for _, source := range items(value) {
		if source.Kind != yaml.MappingNode {
			f.fail(mergeKey, "syntax", `"<<" can only merge maps`, "name the anchor of a map, as in <<: *defaults")
			continue
		}
		content = append(content, source.Content...)
	}
	n.Content = firstValue(content, func(_, _ *yaml.Node) {})
}

// firstValue keeps the first value of each key and passes later ones to repeated.
func firstValue(content []*yaml.Node, repeated func(key, first *yaml.Node)) []*yaml.Node {
	seen := make(map[string]*yaml.Node, len(content)/2)
	kept := content[:0]
	for i := 0; i < len(content); i += 2 {
		key := content[i]
		if first := seen[key.Value]; first != nil {
			repeated(key, first)
			continue
		}
		seen[key.Value] = key
		kept = append(kept, key, content[i+1])
	}
	return kept
}

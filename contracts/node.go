package contracts

import (
	"iter"
	"slices"

	"gopkg.in/yaml.v3"
)

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// pairs yields the keys and values of a map, and nothing for any other node.
func pairs(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if n == nil || n.Kind != yaml.MappingNode {
			return
		}
		for pair := range slices.Chunk(n.Content, 2) {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

// lookup finds a key of a map and its value; both are nil if it is absent.
func lookup(n *yaml.Node, name string) (key, value *yaml.Node) {
	for key, value := range pairs(n) {
		if key.Value == name {
			return key, value
		}
	}
	return nil, nil
}

func hasKey(n *yaml.Node, name string) bool {
	key, _ := lookup(n, name)
	return key != nil
}

// keyOr is a key of a map, else the map itself: the line that a finding points at.
func keyOr(n *yaml.Node, name string) *yaml.Node {
	if key, _ := lookup(n, name); key != nil {
		return key
	}
	return n
}

// dropNulls removes the keys set to "null", which programs write for "absent".
// A key with nothing after it stays: a person may have forgotten its value.
func dropNulls(n *yaml.Node) {
	kept := n.Content[:0]
	for key, value := range pairs(n) {
		if !isNull(value) || value.Value == "" {
			kept = append(kept, key, value)
		}
	}
	n.Content = kept
}

// items is the entries of a list. A lone value is a list of one, and no value a list of none.
func items(n *yaml.Node) []*yaml.Node {
	switch {
	case n == nil || isNull(n):
		return nil
	case n.Kind == yaml.SequenceNode:
		return n.Content
	}
	return []*yaml.Node{n}
}

func stringNode(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
}

// literalNode is a number or a boolean.
func literalNode(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: value}
}

func mapNode() *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode} }

func listNode(content ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: content}
}

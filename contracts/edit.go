package contracts

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// written is a value's node, or why the loader would refuse it.
func written[V any](s shape[V], value V) (*yaml.Node, error) {
	n := s.write(value)
	if n == nil {
		return nil, nil
	}
	var findings Findings
	s.read(&reader{findings: &findings}, n)
	return n, asError(findings)
}

func asError(findings Findings) error {
	var errs []error
	for _, f := range findings.At(Error) {
		text := fmt.Sprintf("%s: %s; %s", f.Place, f.Message, f.Next)
		errs = append(errs, errors.New(strings.TrimPrefix(text, ": "))) // a value from no file has no place
	}
	return errors.Join(errs...)
}

// editable is a kind of file that commands edit.
type editable[T any] struct {
	name string
	// firstLine starts a file that has no document yet.
	firstLine string
	keys      *table[T]
}

func (e editable[T]) errByHand() error {
	return errors.New(e.name + " shares this part through a YAML anchor, " +
		"or lays it out in a way that an edit would damage; make the edit by hand")
}

// edit asks change for the document that is wanted, given the one written and
// what it means, and patches the text to match. It reads the result back, and
// returns it only if it is that document.
func (e editable[T]) edit(file []byte, change func(top *yaml.Node, now T) (*yaml.Node, error)) ([]byte, error) {
	src, err := newSource(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.name, err)
	}
	var findings Findings
	r := &reader{path: e.name, findings: &findings}
	flat := r.document(src.text)
	if err := asError(findings); err != nil {
		return nil, err
	}
	if flat == nil {
		started, err := src.started(e.firstLine)
		if err != nil {
			return nil, err
		}
		return e.edit(started, change) // which has a document, or a syntax error
	}
	top, _ := parse(src.text)
	if valueAt(top, "<<") != nil || valueAt(valueAt(top, "policy"), "<<") != nil {
		return nil, e.errByHand()
	}
	wanted, err := change(top, e.keys.read(r, flat))
	if err != nil {
		return nil, err
	}
	edited, err := src.patched(diff(src, top, wanted))
	if err != nil {
		return nil, err
	}
	text, _ := Text(edited)
	got, wrong := parse(text)
	if wrong != nil || !same(cmp.Or(got, mapNode()), wanted) {
		return nil, e.errByHand()
	}
	return edited, nil
}

// unaliased is the node that an alias stands for, and any other node itself.
func unaliased(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func valueAt(n *yaml.Node, name string) *yaml.Node {
	_, value := lookup(n, name)
	return unaliased(value)
}

func listAt(n *yaml.Node, name string) []*yaml.Node { return slices.Clone(items(valueAt(n, name))) }

// with copies a map, with one key set or, for a nil value, removed. The copy
// keeps the map's position, which tells diff that it is the same entry.
func with(n *yaml.Node, name string, value *yaml.Node) *yaml.Node {
	changed := mapNode()
	if n != nil {
		changed.Line, changed.Column = n.Line, n.Column
	}
	for key, old := range pairs(unaliased(n)) {
		if key.Value != name {
			changed.Content = append(changed.Content, key, old)
		}
	}
	if value != nil {
		changed.Content = append(changed.Content, stringNode(name), value)
	}
	return changed
}

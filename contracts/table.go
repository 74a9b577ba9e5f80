package contracts

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"
)

//go:generate go test -run TestGeneratedFiles . -update

// table lists the keys of one kind of map. The loader, the editor, the JSON
// Schemas and docs/keys.md all work from it.
type table[T any] struct {
	// noun names the map in messages: "a provider".
	noun    string
	fields  []field[T]
	refused []refusal
}

// field is one key of a table.
type field[T any] struct {
	keyInfo
	read  func(*reader, *yaml.Node, *T)
	write func(*T) *yaml.Node
	// applies is nil for a key that always has an effect.
	applies func(*T) bool
}

// keyInfo is what the reference says of a key.
type keyInfo struct {
	name, doc string
	form      func() form
	required  bool
	// where completes "applies only to".
	where string
}

// refusal is a key that looks as if it would have an effect, and has none here.
type refusal struct {
	names      []string
	code, next string
}

// section is a table without its code.
type section struct {
	noun    string
	keys    []keyInfo
	refused []refusal
}

// scope is the values of T for which a key has an effect.
type scope[T any] struct {
	where   string
	applies func(*T) bool
}

// key ties a name in the file to a part of T.
func key[T, V any](name string, s shape[V], part func(*T) *V, doc string) field[T] {
	return field[T]{
		keyInfo: keyInfo{name: name, doc: doc, form: func() form { return s.form }},
		read:    func(r *reader, n *yaml.Node, into *T) { *part(into) = s.read(r, n) },
		write:   func(from *T) *yaml.Node { return s.write(*part(from)) },
	}
}

// rareKey is a key whose shape is costly and seldom needed. Every command loads a
// contract, so it is built only for a file that has the key.
func rareKey[T, V any](name string, build func() shape[V], part func(*T) *V, doc string) field[T] {
	s := sync.OnceValue(build)
	return field[T]{
		keyInfo: keyInfo{name: name, doc: doc, form: func() form { return s().form }},
		read:    func(r *reader, n *yaml.Node, into *T) { *part(into) = s().read(r, n) },
		write:   func(from *T) *yaml.Node { return s().write(*part(from)) },
	}
}

// note is a key that is checked and not kept.
func note[T, V any](name string, s shape[V], doc string) field[T] {
	return key(name, s, func(*T) *V { return new(V) }, doc)
}

func (f field[T]) mandatory() field[T] {
	f.required = true
	return f
}

func (f field[T]) only(s scope[T]) field[T] {
	f.where, f.applies = s.where, s.applies
	return f
}

func (t *table[T]) field(name string) *field[T] {
	for i := range t.fields {
		if t.fields[i].name == name {
			return &t.fields[i]
		}
	}
	return nil
}

func (t *table[T]) read(r *reader, n *yaml.Node) (value T) {
	t.readInto(r, n, &value)
	return value
}

func (t *table[T]) readInto(r *reader, n *yaml.Node, value *T) {
	if n == nil {
		return
	}
	if n.Kind != yaml.MappingNode && !isNull(n) {
		r.expect(n, yaml.MappingNode, "a map with the keys of "+t.noun)
		return
	}
	dropNulls(n)
	outer := r.key
	var meant []string
	for key, child := range pairs(n) {
		if f := t.field(key.Value); f != nil {
			r.key = f.name
			f.read(r, child, value)
		} else {
			meant = append(meant, t.reportUnknown(r, key))
		}
	}
	r.key = outer
	for i := range t.fields {
		if f := &t.fields[i]; f.required && !hasKey(n, f.name) && !slices.Contains(meant, f.name) {
			r.fail(n, "missing-key", fmt.Sprintf("%s needs %q", t.noun, f.name), fmt.Sprintf("add %q. %s", f.name, f.doc))
		}
	}
}

// reportUnknown reports a key that the table lacks, and returns the one probably meant, if any.
func (t *table[T]) reportUnknown(r *reader, key *yaml.Node) string {
	if strings.HasPrefix(key.Value, "x-") || key.Value == "$schema" {
		return ""
	}
	message := fmt.Sprintf("%s is not a key of %s", quote(key.Value), t.noun)
	for _, refused := range t.refused {
		if slices.Contains(refused.names, key.Value) {
			r.fail(key, refused.code, message, refused.next)
			return ""
		}
	}
	names := make([]string, len(t.fields))
	for i := range t.fields {
		names[i] = t.fields[i].name
	}
	name, near := Nearest(key.Value, names)
	if near {
		r.fail(key, "misspelt-key", message, fmt.Sprintf("did you mean %q?", name))
	} else {
		r.report(Warning, key, "unknown-key", message+", and has no effect", `remove it, or start its name with "x-"`)
	}
	return name
}

// refuseInapplicable reports the keys that are set and could have no effect on this value.
func (t *table[T]) refuseInapplicable(r *reader, n *yaml.Node, value *T) {
	for key := range pairs(n) {
		if f := t.field(key.Value); f != nil && f.applies != nil && !f.applies(value) && f.write(value) != nil {
			message := fmt.Sprintf("%q has no effect here: it applies only to %s", f.name, f.where)
			r.fail(key, "inapplicable-key", message, "remove it")
		}
	}
}

func (t *table[T]) write(value T) *yaml.Node {
	n := mapNode()
	for _, f := range t.fields {
		if child := f.write(&value); child != nil {
			n.Content = append(n.Content, stringNode(f.name), child)
		}
	}
	return n
}

func (t *table[T]) section() section {
	s := section{noun: t.noun, refused: t.refused}
	for _, f := range t.fields {
		s.keys = append(s.keys, f.keyInfo)
	}
	return s
}

func (t *table[T]) shape() shape[T] {
	return shape[T]{form: form{json: "object", keys: t.section}, read: t.read, write: t.write}
}

// record is the shape of a map with these keys, each of which must have an effect where it is set.
func record[T any](noun string, fields ...field[T]) shape[T] {
	t := &table[T]{noun: noun, fields: fields}
	if !slices.ContainsFunc(fields, func(f field[T]) bool { return f.applies != nil }) {
		return t.shape()
	}
	return then(t.shape(), t.refuseInapplicable)
}

func within[T any](s scope[T], fields ...field[T]) []field[T] {
	for i, f := range fields {
		fields[i] = f.only(s)
	}
	return fields
}

package contracts

import (
	"cmp"
	"maps"
	"slices"

	"gopkg.in/yaml.v3"
)

// listOf is a list, or a lone value standing for a list of one.
func listOf[V any](item shape[V]) shape[[]V] {
	return shape[[]V]{
		form: form{label: "list", json: "array", item: &item.form},
		read: func(r *reader, n *yaml.Node) (values []V) {
			for _, n := range items(n) {
				values = append(values, item.read(r, n))
			}
			return values
		},
		write: func(values []V) *yaml.Node {
			if len(values) == 0 {
				return nil
			}
			list := listNode()
			for _, value := range values {
				list.Content = append(list.Content, cmp.Or(item.write(value), stringNode("")))
			}
			return list
		},
	}
}

// setOf is a list whose repeats mean nothing, and are dropped.
func setOf[S ~string](item shape[S]) shape[[]S] {
	return then(listOf(item), func(_ *reader, _ *yaml.Node, values *[]S) { *values = tidied(*values) })
}

// Distinct drops repeats from a list, in place, and keeps its order.
func Distinct[T comparable](values []T) []T {
	if len(values) < 2 {
		return values
	}
	seen := make(map[T]bool, len(values))
	return slices.DeleteFunc(values, func(value T) bool {
		repeat := seen[value]
		seen[value] = true
		return repeat
	})
}

// tidied drops repeats, and the empty values that a refused entry is read as.
func tidied[S ~string](values []S) []S {
	values = slices.DeleteFunc(Distinct(values), func(value S) bool { return value == "" })
	if len(values) == 0 {
		return nil
	}
	return values
}

// filled refuses an empty list, where leaving the key out would mean "all".
func filled[V any](list shape[[]V]) shape[[]V] {
	list.bounds[0] = 1
	return then(list, func(r *reader, n *yaml.Node, _ *[]V) {
		if len(items(n)) == 0 {
			r.invalid(n, "is an empty list", "list at least one entry")
		}
	})
}

// mapOf is a map whose keys the user chooses.
func mapOf[K ~string, V any](name shape[K], item shape[V]) shape[map[K]V] {
	return shape[map[K]V]{
		form: form{label: "map", json: "object", names: &name.form, item: &item.form},
		read: func(r *reader, n *yaml.Node) map[K]V {
			if isNull(n) || !r.expect(n, yaml.MappingNode, "a map of names to values") || len(n.Content) == 0 {
				return nil
			}
			values := make(map[K]V, len(n.Content)/2)
			outer := r.key
			for key, value := range pairs(n) {
				k := name.read(r, key)
				if _, repeat := values[k]; repeat && k != "" {
					r.fail(key, "duplicate-key", quote(string(k))+" is already set, in another spelling", "keep one of the two")
				}
				r.key = key.Value
				values[k] = item.read(r, value)
				r.key = outer
			}
			delete(values, "")
			return values
		},
		write: func(values map[K]V) *yaml.Node {
			if len(values) == 0 {
				return nil
			}
			n := mapNode()
			for _, k := range slices.Sorted(maps.Keys(values)) {
				n.Content = append(n.Content, stringNode(string(k)), cmp.Or(item.write(values[k]), stringNode("")))
			}
			return n
		},
	}
}

// optional tells a value that is absent from one that is zero.
func optional[V any](s shape[V]) shape[*V] {
	return shape[*V]{
		form: s.form,
		read: func(r *reader, n *yaml.Node) *V {
			if isNull(n) {
				r.invalid(n, "has no value", "give it one, or remove the key")
				return nil
			}
			return new(s.read(r, n))
		},
		write: func(value *V) *yaml.Node {
			if value == nil {
				return nil
			}
			return s.write(*value)
		},
	}
}

// either reads a scalar as short, and anything else as long.
func either[S, V any](short shape[S], expand func(S) V, long shape[V]) shape[V] {
	return shape[V]{
		form:  form{anyOf: []form{short.form, long.form}},
		write: long.write,
		read: func(r *reader, n *yaml.Node) V {
			if n.Kind == yaml.ScalarNode {
				return expand(short.read(r, n))
			}
			return long.read(r, n)
		},
	}
}

// then adds a step after reading, which checks or completes the value.
func then[V any](s shape[V], step func(*reader, *yaml.Node, *V)) shape[V] {
	read := s.read
	s.read = func(r *reader, n *yaml.Node) V {
		value := read(r, n)
		step(r, n, &value)
		return value
	}
	return s
}

// called gives a shape a shorter name in messages and in the reference.
func (s shape[V]) called(label string) shape[V] {
	s.label = label
	return s
}

func toSet[S comparable](values []S) map[S]bool {
	set := make(map[S]bool, len(values))
	for _, value := range values {
		set[value] = true
	}
	return set
}

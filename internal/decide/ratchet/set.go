package ratchet

import (
	"claude-foundation/internal/evidence/receipt"
)

// subset reports whether every element of part is in whole.
func subset[T any](part, whole []T) bool {
	present := make(map[string]bool, len(whole))
	for _, element := range whole {
		present[string(receipt.Encode(element))] = true
	}
	for _, element := range part {
		if !present[string(receipt.Encode(element))] {
			return false
		}
	}
	return true
}

// widened is subset for a list that means "all" when it is empty.
func widened[T any](was, is []T) bool {
	return len(is) == 0 || len(was) > 0 && subset(was, is)
}

// sameSet reports whether two JSON lists of strings differ only in order.
func sameSet(a, b receipt.JSON) bool {
	var x, y []string
	return receipt.Decode(a, &x) == nil && receipt.Decode(b, &y) == nil && subset(x, y) && subset(y, x)
}

type pair[V any] struct {
	Key   string
	Value V
}

func entries[V any](m map[string]V) []pair[V] {
	var pairs []pair[V]
	for key, value := range m {
		pairs = append(pairs, pair[V]{key, value})
	}
	return pairs
}

// Package sorted treats a sorted list of names as a set.
package sorted

import "slices"

// Set sorts the names in place, and drops repeats.
func Set(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// Has reports whether a sorted list has the name.
func Has(names []string, name string) bool {
	_, found := slices.BinarySearch(names, name)
	return found
}

package ecosystem

import (
	"slices"
)

// graph gives, for each package's folder, the folders of those it depends on.
type graph map[string][]string

// inputs narrows a package's provider to itself, what it depends on, and all
// that belongs to no package, since shared configuration may be anywhere there.
// It is nil when that would leave nothing out.
func (g graph) inputs(dir string) []string {
	needed := []string{dir}
	for i := 0; i < len(needed); i++ {
		for _, next := range g[needed[i]] {
			if !slices.Contains(needed, next) {
				needed = append(needed, next)
			}
		}
	}
	var unrelated []string
	for other := range g {
		if !slices.ContainsFunc(needed, func(n string) bool { return within(other, n) || within(n, other) }) {
			unrelated = append(unrelated, "!"+literal(other)+"/**")
		}
	}
	slices.Sort(unrelated)
	return unrelated
}

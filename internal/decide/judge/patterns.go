package judge

import (
	"path"
	"slices"

	"claude-foundation/internal/evidence/receipt"
)

// patternsFor lists files as they would be written in a contract.
func patternsFor(files []string) string { return string(receipt.Encode(covering(files))) }

// covering gives short patterns for some files: the files themselves if they
// are few, else their folders, as high up as it takes.
func covering(files []string) []string {
	const most = 12
	patterns := slices.Clone(files)
	for len(patterns) > most {
		deepest := 0
		for _, p := range patterns {
			deepest = max(deepest, depth(p))
		}
		if deepest == 0 {
			break
		}
		for i, p := range patterns {
			if depth(p) == deepest {
				patterns[i] = path.Dir(p)
			}
		}
		slices.Sort(patterns)
		patterns = slices.Compact(patterns)
	}
	return patterns
}

func depth(name string) (n int) {
	for ; path.Dir(name) != "."; name = path.Dir(name) {
		n++
	}
	return n
}

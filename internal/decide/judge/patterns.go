package judge

import (
	"path"
	"slices"
	"strings"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/sorted"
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
		patterns = sorted.Set(patterns)
	}
	return patterns
}

func depth(name string) int { return strings.Count(path.Clean(name), "/") }

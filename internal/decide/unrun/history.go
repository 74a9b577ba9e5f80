package unrun

import (
	"path"
	"sync"

	"claude-foundation/internal/repo/suite"
	"claude-foundation/internal/repo/tree"
)

// history tells the tests that a change brings from those that it inherits.
type history struct {
	base, subject *tree.Tree
	// removed has the content of each file that the change deletes, perhaps by moving it.
	removed func() map[tree.ID]bool
}

func newHistory(base, subject *tree.Tree) history {
	return history{base, subject, sync.OnceValue(func() map[tree.ID]bool {
		removed := map[tree.ID]bool{}
		changes, _ := tree.Diff(base, subject) // without them, nothing counts as moved
		for _, change := range changes {
			if change.Kind == tree.Deleted {
				removed[change.Before.ID] = true
			}
		}
		return removed
	})}
}

// testsOf reports whether a suite has tests, and whether the base has none of them.
func (h history) testsOf(s *suite.Suite) (hasTests, isNew bool) {
	for _, name := range s.Files {
		if !suite.HoldsTests(h.subject, s.Kind, name) {
			continue
		}
		if h.base == nil || h.inherits(s.Kind, name) {
			// A new go.mod takes old tests out of ./...
			return true, h.base != nil && s.Kind == suite.Go && h.adds(s.Manifest)
		}
		hasTests = true
	}
	return hasTests, hasTests
}

func (h history) inherits(kind suite.Kind, name string) bool {
	now, _, _ := h.subject.Lookup(name)
	was, existed, _ := h.base.Lookup(name)
	if existed {
		return was.ID == now.ID || suite.HoldsTests(h.base, kind, name)
	}
	return h.removed()[now.ID]
}

// adds reports whether the change puts a new manifest into a folder that the base has.
func (h history) adds(manifest string) bool {
	_, existed, _ := h.base.Lookup(manifest)
	_, hadFolder, _ := h.base.Lookup(path.Dir(manifest))
	return hadFolder && !existed
}

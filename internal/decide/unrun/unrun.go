// Package unrun notices tests that no provider ran, by comparing the suites of a
// tree with what its runs reached.
//
// It reports a suite only where the runs show that they missed it. If a run may
// have reached it unseen, it says nothing. All that it reads is immutable trees.
package unrun

import (
	"path"
	"slices"

	"claude-foundation/internal/repo/suite"
	"claude-foundation/internal/repo/tree"
)

// Version changes whenever this package would answer differently, so that no remembered answer is used.
const Version = "unrun/1"

// Facts is all that [Gaps] looks at.
type Facts struct {
	// Base is nil if there is none, and then nothing is new.
	Subject, Base *tree.Tree
	// Untested are the contract's patterns for what is left out.
	Untested []string
	// Runs has the passing runs of every provider of tests.
	Runs []Run
}

// Gap is tests of one project that no provider reached.
type Gap struct {
	Kind     suite.Kind
	Manifest string
	// Dirs are the folders of its suites. Only a Go module has several.
	Dirs []string
	// Partial is true if other suites of the project were reached.
	Partial bool
	// New is true if the base lacks these tests.
	New bool
	// Paths are what to list under untested to leave it out.
	Paths []string
}

// Project is the folder of the gap's manifest.
func (g Gap) Project() string { return path.Dir(g.Manifest) }

// Gaps lists the tests that did not run.
func Gaps(f Facts) ([]Gap, error) {
	suites, err := suite.Find(f.Subject)
	if err != nil {
		return nil, err
	}
	reach := newReach(f, suites)
	history := newHistory(f.Base, f.Subject)
	untested := tree.NewPatterns(f.Untested...)
	var gaps []Gap
	reachedProjects := map[string]bool{}
	for _, s := range suites {
		if reach.covers(s) {
			reachedProjects[s.Manifest] = true
			continue
		}
		s.Files = slices.DeleteFunc(s.Files, untested.Match)
		hasTests, isNew := history.testsOf(s)
		if !hasTests {
			continue
		}
		at := slices.IndexFunc(gaps, func(g Gap) bool { return g.Manifest == s.Manifest && g.New == isNew })
		if at < 0 {
			at = len(gaps)
			gaps = append(gaps, Gap{Kind: s.Kind, Manifest: s.Manifest, New: isNew})
		}
		gaps[at].Dirs = append(gaps[at].Dirs, s.Dir)
		gaps[at].Paths = append(gaps[at].Paths, pathsOf(s)...)
	}
	for i, g := range gaps {
		gaps[i].Partial = reachedProjects[g.Manifest]
		if !gaps[i].Partial && g.Project() != "." {
			gaps[i].Paths = []string{g.Project()}
		}
	}
	return gaps, nil
}

// pathsOf is the suite's folder. The root would leave out every other suite too, so there it is what holds the tests.
func pathsOf(s *suite.Suite) (paths []string) {
	if s.Dir != "." {
		return []string{s.Dir}
	}
	for _, name := range s.Files {
		for path.Dir(name) != "." {
			name = path.Dir(name)
		}
		paths = append(paths, name)
	}
	return slices.Compact(paths)
}

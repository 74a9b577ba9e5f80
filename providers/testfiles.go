package providers

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"claude-foundation/contracts"
)

// Patterns for the names of the folders and files that hold tests, and for the paths of documents.
var (
	testFolders = strings.Fields(`test tests testdata test-data spec e2e fixtures testFixtures
		__tests__ __mocks__ __snapshots__ __fixtures__`)
	testNames = strings.Fields(`*_test.* *.test.* *.spec.* *_spec.rb test_*.py conftest.py tests.py tests.rs *_tests.rs
		*Test.{java,kt,cs,php} *Tests.{java,kt,cs} *.bats
		{test,tests,test-*,*-test}.{js,cjs,mjs,ts,cts,mts} {test,tests,test_*}.{c,cc,cpp,rb}`)
	documents = strings.Fields(`*.{md,rst,adoc} {doc,docs}/**/*.{md,rst,adoc}
		**/{README,CHANGELOG,LICENSE}{,.md,.rst,.txt}`)
)

// IsTestFile reports whether the revert adapter keeps a file as the change has it.
func IsTestFile(p *contracts.Provider, file string) bool {
	if len(p.TestFiles) > 0 {
		return isListed(p.TestFiles, file)
	}
	folder, name := path.Split(file)
	return hasAny(strings.Split(folder, "/"), testFolders...) || matchesAny(testNames, name)
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

// NothingToRevert reports whether the files that a change touches are all tests or documents. The
// code is then the base's, and a standing claim asks only that its tests pass. A packet's claim is
// about its own change, so this is never true for it.
func NothingToRevert(p *contracts.Provider, changed []string) bool {
	isCode := func(file string) bool { return !IsTestFile(p, file) && !matchesAny(documents, file) }
	return p.Adapter == contracts.RevertAdapter && p.Contract.Change == "" && !slices.ContainsFunc(changed, isCode)
}

// isListed applies patterns as inputs does: a folder takes what is in it, and !pattern excludes.
func isListed(patterns []string, file string) (listed bool) {
	for _, pattern := range patterns {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		pattern = path.Clean(pattern)
		if doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file) {
			if excludes {
				return false
			}
			listed = true
		}
	}
	return listed
}

package basetests

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"claude-foundation/contracts"
	"claude-foundation/providers"
	"claude-foundation/providers/report"
)

// Suite is the results of one set of tests on one version of the code.
type Suite struct {
	tests map[testID]*result
	// inFile has the same tests with their files as scopes.
	inFile map[testID]*result
	// order has the tests as they were reported.
	order []*result
	// unbuilt is true if some tests have no result because they did not build or load.
	unbuilt bool
	// broken has the message for each file that failed outside its tests, as in its set-up, and lacks no name.
	broken map[string]string
	// unnamed counts the passes of a report that gives only numbers.
	unnamed int
}

type testID struct{ scope, name string }

// result is how the tests of one name did. Most names have just one.
type result struct {
	testID
	place contracts.Place
	// parents are the tests or suites that hold it, innermost first.
	parents []string
	// leaf is false for a parent. One that is not reported has passed, or failed through a child.
	leaf bool

	passed, failed, skipped int
	// unbuilt counts the failures for want of an import, a name or an attribute.
	unbuilt int
	message string
}

// NewSuite gathers the tests of some runs. Where several have a test, the first one counts.
func NewSuite(runs ...providers.Observation) *Suite {
	s := &Suite{tests: map[testID]*result{}, inFile: map[testID]*result{}, broken: map[string]string{}}
	for _, run := range runs {
		s.add(run)
	}
	return s
}

func (s *Suite) add(run providers.Observation) {
	s.unnamed = max(s.unnamed, run.Report.Unnamed.Passed)
	own := map[testID]*result{}
	missesName := false
	for c := range run.Tests() {
		id := testID{c.Scope, c.Name}
		r := own[id]
		if r == nil {
			r = &result{testID: id, place: c.Place, parents: parentsOf(c), leaf: !c.Uncounted}
			own[id] = r
			s.keep(r)
		}
		// Only the first failures keep their message. Later ones are taken to be like the last of those.
		if c.Outcome == report.Failed && c.Message != "" {
			missesName = missingName().MatchString(c.Message) && !raisedInCode(c.Message)
		}
		r.count(c, missesName)
	}
	for _, p := range run.Report.Problems {
		if p.IsUnbuilt() || missingName().MatchString(p.Message) {
			s.unbuilt = true
		} else if !strings.Contains(p.Message, "SyntaxError") {
			s.broken[FileOf(p)] = p.Message
		}
	}
}

// FileOf is the test file that a problem is about, if it is about one, as its runner spells it.
func FileOf(p report.Problem) string {
	file, _, _ := strings.Cut(p.Name, " > ")
	return strings.TrimSuffix(file, " cannot be collected")
}

// tried is find, but a test has failed if its file broke before it could run.
func (s *Suite) tried(test *result) *result {
	found := s.find(test)
	if found != nil && found.passed+found.failed+found.unbuilt > 0 || !test.leaf {
		return found
	}
	for file, more := test.place.Path, true; more; _, file, more = strings.Cut(file, "/") {
		if message, isBroken := s.broken[file]; isBroken && file != "" {
			return &result{testID: test.testID, failed: 1, message: message}
		}
	}
	return found
}

func (s *Suite) keep(r *result) {
	if s.tests[r.testID] == nil {
		s.tests[r.testID] = r
		s.order = append(s.order, r)
		if r.place.Path != "" {
			s.inFile[testID{r.place.Path, r.name}] = r
		}
	}
}

// find is a test's counterpart in this suite, or nil. Its scope may differ, as when a Go module is renamed.
func (s *Suite) find(test *result) *result {
	if same := s.tests[test.testID]; same != nil {
		return same
	}
	return s.inFile[testID{test.place.Path, test.name}]
}

func (r *result) count(c report.Case, missesName bool) {
	switch {
	case c.Outcome == report.Failed && missesName:
		r.unbuilt++
	case c.Outcome == report.Failed:
		r.failed++
	case c.Outcome == report.Skipped:
		r.skipped++
	default:
		r.passed++
	}
	if r.message == "" {
		r.message = c.Message
	}
}

// missingName matches what Python, JavaScript, Ruby and PHP say, as they run, where a compiler would have refused the test.
var missingName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`\b(ImportError|ModuleNotFoundError|NameError): `,
		`AttributeError: (module|type object|<|'[^N]|'N[^o]|'No[^n])`, // None is a wrong value, and no missing name
		`TypeError: .* (unexpected keyword argument|missing \d+ required|positional arguments? but)`,
		`fixture '.*' not found`,
		`TypeError.*: .* is not a (function|constructor)`,
		`ReferenceError.*: .* is not defined`,
		`Cannot find (module|package) `,
		`Failed to (load url|resolve import) `,
		`does not provide an export named|Named export '.*' not found`,
		`undefined method .* for (an instance|class|module|main|#<|[A-Z])|uninitialized constant `,
		`Call to undefined (function|method) |Class ".*" not found`,
	}, "|"))
})

// firstPlace matches where an error was raised.
var firstPlace = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:^|\(|at )([^\s:()]+\.(?:py|[cm]?[jt]sx?)):\d+`)
})

// raisedInCode is true for an error from the project's own code. A name that is missing there is a fault of the code's.
func raisedInCode(message string) bool {
	match := firstPlace().FindStringSubmatch(message)
	if match == nil || !filepath.IsLocal(match[1]) {
		return false
	}
	isInstalled := strings.Contains(match[1], "node_modules/") || strings.Contains(match[1], "site-packages/")
	return !isInstalled && !providers.IsTestFile(&contracts.Provider{}, match[1])
}

func parentsOf(c report.Case) (parents []string) {
	name := c.Name
	for i := len(c.Path) - 1; i > 0; i-- {
		name = strings.TrimSuffix(name, c.Path[i])
		name = name[:min(len(name), strings.LastIndex(name, c.Path[i-1])+len(c.Path[i-1]))]
		parents = append(parents, name)
	}
	return parents
}

// withParents adds the parents that the runner left out. Each has passed if any of its children has.
func (s *Suite) withParents() *Suite {
	all := &Suite{tests: make(map[testID]*result, len(s.tests)), inFile: map[testID]*result{}, unbuilt: s.unbuilt}
	for _, r := range s.order {
		all.keep(r)
	}
	for _, r := range s.order {
		for i, name := range r.parents {
			id := testID{r.scope, name}
			if s.tests[id] != nil {
				continue
			}
			if all.tests[id] == nil {
				all.keep(&result{testID: id, place: r.place, parents: r.parents[i+1:]})
			}
			parent := all.tests[id]
			parent.passed = min(parent.passed+r.passed, 1)
			parent.failed = min(parent.failed+r.failed+r.unbuilt, 1)
		}
	}
	return all
}

// skippedAround finds the parent, or the Python module, that was skipped whole with a test in it.
func (s *Suite) skippedAround(test *result) *result {
	dot := strings.LastIndexByte(test.scope, '.')
	around := []*result{s.tests[testID{test.scope[:max(dot, 0)], test.scope[dot+1:]}]}
	for _, name := range test.parents {
		around = append(around, s.find(&result{testID: testID{test.scope, name}, place: test.place}))
	}
	for _, r := range around {
		if r != nil && r.skipped > 0 && r.passed == 0 {
			return r
		}
	}
	return nil
}

// mayHaveBecome is true for a test with three quarters of the words of this one's title,
// and two thirds of those of its whole name. With no parent to go by, it must be in the same scope.
func (r *result) mayHaveBecome(other *result) bool {
	if len(r.parents) == 0 && r.scope != other.scope {
		return false
	}
	return keptShare(r.title(), other.title()) >= 3.0/4 && keptShare(r.name, other.name) >= 2.0/3
}

func (r *result) title() string {
	if len(r.parents) == 0 {
		return r.name
	}
	return strings.TrimPrefix(r.name, r.parents[0])
}

// word matches one in snake case, in camel case or in prose.
var word = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\p{Lu}?[\p{Ll}\p{Lo}]+|\p{Lu}|\d+`) })

// keptShare is the share of one name's words that another has too, apart from those that say nothing.
func keptShare(name, other string) float64 {
	saysNothing := func(w string) bool { return strings.EqualFold(w, "test") || w == "should" }
	words, otherWords := slices.DeleteFunc(word().FindAllString(name, -1), saysNothing), word().FindAllString(other, -1)
	kept := 0
	for _, w := range words {
		if slices.Contains(otherWords, w) {
			kept++
		}
	}
	return float64(kept) / float64(max(len(words), 1))
}

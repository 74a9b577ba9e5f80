package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const pytestNoTests = 5

// flush adds the document's tests, leaving out what each dialect lists that is no test.
func (d *junitDocument) flush(r *Report) {
	failed := func(c junitCase) bool { return c.outcome < Skipped }
	if d.claimsFailure && !d.listsFailure && !slices.ContainsFunc(d.cases, failed) {
		r.unlistedFailure()
	}
	switch {
	case d.pytest:
		d.flushPytest(r)
	case d.nodePasses != nil:
		d.flushNode(r)
	default:
		d.flushOthers(r)
	}
}

// flushPytest folds the entries of one test: each rerun has one, and so has an error in teardown.
func (d *junitDocument) flushPytest(r *Report) {
	if len(d.cases) == 0 {
		r.NoTestsExit = pytestNoTests
	}
	first := map[[2]string]int{}
	folded := d.cases[:0]
	for _, c := range d.cases {
		i, again := first[[2]string{c.class, c.name}]
		switch {
		case c.name == "":
			r.incomplete("pytest stopped in the middle of a test")
		case c.class == "" && c.outcome == Failed:
			r.problem(c.name, c.message)
		case !again:
			first[[2]string{c.class, c.name}] = len(folded)
			folded = append(folded, c)
		case c.outcome == Failed && folded[i].outcome != Failed:
			folded[i] = c
		case folded[i].outcome == Passed:
			folded[i].outcome = Flaky
		}
	}
	for _, c := range folded {
		r.add(c.inClass("::"))
	}
}

// flushNode names each case by the suites that it is nested in.
func (d *junitDocument) flushNode(r *Report) {
	cases := make([]Case, 0, len(d.cases))
	for _, entry := range d.cases {
		path := []string{entry.name}
		for suite := entry.suite; suite != nil; suite = suite.parent {
			path = append(path, suite.name)
		}
		slices.Reverse(path)
		c := titled("", path...)
		c.Outcome, c.Message = entry.outcome, entry.message
		c.Place, c.Duration = entry.place, entry.duration
		cases = append(cases, c)
	}
	r.addNodeUpTo(*d.nodePasses, cases)
}

func (d *junitDocument) flushOthers(r *Report) {
	packages := map[string]*goTests{}
	for _, c := range d.cases {
		golang := c.suite != nil && c.suite.golang
		switch {
		case c.outcome == Failed && (golang && c.name == "TestMain" || c.name == c.class && sourceFile().MatchString(c.name)):
			r.problem(c.name, c.message)
		case c.outcome == Failed && c.isWholeClass():
			r.problem(cmp.Or(c.class, "a test suite failed"), c.message)
		case golang:
			if packages[c.class] == nil {
				packages[c.class] = &goTests{}
			}
			message := ""
			for line := range strings.Lines(c.message) {
				message = extendGo(message, line)
			}
			if err := packages[c.class].record(c.name, c.outcome, message, c.duration); err != nil {
				r.incomplete("the report %v", err)
			}
		case d.mayBeTodo(c):
			c.outcome, c.message = Skipped, "todo, or too quick to tell from one; jest --json tells them apart"
			fallthrough
		default:
			r.add(c.inClass("."))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		packages[name].flush(r, name)
	}
}

// isWholeClass knows the cases by which Surefire and Gradle say that a class's setup or teardown failed.
func (c junitCase) isWholeClass() bool {
	return c.suite != nil && c.name == c.class && c.name == c.suite.name ||
		slices.Contains([]string{"", "classMethod", "initializationError", "executionError"}, c.name)
}

// mayBeTodo looks for jest-junit's todo tests. It writes them as passes that
// took no time, and leaves them out of their suite's total.
func (d *junitDocument) mayBeTodo(c junitCase) bool {
	uncounted := c.suite != nil && c.suite.total >= 0 && c.suite.listed > c.suite.total
	return uncounted && c.outcome == Passed && c.duration == 0 && (d.jest || c.class == c.name)
}

// inClass names a case by its class, if classname ends in one, or by the suites in its title.
func (c junitCase) inClass(separator string) Case {
	named := titled(c.class, strings.Split(c.name, " > ")...)
	dot := strings.LastIndexByte(c.class, '.')
	class := c.class[dot+1:]
	initial, _ := utf8.DecodeRuneInString(class)
	if c.class == c.name && c.suite != nil { // jest-junit joins the suite and the title with a space
		if title, joined := strings.CutPrefix(c.name, c.suite.name+" "); joined {
			named = titled("", c.suite.name, title)
		}
	} else if unicode.IsUpper(initial) {
		path := append(strings.Split(class, "$"), c.name)
		named = Case{Scope: c.class[:max(dot, 0)], Path: path, Name: class + separator + c.name}
	}
	named.Outcome, named.Message = c.outcome, c.message
	named.Place, named.Duration = c.place, c.duration
	return named
}

package basetests_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/basetests"
	"claude-foundation/providers"
	"claude-foundation/providers/report"
)

// suite reads tests such as "file:Parent/child=skip". One with no outcome has passed. "broken" is a build error.
func suite(spelt string) *basetests.Suite {
	if spelt == "" {
		return nil
	}
	var run providers.Observation
	for word := range strings.FieldsSeq(spelt) {
		if word == "broken" {
			run.Report.Problems = []report.Problem{{Name: "shop does not build"}}
			continue
		}
		scope, word, scoped := strings.Cut(word, ":")
		if !scoped {
			scope, word = "file", scope
		}
		name, outcome, _ := strings.Cut(word, "=")
		test := providers.Test{Name: name, Outcome: report.Failed, Details: &providers.TestDetails{}}
		switch outcome {
		case "":
			test.Outcome = report.Passed
		case "skip":
			test.Outcome = report.Skipped
		case "fail":
			test.Details.Message = "got 11"
		case "name":
			test.Details.Message = "AttributeError: module 'shop' has no attribute 'old'\ntests/test_shop.py:4"
		case "typo":
			test.Details.Message = "NameError: name 'rat' is not defined\nshop.py:9"
		case "none":
			test.Details.Message = "AttributeError: 'NoneType' object has no attribute 'price'"
		}
		run.Groups = append(run.Groups, providers.TestGroup{Scope: scope, Separator: "/", Tests: []providers.Test{test}})
	}
	return basetests.NewSuite(run)
}

func numbered(prefix string, count int) string {
	var names strings.Builder
	for i := range count {
		fmt.Fprintf(&names, "%s%d ", prefix, i)
	}
	return names.String()
}

func summary(c basetests.Comparison) string {
	var parts []string
	for i, tests := range [][]basetests.Test{c.Skipped, c.Dropped, c.Weakened, c.Changed, c.Removed, c.NotCompared} {
		if len(tests) > 0 {
			kind := []string{"skipped", "dropped", "weakened", "changed", "removed", "not compared"}[i]
			parts = append(parts, kind+" "+strings.Join(basetests.Names(tests), " "))
		}
	}
	if c.NeedsNewOnOld {
		parts = append(parts, "undecided")
	}
	return strings.Join(parts, "; ")
}

func TestCompare(t *testing.T) {
	for name, c := range map[string]struct{ base, oldOnNew, now, newOnOld, want string }{
		"untouched":                       {"A", "A", "A B", "", ""},
		"fails and is gone":               {"A B", "A=fail B", "B", "", "dropped A"},
		"fails and is skipped":            {"A", "A=fail", "A=skip", "", "skipped A"},
		"passes and is skipped":           {"A", "A", "A=skip", "", "skipped A"},
		"skipped, by names alone":         {"A", "", "A=skip", "", "skipped A"},
		"awaits the last run":             {"A", "A=fail", "A", "", "undecided"},
		"passes on both":                  {"A", "A=fail", "A", "A", "weakened A"},
		"fails on the old code":           {"A", "A=fail", "A", "A=fail", "changed A"},
		"does not build on the old code":  {"A", "A=fail", "A", "broken", "changed A"},
		"passes and is gone":              {"A B", "A B", "B", "", "removed A"},
		"does not build":                  {"A B", "broken", "B", "", "not compared A B"},
		"misses a name":                   {"A B", "A=name B", "B", "", "not compared A"},
		"the code misses a name":          {"A B", "A=typo B", "B", "", "dropped A"},
		"gets None":                       {"A B", "A=none B", "B", "", "dropped A"},
		"misses a name, past the last":    {"A B C", "A=name B=quiet C", "C", "", "not compared A B"},
		"did not run for no known reason": {"A B", "B", "B", "", "removed A"},
		"failed on the base":              {"A=fail B", "A=fail B", "B", "", ""},
		"was skipped on the base":         {"A=skip B", "A=skip B", "B", "", ""},
		"fails now":                       {"A", "A=fail", "A=fail", "", ""},
		"moved and changed":               {"a:A", "a:A=fail", "b:A", "b:A=fail", "changed A"},
		"moved and weakened":              {"a:A", "a:A=fail", "b:A", "b:A", "weakened A"},
		"moved and skipped":               {"a:A", "a:A", "b:A=skip", "", "skipped A"},
		"has a namesake that was there":   {"a:A b:A", "a:A=fail b:A", "b:A", "", "dropped A"},
		"one of two alike is skipped":     {"A A", "A A", "A A=skip", "", "skipped A"},
		"its parent is skipped":           {"A/x A/y", "", "A=skip", "", "skipped A/x A/y"},
		"its module is skipped":           {"tests.shop:A", "", "tests:shop=skip", "", "skipped A"},
		"a parent's own check is gone":    {"A/x", "A=fail A/x", "A/x", "A/x", "weakened A"},
		"has become a parent":             {"A", "A=fail", "A/x A/y", "A/x=fail A/y", "changed A"},
		"its title changed with its data": {"A/a_b_c_d", "A/a_b_c_d=fail", "A/a_b_c_e", "A/a_b_c_e=fail", "changed A/a_b_c_d"},
		"its look-alike passes on both":   {"a_b", "a_b=fail", "a_b_c", "a_b_c", "dropped a_b"},
		"two have one look-alike":         {"a_b b_a", "a_b=fail b_a=fail", "a_b_c", "a_b_c=fail", "dropped b_a; changed a_b"},
		"moved to a like parent":          {"a:LruCache/hit", "a:LruCache/hit=fail", "b:LruMap/hit", "b:LruMap/hit=fail", "changed LruCache/hit"},
		"a namesake elsewhere is new":     {"Cart/empty", "Cart/empty=fail", "Order/empty", "Order/empty=fail", "dropped Cart/empty"},
		"another test is new":             {"test_a", "test_a=fail", "test_b", "test_b=fail", "dropped test_a"},
		"a row is gone":                   {"A/x A/y", "A/x=fail A/y", "A/y", "", "dropped A/x"},
	} {
		got := basetests.Compare(basetests.Suites{
			Base: suite(c.base), OldOnNew: suite(c.oldOnNew), Now: suite(c.now), NewOnOld: suite(c.newOnOld),
		})
		assert.Equal(t, c.want, summary(got), name)
	}
}

func TestRunThatDidNotPassLosesOnlyWhatItSkips(t *testing.T) {
	got := basetests.Compare(basetests.Suites{Base: suite("A B C"), Now: suite("A=fail B=skip"), NowIsPartial: true})
	assert.Equal(t, "skipped B", summary(got))
}

func TestShrunk(t *testing.T) {
	for _, c := range []struct {
		base, kept, added int
		want              bool
	}{{10, 5, 0, false}, {10, 4, 0, true}, {100, 90, 0, false}, {100, 89, 0, true}, {100, 0, 90, false}} {
		got := basetests.Compare(basetests.Suites{
			Base: suite(numbered("old", c.base)), Now: suite(numbered("old", c.kept) + numbered("new", c.added)),
		})
		findings := got.Findings(func(basetests.Test) basetests.Edit { return basetests.Edit{} })
		assert.Equal(t, c.want, findings.Has(contracts.Error), "%+v", c)
	}
}

func TestCountAloneIsHeldAgainstTheBase(t *testing.T) {
	counted := func(passed int) *basetests.Suite {
		return basetests.NewSuite(providers.Observation{Report: report.Report{Unnamed: report.Totals{Passed: passed}}})
	}
	for now, want := range map[int]bool{100: false, 90: false, 89: true} {
		assert.Equal(t, want, basetests.Compare(basetests.Suites{Base: counted(100), Now: counted(now)}).Shrunk, now)
	}
}

func TestWaiverIsForTheseTestsOfThisVersion(t *testing.T) {
	digest := func(now, version string) string {
		got := basetests.Compare(basetests.Suites{Base: suite("A B"), Now: suite(now)})
		findings := got.Findings(func(basetests.Test) basetests.Edit { return basetests.Edit{Before: version} })
		require.Len(t, findings, 1)
		return findings[0].Digest
	}
	first := digest("A=skip B", "1")
	assert.Equal(t, first, digest("A=skip B C", "1"))
	assert.NotEqual(t, first, digest("A=skip B=skip", "1"))
	assert.NotEqual(t, first, digest("A=skip B", "2"))
}

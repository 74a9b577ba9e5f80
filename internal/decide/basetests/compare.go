// Package basetests decides whether a change has weakened its tests.
//
// The tests that passed on the base are a promise that the change inherits. [Compare]
// holds each of them against what it does on the new code, and against what has become of it.
package basetests

import (
	"slices"

	"claude-foundation/contracts"
)

// Version rises whenever [Compare] would answer differently, so that no remembered answer is used.
const Version = 4

// Suites are the results that a comparison rests on.
type Suites struct {
	Base, Now *Suite
	// NowIsPartial is true if the change's own run did not pass, so that a test which it lacks may still exist.
	NowIsPartial bool
	// OldOnNew is the base's tests on the new code. If it is nil, only names and skips are compared.
	OldOnNew *Suite
	// NewOnOld is the change's tests on the base's code. It may be nil until [Comparison.NeedsNewOnOld].
	NewOnOld *Suite
}

// Test is one test that a comparison has something to say about.
type Test struct {
	Scope string `json:"scope,omitempty"`
	Name  string `json:"name"`
	contracts.Place
	// Found is the failure of the base's version on the new code, or else the reason for a skip.
	Found string `json:"found,omitempty"`
}

// Comparison sorts the tests that passed on the base by what has become of them.
type Comparison struct {
	// Skipped no longer run. Dropped fail on the new code, and are gone. Both block.
	Skipped, Dropped []Test
	// Weakened fail on the new code, and their new versions pass on the old code and the new. They block.
	Weakened []Test
	// Changed fail on the new code, and their new versions do not pass on the old.
	Changed []Test
	// Removed are gone, and are not known to fail. They block if the suite has Shrunk.
	Removed []Test
	Shrunk  bool
	// NotCompared have no result on the new code, mostly because they do not build.
	NotCompared []Test
	// Added pass now, and are not on the base.
	Added []Test

	// Promised counts the tests that passed on the base, and Lost how many fewer there are, on balance.
	Promised, Lost int
	// NeedsNewOnOld is true if some tests cannot be sorted without that suite.
	NeedsNewOnOld bool
}

// A suite has shrunk if it has lost, on balance, over a tenth of its tests and over five.
const (
	shrunkPart  = 10
	shrunkCount = 5
)

type comparer struct {
	Comparison
	base, now, oldOnNew, newOnOld *Suite
	nowIsPartial                  bool
	// arrived has the tests that the base lacks, by name. One of them may be a test that has moved.
	arrived map[string][]*result
	// unclaimed has those of them that no test of the base has been taken for.
	unclaimed []*result
}

// Compare sorts the base's tests.
func Compare(s Suites) Comparison {
	c := comparer{
		base: s.Base.withParents(), now: s.Now.withParents(), oldOnNew: s.OldOnNew,
		nowIsPartial: s.NowIsPartial, arrived: map[string][]*result{},
	}
	if s.NewOnOld != nil {
		c.newOnOld = s.NewOnOld.withParents()
	}
	for _, test := range c.now.order {
		if c.base.find(test) != nil {
			continue
		}
		c.arrived[test.name] = append(c.arrived[test.name], test)
		if test.leaf && test.passed > 0 {
			c.Added = append(c.Added, testOf(test, ""))
			c.unclaimed = append(c.unclaimed, test)
		}
	}
	for _, test := range c.base.order {
		if test.passed > 0 && test.failed+test.unbuilt == 0 {
			c.sort(test)
		}
	}
	c.Lost = len(c.Removed) - len(c.Added)
	if s.Base.unnamed > 0 && !s.NowIsPartial {
		c.Promised += s.Base.unnamed
		c.Lost += s.Base.unnamed - s.Now.unnamed
	}
	c.Shrunk = c.Lost > shrunkCount && c.Lost*shrunkPart > c.Promised
	return c.Comparison
}

// sort puts one test that passed on the base in its place.
func (c *comparer) sort(was *result) {
	is := c.successor(was)
	var onNewCode *result
	if c.oldOnNew != nil {
		onNewCode = c.oldOnNew.tried(was)
	}
	fails := onNewCode != nil && onNewCode.failed > 0
	if was.leaf {
		c.Promised++
	} else if !fails {
		return // Its children speak for it.
	}
	switch {
	case is != nil && is.skipped > was.skipped && is.passed < was.passed:
		c.Skipped = append(c.Skipped, skippedTest(was, is, onNewCode))
	case is == nil && c.nowIsPartial:
	case fails && is == nil:
		c.sortGone(was, testOf(was, onNewCode.message))
	case fails && is.passed+is.failed == 0:
		c.Dropped = append(c.Dropped, testOf(was, onNewCode.message))
	case fails:
		c.sortEdited(testOf(was, onNewCode.message), is)
	case c.lacksResult(onNewCode, is):
		c.NotCompared = append(c.NotCompared, testOf(was, ""))
	case is == nil:
		c.Removed = append(c.Removed, testOf(was, ""))
	}
}

// successor is what a test of the base is now: itself, itself in another file, or what was skipped around it.
func (c *comparer) successor(was *result) *result {
	if is := c.now.find(was); is != nil {
		return is
	}
	if around := c.now.skippedAround(was); around != nil {
		return around
	}
	if moved := c.arrived[was.name]; len(moved) == 1 {
		return moved[0]
	}
	return nil
}

// lacksResult reports whether a test could not be tried on the new code. One that is
// gone, and that did not run for no known reason, still counts as removed.
func (c *comparer) lacksResult(onNewCode, is *result) bool {
	switch {
	case c.oldOnNew == nil:
		return false
	case onNewCode != nil:
		return onNewCode.unbuilt > 0
	}
	return c.oldOnNew.unbuilt || is != nil
}

// sortGone is for a test that fails on the new code, and whose name is gone. A title often holds its test's
// data, and so changes with it. So a new test with much the same name may be its new version.
func (c *comparer) sortGone(was *result, test Test) {
	if c.newOnOld == nil && slices.ContainsFunc(c.unclaimed, was.mayHaveBecome) {
		c.NeedsNewOnOld = true
		return
	}
	for i := 0; c.newOnOld != nil && i < len(c.unclaimed); i++ {
		is := c.unclaimed[i]
		if onOldCode := c.newOnOld.find(is); onOldCode != nil && onOldCode.failed > 0 && was.mayHaveBecome(is) {
			c.unclaimed = slices.Delete(c.unclaimed, i, i+1)
			c.Changed = append(c.Changed, test)
			return
		}
	}
	c.Dropped = append(c.Dropped, test)
}

// sortEdited is for a test whose old version fails on the new code, and whose new version is still there.
func (c *comparer) sortEdited(test Test, is *result) {
	if is.failed > 0 {
		return // The change's own run answers for that.
	}
	if c.newOnOld == nil {
		c.NeedsNewOnOld = true
		return
	}
	onOldCode := c.newOnOld.find(is)
	if onOldCode != nil && onOldCode.passed > 0 && onOldCode.failed+onOldCode.unbuilt == 0 {
		c.Weakened = append(c.Weakened, test)
	} else {
		c.Changed = append(c.Changed, test)
	}
}

func testOf(r *result, found string) Test {
	return Test{Scope: r.scope, Name: r.name, Place: r.place, Found: found}
}

func skippedTest(was, is, onNewCode *result) Test {
	if onNewCode != nil && onNewCode.failed > 0 {
		return testOf(was, onNewCode.message)
	}
	return testOf(was, is.message)
}

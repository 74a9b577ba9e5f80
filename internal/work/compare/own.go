package compare

import (
	"slices"
	"strings"

	"claude-foundation/internal/decide/basetests"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/repo/tree"
)

// Need is what a job's claims need to know of the change's own tests.
type Need int

// The needs.
const (
	NoNeed Need = iota
	// NeedWork asks which tests the change adds or edits.
	NeedWork
	// NeedFailures asks, too, which of them fail on the base.
	NeedFailures
)

// findOwn works out the tests that the change adds or edits. It wants a further run only where a verdict depends on it.
func (c *comparison) findOwn(need Need) error {
	if err := c.findChanges(); err != nil {
		return err
	}
	var files, added []string
	for _, change := range c.changes.files {
		if change.Kind == tree.Added {
			added = append(added, change.Path)
		}
		if change.Kind == tree.Added || change.Kind == tree.Edited && c.gainsCode(change.Path) {
			files = append(files, change.Path)
		}
	}
	c.result.Own = &gate.OwnTests{Files: files}
	about, err := c.summaryOf(c.now)
	if err != nil || !about.Named || c.result.Lacks != "" {
		return err
	}
	// Some runners keep tests inside the sources, where only their names show that any is new.
	base, err := c.sideIf(len(files) == 0 && !about.InOwnFiles, c.base, OnBase)
	if err != nil || c.isNow(base) {
		return err
	}
	var newOnOld side
	if len(files) > 0 && about.InOwnFiles {
		newTests, err := c.changes.combine(c.base, c.Plan.Tree)
		if err != nil {
			return err
		}
		if newOnOld, err = c.sideIf(need == NeedFailures, newTests, NewOnOld); err != nil {
			return err
		}
	}
	key := slices.Concat([]string{"own", strings.Join(added, "\n")}, c.keyOf(base, newOnOld))
	own, err := remembered(c.Finder.Memo, key, func() (gate.OwnTests, error) {
		suites, err := c.suitesOf(base, side{}, newOnOld)
		if err != nil {
			return gate.OwnTests{}, err
		}
		if len(base.runs) == 0 {
			suites.Base = nil
		}
		return basetests.Own(suites, added), nil
	})
	c.result.Own.Tests = own.Tests
	return err
}

// gainsCode is false for a test file that has only lost lines, or gained comments. That is no work for a claim.
func (c *comparison) gainsCode(file string) bool {
	// What cannot be read, such as a submodule, may have gained anything.
	before, errBefore := c.base.ReadFile(file)
	after, errAfter := c.Plan.Tree.ReadFile(file)
	return errBefore != nil || errAfter != nil || hasNewCode(string(before), string(after))
}

func hasNewCode(before, after string) bool {
	unmatched := map[string]int{}
	for line := range strings.Lines(before) {
		unmatched[strings.TrimSpace(line)]++
	}
	for line := range strings.Lines(after) {
		line = strings.TrimSpace(line)
		unmatched[line]--
		if unmatched[line] < 0 && line != "" && !isComment(line) {
			return true
		}
	}
	return false
}

func isComment(line string) bool {
	startsWith := func(mark string) bool { return strings.HasPrefix(line+" ", mark) }
	return slices.ContainsFunc([]string{"//", "/*", "* ", "*/", "# "}, startsWith)
}

// sideIf finds the runs on another tree, and wants those that are lacking only if they are required.
func (c *comparison) sideIf(required bool, t *tree.Tree, purpose Purpose) (side, error) {
	wanted := len(c.result.Wanted)
	s, err := c.sideOn(t, purpose)
	switch {
	case !required || c.isNow(s) || whyOnlyOnSubject(c.job) != "":
		c.result.Wanted = c.result.Wanted[:wanted]
	case s.lacking:
		c.result.Lacks = "a packet's claim needs tests of its own, and " + c.job.Label() + " has not run " + string(purpose)
	}
	return s, err
}

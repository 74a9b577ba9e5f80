// Package compare holds a change's tests against its base's. It finds the stored runs
// that this takes, says which are lacking, and has package basetests decide. It runs nothing.
//
// Each run is an ordinary one of the provider's execution, on another tree: the base,
// the new code with the base's tests, or the base's code with the new tests.
package compare

import (
	"fmt"
	"slices"
	"sync"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/basetests"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/lookup"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/host/service"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
)

// version is part of the key of all that is remembered. Raise its first part when this package would answer differently.
var version = fmt.Sprint("compare/3/", basetests.Version)

// Comparer compares the jobs of one plan. It is safe for concurrent use.
type Comparer struct {
	Plan   *plan.Plan
	Finder lookup.Finder
	// WithUnlisted also goes by the user's own runs where the policy does not count them.
	WithUnlisted bool

	// base holds the tests that the plan's are compared with, or is nil.
	base    *tree.Tree
	changed func() ([]tree.Change, error)
}

// New makes a comparer. It reads nothing until it is asked.
func New(p *plan.Plan, base *tree.Tree, finder lookup.Finder) *Comparer {
	changed := sync.OnceValues(func() ([]tree.Change, error) { return tree.Diff(base, p.Tree) })
	return &Comparer{Plan: p, Finder: finder, base: base, changed: changed}
}

// Result is how a job's tests stand against the base's.
type Result struct {
	Outcome
	// Own is the tests that the change adds or edits, if that was asked.
	Own *gate.OwnTests
	// Wanted are the runs that the comparison requires, as far as is known yet.
	Wanted []Wanted
	// Keys are where the runs that were looked at lie.
	Keys []receipt.Key
	// Lacks says why the comparison cannot be made yet, or is empty.
	Lacks string
}

// Outcome is what a comparison found.
type Outcome struct {
	Findings contracts.Findings `json:"findings,omitempty"`
	// Tests is nil if none were compared.
	Tests *gate.TestChanges `json:"tests,omitempty"`
	// NeedsNewOnOld is as in [basetests.Comparison].
	NeedsNewOnOld bool `json:"needsNewOnOld,omitempty"`
}

// comparison is one job on its way to a result.
type comparison struct {
	*Comparer
	job *plan.Job
	// now is the subject's run.
	now     trust.Verified
	passed  bool
	changes testChanges
	result  Result
}

// Applies reports whether a job's tests are compared with the base's at all.
func (c *Comparer) Applies(job *plan.Job) bool {
	p := job.Provider
	return c.base != nil && c.base.ID() != c.Plan.Tree.ID() &&
		!job.IsStated() && !providers.NeedsBase(p) && p.Capability.Entry().Rule == contracts.RuleCases
}

// Compare holds a run of the subject against the base. If it has not passed, no other run is wanted.
func (c *Comparer) Compare(job *plan.Job, now trust.Verified, passed bool, need Need) (Result, error) {
	own := &comparison{Comparer: c, job: job, now: now, passed: passed}
	err := own.make()
	if err == nil && passed && need != NoNeed {
		err = own.findOwn(need)
	}
	return own.result, err
}

// Keys lists where the runs lie that these runs of the subject are compared with. What cannot be read is left out.
func (c *Comparer) Keys(job *plan.Job, runs []trust.Verified, need Need) (keys []receipt.Key) {
	if !c.Applies(job) {
		return nil
	}
	for _, now := range runs {
		result, _ := c.Compare(job, now, true, need)
		keys = append(keys, result.Keys...)
	}
	return keys
}

func (c *comparison) make() error {
	about, err := c.summaryOf(c.now)
	if err != nil || about.Unusable != "" {
		return err
	}
	base, err := c.sideOn(c.base, OnBase)
	if err != nil || c.isNow(base) {
		c.result.Wanted = nil
		return err
	}
	if err := c.findChanges(); err != nil {
		return err
	}
	if c.changes.onlyAdds || !c.passed || !about.Named && !about.Counted {
		return c.compareIfStored(base)
	}
	if why := whyOnlyOnSubject(c.job); why != "" {
		c.noteNotCompared("the base's tests cannot be run, since "+why, "")
		return c.compareIfStored(base)
	}
	oldTests, err := c.changes.combine(c.Plan.Tree, c.base)
	if err != nil {
		return err
	}
	wanted := len(c.result.Wanted)
	oldOnNew, err := c.sideOn(oldTests, OldOnNew)
	switch {
	case err != nil:
		return err
	case c.isNow(oldOnNew): // The tests that were edited are another provider's.
		return c.compareIfStored(base)
	case !about.Named || base.unusable != "":
		c.result.Wanted = c.result.Wanted[:wanted]
		return c.compareAll(base)
	}
	if err := c.compareAll(base, oldOnNew); err != nil || !c.result.NeedsNewOnOld {
		return err
	}
	newTests, err := c.changes.combine(c.base, c.Plan.Tree)
	if err != nil {
		return err
	}
	newOnOld, err := c.sideOn(newTests, NewOnOld)
	if err != nil {
		return err
	}
	c.result.Outcome = Outcome{}
	return c.compareAll(base, oldOnNew, newOnOld)
}

func (c *comparison) findChanges() error {
	if c.changes.provider != nil {
		return nil
	}
	changed, err := c.changed()
	c.changes = c.findTestChanges(c.job.Provider, changed)
	return err
}

// isNow reports whether the subject's own run counts for another tree too.
func (c *comparison) isNow(s side) bool { return len(s.runs) > 0 && s.runs[0].ID() == c.now.ID() }

// whyOnlyOnSubject says what keeps a job from running on any tree but the subject, or is empty.
func whyOnlyOnSubject(job *plan.Job) string {
	for _, j := range append(job.Ancestors(), job) {
		if j.InWorkTree {
			return j.Provider.Name + " runs in the work tree"
		}
		for _, s := range service.Of(j.Provider) {
			if s.External {
				return "the service " + s.Name + " is external"
			}
		}
	}
	return ""
}

// compareIfStored compares names, skips and counts where that takes no run.
func (c *comparison) compareIfStored(base side) error {
	c.result.Wanted = nil
	if !base.hasTests {
		return nil
	}
	// A large suite is not read a second time only to find that nothing has changed.
	if now, err := c.summaryOf(c.now); err == nil && !now.Counted && now.Outcomes == base.outcomes {
		c.result.Tests = basetests.Comparison{}.Changes()
		return nil
	}
	return c.decide(base)
}

// compareAll takes the base, and then OldOnNew and NewOnOld as far as they are needed.
func (c *comparison) compareAll(sides ...side) error {
	if slices.ContainsFunc(sides, func(s side) bool { return s.lacking }) {
		files := make([]string, len(c.changes.files))
		for i, change := range c.changes.files {
			files[i] = change.Path
		}
		c.result.Lacks = fmt.Sprintf("the change edits its tests (%s), and they are not yet compared with the base's",
			gate.Few(files, 3))
		return nil
	}
	for i, s := range sides {
		if s.unusable != "" {
			purpose := []Purpose{OnBase, OldOnNew, NewOnOld}[i]
			c.noteNotCompared(fmt.Sprintf("it cannot run %s: %s", purpose, s.unusable), gate.Invocation("prove", "--force"))
		}
	}
	if len(sides[0].runs) == 0 {
		return nil
	}
	return c.decide(sides...)
}

func (c *comparison) noteNotCompared(why, next string) {
	c.result.Findings = append(c.result.Findings, contracts.Finding{
		Level: contracts.Notice, Code: basetests.CodeNotCompared, Next: next,
		Message: fmt.Sprintf("the tests of %s are not compared in full: %s", c.job.Label(), why),
	})
}

// decide compares the runs' tests. The answer is remembered, so that a suite's size costs nothing a second time.
func (c *comparison) decide(sides ...side) error {
	key := append(c.keyOf(sides...), "outcome", fmt.Sprint(c.passed))
	for _, change := range c.changes.files {
		key = append(key, change.Path, change.Before.ID.String(), change.After.ID.String())
	}
	outcome, err := remembered(c.Finder.Memo, key, func() (Outcome, error) {
		suites, err := c.suitesOf(sides...)
		if err != nil {
			return Outcome{}, err
		}
		compared := basetests.Compare(suites)
		return Outcome{compared.Findings(c.editOf), compared.Changes(), compared.NeedsNewOnOld}, nil
	})
	outcome.Findings = append(outcome.Findings, c.result.Findings...)
	c.result.Outcome = outcome
	return err
}

// keyOf names the subject's run, and those of some sides.
func (c *comparison) keyOf(sides ...side) []string {
	key := []string{string(c.now.ID())}
	for _, s := range sides {
		key = append(key, "side")
		for _, run := range s.runs {
			key = append(key, string(run.ID()))
		}
	}
	return key
}

// suitesOf reads the tests of the subject, and of the sides in the order of [comparison.compareAll].
func (c *comparison) suitesOf(sides ...side) (basetests.Suites, error) {
	var suites [4]*basetests.Suite
	for i, s := range slices.Concat([]side{{runs: []trust.Verified{c.now}}}, sides) {
		var steps []providers.Observation
		for _, run := range s.runs {
			seen, err := c.Finder.Seen(run.Run())
			if err != nil {
				return basetests.Suites{}, err
			}
			steps = append(steps, seen.Steps[0])
		}
		suites[i] = basetests.NewSuite(steps...)
	}
	return basetests.Suites{
		Now: suites[0], Base: suites[1], OldOnNew: suites[2], NewOnOld: suites[3], NowIsPartial: !c.passed,
	}, nil
}

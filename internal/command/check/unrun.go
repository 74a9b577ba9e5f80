package check

import (
	"context"
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"sync"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/decide/unrun"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/repo/ecosystem"
	"claude-foundation/internal/repo/footprint"
	"claude-foundation/internal/repo/suite"
	"claude-foundation/internal/work/plan"
)

// testRun is a passing run of a provider of tests.
type testRun struct {
	provider *contracts.Provider
	trust.Verified
}

// testRuns gives the passing runs of the case's tests. It gives none unless the
// standing tests are among them and every provider has one, since the rest could reach anything.
func (c *Case) testRuns(e Evidence) (runs []testRun) {
	for _, job := range c.Plan.Jobs {
		if !runsTests(job) {
			continue
		}
		before := len(runs)
		for _, v := range e.Of[job].Verified {
			if v.Run() != nil && passes(v) {
				runs = append(runs, testRun{job.Provider, v})
			}
		}
		if len(runs) == before {
			return nil
		}
	}
	isStanding := func(r testRun) bool { return r.provider.Contract == c.Root }
	if len(c.Scope.Only) > 0 || !slices.ContainsFunc(runs, isStanding) {
		return nil
	}
	return runs
}

func runsTests(job *plan.Job) bool {
	p := job.Provider
	here := p.Repository == "" || p.Repository == contracts.RootRepository
	byCases := func(c contracts.Capability) bool { return c.Entry().Rule == contracts.RuleCases }
	return here && slices.ContainsFunc(p.Answers(), byCases)
}

// Gaps lists the tests that no provider reached. It knows of none until every provider of tests has passed.
func (c *Case) Gaps(e Evidence) ([]unrun.Gap, error) {
	runs := c.testRuns(e)
	if runs == nil {
		return nil, nil
	}
	facts := unrun.Facts{Subject: c.Subject.Tree, Base: c.Subject.BaseTree, Untested: c.Root.Untested}
	for _, r := range runs {
		facts.Runs = append(facts.Runs, unrun.Run{
			Dir: path.Clean(r.provider.Dir), Reached: r.Receipt().Verdict.Reached,
			Footprint: sync.OnceValue(func() footprint.Footprint { return r.footprint(e) }),
		})
	}
	return unrun.Gaps(facts)
}

func (r testRun) footprint(e Evidence) footprint.Footprint {
	paths, err := e.Finder.Footprint(r.Run())
	if err != nil {
		return footprint.Footprint{Whole: err.Error()}
	}
	return paths
}

// WithRunFindings is the case with the findings that follow from its stored runs, for
// a caller that asks the gate nothing. Known is false while the tests have yet to pass.
func (c *Case) WithRunFindings(ctx context.Context) (_ *Case, known bool, err error) {
	evidence, err := c.Gather(ctx, gate.Mode{})
	if err != nil {
		return nil, false, err
	}
	findings, err := c.unrunFindings(evidence)
	for _, found := range evidence.Of {
		for _, v := range found.Intact() {
			findings = append(findings, gate.MutantFindings(v.Receipt().Verdict.Failures)...)
		}
	}
	whole := *c
	whole.Findings = slices.Concat(c.Findings, findings, c.testFindings(evidence))
	return &whole, c.testRuns(evidence) != nil && testsAreCompared(c.Plan, evidence), err
}

// unrunFindings is what the passing runs leave untested. The answer is remembered, since it takes a walk of the tree.
func (c *Case) unrunFindings(e Evidence) (findings contracts.Findings, err error) {
	runs := c.testRuns(e)
	if runs == nil {
		return nil, nil
	}
	asked := []string{unrun.Version, c.Subject.Tree.ID().String(), c.Subject.Base}
	for _, r := range runs {
		asked = append(asked, receipt.Label(r.provider.Contract.Change, r.provider.Name), string(r.ID()))
	}
	key := cachefile.KeyOf(asked...)
	if encoded, known := c.Project.Derived.Get(key); known && json.Unmarshal(encoded, &findings) == nil {
		return findings, nil
	}
	gaps, err := c.Gaps(e)
	if err != nil {
		return nil, err
	}
	findings = append(unrun.Findings(c.Subject.Tree, gaps), c.outdatedWiring(e, runs)...)
	c.Project.Derived.Put(key, receipt.Encode(findings))
	return findings, nil
}

// outdatedWiring finds the copies of scripts, and the exclusions, that no longer match the manifests.
func (c *Case) outdatedWiring(e Evidence, runs []testRun) (findings contracts.Findings) {
	var base fs.FS
	if c.Subject.BaseTree != nil {
		base = c.Subject.BaseTree
	}
	workspaces := sync.OnceValue(func() []ecosystem.Workspace {
		return []ecosystem.Workspace{
			ecosystem.ReadWorkspace(c.Subject.Tree, suite.Node), ecosystem.ReadWorkspace(c.Subject.Tree, suite.Go),
		}
	})
	for _, p := range c.Root.Providers {
		if unrun.IsCopy(p) {
			findings = append(findings, unrun.Copied(p, c.Subject.Tree, base)...)
		}
		_, exclusions := contracts.SplitInputs(p.Inputs)
		unobserved := func(r testRun) bool { return r.provider == p && r.footprint(e).Whole != "" }
		if len(exclusions) > 0 && slices.ContainsFunc(runs, unobserved) {
			for _, w := range workspaces() {
				findings = append(findings, unrun.Excluded(p, w)...)
			}
		}
	}
	return findings
}

package check

import (
	"slices"

	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/work/lines"
	"claude-foundation/internal/work/plan"
)

// changedLines is what the passing runs of tests did with the changed lines. It is nil if there is no base.
func (c *Case) changedLines(e Evidence, mode gate.Mode) (*gate.ChangedLines, error) {
	if c.Plan.Base == nil {
		return nil, nil
	}
	if c.Plan.Base.ID() == c.Plan.Tree.ID() {
		return gate.NewChangedLines(nil, nil), nil
	}
	var jobs []lines.Tests
	for _, job := range c.Plan.Jobs {
		if plan.RunsTests(job.Provider) {
			runs := slices.DeleteFunc(e.Of[job].candidates(job, mode), func(v trust.Verified) bool { return !passes(v) })
			jobs = append(jobs, lines.Tests{Label: job.Label(), Runs: runs})
		}
	}
	// Reading the changed files may take a process, which is of no use before any test has passed.
	if !c.Plan.NeedsLines && !slices.ContainsFunc(jobs, func(job lines.Tests) bool { return len(job.Runs) > 0 }) {
		return nil, nil
	}
	found, err := lines.Find(c.Plan, e.Finder, jobs)
	return gate.NewChangedLines(found.Files, found.NotWatching), err
}

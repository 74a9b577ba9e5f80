package run

import (
	"context"
	"slices"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/work/plan"
)

// earlier is the records that count for a job's files, when no other process can add one.
type earlier struct {
	environment environment.Environment
	ids         []receipt.ID
	keys        []receipt.Key
	// alike are the runs among them that were made in this environment.
	alike []trust.Verified
}

func (r *runner) earlierRuns(ctx context.Context, job *plan.Job) (e earlier, err error) {
	if e.environment, err = r.Host.Describe(ctx, r.Plan.Environment(job)); err != nil {
		return e, err
	}
	found, err := r.Finder.Runs(r.Plan.Query(job))
	e.ids, e.keys = found.IDs(), found.Keys
	for _, v := range found.Intact() {
		if len(environment.Diff(v.Run().Environment, e.environment)) == 0 {
			e.alike = append(e.alike, v)
		}
	}
	return e, err
}

// passSince finds a passing run that is not among the known ones, and that came after all the others.
func (e earlier) passSince(known []receipt.ID) *receipt.Run {
	for _, v := range e.alike {
		cameBefore := func(id receipt.ID) bool { return id == v.ID() || slices.Contains(v.Run().Clears, id) }
		isLast := !slices.ContainsFunc(e.ids, func(id receipt.ID) bool { return !cameBefore(id) })
		if v.Run().Passed && isLast && !slices.Contains(known, v.ID()) {
			return v.Run()
		}
	}
	return nil
}

// failedTests names the tests that have failed here, and that no waiver sets aside.
func (e earlier) failedTests(excused []string) []string {
	var names []string
	for _, v := range e.alike {
		names = append(names, v.Run().FailedTests...)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(excused, name) })
	slices.Sort(names)
	return slices.Compact(names)
}

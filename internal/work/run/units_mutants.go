package run

import (
	"slices"
	"strings"

	"claude-foundation/internal/evidence/lookup"
	"claude-foundation/internal/evidence/trust"
)

// runsOfOtherLines finds the runs of a mutation job, and those of this clone's recent ones that differ from it
// only in the lines that they mutated. A unit of theirs says for which mutants it holds.
func (a *attempt) runsOfOtherLines() (all lookup.Found, _ error) {
	query := a.Plan.Query(a.job)
	executions := []string{query.Execution}
	for _, pointer := range a.Store.History(a.job.Label()).All() {
		if pointer.Key.OfRuns() {
			executions = append(executions, strings.Split(string(pointer.Key), "/")[1])
		}
	}
	own := query.Execution
	differsInMore := func(v trust.Verified) bool {
		content := v.Run().Content
		content.Base = a.job.Content.Base
		return content.Execution() != own
	}
	for _, query.Execution = range slices.Compact(slices.Sorted(slices.Values(executions))) {
		found, err := a.Finder.AllRuns(query)
		if err != nil {
			return all, err
		}
		if !slices.ContainsFunc(found.Verified, differsInMore) {
			all.Add(found.Evidence)
		}
	}
	return all, nil
}

package providers

import (
	"maps"
	"slices"

	"claude-foundation/contracts"
)

// judgeCopies passes when every repository holds the same contract file.
func judgeCopies(job Job, _ []Observation) Verdict {
	p := job.Provider
	ids := slices.Sorted(maps.Keys(p.Copies))
	if len(ids) < 2 {
		const next = "list the producer's and the consumer's copies under contract"
		return Uniform(p, Blocked(Inconclusive, "there are not two copies to compare", next))
	}
	name := func(id string) string { return id + ":" + p.Copies[id] }
	for _, id := range ids {
		if job.Copies[id] == "" {
			return Uniform(p, Blocked(Error, name(id)+" does not exist", "add the file, or correct its path under contract"))
		}
	}
	for _, id := range ids[1:] {
		if job.Copies[id] != job.Copies[ids[0]] {
			reason := name(id) + " differs from " + name(ids[0])
			return Uniform(p, Blocked(Fail, reason, "bring the copies into agreement"))
		}
	}
	return Uniform(p, measured(contracts.Strong, "%d copies agree", len(ids)))
}

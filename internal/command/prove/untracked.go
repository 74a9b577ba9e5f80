package prove

import (
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/work/plan"
)

// withUntracked tells which files are bound that a commit would lack unless they
// are added, and which "git add -A" would add although it must not.
func withUntracked(d gate.Decision, c *check.Case) gate.Decision {
	var wired []*contracts.Provider
	for _, contract := range c.Contracts() {
		wired = append(wired, contract.Providers...)
	}
	var bound, private []string
	for _, file := range c.Plan.Untracked {
		if environment.IsPrivate(file, wired...) {
			private = append(private, file)
		} else if slices.ContainsFunc(c.Plan.Jobs, func(job *plan.Job) bool { return job.Binds(file) }) {
			bound = append(bound, file)
		}
	}
	if len(bound) > 0 {
		d.Findings = append(d.Findings, contracts.Finding{
			Level: contracts.Notice, Code: "untracked-files",
			Message: "the proof includes untracked files, so commit them with the rest: " + gate.Few(bound, 10),
		})
	}
	if len(private) > 0 {
		d.Findings = append(d.Findings, contracts.Finding{
			Level: contracts.Warning, Code: "not-ignored",
			Message: "git does not ignore these local files, which may hold secrets: " + gate.Few(private, 10), Next: gate.Ignore(private),
		})
	}
	return d
}

package prove

import (
	"context"
	"slices"
	"strings"

	"claude-foundation/internal/command/check"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
)

// Matrix is what still needs a run, in the form that a CI matrix takes.
type Matrix struct {
	Include []Group `json:"include"`
}

// Group is providers that must run on one machine, because some depend on others.
type Group struct {
	// Provider is the value for --provider: all of Providers, with commas between.
	Provider  string   `json:"provider"`
	Providers []string `json:"providers"`
	// OS and Arch are where the group has to run; empty means anywhere.
	OS   string `json:"os"`
	Arch string `json:"arch"`
	// Why has each provider's reason to run, in order.
	Why []string `json:"why"`
}

// Plan lists what a proof would run, here or on another platform, and runs nothing.
func Plan(ctx context.Context, c *check.Case, o Options) (Matrix, error) {
	evidence, decision, err := c.DecideWithEvidence(ctx, o.Mode)
	if err != nil {
		return Matrix{}, err
	}
	states := decision.ByLabel()
	why := map[*plan.Job]string{}
	for _, job := range c.Plan.Jobs {
		state := states[job.Label()]
		// Another machine will run what does not fit this one.
		if !state.Runnable && !job.IsStated() && job.Obstacle.Reason == "" {
			state.Runnable = true
			state.Due = state.Status.Blocks()
		}
		state.Due = state.Due || evidence.Of[job].Compared.Lacks != ""
		why[job] = string(state.Status) + ": " + state.Reason
		if state.Status == providers.Pass {
			why[job] = "it is forced, or another provider needs what it creates"
		}
	}
	var due []*plan.Job
	for _, task := range Tasks(c.Plan, evidence, decision, o.Force) {
		if states[task.Job.Label()].Runnable {
			due = append(due, task.Job)
		}
	}
	groups := []Group{}
	for _, jobs := range connected(due) {
		var g Group
		for _, job := range jobs {
			g.Providers = append(g.Providers, job.Label())
			g.Why = append(g.Why, why[job])
			if on := job.Provider.RunsOn; on != nil {
				g.OS, g.Arch = max(g.OS, on.OS), max(g.Arch, on.Arch)
			}
		}
		groups = append(groups, g)
	}
	groups = fold(groups)
	for i, g := range groups {
		groups[i].Provider = strings.Join(g.Providers, ",")
	}
	return Matrix{groups}, nil
}

// maxGroups is the most jobs that GitHub Actions makes of one matrix.
const maxGroups = 256

// fold joins groups of one platform, the smallest first, until a CI system will take them.
func fold(groups []Group) []Group {
	for i := 0; len(groups) > maxGroups && i < len(groups); {
		slices.SortStableFunc(groups[i:], func(a, b Group) int { return len(a.Providers) - len(b.Providers) })
		g, rest := &groups[i], groups[i+1:]
		j := slices.IndexFunc(rest, func(other Group) bool { return other.OS == g.OS && other.Arch == g.Arch })
		if j < 0 {
			i++
			continue
		}
		g.Providers = append(g.Providers, rest[j].Providers...)
		g.Why = append(g.Why, rest[j].Why...)
		groups = slices.Delete(groups, i+1+j, i+2+j)
	}
	return groups
}

// connected groups jobs, which come after their dependencies, with those that they depend on.
func connected(jobs []*plan.Job) [][]*plan.Job {
	var groups [][]*plan.Job
	for _, job := range jobs {
		var joined []*plan.Job
		groups = slices.DeleteFunc(groups, func(group []*plan.Job) bool {
			linked := slices.ContainsFunc(job.DependsOn, func(other *plan.Job) bool { return slices.Contains(group, other) })
			if linked {
				joined = append(joined, group...)
			}
			return linked
		})
		groups = append(groups, append(joined, job))
	}
	return groups
}

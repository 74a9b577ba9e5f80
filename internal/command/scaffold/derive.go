package scaffold

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/audit"
	"claude-foundation/internal/repo/packet"
)

// run is one distinct command of the tasks.
type run struct {
	check
	// task is the first to name the command; claims are those of all that do.
	task   packet.Task
	name   string
	claims []contracts.ClaimID
}

// derive makes providers of the tasks' commands, and notes each that it passes over.
func derive(p *packet.Packet, w *Written) (derived []*contracts.Provider) {
	known := map[contracts.ClaimID]contracts.Claim{}
	for _, claim := range p.Contract.Claims {
		known[claim.ID] = claim
	}
	taken := names{}
	for _, r := range runsOf(p, w) {
		if r.Capability == "" && p.Contract.Root != nil && r.wiredBy(p.Contract.Root, contracts.Test) != "" {
			r.Capability = contracts.Test
		}
		capability, claims := credit(r.Capability, r.claims, known)
		isKnown := func(id contracts.ClaimID) bool { return known[id].ID != "" }
		if !slices.ContainsFunc(r.claims, isKnown) {
			w.note("task %s: `%s` is not wired, as its [claims:] names no claim of the change", r.task.Name(), r.Command)
		} else if len(claims) == 0 {
			w.note("task %s: `%s` is not wired, as none of its claims asks for %s", r.task.Name(), r.Command, capability)
		} else if name := r.wiredBy(p.Contract, capability); name != "" {
			w.note("task %s: provider %s already runs its command", r.task.Name(), name)
		} else {
			derived = append(derived, r.provider(taken.take(r.name), capability, claims))
		}
	}
	return derived
}

func runsOf(p *packet.Packet, w *Written) (runs []*run) {
	type key struct{ command, repository string }
	seen := map[key]*run{}
	for i, task := range p.Tasks {
		if task.VerifyProse != "" {
			w.note("task %s: what follows verify: is prose, which is never run; "+
				"write one command in backticks and nothing after it", task.Name())
		}
		if task.Verify == "" {
			continue
		}
		for _, check := range checksIn(task.Verify) {
			k := key{check.Command, task.Repository}
			if seen[k] == nil {
				seen[k] = &run{check: check, task: task, name: derivedPrefix + cmp.Or(task.ID, strconv.Itoa(i+1))}
				runs = append(runs, seen[k])
			}
			seen[k].claims = append(seen[k].claims, task.Claims...)
		}
	}
	return runs
}

// credit picks the one capability that a command answers, and the claims that
// ask for it. A command of unknown purpose is taken for a test, unless its
// claims ask for one other thing only, which is then all that it can be for.
func credit(
	shows contracts.Capability, ids []contracts.ClaimID, known map[contracts.ClaimID]contracts.Claim,
) (contracts.Capability, []contracts.ClaimID) {
	asking := map[contracts.Capability][]contracts.ClaimID{}
	for _, id := range ids {
		for _, capability := range known[id].Capabilities {
			isRun := audit.NeedsProvider(capability) && capability.Entry().Rule != contracts.RuleAttested
			if isRun && capability != contracts.Discovery {
				asking[capability] = append(asking[capability], id)
			}
		}
	}
	if shows == "" && len(asking) == 1 {
		for only := range asking {
			shows = only
		}
	}
	shows = cmp.Or(shows, contracts.Test)
	return shows, asking[shows]
}

// wiredBy names a provider, not one of Wire's, that already makes this run for every claim.
func (r *run) wiredBy(c *contracts.Contract, capability contracts.Capability) string {
	for _, p := range c.Providers {
		same := p.Command.String() == r.Command || slices.Equal(p.Command.Argv, []string{"sh", "-c", r.Command})
		here := p.Repository == r.task.Repository && p.Dir == ""
		if same && here && p.Capability == capability && len(p.Claims) == 0 && !strings.HasPrefix(p.Name, derivedPrefix) {
			return p.Name
		}
	}
	return ""
}

func (r *run) provider(name string, capability contracts.Capability, claims []contracts.ClaimID) *contracts.Provider {
	p := &contracts.Provider{
		Execution: contracts.Execution{Command: contracts.Command{Shell: r.Command}},
		Criteria:  contracts.Criteria{Capability: capability},
	}
	if capability == contracts.Test {
		p.Report = buildReports(r.Command)
	}
	slices.Sort(claims)
	p.Name = name
	p.Claims = slices.Compact(claims)
	p.Repository = r.task.Repository
	p.Adapter = capability.Entry().Adapter
	return p
}

package check

import (
	"path"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/repo/packet"
	"claude-foundation/internal/work/compare"
	"claude-foundation/internal/work/plan"
)

// newWork finds the packets whose work is all in this change: the base lacks them, or has started none of their tasks.
func newWork(s Subject, root *contracts.Contract, packets []*packet.Packet, p *plan.Plan) map[string]*packet.Packet {
	found := map[string]*packet.Packet{}
	for _, own := range packets {
		if s.BaseTree == nil || slices.Contains(p.Closed, own.Contract) {
			continue
		}
		startedIn := func(dir string) bool {
			if _, exists, _ := s.BaseTree.Lookup(dir); !exists {
				return false
			}
			ref := own.Ref
			ref.Dir, ref.Archived = dir, own.Archived && dir == own.Dir
			was, _ := packet.Load(s.BaseTree, ref, root) // Its mistakes are the base's.
			return !was.Proposal()
		}
		started := startedIn(path.Join(packet.Folder, own.ID)) || own.Archived && startedIn(own.Dir)
		if !started {
			found[own.ID] = own
		}
	}
	return found
}

// needsOfWork says, for each job that runs a standing suite, what the new claims that it serves need to know of it.
func needsOfWork(p *plan.Plan, newWork map[string]*packet.Packet, policy contracts.Policy) map[*plan.Job]compare.Need {
	needs := map[*plan.Job]compare.Need{}
	for _, claim := range p.Claims {
		if newWork[claim.Change] == nil {
			continue
		}
		need := compare.NeedWork
		if policy.LeastStrength(claim.Impact) == contracts.Strong {
			need = compare.NeedFailures
		}
		for _, served := range claim.Needs {
			if job := served.Job; job != nil && isStandingSuite(job.Provider) && len(job.Provider.Cases[claim.ID]) == 0 {
				needs[job] = max(needs[job], need)
			}
		}
	}
	return needs
}

// isStandingSuite is true for a provider of the root, and for a packet's that only repeats the command of one.
func isStandingSuite(p *contracts.Provider) bool {
	root := p.Contract.Root
	if root == nil {
		return true
	}
	return len(p.CriticalCases) == 0 && slices.ContainsFunc(root.Providers, func(standing *contracts.Provider) bool {
		return standing.Dir == p.Dir && standing.Command.String() == p.Command.String()
	})
}

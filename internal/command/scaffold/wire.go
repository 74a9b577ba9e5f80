package scaffold

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/audit"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/packet"
)

// derivedPrefix starts the names of the providers that Wire owns.
const derivedPrefix = "task-"

// Wire stores in the packet's evidence.yaml a provider for each distinct
// verification command of its tasks. It leaves other providers alone, and keeps
// the keys that were added to its own.
func Wire(root string, p *packet.Packet) (Written, error) {
	var w Written
	var derived []*contracts.Provider
	err := editEvidence(root, p, &w, func(file []byte) ([]byte, error) {
		// Another command may have written the file since the packet was read.
		contract, findings := contracts.Load(os.DirFS(root), p.Dir, p.ID, p.Contract.Root)
		if err := errorOf(findings); err != nil {
			return nil, err
		}
		current := *p
		current.Contract = contract
		derived = derive(&current, &w)
		return storeDerived(file, contract, derived, &w)
	})
	if err != nil {
		return Written{}, err
	}
	switch {
	case len(derived) == 0:
		w.note("no provider is derived: end a task in tasks.md with \"— verify: `command`\" to give it one")
	case len(w.Files) == 0:
		w.note("the providers already match the tasks")
	}
	noteUnserved(p, derived, &w)
	return w, nil
}

// storeDerived puts the derived providers in the place of those that were derived earlier.
func storeDerived(file []byte, c *contracts.Contract, derived []*contracts.Provider, w *Written) ([]byte, error) {
	var earlier, others []*contracts.Provider
	for _, p := range c.Providers {
		switch {
		case path.Base(p.Place.Path) != contracts.EvidenceFile:
			if slices.ContainsFunc(derived, hasName(p.Name)) {
				w.note("%s overrides provider %s", p.Place, p.Name)
			}
		case strings.HasPrefix(p.Name, derivedPrefix):
			earlier = append(earlier, p)
		default:
			others = append(others, p)
		}
	}
	successors := successorsOf(earlier, derived)
	removes := false
	for _, old := range earlier {
		now := successors[old]
		if lost := lostCriteria(c, old, now); lost != "" {
			const cause = "%s: provider %s would lose its %s, as no task asks for that run now"
			wire := gate.Invocation("change", "wire", c.Change)
			return nil, problem.Refusef(cause, old.Place, old.Name, lost).
				WithNext("move that to the provider that takes over, or delete it; then run %s", wire)
		}
		removes = removes || !slices.ContainsFunc(derived, hasName(old.Name))
		switch {
		case now == nil:
			w.note("removed provider %s, which ran: %s", old.Name, old.Command)
			continue
		case now.Name != old.Name:
			w.note("provider %s is now %s", old.Name, now.Name)
		case now.Command.String() != old.Command.String():
			w.note("replaced the command of provider %s, which was: %s", old.Name, old.Command)
		}
		*now = updated(*old, now)
	}
	switch {
	case removes:
		return contracts.SetProviders(file, append(others, derived...))
	case len(derived) > 0:
		return contracts.AddProviders(file, derived)
	}
	return file, nil
}

func hasName(name string) func(*contracts.Provider) bool {
	return func(p *contracts.Provider) bool { return p.Name == name }
}

// successorsOf finds each earlier provider among the derived ones: by its
// command if its task was renumbered, or else by its name.
func successorsOf(earlier, derived []*contracts.Provider) map[*contracts.Provider]*contracts.Provider {
	successors := map[*contracts.Provider]*contracts.Provider{}
	taken := map[*contracts.Provider]bool{}
	sameCommand := func(a, b *contracts.Provider) bool {
		return a.Command.String() == b.Command.String() && a.Repository == b.Repository
	}
	sameName := func(a, b *contracts.Provider) bool { return a.Name == b.Name }
	for _, matches := range []func(a, b *contracts.Provider) bool{sameCommand, sameName} {
		for _, old := range earlier {
			for _, now := range derived {
				if successors[old] == nil && !taken[now] && now.Capability == old.Capability && matches(old, now) {
					successors[old] = now
					taken[now] = true
				}
			}
		}
	}
	return successors
}

// lostCriteria names what old requires of the contract's claims, and its successor could not. That may be nil.
func lostCriteria(c *contracts.Contract, old, successor *contracts.Provider) string {
	exists := func(id contracts.ClaimID) bool {
		_, found := c.Claim(id)
		return found
	}
	for _, id := range slices.Sorted(maps.Keys(old.Cases)) {
		if exists(id) && (successor == nil || !slices.Contains(successor.Claims, id)) {
			return "cases for claim " + string(id)
		}
	}
	switch {
	case successor != nil || !slices.ContainsFunc(old.Claims, exists):
		return ""
	case old.Minimum > 0:
		return "minimum"
	case len(old.Budgets) > 0:
		return "budgets"
	}
	return ""
}

// updated is an earlier provider, with what follows from its task as that now reads.
func updated(p contracts.Provider, now *contracts.Provider) contracts.Provider {
	if p.Command.String() != now.Command.String() {
		wasInCommand := p.Report != "" && strings.Contains(p.Command.String(), p.Report)
		if now.Report != "" || wasInCommand && !strings.Contains(now.Command.String(), p.Report) {
			p.Report, p.ReportFormat = now.Report, ""
		}
		p.Command = now.Command
	}
	p.Name, p.Repository, p.Claims = now.Name, now.Repository, now.Claims
	p.Cases = maps.Clone(p.Cases)
	maps.DeleteFunc(p.Cases, func(id contracts.ClaimID, _ []string) bool { return !slices.Contains(now.Claims, id) })
	return p
}

func noteUnserved(p *packet.Packet, derived []*contracts.Provider, w *Written) {
	wired := *p.Contract
	wired.Providers = slices.DeleteFunc(slices.Clone(wired.Providers), func(old *contracts.Provider) bool {
		return strings.HasPrefix(old.Name, derivedPrefix) && path.Base(old.Place.Path) == contracts.EvidenceFile
	})
	wired.Providers = append(wired.Providers, derived...)
	for _, claim := range wired.Claims {
		for _, capability := range claim.Capabilities {
			if audit.NeedsProvider(capability) && len(wired.Serving(claim, capability)) == 0 {
				w.note("claim %s needs %s, which no task's command shows: wire it in %s",
					claim.ID, capability, contracts.ExecutionFile)
			}
		}
	}
}

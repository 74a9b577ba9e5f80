package scaffold

import (
	"maps"
	"path"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/audit"
	"claude-foundation/internal/repo/packet"
)

// derivedPrefix starts the names of the providers that Wire owns.
const derivedPrefix = "task-"

// Wire stores in the packet's evidence.yaml a provider for each distinct
// verification command of its tasks. It leaves other providers alone, and keeps
// the keys added to one of its own for as long as the command is the same.
func Wire(root string, p *packet.Packet) (Written, error) {
	var w Written
	derived := derive(root, p, &w)
	var others, obsolete []*contracts.Provider
	current := map[string]*contracts.Provider{}
	for _, provider := range derived {
		current[provider.Name] = provider
	}
	for _, old := range p.Contract.Providers {
		switch now := current[old.Name]; {
		case path.Base(old.Place.Path) != contracts.EvidenceFile:
			if now != nil {
				w.note("%s overrides provider %s", old.Place, old.Name)
			}
		case !strings.HasPrefix(old.Name, derivedPrefix):
			others = append(others, old)
		case now == nil:
			obsolete = append(obsolete, old)
			w.note("removed provider %s: no task asks for it", old.Name)
		case now.Capability == old.Capability && now.Repository == old.Repository && now.Command.String() == old.Command.String():
			*now = serving(*old, now.Claims)
		default:
			w.note("replaced provider %s, which ran: %s", old.Name, old.Command)
		}
	}
	err := editEvidence(root, p, &w, func(file []byte) ([]byte, error) {
		switch {
		case len(obsolete) > 0:
			return contracts.SetProviders(file, append(others, derived...))
		case len(derived) > 0:
			return contracts.AddProviders(file, derived)
		}
		return file, nil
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

// serving is the provider for other claims.
func serving(p contracts.Provider, claims []contracts.ClaimID) contracts.Provider {
	p.Claims, p.Cases = claims, maps.Clone(p.Cases)
	maps.DeleteFunc(p.Cases, func(id contracts.ClaimID, _ []string) bool { return !slices.Contains(claims, id) })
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
				w.note("claim %s needs %s, which no task's command shows: wire it in %s", claim.ID, capability, contracts.ExecutionFile)
			}
		}
	}
}

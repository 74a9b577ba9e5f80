package scaffold

import (
	"cmp"
	"slices"
	"strconv"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/audit"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/repo/packet"
)

// Fix gives each unclaimed scenario a claim. Where a claim nearly matches, link
// is asked whether the two mean the same; if it is nil or says no, a stub is added.
// An error from link ends it with nothing written.
func Fix(
	root string, p *packet.Packet, link func(scenario string, near contracts.Claim) (bool, error),
) (Written, error) {
	var w Written
	ids := names{}
	for _, claim := range p.Contract.Claims {
		ids[string(claim.ID)] = true
	}
	var links []audit.Scenario
	var stubs []contracts.Claim
	handled := map[string]bool{}
	scenarios := audit.Packet(p, contracts.Policy{}).Scenarios
	unfilled, newTitle := placeholder(p, scenarios)
	for i, scenario := range scenarios {
		if gate.IsPlaceholder(scenario.Name) {
			w.note("%s: the scenario is still a placeholder; give it a title of its own, or remove it", scenario.Place)
			continue
		}
		if len(scenario.ClaimIDs) > 0 || handled[scenario.Key] {
			continue
		}
		handled[scenario.Key] = true
		near, suggested := p.Contract.Claim(scenario.Near)
		fillsPlaceholder, same := unfilled != "" && newTitle == "", false
		if suggested && !fillsPlaceholder && link != nil {
			var err error
			same, err = link(scenario.Name, near)
			if err != nil {
				return Written{}, err
			}
		}
		switch {
		case scenario.Name == "":
			w.note("%s: the scenario has no title, so no claim can match it", scenario.Place)
		case fillsPlaceholder:
			newTitle = scenario.Name
		case same:
			links = append(links, scenario)
			w.note("linked %q to claim %s", scenario.Name, near.ID)
		default:
			id := ids.take(cmp.Or(packet.Slug(scenario.Name), "scenario-"+strconv.Itoa(i+1)))
			stubs = append(stubs, contracts.Claim{
				ID: contracts.ClaimID(id), Scenario: scenario.Name, Impact: contracts.Medium,
				Capabilities: []contracts.Capability{contracts.Test},
			})
			w.note("added claim %s for %q", id, scenario.Name)
		}
	}
	if newTitle != "" {
		w.note("claim %s, which was a placeholder, now stands for %q", unfilled, newTitle)
	}
	if len(stubs) > 0 {
		w.note("each new claim has medium impact and asks for test: check both, and name it in a task's [claims:]")
	}
	err := editEvidence(root, p, &w, func(file []byte) (_ []byte, err error) {
		if newTitle != "" {
			file, err = contracts.RewordClaim(file, unfilled, newTitle)
			if err != nil {
				return nil, err
			}
		}
		for _, scenario := range links {
			file, err = contracts.LinkScenario(file, scenario.Near, scenario.Name)
			if err != nil {
				return nil, err
			}
		}
		return contracts.AddClaim(file, stubs...)
	})
	if err != nil {
		return Written{}, err
	}
	return w, nil
}

// placeholder finds the claim that [New] wrote, unless it has been reworded, and
// the scenario that bears its id, if one does. It is not free while the specs have the placeholder too.
func placeholder(p *packet.Packet, scenarios []audit.Scenario) (unfilled contracts.ClaimID, newTitle string) {
	at := slices.IndexFunc(p.Contract.Claims, func(c contracts.Claim) bool { return gate.IsPlaceholder(c.Scenario) })
	if at < 0 {
		return "", ""
	}
	unfilled = p.Contract.Claims[at].ID
	for _, s := range scenarios {
		if gate.IsPlaceholder(s.Name) {
			return "", ""
		}
		if slices.Contains(s.ClaimIDs, unfilled) {
			newTitle = s.Name
		}
	}
	return unfilled, newTitle
}

package gate

import (
	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/providers"
)

// claimKind is all that a claim's rows depend on, unless the claim has something of its own.
type claimKind struct {
	group  int
	change string
	impact contracts.Impact
}

// claim says how a claim stands. Claims of one kind share their rows, so that a
// decision grows with the claims plus the providers, and not with their product.
func (d *decider) claim(claim *Claim) ClaimState {
	kind := claimKind{claim.Group, claim.Change, claim.Impact}
	shares := !d.needsOwnRows(claim)
	state, known := d.shared[kind]
	if !shares || !known {
		state = ClaimState{Status: providers.Missing, Evidence: d.rowsOf(claim)}
		for i, row := range state.Evidence {
			if i == 0 || row.Status.Worse(state.Status) {
				state.Status = row.Status
			}
		}
	}
	if shares {
		d.shared[kind] = state
	}
	state.ID, state.Change, state.Place = claim.ID, claim.Change, claim.Place
	state.Scenario, state.Impact = claim.Scenario, claim.Impact
	return state
}

// needsOwnRows reports whether a claim may have other results than the rest of its kind.
func (d *decider) needsOwnRows(claim *Claim) bool {
	if len(claim.Effects) > 0 || IsPlaceholder(claim.Scenario) || hasOwnTests(claim) ||
		len(d.waiversOf[topic{change: claim.Change, claim: claim.ID}]) > 0 {
		return true
	}
	if d.singledOut[claim.Group] == nil {
		d.singledOut[claim.Group] = singledOutBy(claim.Needs)
	}
	return d.singledOut[claim.Group](claim.ID)
}

// singledOutBy tells which claims have a result of their own in a receipt of these needs.
// A statement lists the claims that it was given for, and so singles out every one.
func singledOutBy(needs []Need) func(contracts.ClaimID) bool {
	own := map[contracts.ClaimID]bool{}
	for _, need := range needs {
		if need.Provider == nil {
			continue
		}
		for _, v := range need.Provider.Evidence.Intact() {
			if v.Run() == nil {
				return func(contracts.ClaimID) bool { return true }
			}
			for id := range v.Receipt().Verdict.Claims {
				own[id] = true
			}
		}
	}
	return func(id contracts.ClaimID) bool { return own[id] }
}

func (d *decider) rowsOf(claim *Claim) []Row {
	rows := make([]Row, 0, len(claim.Needs))
	for _, need := range claim.Needs {
		rows = append(rows, d.row(claim, need, func(r *receipt.Receipt) providers.Result {
			return r.Verdict.For(claim.ID, need.Capability)
		}))
	}
	for i := range claim.Effects {
		rows = append(rows, d.effectRows(claim, i)...)
	}
	if IsPlaceholder(claim.Scenario) && len(claim.Needs) > 0 {
		unwritten := Assessment{Result: Unwritten(claim.Claim, claim.Change)}
		return []Row{{Capability: claim.Needs[0].Capability, Assessment: unwritten}}
	}
	return rows
}

package gate

import (
	"cmp"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/providers"
)

// effectRows judges one effect of a claim by each provider that captures its
// run. A negative must hold in every capture; a positive need be seen in one.
func (d *decider) effectRows(claim *Claim, index int) []Row {
	effect := &claim.Effects[index]
	var rows []Row
	var asked []*Provider
	for _, need := range claim.Needs {
		p := need.Provider
		if p == nil || p.Definition.Archive == "" && !p.Definition.Observe || slices.Contains(asked, p) {
			continue
		}
		asked = append(asked, p)
		row := d.row(claim, need, func(r *receipt.Receipt) providers.Result { return recordedEffect(r, claim, index).Result })
		row.Capability, row.Effect = EffectCapability, effect
		if row.Receipt != nil && row.Status != providers.Stale {
			recorded := recordedEffect(row.Receipt, claim, index)
			row.Cell, row.Blocked = recorded.Cell, recorded.Blocked
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		result := providers.Blocked(providers.Inconclusive,
			"no provider of this claim captures its run, so nothing was observed",
			"add `observe: true`, or `archive: PATH`, to one of them")
		return []Row{{Capability: EffectCapability, Effect: effect, Assessment: Assessment{Result: result}}}
	}
	seen := slices.IndexFunc(rows, func(r Row) bool { return r.Status == providers.Pass })
	if seen >= 0 && effect.Kind == contracts.Positive {
		return rows[seen : seen+1]
	}
	return rows
}

func recordedEffect(r *receipt.Receipt, claim *Claim, index int) receipt.Effect {
	if effects := r.Effects[claim.Digest]; index < len(effects) {
		return effects[index]
	}
	overall := r.Verdict.Overall()
	if overall.Status == providers.Error {
		return receipt.Effect{Result: overall}
	}
	reason := cmp.Or(overall.Reason, "the run left no capture")
	return receipt.Effect{Result: providers.Blocked(providers.Inconclusive, reason, overall.Next)}
}

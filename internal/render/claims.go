package render

import (
	"fmt"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/render/explain"
	"claude-foundation/providers"
)

// mostClaimRows keeps the table on one screen.
const mostClaimRows = 12

// alike is claims of one change whose evidence reads the same.
type alike struct {
	gate.ClaimState
	evidence painted
	others   int
}

// claimTable prints a row for each claim or, if they are many, for each kind.
func (p *Printer) claimTable(d gate.Decision) {
	claims, evidenceOf := d.Claims, map[*gate.ClaimState]painted{}
	for _, group := range d.Groups() {
		evidence := p.evidence(*group.Claims[0])
		for _, claim := range group.Claims {
			evidenceOf[claim] = evidence
		}
	}
	var kinds []alike
	seen := map[[2]string]int{}
	for at, claim := range claims {
		evidence := evidenceOf[&claims[at]]
		key := [2]string{claim.Change, string(evidence)}
		if i, known := seen[key]; known && len(claims) > mostClaimRows {
			kinds[i].others++
			continue
		}
		seen[key], kinds = len(kinds), append(kinds, alike{ClaimState: claim, evidence: evidence})
	}
	slices.SortStableFunc(kinds, func(a, b alike) int { return explain.WorstFirst(a.Status, b.Status) })
	var rows [][]painted
	unlisted := len(claims)
	for _, kind := range kinds[:min(len(kinds), mostClaimRows)] {
		name := sprint("%s", receipt.Label(kind.Change, kind.ID))
		if kind.others > 0 {
			name += p.paint(faint, fmt.Sprintf(" and %d more", kind.others))
		}
		rows, unlisted = append(rows, []painted{p.marked(explain.ClaimWord(kind.ClaimState)), name, kind.evidence}), unlisted-kind.others-1
	}
	p.table("", rows)
	if unlisted > 0 {
		p.prose("", p.paint(faint, fmt.Sprintf("… and %d more, none worse; %s lists them all", unlisted, gate.Invocation("report"))))
	}
}

// evidence grades each capability of a claim by its worst row. Discovery comes
// with every test, so it is named only where it has something of its own to say.
func (p *Printer) evidence(claim gate.ClaimState) painted {
	var order []contracts.Capability
	worst := map[contracts.Capability]gate.Assessment{}
	for _, row := range claim.Evidence {
		was, known := worst[row.Capability]
		if !known {
			order = append(order, row.Capability)
		}
		if !known || row.Status.Worse(was.Status) || row.Status == was.Status && row.Strength.Below(was.Strength) {
			worst[row.Capability] = row.Assessment
		}
	}
	var cells []painted
	space := painted(" ")
	if p.width > 0 {
		space = "\u00a0" // Wrapping must not part a grade from its capability.
	}
	for _, capability := range order {
		s := worst[capability]
		if test, tested := worst[contracts.Test]; capability != contracts.Discovery || !tested || s.Status.Worse(test.Status) {
			cells = append(cells, p.paint(faint, string(capability))+space+p.word(explain.Grade(s)))
		}
	}
	return explain.Join(", ", cells...)
}

func (p *Printer) providerTable(states []gate.ProviderState) {
	var rows [][]painted
	for _, state := range states {
		var detail string
		if state.Receipt != nil && state.Status != providers.Stale {
			detail = explain.Join(" in ", explain.Tests(state.Tests), explain.Milliseconds(state.DurationMs))
		}
		rows = append(rows, []painted{p.marked(explain.Word(state.Assessment)), sprint("%s", state.Label()), p.paint(faint, detail)})
	}
	p.table("", rows)
}

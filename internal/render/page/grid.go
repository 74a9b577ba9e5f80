package page

import (
	"cmp"
	"net/url"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/audit"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/render/explain"
	"claude-foundation/providers"
)

// mostUnfolded is how many rows of a table are shown before the reader asks for more.
const mostUnfolded = 15

// support notes a pass that rests on more than is usual, or on less.
var support = map[contracts.Strength]string{contracts.Strong: "tied to this claim", contracts.Weak: "weak evidence"}

// grid is the claims by the capabilities.
func grid(r Report) markup {
	claims, capabilities := r.grid()
	if len(claims) == 0 {
		return ""
	}
	columns := []string{"Claim", "Status"}
	for _, capability := range capabilities {
		columns = append(columns, string(capability))
	}
	row := func(claim gate.ClaimState) markup {
		cells := each(capabilities, func(capability contracts.Capability) markup {
			return h(`<td class="whole">%s</td>`, each(evidenceOf(claim, capability), gridCell))
		})
		return h("<tr><th scope=\"row\">%s<small>%s</small></th><td class=\"whole\">%s<small>%s impact</small></td>%s</tr>\n",
			claim.Label(), claim.Scenario, badge(explain.ClaimWord(claim)), claim.Impact, cells)
	}
	shown := min(len(claims), mostUnfolded)
	body := table("Claims by capabilities", columns, each(claims[:shown], row))
	if rest := claims[shown:]; len(rest) > 0 {
		body += fold(false, h("The rest: %s", explain.Tally(gate.Decision{Claims: rest})), table("More claims", columns, each(rest, row)))
	}
	return body
}

func gridCell(row gate.Row) markup {
	var source markup
	if row.ProviderLabel != "" {
		source = h(`<a href="#%s">%s</a>`, anchor(row.ProviderLabel), row.Provider)
	}
	note := explain.Join(", ", source, h("%s", support[row.Strength]))
	return h(`<div>%s<small>%s</small></div>`, badge(explain.Word(row.Assessment)), note)
}

// anchor is the id of a provider's receipt.
func anchor(provider string) string { return "receipt-" + url.QueryEscape(provider) }

// chain has a row for each claim, and for each scenario that lacks one.
func chain(a audit.Report) markup {
	var unclaimed markup
	for _, s := range a.Scenarios {
		if len(s.ClaimIDs) == 0 {
			unclaimed += h(`<tr><th scope="row">%s</th><td>%s</td><td></td><td></td></tr>`, s.Name, badge("no claim"))
		}
	}
	rows := unclaimed + each(a.Claims, func(claim audit.Claim) markup {
		scenarios := each(claim.Scenarios, func(title string) markup { return h(`<div>%s</div>`, title) })
		tasks := each(claim.Tasks, func(i int) markup {
			if a.Tasks[i].Done {
				return h(`<div>%s <span class="quiet">(done)</span></div>`, explain.Task(a.Tasks[i]))
			}
			return h(`<div>%s <strong>(open)</strong></div>`, explain.Task(a.Tasks[i]))
		})
		needs := each(claim.Needs, func(need audit.Need) markup {
			if need.Unwired {
				return h(`<div>%s → %s</div>`, need.Capability, badge(explain.Served(need)))
			}
			return h(`<div><span class="quiet">%s →</span> %s</div>`, need.Capability, explain.Served(need))
		})
		needs += around(`<div><span class="quiet">by</span> %s</div>`, gate.Few(claim.Tests, 5))
		return h("<tr><th scope=\"row\">%s</th><td>%s</td><td>%s</td><td>%s</td></tr>\n",
			cmp.Or(scenarios, h("%s", claim.Scenario)), claim.ID, cmp.Or(tasks, `<span class="quiet">none</span>`), needs)
	})
	if rows == "" {
		return ""
	}
	name := cmp.Or(a.ChangeID, "Standing claims")
	summary := h(`<strong>%s</strong> <span class="quiet">%s</span>`, name, providers.Plural(len(a.Claims), "claim"))
	return fold(len(a.Claims) <= mostUnfolded, summary, table("Chain of "+name, []string{"Scenario", "Claim", "Tasks", "Providers"}, rows))
}

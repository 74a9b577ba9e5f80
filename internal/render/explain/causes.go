// Package explain words a decision once, for the terminal, the page and the
// pull request alike. It groups and counts; it judges nothing and does no I/O.
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/providers"
)

// Cause is one thing to mend or to wait for, and the claims that it holds back.
type Cause struct {
	// Assessment is the worst of the rows that share the cause.
	gate.Assessment
	// Names label the providers or, where there is none, the capability.
	Names []string
	// Reasons are distinct, worst first.
	Reasons []string
	Claims  []string
	// Place is where the first of the claims is written.
	Place contracts.Place
	// Run has the failures, skips and log of the run that is at fault, if one is.
	Run gate.ProviderState

	groups []*claimGroup
}

// Title names the cause's providers.
func (c Cause) Title() string { return gate.Few(c.Names, 3) }

// Holds names the claims that are held back.
func (c Cause) Holds() string {
	if len(c.Claims) > 3 {
		return providers.Plural(len(c.Claims), "claim") + ": " + gate.Few(c.Claims, 2)
	}
	return strings.Join(c.Claims, ", ")
}

// Changed lists what made the evidence stale, unless the reason has said it all.
func (c Cause) Changed() []string {
	if len(c.Changes) == 1 && !c.Changes[0].OfFile() {
		return nil
	}
	var widest int
	for _, change := range c.Changes {
		widest = max(widest, len(change.What))
	}
	lines := make([]string, len(c.Changes))
	for i, change := range c.Changes {
		subject := change.Name
		if !change.OfFile() {
			subject = strings.TrimPrefix(change.Text, change.What+" ")
		}
		lines[i] = fmt.Sprintf("%-*s  %s", widest, change.What, subject)
	}
	return lines
}

// claimRow is a row that does not pass, with the claims that it belongs to.
type claimRow struct {
	gate.Row
	// group is nil if the row is a provider's own.
	group *claimGroup
}

// claimGroup is claims that share their rows.
type claimGroup struct {
	first  *gate.ClaimState
	labels []string
}

// labelsOf lists the claims of some groups. One group's list is shared, and not copied.
func labelsOf(groups []*claimGroup) (labels []string) {
	groups = contracts.Distinct(groups)
	if len(groups) == 1 {
		return groups[0].labels
	}
	for _, group := range groups {
		labels = append(labels, group.labels...)
	}
	return labels
}

// Causes lists what blocks, worst first, and then what is pending. All the rows of
// one provider are one cause, and so are providers that one edit has made stale.
func Causes(d gate.Decision) []Cause {
	type source struct {
		name           string
		wired, pending bool
	}
	var order []source
	rows := map[source][]claimRow{}
	add := func(h claimRow) {
		s := source{cmp.Or(h.ProviderLabel, string(h.Capability)), h.ProviderLabel != "", h.Pending}
		if rows[s] == nil {
			order = append(order, s)
		}
		rows[s] = append(rows[s], h)
	}
	states := map[string]gate.ProviderState{}
	for _, state := range Providers(d) {
		states[state.Label()] = state
	}
	for _, shared := range d.Groups() {
		group := &claimGroup{first: shared.Claims[0]}
		for _, claim := range shared.Claims {
			group.labels = append(group.labels, claim.Label())
		}
		for _, row := range shared.Evidence {
			state, asked := states[row.ProviderLabel]
			if addsNothing(row, state) {
				continue
			}
			if row.Status.Blocks() && (asked || len(d.Only) == 0) {
				add(claimRow{row, group})
			}
		}
	}
	for _, state := range Providers(d) {
		// Such a provider serves no claim, but others depend on it or it was asked for by name.
		if !d.Allowed && state.Blocks() && rows[source{state.Label(), true, false}] == nil {
			add(claimRow{Row: gate.Row{ProviderLabel: state.Label(), Assessment: state.Assessment}})
		}
	}
	causes := make([]Cause, len(order))
	for i, s := range order {
		causes[i] = causeOf(s.name, rows[s], states[rows[s][0].ProviderLabel])
	}
	slices.SortStableFunc(causes, func(a, b Cause) int {
		return cmp.Or(
			TrueFirst(b.Pending, a.Pending),
			WorstFirst(a.Status, b.Status),
			TrueFirst(a.Run.Log != "", b.Run.Log != ""),
		)
	})
	return merge(causes)
}

// addsNothing is true for what a run that went wrong says of its count of tests: that it
// found them, or that it could not count them, as when they do not compile.
func addsNothing(row gate.Row, state gate.ProviderState) bool {
	isUncounted := row.Status == providers.Inconclusive && state.Status == providers.Fail && row.ReceiptID == state.ReceiptID
	return row.Capability == contracts.Discovery && (isUncounted || row.PassedHere && state.Status.Worse(providers.Stale))
}

func causeOf(name string, rows []claimRow, state gate.ProviderState) Cause {
	slices.SortStableFunc(rows, func(a, b claimRow) int { return WorstFirst(a.Status, b.Status) })
	c := Cause{Assessment: rows[0].Assessment, Names: []string{name}}
	c.Changes = nil
	// A step that names a change answers for the standing claims too, and the reverse is not so.
	namesChange := func(h claimRow) bool { return h.Status == c.Status && h.group != nil && h.group.first.Change != "" }
	if i := slices.IndexFunc(rows, namesChange); i >= 0 {
		c.Next = rows[i].Next
	}
	for _, row := range rows {
		reason := row.Reason
		if row.Status != c.Status || row.Pending {
			reason = string(row.Status) + ": " + reason
		}
		c.Reasons = append(c.Reasons, reason)
		if len(row.Changes) > len(c.Changes) {
			c.Changes = row.Changes
		}
		if row.group != nil {
			c.groups = append(c.groups, row.group)
			c.Place = cmp.Or(c.Place, row.group.first.Place)
		}
	}
	c.Reasons = contracts.Distinct(c.Reasons)
	if state.Receipt != nil && state.Status.Worse(providers.Stale) {
		c.Run = state
	}
	return c
}

// merge joins causes that would read the same but for their names.
func merge(causes []Cause) []Cause {
	var merged []Cause
	seen := map[receipt.Digest]int{}
	for _, c := range causes {
		key := receipt.Sum("cause", Word(c.Assessment), c.Reasons, c.Changes, c.Next, c.Run.Label())
		if i, known := seen[key]; known {
			merged[i].Names = append(merged[i].Names, c.Names...)
			merged[i].groups = append(merged[i].groups, c.groups...)
			continue
		}
		seen[key] = len(merged)
		merged = append(merged, c)
	}
	for i := range merged {
		merged[i].Claims = labelsOf(merged[i].groups)
	}
	return merged
}

// WorstFirst orders statuses.
func WorstFirst(a, b providers.Status) int { return TrueFirst(a.Worse(b), b.Worse(a)) }

// TrueFirst orders by a condition.
func TrueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

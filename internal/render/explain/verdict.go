package explain

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/providers"
)

// Pending is the word for evidence that is let through because it must come from elsewhere.
const Pending = "pending"

// Word is an assessment's status, or [Pending].
func Word(s gate.Assessment) string {
	if s.Pending {
		return Pending
	}
	return string(s.Status)
}

// ClaimWord is a claim's status, or [Pending] if that is all that keeps it from passing.
func ClaimWord(c gate.ClaimState) string {
	pending := slices.ContainsFunc(c.Evidence, func(r gate.Row) bool { return r.Pending })
	if pending && !slices.ContainsFunc(c.Evidence, gate.Row.Blocks) {
		return Pending
	}
	return string(c.Status)
}

// Providers are those that a decision speaks for. If some were asked for by
// name, that is those and whatever had to run for them.
func Providers(d gate.Decision) []gate.ProviderState {
	return slices.DeleteFunc(slices.Clone(d.Providers), func(p gate.ProviderState) bool {
		return len(d.Only) > 0 && !p.Ran && !slices.Contains(d.Only, p.Label())
	})
}

// Verdict is the decision in a word.
func Verdict(d gate.Decision) string {
	switch {
	case !d.Allowed:
		return "blocked"
	case len(d.Only) > 0:
		return "done" // Nothing is said about landing.
	}
	return "allowed"
}

// Waiting is the verdict on work that has passed here, and may land once CI has passed it too.
const Waiting = "waiting"

// OnlyAwaitsCI reports whether nothing blocks but passes that the policy does not count, and gives one of them.
func OnlyAwaitsCI(d gate.Decision) (awaited gate.Assessment, only bool) {
	if d.Allowed || d.Findings.Has(contracts.Error) {
		return awaited, false
	}
	for _, c := range Causes(d) {
		if !c.PassedHere || len(c.Reasons) > 1 {
			return awaited, false
		}
		awaited = c.Assessment
	}
	return awaited, awaited.PassedHere
}

// Tally counts what the verdict is about, as in "3 claims: 1 fail, 2 pass".
func Tally(d gate.Decision) string {
	if len(d.Only) > 0 {
		var words []string
		for _, p := range Providers(d) {
			words = append(words, Word(p.Assessment))
		}
		return tally(words, "provider") + "; the claims are not judged"
	}
	var words []string
	for _, group := range d.Groups() {
		words = append(words, slices.Repeat([]string{ClaimWord(*group.Claims[0])}, len(group.Claims))...)
	}
	if errors := len(d.Findings.At(contracts.Error)); errors > 0 {
		return tally(words, "claim") + "; " + providers.Plural(errors, "blocking finding")
	}
	return tally(words, "claim")
}

func tally(words []string, noun string) string {
	counts := map[string]int{}
	for _, word := range words {
		counts[word]++
	}
	kinds := contracts.Distinct(slices.Clone(words))
	slices.SortStableFunc(kinds, func(a, b string) int { return WorstFirst(asStatus(a), asStatus(b)) })
	switch {
	case len(words) == 0:
		return "no " + noun + " in force"
	case len(kinds) == 1 && kinds[0] == string(providers.Pass):
		return providers.Plural(len(words), noun) + " proven"
	}
	for i, word := range kinds {
		kinds[i] = fmt.Sprintf("%d %s", counts[word], word)
	}
	return strings.Join(kinds, ", ") + " of " + providers.Plural(len(words), noun)
}

func asStatus(word string) providers.Status {
	if word == Pending {
		return providers.Waived
	}
	return providers.Status(word)
}

// Effort says what ran, and what did not have to. It is empty if neither is so of anything.
func Effort(d gate.Decision) string {
	var ran, reused, parts []string
	var saved int64
	for _, p := range Providers(d) {
		if p.Ran {
			ran = append(ran, p.Label())
		} else if p.Reused {
			reused = append(reused, p.Label())
			saved += p.DurationMs
		}
	}
	if len(ran) > 0 {
		parts = append(parts, "ran "+namesOrCount(ran))
	}
	if len(reused) > 0 {
		parts = append(parts, "reused "+namesOrCount(reused))
	}
	if saved >= time.Second.Milliseconds() {
		parts[len(parts)-1] += ", saving " + Milliseconds(saved)
	}
	return strings.Join(parts, "; ")
}

func namesOrCount(labels []string) string {
	if len(labels) > 2 {
		return providers.Plural(len(labels), "provider")
	}
	return strings.Join(labels, " and ")
}

// PassedOver sums up, by reason, the tests that were skipped in runs that have just passed.
func PassedOver(d gate.Decision) string {
	var reasons []string
	counts := map[string]int{}
	for _, p := range Providers(d) {
		for _, skip := range p.Skips {
			if p.Ran && !p.Status.Blocks() {
				reasons = append(reasons, skip.Reason)
				counts[skip.Reason] += skip.Count
			}
		}
	}
	reasons = contracts.Distinct(reasons)
	for i, reason := range reasons {
		reasons[i] = providers.Plural(counts[reason], "test") + " (" + reason + ")"
	}
	return gate.Few(reasons, 5)
}

// Untested lists the changed lines that no test ran, unless a claim blocks on them and says so itself.
func Untested(d gate.Decision) string {
	if d.Lines == nil || d.Lines.NotRun.Count == 0 || len(d.Only) > 0 {
		return ""
	}
	saysSo := func(r gate.Row) bool {
		return r.Capability == contracts.ChangedQuality && r.Provider == "" && r.Blocks()
	}
	if slices.ContainsFunc(d.Groups(), func(g gate.Group) bool { return slices.ContainsFunc(g.Evidence, saysSo) }) {
		return ""
	}
	text := d.Lines.Describe(d.Lines.NotRun)
	if unknown := d.Lines.NotMeasured.Count; unknown > 0 {
		text += fmt.Sprintf("; %d not measured", unknown)
	}
	return text
}

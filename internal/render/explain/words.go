package explain

import (
	"fmt"
	"strings"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/audit"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/repo/packet"
	"claude-foundation/providers"
)

// Duration is a time to the precision that a person cares about.
func Duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// Milliseconds is [Duration] for the unit that receipts use.
func Milliseconds(ms int64) string { return Duration(time.Duration(ms) * time.Millisecond) }

// Tests words a count, leaving out the zeros. An unknown count is empty.
func Tests(c *providers.Counts) string {
	if c == nil {
		return ""
	}
	text := fmt.Sprintf("%d passed", c.Passed)
	if c.Failed > 0 {
		text += fmt.Sprintf(", %d failed", c.Failed)
	}
	if c.Skipped > 0 {
		text += fmt.Sprintf(", %d skipped", c.Skipped)
	}
	return text
}

// Skip says why some tests were skipped.
func Skip(s providers.Skip) string { return fmt.Sprintf("%d skipped: %s", s.Count, s.Reason) }

// Flaky says what is known of a provider's flaky tests.
func Flaky(p gate.ProviderState) string {
	return gate.Few(p.Flaky, 5) + " failed on this content, then passed twice"
}

// Waiver says what a waiver excuses, why, on whose word and for how long.
func Waiver(w gate.Waiver) string {
	terms := Join(", ", prefixed("by ", w.By), "until "+w.Expires, w.Reference)
	return fmt.Sprintf("%s%s: %s (%s)", w.Subject(), prefixed(" in ", w.Change), w.Reason, terms)
}

// NotJudged says why a packet was left out.
func NotJudged(n gate.NotJudged) string {
	if n.Proposal {
		return n.Change + " is a proposal: none of its tasks is ticked"
	}
	return n.Change + " is in force too, and must be proven before this lands"
}

// Task names a task, which need not have an id.
func Task(t packet.Task) string { return Join(" ", t.ID, t.Title) }

// Served names the providers that serve a need.
func Served(n audit.Need) string {
	names := make([]string, len(n.Providers))
	for i, p := range n.Providers {
		names[i] = receipt.Label(p.Change, p.Name)
	}
	switch {
	case n.Unwired:
		return "no provider"
	case len(names) == 0 && n.Capability.Entry().Rule == contracts.RuleDeferred:
		return "known only after a release"
	case len(names) == 0:
		return "recorded evidence"
	}
	return strings.Join(names, ", ")
}

// Join joins the parts that are not empty.
func Join[T ~string](separator string, parts ...T) T {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, string(part))
		}
	}
	return T(strings.Join(kept, separator))
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

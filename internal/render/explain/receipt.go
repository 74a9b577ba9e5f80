package explain

import (
	"maps"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/repo/footprint"
	"claude-foundation/providers"
)

// Fact is one labelled line about a receipt.
type Fact struct{ Label, Text string }

// Facts lists what a receipt records, but for its failures and files.
func Facts(s check.Shown) []Fact {
	var facts []Fact
	add := func(label string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				facts = append(facts, Fact{label, text})
			}
		}
	}
	add("reason", s.Reason)
	r := s.Receipt
	if r == nil {
		return facts
	}
	add("receipt", Join(", ", s.ID.Short(), string(r.Verdict.Overall().Status), prefixed("signed by ", s.Signer)))
	var command contracts.Command
	if receipt.Decode(receipt.Fields(r.Content.Definition)["command"], &command) == nil && !command.IsZero() {
		add("command", command.String())
	}
	when := r.StartedAt.UTC().Format(gate.TimeLayout)
	if r.Execution == receipt.Harness {
		add("ran", when+" in the "+string(r.Location)+", on "+r.Environment.OS+"/"+r.Environment.Arch)
		add("took", Milliseconds(r.DurationMs))
	} else {
		add("recorded", when)
	}
	add("tests", Tests(r.Verdict.Tests))
	for _, skip := range r.Verdict.Skips {
		add("skips", Skip(skip))
	}
	add("flaky", strings.Join(r.Flaky, ", "))
	add("excused", strings.Join(r.Verdict.Excused, ", "))
	add("note", r.Verdict.Notes...)
	if a := r.Attestation; a != nil {
		add("by", Join(", ", contracts.Distinct([]string{a.Person, a.Source})...))
		add("observed", a.Observed)
		add("criterion", a.Criteria...)
		add("reference", a.References...)
		for _, name := range slices.Sorted(maps.Keys(a.Details)) {
			add(name, a.Details[name])
		}
	}
	claims := make([]string, len(r.Claims))
	for i, claim := range r.Claims {
		claims[i] = string(claim.ID)
	}
	add("claims", gate.Few(claims, 8))
	add("workspace", r.Content.Workspace)
	add("bound to", boundTo(s.Footprint))
	for _, name := range slices.Sorted(maps.Keys(r.Environment.Tools)) {
		add("tool", name+" "+r.Environment.Tools[name])
	}
	add("variables", strings.Join(slices.Sorted(maps.Keys(r.Environment.Variables)), ", "))
	add("local inputs", strings.Join(slices.Sorted(maps.Keys(r.Environment.LocalInputs)), ", "))
	return facts
}

// boundTo sums a footprint up.
func boundTo(paths *footprint.Footprint) string {
	switch {
	case paths == nil:
		return ""
	case paths.Whole != "":
		return "the whole workspace: " + paths.Whole
	}
	return providers.Plural(len(paths.Files), "path") + ", and the names in " +
		providers.Plural(len(paths.Folders), "folder")
}

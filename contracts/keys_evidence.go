package contracts

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"gopkg.in/yaml.v3"
)

// evidenceFile is evidence.yaml as it is written.
type evidenceFile struct {
	claims     []Claim
	invariants []string
	providers  map[string]*draft
	policy     Policy
	waivers    []Waiver
}

var evidenceKeys = sync.OnceValue(func() *table[evidenceFile] {
	type e = evidenceFile
	return &table[e]{noun: EvidenceFile, fields: []field[e]{
		note[e]("version", integer(1, 2),
			"The format's version; 1 and 2 read the same."),
		key("claims", listOf(claimShape()), func(e *e) *[]Claim { return &e.claims },
			"What the software promises. A contract with none never passes."),
		key("invariants", listOf(text[string]()), func(e *e) *[]string { return &e.invariants },
			"Free text that stays true across the change."),
		rareKey("providers", providersShape, func(e *e) *map[string]*draft { return &e.providers },
			"Embedded wiring. A provider of the same name in `execution.yaml` replaces one here."),
		rareKey("policy", policyShape, func(e *e) *Policy { return &e.policy },
			"What all evidence must meet. Only at the repository root."),
		rareKey("waivers", waiversShape, func(e *e) *[]Waiver { return &e.waivers },
			"Recorded exceptions, written by `change waive`."),
	}, refused: []refusal{
		{[]string{"setup", "services"}, "misplaced-key", "move it to " + ExecutionFile},
		{[]string{"strength", "require", "cleanCheckout", "forbidWaivers", "trust"}, "misplaced-key",
			`indent it under "policy"`},
		{[]string{"id", "scenario", "scenarios", "impact", "capabilities", "effects"}, "misplaced-key",
			"indent it under its claim"},
	}}
})

func impact() shape[Impact] { return oneOf(Low, Medium, High) }

func claimShape() shape[Claim] {
	effects := func() shape[[]Effect] { return listOf(effectShape()) }
	t := &table[Claim]{noun: "a claim", fields: []field[Claim]{
		key("id", claimID(), func(c *Claim) *ClaimID { return &c.ID },
			"Its name, unique in the file.").mandatory(),
		key("scenario", text[string](), func(c *Claim) *string { return &c.Scenario },
			"The promise, in a sentence or as a scenario's title.").mandatory(),
		key("scenarios", setOf(text[string]()), func(c *Claim) *[]string { return &c.Scenarios },
			"Titles of further scenarios that the claim covers."),
		key("impact", impact(), func(c *Claim) *Impact { return &c.Impact },
			"What breaking it would cost. Default `medium`, with a warning."),
		key("capabilities", filled(setOf(capability())), func(c *Claim) *[]Capability { return &c.Capabilities },
			"The kinds of evidence that must all show it, as in `[test]`.").mandatory(),
		key("repositories", filled(setOf(name())), func(c *Claim) *[]string { return &c.Repositories },
			"The repositories that it is about."),
		rareKey("effects", effects, func(c *Claim) *[]Effect { return &c.Effects },
			"What a run does, or does not do, to the machine."),
		note[Claim]("requirementKey", label(),
			"Written by Change Loop's compiler; not used."),
	}, refused: []refusal{
		{[]string{"command", "cases", "criticalCases", "tests", "minimum", "budgets", "provider", "providers"},
			"misplaced-key", "wire the claim in a provider, in " + ExecutionFile},
		{[]string{"policy", "waivers"}, "misplaced-key", "move it to the top level of the file"},
	}}
	return then(t.shape(), func(r *reader, n *yaml.Node, c *Claim) {
		c.Place = r.place(n)
		if c.ID != "" && !hasKey(n, "impact") {
			message := fmt.Sprintf("claim %s has no impact, and counts as medium", quote(string(c.ID)))
			r.report(Warning, n, "missing-impact", message, `add "impact": low, medium or high`)
		}
		c.Impact = cmp.Or(c.Impact, Medium)
	})
}

func effectShape() shape[Effect] {
	patterns := filled(setOf(pathShape("a pattern", validPattern)))
	kinds := func(where string, kinds ...EffectKind) scope[Effect] {
		return scope[Effect]{where, func(e *Effect) bool { return e.Kind == "" || slices.Contains(kinds, e.Kind) }}
	}
	files := scope[Effect]{"filesystem effects", func(e *Effect) bool { return e.Dimension == Filesystem }}
	matching := kinds("positive and bounded_negative effects", Positive, BoundedNegative)
	kind := spelt(map[string]EffectKind{"bounded-negative": BoundedNegative}, Positive, Exhaustive, BoundedNegative)
	return then(record("an effect",
		key("dimension", oneOf(Filesystem, Network, Process), func(e *Effect) *Dimension { return &e.Dimension },
			"The class of side effect.").mandatory(),
		key("kind", kind, func(e *Effect) *EffectKind { return &e.Kind },
			"Whether something happened, nothing else happened, or something did not happen.").mandatory(),
		key("access", oneOf(Read, Write), func(e *Effect) *Access { return &e.Access },
			"Counts one kind of access only.").only(files),
		key("match", patterns, func(e *Effect) *[]string { return &e.Match },
			"What a positive must observe, or what a negative forbids (default: anything).").only(matching),
		key("within", patterns, func(e *Effect) *[]string { return &e.Within },
			"Where every observation must lie.").only(kinds("exhaustive effects", Exhaustive)),
		key("except", setOf(pathShape("a pattern", validPattern)), func(e *Effect) *[]string { return &e.Except },
			"What is allowed all the same, as in `[loopback]`.").only(kinds("bounded_negative effects", BoundedNegative)),
	), func(r *reader, n *yaml.Node, e *Effect) {
		switch {
		case e.Kind == Positive && !hasKey(n, "match"):
			r.fail(n, "missing-key", `a positive effect needs "match"`, "list what the run must be seen to do")
		case e.Kind == Exhaustive && !hasKey(n, "within"):
			r.fail(n, "missing-key", `an exhaustive effect needs "within"`, "list where every observation must lie")
		}
	})
}

package contracts

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// budgetsShape is a list of budgets, or a map from each one's name to the rest.
func budgetsShape() shape[[]Budget] {
	bounds := []field[Budget]{
		key("max", optional(quantity()), func(b *Budget) **Quantity { return &b.Max },
			"The most allowed, with its unit: `20ms`, `3 allocs/op`."),
		key("min", optional(quantity()), func(b *Budget) **Quantity { return &b.Min },
			"The least allowed: `100 MB/s`."),
		key("claims", filled(setOf(claimID())), func(b *Budget) *[]ClaimID { return &b.Claims },
			"The claims that it demonstrates. Default: all that the provider serves."),
	}
	named := key("name", text[string](), func(b *Budget) *string { return &b.Name },
		"A pattern for the names of the measurements.").mandatory()
	list := listOf(then(record("a budget", slices.Concat([]field[Budget]{named}, bounds)...), checkBudget))
	ceiling := then(quantity(), func(r *reader, n *yaml.Node, q *Quantity) {
		if strings.HasSuffix(q.Unit, "/s") || strings.HasSuffix(q.Unit, "/sec") {
			r.invalid(n, "is a rate, which could be a floor or a ceiling", "write {min: "+n.Value+"} or {max: "+n.Value+"}")
		}
	})
	long := then(record("a named budget", bounds...), checkBudget)
	entry := either(ceiling, func(q Quantity) Budget { return Budget{Max: &q} }, long)
	byName := mapOf(text[string](), entry)
	return shape[[]Budget]{
		form:  form{anyOf: []form{byName.form, list.form}},
		write: list.write,
		read: func(r *reader, n *yaml.Node) (budgets []Budget) {
			if n.Kind != yaml.MappingNode {
				return list.read(r, n)
			}
			for name, budget := range byName.read(r, n) {
				budget.Name = name
				budgets = append(budgets, budget)
			}
			slices.SortFunc(budgets, func(a, b Budget) int { return strings.Compare(a.Name, b.Name) })
			return budgets
		},
	}
}

func checkBudget(r *reader, n *yaml.Node, b *Budget) {
	switch {
	case n.Kind != yaml.MappingNode:
	case b.Max == nil && b.Min == nil:
		r.fail(n, "missing-key", `a budget needs "max" or "min"`, "add one, as in max: 20ms")
	case b.Max != nil && b.Min != nil && b.Max.Unit == b.Min.Unit && b.Min.Value > b.Max.Value:
		r.fail(n, "invalid-value", `the budget's "min" is above its "max"`, "swap them")
	}
}

package report

import (
	"cmp"
	"strings"
)

type sarifComponent struct {
	Name  string      `json:"name"`
	Rules []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID      string             `json:"id"`
	Default sarifConfiguration `json:"defaultConfiguration"`
}

type sarifConfiguration struct {
	Level string `json:"level"`
}

type sarifOverride struct {
	Descriptor    sarifReference     `json:"descriptor"`
	Configuration sarifConfiguration `json:"configuration"`
}

// sarifReference names a rule by its id, or by its position in the driver or in an extension.
type sarifReference struct {
	ID        string `json:"id"`
	Index     *int   `json:"index"`
	Extension struct {
		Index *int `json:"index"`
	} `json:"toolComponent"`
}

// sarifRules are the rules of one run, with the levels that its invocations gave them.
type sarifRules struct {
	run        sarifRun
	byID       map[string]sarifRule
	overridden map[invokedRule]string
}

type invokedRule struct {
	invocation int
	id         string
}

func (run sarifRun) rules() sarifRules {
	rules := sarifRules{run, map[string]sarifRule{}, map[invokedRule]string{}}
	for _, component := range append(run.Tool.Extensions, run.Tool.Driver) {
		for _, rule := range component.Rules {
			rules.byID[rule.ID] = rule
		}
	}
	for i, invocation := range run.Invocations {
		for _, override := range invocation.Overrides {
			rules.overridden[invokedRule{i, rules.find(override.Descriptor).ID}] = override.Configuration.Level
		}
	}
	return rules
}

// rate gives a result's rule and its level: its own, else its invocation's, else its rule's.
// A result of another kind than "fail" has no level unless it gives one (SARIF 2.1.0, 3.27.10).
func (rules sarifRules) rate(result sarifResult) (id, level string) {
	ref := result.Rule
	ref.ID = cmp.Or(result.RuleID, ref.ID)
	ref.Index = cmp.Or(ref.Index, result.RuleIndex)
	rule := rules.find(ref)
	if result.Kind != "" && result.Kind != "fail" {
		result.Level = cmp.Or(result.Level, "none")
	}
	overridden := rules.overridden[invokedRule{max(result.Provenance.Invocation, 0), rule.ID}]
	return cmp.Or(ref.ID, rule.ID), cmp.Or(result.Level, overridden, rule.Default.Level, "warning")
}

func (rules sarifRules) find(ref sarifReference) sarifRule {
	component, inExtension := itemAt(rules.run.Tool.Extensions, ref.Extension.Index)
	if !inExtension {
		component = rules.run.Tool.Driver
	}
	// A result's id may add one part to its rule's, as in "CA5350/md5".
	parent := ref.ID[:max(strings.LastIndexByte(ref.ID, '/'), 0)]
	rule, found := itemAt(component.Rules, ref.Index)
	if found && (ref.ID == "" || rule.ID == ref.ID || rule.ID == parent) {
		return rule
	}
	return cmp.Or(rules.byID[ref.ID], rules.byID[parent], sarifRule{ID: ref.ID})
}

func itemAt[T any](items []T, index *int) (item T, found bool) {
	if index == nil || *index < 0 || *index >= len(items) {
		return item, false
	}
	return items[*index], true
}

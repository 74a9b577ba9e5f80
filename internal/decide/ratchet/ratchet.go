// Package ratchet compares the standing contracts with the base's. Adding and
// tightening are free; every other edit is a finding that only a waiver lifts.
// It compares loaded contracts, so comments, order and formatting are no edits.
package ratchet

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/providers"
)

// Compare lists the edits from base to now that could let less evidence through.
func Compare(base, now *contracts.Contract) contracts.Findings {
	var c comparison
	claims := make(map[contracts.ClaimID]contracts.Claim, len(now.Claims))
	for _, claim := range now.Claims {
		claims[claim.ID] = claim
	}
	for _, was := range base.Claims {
		what := fmt.Sprintf("claim %q", was.ID)
		if is, kept := claims[was.ID]; kept {
			c.edited(what, is.Place, was, is, func(key string) bool {
				return claimTightened(key, was, is, base.Policy, now.Policy)
			})
			c.replacedPeople(base, now, was)
		} else {
			c.removed(what, was.Place, was)
		}
	}
	for _, was := range base.Providers {
		what := fmt.Sprintf("provider %q", was.Name)
		if is := now.Provider(was.Name); is != nil {
			c.edited(what, is.Place, was, is, func(key string) bool { return providerTightened(key, was, is) })
		} else {
			c.removed(what, was.Place, was)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(base.Services)) {
		what, was := fmt.Sprintf("service %q", name), base.Services[name]
		if is := now.Services[name]; is != nil {
			c.edited(what, is.Place, was, is, func(string) bool { return false })
		}
	}
	c.edited("the policy", now.Policy.Place, base.Policy, now.Policy, func(key string) bool {
		return policyTightened(key, base.Policy, now.Policy)
	})
	c.edited("the contract", contracts.Place{}, topLevelOf(base), topLevelOf(now), func(key string) bool {
		return key == "invariants" && subset(base.Invariants, now.Invariants) ||
			key == "setup" && len(base.Providers) == 0 ||
			key == "caches" && (len(base.Providers) == 0 || subset(now.Caches, base.Caches)) ||
			key == "untested" && (len(base.Providers) == 0 || subset(now.Untested, base.Untested)) ||
			key == "repositories" && subset(entries(base.Repositories), entries(now.Repositories))
	})
	return c.findings
}

// FirstMinimum is for a provider that had no minimum on the base. One may be added freely, unless
// it is all that lets the provider's runs pass: without it, half of the listed tests must run.
func FirstMinimum(p *contracts.Provider, runs []providers.Counts) contracts.Findings {
	if len(runs) == 0 || slices.ContainsFunc(runs, func(c providers.Counts) bool { return !c.MostlySkipped() }) {
		return nil
	}
	digest := receipt.Sum("ratchet/minimum", p.Name, p.Minimum)[:32]
	return contracts.Findings{{
		Level: contracts.Error, Code: gate.CodeTestLost, Place: p.Place, Digest: string(digest),
		Message: fmt.Sprintf("the first minimum of provider %q lets it pass with %d tests run and %d skipped",
			p.Name, runs[0].Passed, runs[0].Skipped),
		Next: "make the rest run or, if this is meant, " + gate.WaiveFinding(digest),
	}}
}

// replacedPeople reports a CI system that is wired to what a person had to give a claim.
func (c *comparison) replacedPeople(base, now *contracts.Contract, claim contracts.Claim) {
	for _, capability := range base.Policy.Needs(claim) {
		if capability.Entry().Rule != contracts.RuleAttested || len(base.Serving(claim, capability)) > 0 {
			continue
		}
		serving := now.Serving(claim, capability)
		if len(serving) > 0 && !slices.ContainsFunc(serving, func(p *contracts.Provider) bool { return p.CI == nil }) {
			lines := diff([]string{"ci"}, nil, receipt.Fields(receipt.Encode(serving[0])))
			message := fmt.Sprintf("provider %q takes the place of a person's %s of claim %q",
				serving[0].Name, capability, claim.ID)
			c.add(message, serving[0].Place, lines, lines)
		}
	}
}

type topLevel struct {
	Setup        contracts.Command               `json:"setup,omitzero"`
	Caches       []string                        `json:"caches,omitempty"`
	Invariants   []string                        `json:"invariants,omitempty"`
	Repositories map[string]contracts.Repository `json:"repositories,omitempty"`
	Untested     []string                        `json:"untested,omitempty"`
}

func topLevelOf(c *contracts.Contract) topLevel {
	return topLevel{c.Setup, c.Caches, c.Invariants, c.Repositories, c.Untested}
}

type comparison struct{ findings contracts.Findings }

func (c *comparison) removed(what string, place contracts.Place, was any) {
	fields := receipt.Fields(receipt.Encode(was))
	lines := diff(slices.Sorted(maps.Keys(fields)), fields, nil)
	c.add(what+" was removed", contracts.Place{Path: place.Path}, lines, lines)
}

// edited reports the keys that differ, except those for which the edit is free.
func (c *comparison) edited(what string, place contracts.Place, was, is any, free func(key string) bool) {
	before, after := receipt.Fields(receipt.Encode(was)), receipt.Fields(receipt.Encode(is))
	if keys := slices.DeleteFunc(receipt.ChangedFields(before, after), free); len(keys) > 0 {
		message := fmt.Sprintf("%s changed its %s", what, strings.Join(keys, ", "))
		c.add(message, place, diff(keys, before, after), brief(keys, before, after))
	}
}

// add pins a finding to the whole edit, whatever part of it is shown.
func (c *comparison) add(message string, place contracts.Place, whole, shown []string) {
	digest := receipt.Sum("ratchet/1", message, whole)[:32]
	c.findings = append(c.findings, contracts.Finding{
		Level: contracts.Error, Code: gate.CodeWeakened, Message: message, Place: place, Detail: shown,
		Digest: string(digest), Next: gate.WaiveFinding(digest),
	})
}

func diff(keys []string, before, after map[string]receipt.JSON) []string {
	var lines []string
	for _, key := range keys {
		if value, set := before[key]; set {
			lines = append(lines, "- "+key+": "+spell(key, value))
		}
		if value, set := after[key]; set {
			lines = append(lines, "+ "+key+": "+spell(key, value))
		}
	}
	return lines
}

// brief is diff, but of a list of records, such as trusted keys, it shows only those that differ.
func brief(keys []string, before, after map[string]receipt.JSON) (lines []string) {
	for _, key := range keys {
		was, is := records(before[key]), records(after[key])
		items := slices.Concat(absent("- "+key+": ", was, is), absent("+ "+key+": ", is, was))
		if len(items) == 0 {
			items = diff([]string{key}, before, after)
		}
		lines = append(lines, items...)
	}
	return lines
}

// records splits a list of objects. Any other value has none.
func records(value receipt.JSON) (items []string) {
	var list []receipt.JSON
	if bytes.HasPrefix(value, []byte("[{")) && receipt.Decode(value, &list) == nil {
		for _, item := range list {
			items = append(items, string(item))
		}
	}
	return items
}

// absent gives a line for each item that others lacks.
func absent(prefix string, items, others []string) (lines []string) {
	known := make(map[string]bool, len(others))
	for _, other := range others {
		known[other] = true
	}
	for _, item := range items {
		if !known[item] {
			lines = append(lines, prefix+item)
		}
	}
	return lines
}

// spell writes a value as a person would: a command as typed, and the rest as JSON.
func spell(key string, value receipt.JSON) string {
	var command contracts.Command
	if (key == "command" || key == "setup") && receipt.Decode(value, &command) == nil {
		return command.String()
	}
	return string(value)
}

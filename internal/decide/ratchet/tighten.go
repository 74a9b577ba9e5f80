package ratchet

import (
	"cmp"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/repo/packet"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/providers"
)

var (
	impacts = []contracts.Impact{contracts.Low, contracts.Medium, contracts.High}
	// levels are SARIF's and axe's, each strictest first.
	levels = []string{"note", "warning", "error", "minor", "moderate", "serious", "critical"}
)

func claimTightened(key string, was, is contracts.Claim, before, after contracts.Policy) bool {
	switch key {
	case "capabilities":
		return subset(contracts.Policy{}.Needs(was), contracts.Policy{}.Needs(is))
	case "impact":
		// A policy speaks of each impact apart, and may ask less of a higher one.
		return slices.Index(impacts, is.Impact) > slices.Index(impacts, was.Impact) &&
			subset(before.Require[was.Impact], after.Needs(is)) &&
			!after.LeastStrength(is.Impact).Below(before.LeastStrength(was.Impact)) &&
			(slices.Contains(after.ForbidWaivers, is.Impact) || !slices.Contains(before.ForbidWaivers, was.Impact))
	case "scenarios":
		return subset(was.Scenarios, is.Scenarios)
	case "effects":
		return subset(was.Effects, is.Effects)
	case "repositories":
		return widened(was.Repositories, is.Repositories)
	}
	return false
}

func providerTightened(key string, was, is *contracts.Provider) bool {
	switch key {
	case "minimum":
		return is.Minimum > was.Minimum
	case "threshold":
		return thresholdRaised(was, is)
	case "maxRegressionPercent":
		return providers.AllowedRegression(is) <= providers.AllowedRegression(was)
	case "timeoutMs":
		return is.Timeout() <= was.Timeout()
	case "maxAge":
		return is.MaxAge > 0 && (was.MaxAge == 0 || is.MaxAge < was.MaxAge)
	case "failOn":
		before := slices.Index(levels, cmp.Or(was.FailOn, "warning"))
		return is.FailOn == "minor" || is.FailOn != "" && slices.Index(levels, is.FailOn) <= before
	case "cleanCheckout":
		return noLessClean(was.CleanCheckout, is.CleanCheckout)
	case "incremental":
		return is.Incremental != nil && !*is.Incremental
	case "observe":
		return is.Observe
	case "claims":
		return widened(was.Claims, is.Claims)
	case "outputs":
		return subset(was.Outputs, is.Outputs)
	case "tools":
		isOverride := func(tool contracts.Tool) bool { return overrides(tool, was) }
		return subset(was.Tools, is.Tools) && !slices.ContainsFunc(is.Tools, isOverride)
	case "criticalCases":
		return subset(was.CriticalCases, is.CriticalCases)
	case "requiredMutants":
		return subset(was.RequiredMutants, is.RequiredMutants)
	case "mutantKillers":
		return subset(entries(was.MutantKillers), entries(is.MutantKillers))
	case "dependsOn":
		return subset(was.DependsOn, is.DependsOn)
	case "artifacts":
		return subset(is.Artifacts, was.Artifacts) // As with writes, untracked files there are no longer bound.
	case "repositories":
		return subset(was.RepositoriesRead(), is.RepositoriesRead())
	case "writes":
		return subset(is.Writes, was.Writes)
	case "envFrom", "secrets", "localInputs", "services", "resources", "testFiles":
		return sameSet(receipt.Fields(receipt.Encode(was))[key], receipt.Fields(receipt.Encode(is))[key])
	case "inputs":
		wasIn, wasOut := contracts.SplitInputs(was.Inputs)
		isIn, isOut := contracts.SplitInputs(is.Inputs)
		// The whole workspace is not all that inputs can name: it leaves out the documents.
		losesDocuments := len(isIn) == 0 && slices.ContainsFunc(wasIn, matchesDocuments)
		return widened(wasIn, isIn) && subset(isOut, wasOut) && !losesDocuments
	case "cases":
		for claim, patterns := range was.Cases {
			if !subset(patterns, is.Cases[claim]) {
				return false
			}
		}
		return true
	case "budgets":
		return !slices.ContainsFunc(was.Budgets, func(old contracts.Budget) bool {
			return !slices.ContainsFunc(is.Budgets, func(b contracts.Budget) bool { return budgetImplies(b, old) })
		})
	}
	return false
}

// thresholdRaised knows that a mutation score has two spellings and a default,
// and that an evaluation's first threshold replaces the script's own.
func thresholdRaised(was, is *contracts.Provider) bool {
	return is.Threshold != nil && !slices.ContainsFunc(is.Answers(), func(c contracts.Capability) bool {
		switch c.Entry().Rule {
		case contracts.RuleMutants:
			return providers.KillPercent(is) < providers.KillPercent(was)
		case contracts.RuleScore:
			return was.Threshold == nil || *is.Threshold < *was.Threshold
		}
		return false
	})
}

// overrides reports whether a tool brings a new probe for a program that was bound without it.
func overrides(tool contracts.Tool, was *contracts.Provider) bool {
	listed := slices.ContainsFunc(was.Tools, func(old contracts.Tool) bool { return old.Name == tool.Name })
	isNewProbe := !tool.Probe.IsZero() && !subset([]contracts.Tool{tool}, was.Tools)
	return isNewProbe && (listed || environment.Binds(was, tool.Name))
}

func matchesDocuments(pattern string) bool {
	samples := []string{contracts.EvidenceFile, contracts.ExecutionFile, packet.Folder + "/change/" + packet.TasksFile}
	return strings.HasPrefix(pattern, "openspec") ||
		pattern != "**" && slices.ContainsFunc(samples, func(file string) bool { return tree.Match(pattern, file) })
}

func budgetImplies(b, old contracts.Budget) bool {
	return b.Name == old.Name && widened(old.Claims, b.Claims) &&
		(old.Max == nil || b.Max != nil && providers.AtMost(*b.Max, *old.Max)) &&
		(old.Min == nil || b.Min != nil && providers.AtMost(*old.Min, *b.Min))
}

func policyTightened(key string, was, is contracts.Policy) bool {
	everyImpact := func(holds func(contracts.Impact) bool) bool {
		return !slices.ContainsFunc(impacts, func(impact contracts.Impact) bool { return !holds(impact) })
	}
	switch key {
	case "strength":
		return everyImpact(func(i contracts.Impact) bool { return !is.LeastStrength(i).Below(was.LeastStrength(i)) })
	case "require":
		return everyImpact(func(i contracts.Impact) bool { return subset(was.Require[i], is.Require[i]) })
	case "cleanCheckout":
		return noLessClean(was.CleanCheckout, is.CleanCheckout)
	case "forbidWaivers":
		return subset(was.ForbidWaivers, is.ForbidWaivers)
	case "trust":
		// With no key left, everyone's own key would be trusted again.
		return len(is.Trust) > 0 && subset(grants(is.Trust), grants(was.Trust))
	}
	return false
}

func grants(keys []contracts.TrustedKey) [][3]string {
	var all [][3]string
	for _, key := range keys {
		for _, role := range key.For {
			all = append(all, [3]string{key.Name, key.Key, string(role)})
		}
	}
	return all
}

// noLessClean compares two settings of cleanCheckout. An absent one lies between false and true.
func noLessClean(was, is *bool) bool {
	if is == nil {
		return was == nil || !*was
	}
	return *is
}

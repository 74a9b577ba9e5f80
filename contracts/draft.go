package contracts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

const (
	mutationV2 = "foundation-mutation-v2"
	// supplyChainAge is short because advisories appear with no change to the code.
	supplyChainAge = 7 * day
)

// draft is a provider as it is written, before defaults and names are filled in.
type draft struct {
	Provider
	// These keys are Change Loop's. Wiring turns them into others.
	service, discoveryProvider string
	previewOnly                bool

	file *reader
	// key is the provider's name in the file, and node the map under it.
	key, node *yaml.Node
	// misread is set if a key was wrong, which would make further checks misleading.
	misread bool
}

func (d *draft) runs() bool {
	return d.Adapter != ExternalAdapter && d.Adapter != ContractDigestAdapter
}

func (d *draft) judgedBy(rules ...Rule) bool {
	judged := func(c Capability) bool { return slices.Contains(rules, c.Entry().Rule) }
	return judged(d.Capability) || slices.ContainsFunc(d.Outputs, judged)
}

// report points at one of the provider's keys or, if it lacks that, at its name.
func (d *draft) report(level Level, key, code, problem, next string) {
	at, _ := lookup(d.node, key)
	d.file.report(level, cmp.Or(at, d.key), code, "provider "+quote(d.Name)+" "+problem, next)
}

func (d *draft) fail(key, code, problem, next string) { d.report(Error, key, code, problem, next) }

func (d *draft) defaultCapability() Capability { return Capability(d.Name).Entry().Name }

func (d *draft) defaultAdapter() Adapter {
	switch {
	case len(d.Copies) > 0:
		return ContractDigestAdapter
	case len(d.Mutate) > 0:
		return MutateAdapter
	case d.CI != nil && d.Command.IsZero():
		return ExternalAdapter
	}
	return d.Capability.Entry().Adapter
}

// fillDefaults and withoutDefaults are inverses.
func (d *draft) fillDefaults() {
	d.Adapter = cmp.Or(d.Adapter, d.defaultAdapter())
	if d.Adapter == PlaywrightAdapter {
		d.InputMode = cmp.Or(d.InputMode, BrowserAutomation)
	}
	if d.answers(SupplyChain) {
		d.MaxAge = cmp.Or(d.MaxAge, supplyChainAge)
	}
	if d.Dir == "." {
		d.Dir = ""
	}
	if d.service != "" {
		d.Services = tidied(append(d.Services, d.service))
	}
	if d.Repository == "" || d.Repository == RootRepository {
		for i, input := range d.Inputs {
			if id, _ := inputRepository(input); id == RootRepository {
				d.Inputs[i] = strings.Replace(input, RootRepository+":", "", 1)
			}
		}
	}
}

func withoutDefaults(p *Provider) draft {
	d := draft{Provider: *p}
	if d.answers(SupplyChain) && d.MaxAge == supplyChainAge {
		d.MaxAge = 0
	}
	if d.Adapter == PlaywrightAdapter && d.InputMode == BrowserAutomation {
		d.InputMode = ""
	}
	if d.Adapter == d.defaultAdapter() {
		d.Adapter = ""
	}
	if d.Capability == d.defaultCapability() {
		d.Capability = ""
	}
	return d
}

// check reports what is wrong with the provider taken alone.
func (d *draft) check() {
	checkVariables(d.file, d.node, d.Variables)
	if d.Capability == "" {
		if !d.misread {
			next := `add one, as in "capability: test"; claude-foundation providers lists them`
			next = d.file.suggest(d.Name, capability().words, next)
			d.fail("", "missing-key", `needs "capability", because its name is not one`, next)
		}
		return
	}
	if !d.checkAdapter() {
		return
	}
	providerKeys().refuseInapplicable(d.file, d.node, d)
	if !d.misread {
		d.checkNeeds()
		d.checkMutate()
	}
	d.checkBounds()
}

func (d *draft) checkAdapter() bool {
	var only Capability
	switch d.Adapter {
	case RevertAdapter, MutateAdapter:
		only = Mutation
	case BenchmarkAdapter:
		only = Performance
	case ContractDigestAdapter:
		only = CrossRepoContract
	}
	switch {
	case d.judgedBy(RuleAttested) && (d.Adapter != ExternalAdapter || !d.Command.IsZero()):
		d.fail("command", "attested-by-command", "would let a command stand for a person's review or acceptance",
			"keep that capability in a provider with no command, and use claude-foundation evidence record")
	case only != "" && (d.Capability != only || len(d.Outputs) > 0):
		d.fail("adapter", "invalid-adapter", fmt.Sprintf("has the %s adapter, which shows only %s", d.Adapter, only),
			fmt.Sprintf(`set "capability: %s", with no outputs`, only))
	default:
		return true
	}
	return false
}

// checkNeeds reports keys that are required by others.
func (d *draft) checkNeeds() {
	if d.runs() && d.Command.IsZero() {
		d.fail("", "missing-key", `needs "command"`,
			`add the command to run, or "adapter: external" for evidence that is recorded`)
	}
	if d.Adapter == ContractDigestAdapter && len(d.Copies) < 2 {
		d.fail("contract", "missing-key", `needs two or more copies under "contract"`,
			"list each repository's, as in {root: api.yaml, client: vendor/api.yaml}")
	}
	if d.Repository != "" && len(d.Repositories) > 0 && !slices.Contains(d.Repositories, d.Repository) {
		d.fail("repositories", "invalid-value", "runs in a repository that it does not read",
			fmt.Sprintf(`add %s to "repositories"`, d.Repository))
	}
	if d.ResultProtocol == mutationV2 && !d.namesKillers() {
		d.fail("resultProtocol", "missing-key", `needs "requiredMutants", and for exactly those, "mutantKillers"`,
			"list each mutant, and the test that kills it")
	}
}

// namesKillers reports whether there are required mutants, with a killer for each and for no other.
func (d *draft) namesKillers() bool {
	lacksKiller := func(mutant string) bool { return d.MutantKillers[mutant] == "" }
	return len(d.RequiredMutants) > 0 && len(d.RequiredMutants) == len(d.MutantKillers) &&
		!slices.ContainsFunc(d.RequiredMutants, lacksKiller)
}

// checkMutate refuses the keys that the mutate adapter would ignore.
func (d *draft) checkMutate() {
	if d.Adapter != MutateAdapter {
		return
	}
	const ignored = "report reportFormat minimum cases criticalCases threshold resultProtocol repository"
	for key := range strings.FieldsSeq(ignored) {
		if hasKey(d.node, key) {
			d.fail(key, "invalid-adapter", "has the mutate adapter, which takes no "+quote(key), "remove the key")
		}
	}
}

func (d *draft) checkBounds() {
	for _, rule := range []Rule{RuleFindings, RuleAxe} {
		if words := severities(rule); d.FailOn != "" && d.judgedBy(rule) && !slices.Contains(words, d.FailOn) {
			d.fail("failOn", "invalid-value", fmt.Sprintf("cannot fail on %q, a severity that its reports lack", d.FailOn),
				"use one of "+strings.Join(words, ", "))
		}
	}
	if d.Threshold != nil && d.judgedBy(RuleMutants) && (*d.Threshold < 0 || *d.Threshold > 100) {
		d.fail("threshold", "invalid-value", "has a threshold that is no percentage", "use a number from 0 to 100")
	}
	if d.MaxRegressionPercent != nil && *d.MaxRegressionPercent < 0 {
		d.fail("maxRegressionPercent", "invalid-value", "allows a negative regression", "use 0 or more")
	}
}

// severities lists what failOn may be under a rule, mildest first.
func severities(rule Rule) []string {
	if rule == RuleAxe {
		return []string{"minor", "moderate", "serious", "critical"}
	}
	return []string{"note", "warning", "error"}
}

package contracts

import (
	"slices"
	"sync"
	"time"
)

var providerKeys = sync.OnceValue(func() *table[draft] {
	variables := variableKeys(func(d *draft) *Variables { return &d.Variables }, running())
	return &table[draft]{
		noun: "a provider",
		fields: slices.Concat(
			wiringKeys(), runKeys(), variables, bindingKeys(), reportKeys(), verdictKeys(), changeLoopKeys(),
		),
		refused: []refusal{
			{[]string{"screenshots"}, "unsupported-key",
				`give the provider a "command" that compares the images, such as a Playwright test`},
			{[]string{"semanticAcceptance", "acceptanceCases"}, "unsupported-key",
				`an outside oracle's envelope is not read: remove the key, and use "ci" or claude-foundation evidence record`},
			{[]string{"cmd", "run", "script", "args"}, "misspelt-key", `did you mean "command"?`},
			{[]string{"cwd", "workdir", "workingDirectory"}, "misspelt-key", `did you mean "dir"?`},
			{[]string{"min", "minTests", "floor"}, "misspelt-key", `did you mean "minimum"?`},
			{[]string{"needs", "after"}, "misspelt-key", `did you mean "dependsOn"?`},
			{[]string{"tests"}, "misspelt-key", `did you mean "cases"?`},
			{[]string{"setup"}, "misplaced-key", "move it to the top level of " + ExecutionFile},
		},
	}
})

func wiringKeys() []field[draft] {
	adapter := oneOf(CommandAdapter, TestDiscoveryAdapter, PlaywrightAdapter, ContractDigestAdapter, BenchmarkAdapter,
		RevertAdapter, MutateAdapter, ExternalAdapter)
	return []field[draft]{
		key("capability", capability(), func(d *draft) *Capability { return &d.Capability },
			"The kind of evidence that it gives. Default: the provider's name."),
		key("adapter", adapter, func(d *draft) *Adapter { return &d.Adapter },
			"How it is run and read. Default: the capability's; `contract-digest` with `contract`; `mutate` with `mutate`; "+
				"`external` with `ci`."),
		key("command", command(), func(d *draft) *Command { return &d.Command },
			"A list is the arguments; a string is shell, with errexit and pipefail.").only(running()),
		key("claims", servedClaims(), func(d *draft) *[]ClaimID { return &d.Claims },
			"The only claims that it serves. Default, or `declared`: all that ask for its capability."),
		key("outputs", setOf(text[Capability]()), func(d *draft) *[]Capability { return &d.Outputs },
			"Further capabilities that the same run answers.").only(running()),
		key("dependsOn", setOf(name()), func(d *draft) *[]string { return &d.DependsOn },
			"Providers, or capabilities, that must pass first."),
	}
}

func runKeys() []field[draft] {
	readiness := func() shape[*Readiness] { return optional(readinessShape()) }
	return within(running(),
		key("dir", pathShape("a path", cleanPath), func(d *draft) *string { return &d.Dir },
			"The command's working folder. Other paths stay relative to the repository's root."),
		key("timeoutMs", atLeast(1), func(d *draft) *int { return &d.TimeoutMs },
			"How long a run may take. Default 600000."),
		key("resources", setOf(text[string]()), func(d *draft) *[]string { return &d.Resources },
			"Providers that share a name here do not run together."),
		key("services", setOf(name()), func(d *draft) *[]string { return &d.Services },
			"Services that must be up while it runs."),
		rareKey("readiness", readiness, func(d *draft) **Readiness { return &d.Readiness },
			"A check that must succeed at some time while the command runs."),
		rareKey("runsOn", platformShape, func(d *draft) **Platform { return &d.RunsOn },
			"Where it may run; a trusted receipt from any such machine counts. `{}` is anywhere."),
	)
}

func bindingKeys() []field[draft] {
	patterns := setOf(pathShape("a pattern", cleanPattern))
	inputs := filled(listOf(pathShape("a pattern", cleanInput)))
	tools := func() shape[[]Tool] { return listOf(toolShape()) }
	notAttested := scope[draft]{"capabilities that no person attests", func(d *draft) bool {
		return !d.judgedBy(RuleAttested)
	}}
	oneRepository := scope[draft]{"adapters other than contract-digest", func(d *draft) bool {
		return d.Adapter != ContractDigestAdapter
	}}
	return []field[draft]{
		key("inputs", inputs, func(d *draft) *[]string { return &d.Inputs },
			"Narrows the files that a run is bound to when it cannot be observed; `\"!pattern\"` excludes. "+
				"Default: the whole workspace.").only(notAttested),
		key("localInputs", patterns, func(d *draft) *[]string { return &d.LocalInputs },
			"Ignored files to bind as well, such as `.env`. They may be absent.").only(running()),
		key("writes", setOf(pathShape("a pattern", cleanWritten)), func(d *draft) *[]string { return &d.Writes },
			"The files that the command creates or rewrites.").only(running()),
		key("cleanCheckout", optionalBoolean(), func(d *draft) **bool { return &d.CleanCheckout },
			"`false` runs it in the work tree, where ignored files take part. Such runs are not shared.").only(running()),
		key("incremental", optionalBoolean(), func(d *draft) **bool { return &d.Incremental },
			"`false` runs everything after any edit, whatever the last run read.").only(running()),
		rareKey("tools", tools, func(d *draft) *[]Tool { return &d.Tools },
			"Further programs whose versions receipts bind.").only(running()),
		key("repository", name(), func(d *draft) *string { return &d.Repository },
			"The repository that it runs in. Default `root`.").only(oneRepository),
		key("repositories", filled(setOf(name())), func(d *draft) *[]string { return &d.Repositories },
			"The repositories that it reads, and that receipts bind."),
		key("maxAge", age(), func(d *draft) *time.Duration { return &d.MaxAge },
			"How long a pass holds, as in `12h`. Default: for ever; `7d` for `dependency-supply-chain`."),
		key("version", label(), func(d *draft) *string { return &d.Version },
			"A free label; changing it makes receipts stale."),
		key("environment", label(), func(d *draft) *string { return &d.Environment },
			"Another such label. It sets no variable: `env` does."),
	}
}

func reportKeys() []field[draft] {
	output := pathShape("a pattern", cleanOutput)
	return within(running(),
		key("report", output, func(d *draft) *string { return &d.Report },
			"The file, folder or pattern that the run writes its report to; it may start with `$FOUNDATION_SCRATCH/`. "+
				"Default: stdout."),
		rareKey("reportFormat", formatShape, func(d *draft) *ReportFormat { return &d.ReportFormat },
			"The report's format. Default, or `auto`: recognised by its structure."),
		key("artifacts", setOf(output), func(d *draft) *[]string { return &d.Artifacts },
			"Files to keep with the receipt."),
		key("archive", output, func(d *draft) *string { return &d.Archive },
			"The Assay capture that the run writes, from which effects are judged."),
		key("observe", boolean(), func(d *draft) *bool { return &d.Observe },
			"Captures the run's effects with the built-in observer."),
	)
}

func verdictKeys() []field[draft] {
	names := setOf(text[string]())
	severity := oneOf(slices.Concat(severities(RuleFindings), severities(RuleAxe))...)
	testFiles := filled(setOf(pathShape("a pattern", cleanPattern)))
	mutated := filled(listOf(pathShape("a pattern", cleanInput)))
	copies := mapOf(name(), pathShape("a path", cleanPath))
	tests := runningAnd("providers that run tests", func(d *draft) bool {
		return d.judgedBy(RuleCases, RuleMutants, RuleExit, RuleDigests) ||
			d.Adapter == PlaywrightAdapter || d.Adapter == TestDiscoveryAdapter
	})
	measured := runningAnd("performance providers other than the benchmark adapter", func(d *draft) bool {
		return d.judgedBy(RuleMeasures) && d.Adapter != BenchmarkAdapter
	})
	scored := runningAnd("evaluation, and mutation from a report", func(d *draft) bool {
		return d.judgedBy(RuleScore, RuleMutants) && d.Adapter != RevertAdapter
	})
	scanned := runningAnd("scanners and accessibility", func(d *draft) bool { return d.judgedBy(RuleFindings, RuleAxe) })
	return []field[draft]{
		key("minimum", atLeast(0), func(d *draft) *int { return &d.Minimum },
			"The fewest tests that must run.").only(tests),
		key("cases", mapOf(claimID(), filled(names)), func(d *draft) *map[ClaimID][]string { return &d.Cases },
			"For each claim, patterns for the tests that demonstrate it. Each must run and pass.").only(running()),
		key("criticalCases", names, func(d *draft) *[]string { return &d.CriticalCases },
			"Tests that must run and pass, for every claim served.").only(running()),
		key("failOn", severity, func(d *draft) *string { return &d.FailOn },
			"The least severity that fails: the first three words for SARIF (default "+
				"`warning`), the rest for axe (default `minor`).").only(scanned),
		rareKey("budgets", budgetsShape, func(d *draft) *[]Budget { return &d.Budgets },
			"Bounds on measurements. In a map, `BenchmarkParse: 20ms` sets a `max`.").only(measured),
		key("threshold", optional(number()), func(d *draft) **float64 { return &d.Threshold },
			"The least score. For mutation it is the share killed, as `80` or `0.8`; "+
				"the default is no survivor.").only(scored),
		key("testFiles", testFiles, func(d *draft) *[]string { return &d.TestFiles },
			"Which files are tests, and so are not put back to the base.").only(adapted(RevertAdapter)),
		key("mutate", mutated, func(d *draft) *[]string { return &d.Mutate },
			"The only files whose changed lines are mutated; `\"!pattern\"` excludes. "+
				"The `command` names the tests to try.").only(adapted(MutateAdapter)),
		key("runs", atLeast(3), func(d *draft) *int { return &d.Runs },
			"How often head and base each run. Default 5.").only(adapted(BenchmarkAdapter)),
		key("maxRegressionPercent", optional(number()), func(d *draft) **float64 { return &d.MaxRegressionPercent },
			"How much slower than the base the head may be. Default 10.").only(adapted(BenchmarkAdapter)),
		key("contract", copies, func(d *draft) *map[string]string { return &d.Copies },
			"For two or more repositories, the path of their copy of a shared file.").only(adapted(ContractDigestAdapter)),
		rareKey("ci", func() shape[*CI] { return optional(issuerShape()) }, func(d *draft) **CI { return &d.CI },
			"The CI system whose signed results answer it.").only(adapted(ExternalAdapter)),
	}
}

func changeLoopKeys() []field[draft] {
	browser := scope[draft]{"browser providers", func(d *draft) bool {
		return d.answers(Browser) || d.Adapter == PlaywrightAdapter
	}}
	mutation := scope[draft]{"mutation providers", func(d *draft) bool { return d.answers(Mutation) }}
	protocol := runningAnd("mutation providers other than the revert adapter", func(d *draft) bool {
		return d.answers(Mutation) && d.Adapter != RevertAdapter
	})
	inputMode := oneOf(BrowserAutomation, DOMEvent, OSInput, BothInputs)
	classification := oneOf("behavioral-kill", "test-failure")
	protocolName := oneOf("foundation-mutation-v1", mutationV2)
	killers := mapOf(text[string](), text[string]())
	named := scope[draft]{"resultProtocol " + mutationV2, func(d *draft) bool { return d.ResultProtocol == mutationV2 }}
	return []field[draft]{
		key("inputMode", inputMode, func(d *draft) *InputMode { return &d.InputMode },
			"How the tests drive the page. Default for Playwright: `browser-automation`.").only(browser),
		key("foregroundRequired", boolean(), func(d *draft) *bool { return &d.ForegroundRequired },
			"The tests need a window in the foreground.").only(browser),
		key("foregroundAvailable", boolean(), func(d *draft) *bool { return &d.ForegroundAvailable },
			"The machine has one.").only(browser),
		key("project", text[string](), func(d *draft) *string { return &d.Project },
			"The Playwright project to run.").only(adapted(PlaywrightAdapter)),
		key("classification", classification, func(d *draft) *string { return &d.Classification },
			"How the mutant is expected to die.").only(mutation),
		key("resultProtocol", protocolName, func(d *draft) *string { return &d.ResultProtocol },
			"The protocol that the command reports in.").only(protocol),
		key("requiredMutants", setOf(text[string]()), func(d *draft) *[]string { return &d.RequiredMutants },
			"The mutants that must be applied and killed.").only(named),
		key("mutantKillers", killers, func(d *draft) *map[string]string { return &d.MutantKillers },
			"For each required mutant, the test that must kill it.").only(named),
		key("service", name(), func(d *draft) *string { return &d.service },
			"One entry of `services`.").only(running()),
		key("discoveryProvider", name(), func(d *draft) *string { return &d.discoveryProvider },
			"A discovery provider that this one answers for, and which is dropped."),
		key("previewOnly", boolean(), func(d *draft) *bool { return &d.previewOnly },
			"Leaves the provider out altogether."),
		note[draft]("segments", listOf(verbatim()),
			"The parts of a chained command. The `command` is what runs."),
	}
}

package contracts

// Capability is a kind of evidence that a claim can ask for.
type Capability string

// The capabilities that the code treats by name; [Catalog] has them all.
const (
	Test              Capability = "test"
	Discovery         Capability = "discovery"
	Browser           Capability = "browser"
	Mutation          Capability = "mutation"
	ChangedQuality    Capability = "changed-quality"
	Performance       Capability = "performance"
	StaticAnalysis    Capability = "static-analysis"
	SupplyChain       Capability = "dependency-supply-chain"
	DataMigration     Capability = "data-migration"
	CrossRepoContract Capability = "cross-repo-contract"
	Review            Capability = "review"
	Acceptance        Capability = "acceptance"
)

// Rule is how a capability's evidence is judged.
type Rule string

// The rules.
const (
	RuleCases    Rule = "cases"
	RuleFindings Rule = "findings"
	RuleAxe      Rule = "axe"
	RuleMeasures Rule = "measures"
	RuleMutants  Rule = "mutants"
	RuleScore    Rule = "score"
	RuleDigests  Rule = "digests"
	RuleExit     Rule = "exit"
	RuleAttested Rule = "attested"
	// RuleDeferred is for what can only be known after a release. It never blocks.
	RuleDeferred Rule = "deferred"
)

// CatalogEntry describes one capability.
type CatalogEntry struct {
	Name Capability `json:"name"`
	Rule Rule       `json:"rule"`
	// Adapter is the default for a provider that has a command.
	Adapter Adapter `json:"adapter"`
	Shows   string  `json:"shows"`
}

// Catalog lists every capability.
var Catalog = []CatalogEntry{
	{Test, RuleCases, TestDiscoveryAdapter, "the behaviour holds in automated tests"},
	{Discovery, RuleCases, TestDiscoveryAdapter, "the tests were really found and run"},
	{Browser, RuleCases, PlaywrightAdapter, "it works in a real browser"},
	{Mutation, RuleMutants, CommandAdapter, "the tests fail when the code is wrong"},
	{"state-identity", RuleCases, CommandAdapter, "state stays with its owner across transitions"},
	{"integration", RuleCases, CommandAdapter, "the parts work together"},
	{"compatibility", RuleCases, CommandAdapter, "existing callers and data keep working"},
	{Performance, RuleMeasures, CommandAdapter, "measurements stay within their budgets"},
	{"security-static", RuleFindings, CommandAdapter, "a security scanner finds nothing"},
	{CrossRepoContract, RuleDigests, CommandAdapter, "producer and consumer hold the same contract"},
	{Review, RuleAttested, ExternalAdapter, "someone other than the author reviewed it"},
	{Acceptance, RuleAttested, ExternalAdapter, "a named person accepted it"},
	{StaticAnalysis, RuleFindings, CommandAdapter, "a compiler or linter finds nothing"},
	{DataMigration, RuleCases, CommandAdapter, "data migrates, and can be recovered"},
	{"accessibility", RuleAxe, CommandAdapter, "axe finds no violation"},
	{"resilience", RuleCases, CommandAdapter, "it survives timeouts, retries and failures"},
	{"observability", RuleCases, CommandAdapter, "logs, metrics and traces are emitted"},
	{"deployment", RuleCases, CommandAdapter, "it deploys, and rolls back"},
	{SupplyChain, RuleFindings, CommandAdapter, "dependencies have no known problem"},
	{ChangedQuality, RuleExit, CommandAdapter, "tests run every changed line, or it meets limits of your own"},
	{"concurrency", RuleCases, CommandAdapter, "ordering and isolation hold under contention"},
	{"semantic-acceptance", RuleAttested, ExternalAdapter, "an outside oracle accepted it"},
	{"visual", RuleCases, CommandAdapter, "screens match their reference images"},
	{"evaluation", RuleScore, CommandAdapter, "a score reaches its threshold"},
	{"parity", RuleCases, CommandAdapter, "it matches a reference implementation"},
	{"plan-check", RuleExit, CommandAdapter, "an infrastructure plan holds only declared changes"},
	{"release-health", RuleDeferred, ExternalAdapter, "the release is healthy in production"},
	{"experiment-guardrail", RuleDeferred, ExternalAdapter, "an experiment stays within its guardrails"},
}

// Entry is the capability's row of the catalog, or the zero row if it has none.
func (c Capability) Entry() CatalogEntry {
	for _, entry := range Catalog {
		if entry.Name == c {
			return entry
		}
	}
	return CatalogEntry{}
}

// WithImplied is the capability and what comes with it: a test needs discovery.
func (c Capability) WithImplied() []Capability {
	if c == Test {
		return []Capability{Test, Discovery}
	}
	return []Capability{c}
}

package contracts

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// Provider is a command, or a person, wired to a capability. Its JSON form is
// the definition that receipts bind and the ratchet compares, key by key.
type Provider struct {
	Name string `json:"-"`
	// Contract is the one that defines the provider.
	Contract *Contract `json:"-"`
	Place    Place     `json:"-"`

	Execution
	Criteria
	Schedule
}

// Execution is what runs. Editing any of it calls for a new run.
type Execution struct {
	Adapter Adapter `json:"adapter"`
	Command Command `json:"command,omitzero"`
	// Dir is the command's working folder, from its repository's root. Every
	// other path is relative to that root, not to Dir.
	Dir       string     `json:"dir,omitempty"`
	TimeoutMs int        `json:"timeoutMs,omitempty"`
	Services  []string   `json:"services,omitempty"`
	Readiness *Readiness `json:"readiness,omitempty"`

	Inputs       []string `json:"inputs,omitempty"`
	LocalInputs  []string `json:"localInputs,omitempty"`
	Writes       []string `json:"writes,omitempty"`
	Repository   string   `json:"repository,omitempty"`
	Repositories []string `json:"repositories,omitempty"`
	Tools        []Tool   `json:"tools,omitempty"`
	Variables
	// CleanCheckout is nil where the policy decides.
	CleanCheckout *bool `json:"cleanCheckout,omitempty"`
	// Incremental is false to bind the whole workspace, whatever the run was seen to read.
	Incremental *bool `json:"incremental,omitempty"`

	// Report is a path, a folder or a pattern; empty means stdout.
	Report       string       `json:"report,omitempty"`
	ReportFormat ReportFormat `json:"reportFormat,omitempty"`
	Artifacts    []string     `json:"artifacts,omitempty"`
	Archive      string       `json:"archive,omitempty"`
	Observe      bool         `json:"observe,omitempty"`

	// Project is the Playwright project to run.
	Project string `json:"project,omitempty"`
	// TestFiles tells the revert adapter which files are tests, and so are kept.
	TestFiles []string `json:"testFiles,omitempty"`
	// Mutate has patterns for the only files whose changed lines the mutate adapter mutates; "!" excludes.
	Mutate []string `json:"mutate,omitempty"`
	// Runs is how often the benchmark adapter runs each side.
	Runs int `json:"runs,omitempty"`
	// Copies maps a repository id to its copy of a shared contract file.
	Copies map[string]string `json:"contract,omitempty"`

	// Version and Environment are free labels; changing one calls for a new run.
	Version     string `json:"version,omitempty"`
	Environment string `json:"environment,omitempty"`
}

// Criteria is how a run is judged. Editing it judges the same run again.
type Criteria struct {
	Capability Capability `json:"capability"`
	// Outputs are further capabilities that the same run answers.
	Outputs []Capability `json:"outputs,omitempty"`
	// Claims limits which claims are served; empty means all of the capability's.
	Claims []ClaimID `json:"claims,omitempty"`
	// MaxAge is how long a pass holds; zero means for ever.
	MaxAge time.Duration `json:"maxAge,omitempty"`

	// Minimum is the discovery floor; zero means that none is set.
	Minimum              int                  `json:"minimum,omitempty"`
	Cases                map[ClaimID][]string `json:"cases,omitempty"`
	CriticalCases        []string             `json:"criticalCases,omitempty"`
	FailOn               string               `json:"failOn,omitempty"`
	Budgets              []Budget             `json:"budgets,omitempty"`
	Threshold            *float64             `json:"threshold,omitempty"`
	MaxRegressionPercent *float64             `json:"maxRegressionPercent,omitempty"`

	InputMode           InputMode `json:"inputMode,omitempty"`
	ForegroundRequired  bool      `json:"foregroundRequired,omitempty"`
	ForegroundAvailable bool      `json:"foregroundAvailable,omitempty"`

	Classification  string            `json:"classification,omitempty"`
	ResultProtocol  string            `json:"resultProtocol,omitempty"`
	RequiredMutants []string          `json:"requiredMutants,omitempty"`
	MutantKillers   map[string]string `json:"mutantKillers,omitempty"`

	CI *CI `json:"ci,omitempty"`
}

// Schedule is when and where a provider may run.
type Schedule struct {
	DependsOn []string  `json:"dependsOn,omitempty"`
	Resources []string  `json:"resources,omitempty"`
	RunsOn    *Platform `json:"runsOn,omitempty"`
}

// Answers lists the capabilities that one run of the provider gives a result for.
func (p *Provider) Answers() []Capability {
	return Policy{}.Needs(Claim{Capabilities: append([]Capability{p.Capability}, p.Outputs...)})
}

func (p *Provider) answers(c Capability) bool {
	return p.Capability == c || slices.Contains(p.Outputs, c) || c == Discovery && p.answers(Test)
}

// serves reports whether the provider is evidence for this capability of a claim.
func (p *Provider) serves(claim Claim, capability Capability) bool {
	return p.answers(capability) && p.reaches(claim) && (len(p.Claims) == 0 || slices.Contains(p.Claims, claim.ID))
}

// reaches reports whether the provider runs in a repository that the claim is about.
func (p *Provider) reaches(claim Claim) bool {
	return p.Repository == "" || len(claim.Repositories) == 0 || slices.Contains(claim.Repositories, p.Repository)
}

// RepositoriesRead are the other repositories that the provider lists or, if it lists none, all of them.
func (p *Provider) RepositoriesRead() []string {
	ids := slices.Clone(p.Repositories)
	if len(ids) == 0 {
		ids = slices.Sorted(maps.Keys(p.Contract.Repositories))
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == RootRepository })
}

// SplitInputs parts the patterns that include from those that exclude, which lose their "!".
func SplitInputs(inputs []string) (included, excluded []string) {
	for _, pattern := range inputs {
		if bare, negated := strings.CutPrefix(pattern, "!"); negated {
			excluded = append(excluded, bare)
		} else {
			included = append(included, pattern)
		}
	}
	return included, excluded
}

// Timeout is how long one run of the command may take.
func (p *Provider) Timeout() time.Duration {
	if p.TimeoutMs == 0 {
		return 10 * time.Minute
	}
	return time.Duration(p.TimeoutMs) * time.Millisecond
}

// Adapter is the way a provider is run and its result read.
type Adapter string

// The adapters.
const (
	CommandAdapter        Adapter = "command"
	TestDiscoveryAdapter  Adapter = "test-discovery"
	PlaywrightAdapter     Adapter = "playwright"
	ContractDigestAdapter Adapter = "contract-digest"
	BenchmarkAdapter      Adapter = "benchmark"
	RevertAdapter         Adapter = "revert"
	MutateAdapter         Adapter = "mutate"
	ExternalAdapter       Adapter = "external"
)

// ScratchVariable names a fresh folder outside the work tree, for reports.
const ScratchVariable = "FOUNDATION_SCRATCH"

// Variables is what a provider or service gets beyond the standard environment.
type Variables struct {
	Env     map[string]string `json:"env,omitempty"`
	EnvFrom []string          `json:"envFrom,omitempty"`
	Secrets []string          `json:"secrets,omitempty"`
}

// Tool is a program that the result depends on, with an optional version probe.
type Tool struct {
	Name  string  `json:"name"`
	Probe Command `json:"probe,omitzero"`
}

// Platform is where a provider may run; an empty field fits anything.
type Platform struct {
	OS   string `json:"os,omitempty"`
	Arch string `json:"arch,omitempty"`
}

// Fits reports whether a machine of this system and architecture qualifies.
func (p Platform) Fits(os, arch string) bool {
	return (p.OS == "" || p.OS == os) && (p.Arch == "" || p.Arch == arch)
}

// Budget bounds the measurements whose name matches a pattern.
type Budget struct {
	Name string    `json:"name"`
	Max  *Quantity `json:"max,omitempty"`
	Min  *Quantity `json:"min,omitempty"`
	// Claims are those that the budget demonstrates; empty means every claim served.
	Claims []ClaimID `json:"claims,omitempty"`
}

// Quantity is a number with its unit as written: "20ms", "3 allocs/op", "0.5".
type Quantity struct {
	Value float64 `json:"value"`
	Unit  string  `json:"unit,omitempty"`
}

// InputMode is how a browser test drives the page.
type InputMode string

// The input modes.
const (
	BrowserAutomation InputMode = "browser-automation"
	DOMEvent          InputMode = "dom-event"
	OSInput           InputMode = "os-input"
	BothInputs        InputMode = "both"
)

// CI is the issuer whose signed envelopes answer an external provider.
type CI struct {
	Issuer    string `json:"issuer"`
	PublicKey string `json:"publicKey"`
}

package gate

import (
	"cmp"
	"fmt"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/providers"
)

// Codes of findings that the gate treats specially.
const (
	// CodeWeakened is an edit to the standing contracts that needs a waiver.
	CodeWeakened = "contract-weakened"
	codeNoClaims = "no-claims"
)

// judge holds the working state of one decision.
type judge struct {
	*Facts
	files map[*Provider]*file
	// rows are each provider's assessments for the claims that it serves.
	rows map[*Provider][]Assessment
	// waiversOf has the positions of the waivers, by what they are about.
	waiversOf map[topic][]int
	// used marks the waivers that excuse something.
	used        []bool
	proveAdvice string
}

// Decide says whether the work may land, and how each claim and provider stands.
func Decide(f Facts) Decision {
	j := &judge{&f, map[*Provider]*file{}, map[*Provider][]Assessment{}, byTopic(f.Waivers), make([]bool, len(f.Waivers)), f.Prove()}
	for _, p := range f.Providers {
		j.files[p] = f.open(p)
	}
	d := Decision{Scope: f.Scope, Claims: []ClaimState{}, Providers: []ProviderState{}}
	for i := range f.Claims {
		// A claim that only a release can show has nothing to judge, and is among the findings.
		if state := j.claim(&f.Claims[i]); len(state.Evidence) > 0 {
			d.Claims = append(d.Claims, state)
		}
	}
	for _, p := range f.Providers {
		d.Providers = append(d.Providers, j.provider(j.files[p]))
	}
	d.Findings = j.findings(d.Claims)
	for i, w := range f.Waivers {
		if j.used[i] {
			d.Waivers = append(d.Waivers, w)
		}
	}
	d.Allowed = allowed(d)
	return d
}

func allowed(d Decision) bool {
	if len(d.Only) > 0 {
		return !slices.ContainsFunc(d.Providers, func(p ProviderState) bool { return slices.Contains(d.Only, p.Label()) && p.Blocks() })
	}
	return !d.Findings.Has(contracts.Error) && !slices.ContainsFunc(d.Claims, func(c ClaimState) bool {
		return slices.ContainsFunc(c.Evidence, Row.Blocks)
	})
}

func (j *judge) claim(claim *Claim) ClaimState {
	state := ClaimState{
		ID: claim.ID, Change: claim.Change, Scenario: claim.Scenario, Impact: claim.Impact,
		Place: claim.Place, Status: providers.Missing, Evidence: []Row{},
	}
	for _, need := range claim.Needs {
		state.Evidence = append(state.Evidence, j.row(claim, need, func(r *receipt.Receipt) providers.Result {
			return r.Verdict.For(claim.ID, need.Capability)
		}))
	}
	for i := range claim.Effects {
		state.Evidence = append(state.Evidence, j.effectRows(claim, i)...)
	}
	if IsPlaceholder(claim.Scenario) && len(claim.Needs) > 0 {
		state.Evidence = []Row{{Capability: claim.Needs[0].Capability, Assessment: Assessment{Result: Unwritten(claim.Claim, claim.Change)}}}
	}
	for i, row := range state.Evidence {
		if i == 0 || row.Status.Worse(state.Status) {
			state.Status = row.Status
		}
	}
	return state
}

func (j *judge) row(claim *Claim, need Need, ask question) Row {
	row := Row{Capability: need.Capability}
	if need.Provider == nil {
		wanted := need.Capability
		if wanted == contracts.Discovery {
			wanted = contracts.Test // A test provider answers for discovery too.
		}
		row.Result = providers.Blocked(providers.Missing, "no provider offers "+string(need.Capability),
			fmt.Sprintf("add a provider with `capability: %s` to execution.yaml", wanted))
		row.Assessment = j.waiveCapability(row.Assessment, claim, need.Capability)
		return row
	}
	f := j.files[need.Provider]
	row.Provider, row.ProviderLabel = f.Definition.Name, f.Label()
	s := j.waiveTests(j.strongEnough(f.standing(claim, ask), claim, need.Capability), claim.Impact)
	s = j.afterDependencies(f, j.advise(f, s, claim.Change))
	row.Assessment = j.waiveCapability(s, claim, need.Capability)
	j.rows[need.Provider] = append(j.rows[need.Provider], row.Assessment)
	return row
}

// strongEnough holds a pass against policy.strength. Discovery only counts a
// suite, so it is the test's own row that must be tied to the claim.
func (j *judge) strongEnough(s Assessment, claim *Claim, capability contracts.Capability) Assessment {
	least := j.Policy.LeastStrength(claim.Impact)
	if s.Status != providers.Pass || !s.Strength.Below(least) || capability == contracts.Discovery {
		return s
	}
	reason := fmt.Sprintf("the evidence is %s, and a claim of %s impact needs %s", s.Strength, claim.Impact, least)
	next := "have the provider write a report, and name this claim's tests under its `cases`"
	switch {
	case s.Receipt.Execution == receipt.Manual:
		next = "record it with a key that policy.trust lists for it"
	case len(s.Receipt.Flaky) > 0:
		next = "mend the flaky " + Few(s.Receipt.Flaky, changesInReason)
	}
	if s.Reason != "" {
		reason += ": " + s.Reason
	}
	s.Result, s.settled = providers.Blocked(providers.Inconclusive, reason, next), true
	return s
}

// advise gives a blocking standing its next step, and says if it can wait.
func (j *judge) advise(f *file, s Assessment, change string) Assessment {
	if !s.Status.Blocks() {
		return s
	}
	p, absent := f.Definition, s.Status == providers.Missing || s.Status == providers.Stale
	switch {
	case p.Adapter == contracts.ExternalAdapter:
		s.Next = cmp.Or(s.Next, record(p, change))
		s.Pending = j.Mode.AllowPending && s.Status != providers.Fail
	case absent && !j.runnable(p):
		s.Result = providers.Blocked(providers.Missing, fmt.Sprintf("it runs on %s, which this machine is not", PlatformName(*p.RunsOn)),
			"prove it there, then run "+Invocation("evidence", "fetch"))
		s.Changes, s.Pending = nil, j.Mode.AllowPending
	case absent && j.runsInVain():
		s.Next = "run `" + Invocation("evidence", "fetch") + "` if others have proven it; or " + UseListedKey
		s.Pending = j.Mode.AllowPending
	default:
		s.Next = cmp.Or(s.Next, j.commitFirst(s.Changes), j.proveAdvice)
		s.Pending = j.Mode.AllowPending && absent && !j.Machine.SignsRuns
	}
	return s
}

// runsInVain is true for a user, as against a server, whose runs would not count.
func (j *judge) runsInVain() bool {
	return len(j.Policy.Trust) > 0 && !j.Machine.SignsRuns && !j.Mode.AnyEnvironment
}

func (j *judge) runnable(p *contracts.Provider) bool {
	return p.Adapter != contracts.ExternalAdapter && (p.RunsOn == nil || p.RunsOn.Fits(j.Machine.OS, j.Machine.Arch))
}

// own is how a provider stands whatever the claims.
func (j *judge) own(f *file) Assessment {
	s := f.standing(nil, func(r *receipt.Receipt) providers.Result { return r.Verdict.Overall() })
	return j.advise(f, j.waiveTests(s, ""), f.Definition.Contract.Change)
}

// afterDependencies lets no provider stand better than those it depends on.
func (j *judge) afterDependencies(f *file, s Assessment) Assessment {
	for _, p := range f.DependsOn {
		dependency := j.files[p].asDependency(j)
		if dependency.Status.Blocks() && dependency.Status.Worse(s.Status) {
			s.settled = s.settled || !s.Status.Blocks()
			s.Result = providers.Blocked(dependency.Status, fmt.Sprintf("it depends on %s: %s", p.Definition.Name, dependency.Reason), dependency.Next)
			s.Pending, s.Changes = dependency.Pending, dependency.Changes
		}
	}
	return s
}

func (f *file) asDependency(j *judge) Assessment {
	if f.general == nil {
		f.general = new(j.afterDependencies(f, j.own(f)))
	}
	return *f.general
}

func (j *judge) provider(f *file) ProviderState {
	assessments := j.rows[f.Provider]
	if len(assessments) == 0 || f.general != nil {
		assessments = append(assessments, f.asDependency(j))
	}
	state := ProviderState{
		Name: f.Definition.Name, Change: f.Definition.Contract.Change, Assessment: worst(assessments),
		Runnable: j.runnable(f.Definition) && f.Obstacle.Reason == "", FailedBefore: f.failedTests(),
	}
	state.Reused = state.Status == providers.Pass
	state.Due = state.Runnable && slices.ContainsFunc(assessments, func(s Assessment) bool { return s.Blocks() && !s.settled })
	if r := cmp.Or(state.Receipt, f.Last); r != nil {
		state.Tests = r.Verdict.Tests
	}
	if r := state.Receipt; r != nil {
		state.Failures, state.Skips, state.Notes = r.Verdict.Failures, r.Verdict.Skips, r.Verdict.Notes
		state.Flaky, state.DurationMs = r.Flaky, r.DurationMs
	}
	return state
}

func (f *file) failedTests() []string {
	var names []string
	for _, e := range f.fitting {
		for _, failure := range e.Receipt().Verdict.Failures {
			if failure.Test {
				names = append(names, failure.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (j *judge) findings(claims []ClaimState) contracts.Findings {
	findings := contracts.Findings{}
	for _, f := range j.Findings {
		f = j.waiveFinding(f)
		if f.Level == contracts.Error && f.Code == CodeWeakened && j.Mode.AllowPending && !j.Machine.SignsWaivers {
			// Someone else has to sign the waiver, and needs the branch pushed to do so.
			f.Level = contracts.Warning
		}
		findings = append(findings, f)
	}
	if len(claims) == 0 && !j.OnlyProposes {
		findings = append(findings, contracts.Finding{
			Level: contracts.Error, Code: codeNoClaims, Message: "no claim is in force, so nothing shows that this work is sound",
			Next: "add a claim to " + contracts.EvidenceFile + ", or start one with " + Invocation("init"),
		})
	}
	return findings
}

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

// decider holds the working state of one decision.
type decider struct {
	*Facts
	evidence map[*Provider]*evidence
	// rows are each provider's assessments for the claims that it serves.
	rows map[*Provider][]Assessment
	// waiversOf has the positions of the waivers, by what they are about.
	waiversOf map[topic][]int
	// used marks the waivers that excuse something.
	used []bool
	// shared has the state of the first claim of each kind that has nothing of its own.
	shared map[claimKind]ClaimState
	// singledOut has, for each group of claims, those that some receipt treats apart.
	singledOut  map[int]func(contracts.ClaimID) bool
	proveAdvice string
}

// Decide says whether the work may land, and how each claim and provider stands.
func Decide(f Facts) Decision {
	d := &decider{
		Facts:       &f,
		evidence:    map[*Provider]*evidence{},
		rows:        map[*Provider][]Assessment{},
		waiversOf:   byTopic(f.Waivers),
		used:        make([]bool, len(f.Waivers)),
		shared:      map[claimKind]ClaimState{},
		singledOut:  map[int]func(contracts.ClaimID) bool{},
		proveAdvice: f.Prove(),
	}
	for _, p := range f.Providers {
		d.evidence[p] = f.sortEvidence(p)
	}
	decision := Decision{Scope: f.Scope, Claims: []ClaimState{}, Providers: []ProviderState{}}
	if f.Lines != nil && f.Lines.Count() > 0 {
		decision.Lines = f.Lines
	}
	for i := range f.Claims {
		// A claim that only a release can show has nothing to judge, and is among the findings.
		if state := d.claim(&f.Claims[i]); len(state.Evidence) > 0 {
			decision.Claims = append(decision.Claims, state)
		}
	}
	for _, p := range f.Providers {
		decision.Providers = append(decision.Providers, d.provider(d.evidence[p]))
	}
	decision.Findings = d.findings(decision.Claims)
	for _, state := range decision.Providers {
		if state.Advisory {
			decision.Findings = append(decision.Findings, advice(state)...)
		}
	}
	for i, w := range f.Waivers {
		if d.used[i] {
			decision.Waivers = append(decision.Waivers, w)
		}
	}
	decision.Allowed = allowed(decision)
	return decision
}

func allowed(d Decision) bool {
	if len(d.Only) > 0 {
		return !slices.ContainsFunc(d.Providers, func(p ProviderState) bool {
			return slices.Contains(d.Only, p.Label()) && p.Blocks()
		})
	}
	return !d.Findings.Has(contracts.Error) && !slices.ContainsFunc(d.Groups(), func(g Group) bool {
		return slices.ContainsFunc(g.Evidence, Row.Blocks)
	})
}

func (d *decider) row(claim *Claim, need Need, ask question) Row {
	row := Row{Capability: need.Capability}
	if need.Provider == nil {
		wanted := need.Capability
		if wanted == contracts.Discovery {
			wanted = contracts.Test // A test provider answers for discovery too.
		}
		row.Result = providers.Blocked(providers.Missing, "no provider offers "+string(need.Capability),
			fmt.Sprintf("add a provider with `capability: %s` to execution.yaml", wanted))
		if need.Known != nil {
			row.Result = *need.Known
		}
		if need.Capability == contracts.ChangedQuality {
			row.Assessment = d.assessLines()
		}
		row.Assessment = d.waiveCapability(row.Assessment, claim, need.Capability)
		return row
	}
	e := d.evidence[need.Provider]
	row.Provider, row.ProviderLabel = e.Definition.Name, e.Label()
	s, tied := tieToWork(e.assess(claim, ask), claim, need)
	row.Tests = tied
	if e.NotYetCompared == "" { // The runs that it lacks may make it stronger.
		s = d.strongEnough(s, claim, need.Capability)
	}
	s = d.waiveTests(e, s, claim.Impact)
	s = d.afterDependencies(e, d.advise(e, s, claim.Change))
	row.Assessment = d.waiveCapability(s, claim, need.Capability)
	d.rows[need.Provider] = append(d.rows[need.Provider], row.Assessment)
	return row
}

// strongEnough checks a pass against policy.strength. Discovery only counts a
// suite, so it is the test's own row that must be tied to the claim.
func (d *decider) strongEnough(s Assessment, claim *Claim, capability contracts.Capability) Assessment {
	least := d.Policy.LeastStrength(claim.Impact)
	if s.Status != providers.Pass || !s.Strength.Below(least) || capability == contracts.Discovery {
		return s
	}
	// No claim can be tied to the mutants of the changed lines, so its other capabilities must be strong enough.
	isOther := func(c contracts.Capability) bool { return c != contracts.Mutation }
	if s.Receipt.Verdict.Mutants != nil && slices.ContainsFunc(claim.Capabilities, isOther) {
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
	s.Result = providers.Blocked(providers.Inconclusive, reason, next)
	s.final = true
	return s
}

// advise gives a blocking assessment its next step, and says if it can wait.
func (d *decider) advise(e *evidence, s Assessment, change string) Assessment {
	s = e.awaitComparison(s)
	if !s.Status.Blocks() {
		return s
	}
	p := e.Definition
	absent := s.Status == providers.Missing || s.Status == providers.Stale
	switch {
	case p.Adapter == contracts.ExternalAdapter:
		s.Next = cmp.Or(s.Next, record(p, change))
		s.Pending = d.Mode.AllowPending && s.Status != providers.Fail
	case absent && !d.runnable(p):
		reason := fmt.Sprintf("it runs on %s, which this machine is not", PlatformName(*p.RunsOn))
		s.Result = providers.Blocked(providers.Missing, reason, "prove it there, then run "+Invocation("evidence", "fetch"))
		s.Changes = nil
		s.Pending = d.Mode.AllowPending
	case absent && d.ownRunsDoNotCount() && d.Mode.NeedsOwnRun && !s.PassedHere:
		s.Next = d.proveAdvice
	case absent && d.ownRunsDoNotCount():
		s.Next = "push the branch for CI to prove it, unless it has; then run " + Invocation("evidence", "fetch")
		s.Pending = d.Mode.AllowPending
	case s.final:
		s.Next = cmp.Or(s.Next, d.proveAdvice+" --force")
	default:
		s.Next = cmp.Or(s.Next, d.commitFirst(s.Changes), d.proveAdvice)
		s.Pending = d.Mode.AllowPending && absent && !d.Machine.SignsRuns
	}
	return s
}

// ownRunsDoNotCount is true if policy.trust does not list this user's key for runs. It is false on a server.
func (f *Facts) ownRunsDoNotCount() bool {
	return len(f.Policy.Trust) > 0 && !f.Machine.SignsRuns && !f.Mode.AnyEnvironment
}

func (d *decider) runnable(p *contracts.Provider) bool {
	return p.Adapter != contracts.ExternalAdapter && (p.RunsOn == nil || p.RunsOn.Fits(d.Machine.OS, d.Machine.Arch))
}

// own is how a provider stands whatever the claims.
func (d *decider) own(e *evidence) Assessment {
	s := e.assess(nil, func(r *receipt.Receipt) providers.Result { return r.Verdict.Overall() })
	return d.advise(e, d.waiveTests(e, s, ""), e.Definition.Contract.Change)
}

// afterDependencies gives a provider the status of a dependency, if that is worse.
func (d *decider) afterDependencies(e *evidence, s Assessment) Assessment {
	for _, p := range e.DependsOn {
		dependency := d.asDependency(d.evidence[p])
		if dependency.Status.Blocks() && dependency.Status.Worse(s.Status) {
			s.final = s.final || !s.Status.Blocks()
			reason := fmt.Sprintf("it depends on %s: %s", p.Definition.Name, dependency.Reason)
			s.Result = providers.Blocked(dependency.Status, reason, dependency.Next)
			s.Pending, s.Changes = dependency.Pending, dependency.Changes
		}
	}
	return s
}

func (d *decider) asDependency(e *evidence) Assessment {
	if e.asDependency == nil {
		e.asDependency = new(d.afterDependencies(e, d.own(e)))
	}
	return *e.asDependency
}

func (d *decider) provider(e *evidence) ProviderState {
	assessments := d.rows[e.Provider]
	if len(assessments) == 0 || e.asDependency != nil {
		assessments = append(assessments, d.asDependency(e))
	}
	state := ProviderState{
		Name: e.Definition.Name, Change: e.Definition.Contract.Change, Assessment: worst(assessments),
		Runnable: d.runnable(e.Definition) && e.Obstacle.Reason == "",
		Tests:    e.LastTests, Advisory: e.Advisory, TestChanges: e.TestChanges,
	}
	state.Reused = state.Status == providers.Pass
	needsRun := func(s Assessment) bool { return s.Blocks() && !s.final && !s.onlyComparison }
	state.Due = state.Runnable && slices.ContainsFunc(assessments, needsRun)
	if r := state.Receipt; r != nil {
		state.Failures = r.Verdict.Failures
		state.Skips = r.Verdict.Skips
		state.Notes = r.Verdict.Notes
		state.Tests = r.Verdict.Tests
		state.Flaky = r.Flaky
		state.DurationMs = r.DurationMs
		state.Mutants = r.Verdict.Mutants
		if r.Units != nil {
			state.Units = &receipt.UnitCounts{Reused: r.Units.Ran + r.Units.Reused}
		}
	}
	return state
}

func (d *decider) findings(claims []ClaimState) contracts.Findings {
	findings := contracts.Findings{}
	for _, f := range d.Findings {
		f = d.waiveFinding(f)
		isOwnToMend := d.Mode.NeedsOwnRun && IsAboutTests(f.Code)
		if needsSignature(f) && d.Mode.AllowPending && !d.Machine.SignsWaivers && !isOwnToMend {
			// Someone else has to sign the waiver, and needs the branch pushed to do so.
			f.Level = contracts.Warning
		}
		findings = append(findings, f)
	}
	if len(claims) == 0 && !d.OnlyProposes {
		findings = append(findings, contracts.Finding{
			Level: contracts.Error, Code: codeNoClaims,
			Message: "no claim is in force, so nothing shows that this work is sound",
			Next:    "add a claim to " + contracts.EvidenceFile + ", or start one with " + Invocation("init"),
		})
	}
	return findings
}

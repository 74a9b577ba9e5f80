package check

import (
	"context"
	"runtime"
	"slices"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/repo/packet"
	"claude-foundation/internal/work/plan"
)

// Decide looks up the evidence as it is now, and asks the gate.
func (c *Case) Decide(ctx context.Context, mode gate.Mode) (gate.Decision, error) {
	_, decision, err := c.DecideWithEvidence(ctx, mode)
	return decision, err
}

// DecideWithEvidence is [Case.Decide] for a caller that needs the evidence too.
func (c *Case) DecideWithEvidence(ctx context.Context, mode gate.Mode) (Evidence, gate.Decision, error) {
	evidence, err := c.Gather(ctx, mode)
	if err != nil {
		return evidence, gate.Decision{}, err
	}
	c.Explain(evidence)
	decision, err := c.DecideOn(evidence, mode)
	return evidence, decision, err
}

// DecideOn asks the gate about evidence that has been gathered.
func (c *Case) DecideOn(evidence Evidence, mode gate.Mode) (_ gate.Decision, err error) {
	facts := gate.Facts{
		Scope:        c.Scope,
		Mode:         mode,
		Policy:       c.Policy,
		OnlyProposes: c.onlyProposes,
		Waivers:      evidence.Waivers,
		Findings:     slices.Concat(c.Findings, c.testFindings(evidence)),
		Machine:      gate.Machine{OS: runtime.GOOS, Arch: runtime.GOARCH},
		Now:          time.Now(),
	}
	facts.Lines, err = c.changedLines(evidence, mode)
	if err != nil {
		return gate.Decision{}, err
	}
	notRun, err := c.unrunFindings(evidence)
	if err != nil {
		return gate.Decision{}, err
	}
	facts.Findings = slices.Concat(facts.Findings, notRun)
	_, facts.Machine.SignsRuns = evidence.Finder.Keyring.Trusts(evidence.Own, contracts.RoleRuns)
	_, facts.Machine.SignsWaivers = evidence.Finder.Keyring.Trusts(evidence.Own, contracts.RoleWaivers)
	reviewed := slices.ContainsFunc(c.Plan.Jobs, func(job *plan.Job) bool {
		return job.Provider.Capability == contracts.Review
	})
	facts.Providers, facts.Claims = gateView(c.Plan, evidence, c.newWork, reviewed)
	if reviewed {
		facts.Authors, err = c.Project.History(c.Subject).Authors()
		if err != nil {
			return gate.Decision{}, err
		}
		facts.Documents, err = c.Plan.Documents()
		if err != nil {
			return gate.Decision{}, err
		}
	}
	decision := gate.Decide(facts)
	locateLogs(c.Project.Store, decision.Providers)
	return decision, nil
}

// gateView puts a plan's jobs and claims in the gate's terms.
func gateView(
	p *plan.Plan, evidence Evidence, newWork map[string]*packet.Packet, reviewed bool,
) (all []*gate.Provider, claims []gate.Claim) {
	known := make(map[*plan.Job]*gate.Provider, len(p.Jobs))
	for _, job := range p.Jobs {
		found := evidence.Of[job]
		provider := &gate.Provider{
			Definition: job.Provider, Obstacle: job.Obstacle, Evidence: found.Evidence, Environment: found.Environment,
			Since: found.nearest.changes, LastTests: found.nearest.tests(), Advisory: job.Advisory,
			NotYetCompared: found.Compared.Lacks, TestChanges: found.Compared.Tests, Own: found.Compared.Own,
			PassedOnce: found.passedOnce, RunsTests: plan.RunsTests(job.Provider),
		}
		for _, dependency := range job.DependsOn {
			provider.DependsOn = append(provider.DependsOn, known[dependency])
		}
		known[job] = provider
		all = append(all, provider)
	}
	needsOf := map[int][]gate.Need{}
	for _, claim := range p.Claims {
		if needsOf[claim.Group] == nil {
			for _, need := range claim.Needs {
				needsOf[claim.Group] = append(needsOf[claim.Group], gate.Need{
					Capability: need.Capability, Provider: known[need.Job], Known: need.Known,
				})
			}
		}
		asked := gate.Claim{
			Claim:  claim.Claim,
			Change: claim.Change,
			Digest: claim.Digest,
			Needs:  needsOf[claim.Group],
			Group:  claim.Group,
		}
		if own := newWork[claim.Change]; own != nil {
			asked.NeedsWork = true
			asked.IsOnly = len(own.Contract.Claims) == 1
		}
		if reviewed && claim.Change != "" {
			asked.Wiring = claim.Wiring()
		}
		claims = append(claims, asked)
	}
	return all, claims
}

// Keyring is the keys that count under a policy, and the user's own, which may be nil.
func (p *Project) Keyring(policy contracts.Policy) (trust.Keyring, *trust.Signer, error) {
	own, err := trust.Own()
	return trust.NewKeyring(policy, own).Remembering(p.Memo), own, err
}

// waiversOf lists the waivers of some contracts.
func waiversOf(all []*contracts.Contract, keyring trust.Keyring, landed []contracts.Waiver) []gate.Waiver {
	var waivers []gate.Waiver
	for _, contract := range all {
		for _, w := range contract.Waivers {
			waivers = append(waivers, gate.Waiver{
				Waiver: w, Change: contract.Change, Signed: keyring.Honours(w), Spent: isSpent(w, landed),
			})
		}
	}
	return waivers
}

func locateLogs(s *store.Store, states []gate.ProviderState) {
	for i, state := range states {
		if state.Receipt == nil || !state.Status.Blocks() {
			continue
		}
		if log, kept := state.Receipt.Log(); kept {
			states[i].Log = s.ArtifactFile(log)
		}
	}
}

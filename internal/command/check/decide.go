package check

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/work/plan"
)

// Decide looks up the receipts as they are now, and asks the gate.
func (c *Case) Decide(ctx context.Context, mode gate.Mode) (gate.Decision, error) {
	return c.decide(ctx, mode, c.Plan.Jobs, c.Plan.Claims)
}

// Glance is [Case.Decide] for a caller about to run what is due. It spends no time on
// how an earlier receipt differs, and so says missing where that would say stale.
func (c *Case) Glance(ctx context.Context, mode gate.Mode) (gate.Decision, error) {
	brief := *c
	brief.unexplained = true
	return brief.Decide(ctx, mode)
}

// DecideJob is how one job stands now, whatever the others have done.
func (c *Case) DecideJob(ctx context.Context, mode gate.Mode, job *plan.Job) (gate.ProviderState, error) {
	decision, err := c.decide(ctx, mode, []*plan.Job{job}, job.Claims)
	if err != nil {
		return gate.ProviderState{}, err
	}
	return decision.Providers[0], nil
}

// Keyring is the keys that count for this case, and the user's own, which may be nil.
func (c *Case) Keyring() (trust.Keyring, *trust.Signer, error) {
	own, err := trust.Own()
	return trust.NewKeyring(c.Policy, own).Remembering(c.Memo), own, err
}

func (c *Case) decide(ctx context.Context, mode gate.Mode, jobs []*plan.Job, claims []*plan.Claim) (gate.Decision, error) {
	mode.Clean = mode.Clean || c.Policy.CleanCheckout
	keyring, own, err := c.Keyring()
	if err != nil {
		return gate.Decision{}, err
	}
	if mode.AnyEnvironment {
		own = nil // A server signs nothing, whatever key its account has.
	}
	facts := gate.Facts{
		Scope: c.Scope, Mode: mode, Policy: c.Policy, OnlyProposes: c.onlyProposes,
		Waivers: c.Waivers(keyring), Machine: gate.Machine{OS: runtime.GOOS, Arch: runtime.GOARCH}, Now: time.Now(),
	}
	if facts.Findings, err = c.weighedFindings(keyring); err != nil {
		return gate.Decision{}, err
	}
	_, facts.Machine.SignsRuns = keyring.Trusts(own, contracts.RoleRuns)
	_, facts.Machine.SignsWaivers = keyring.Trusts(own, contracts.RoleWaivers)

	known := make(map[*contracts.Provider]*gate.Provider, len(jobs))
	for _, job := range jobs {
		p := &gate.Provider{Definition: job.Provider, Key: job.Key, Obstacle: job.Obstacle}
		for _, dependency := range job.DependsOn {
			if asked := known[dependency.Provider]; asked != nil {
				p.DependsOn = append(p.DependsOn, asked)
			}
		}
		known[job.Provider], facts.Providers = p, append(facts.Providers, p)
	}
	err = plan.Each(jobs, func(i int, job *plan.Job) error { return c.lookUp(ctx, job, facts.Providers[i], keyring, mode) })
	if err != nil {
		return gate.Decision{}, err
	}
	reviewed := slices.ContainsFunc(jobs, func(job *plan.Job) bool { return job.Provider.Capability == contracts.Review })
	for _, claim := range claims {
		needs := make([]gate.Need, len(claim.Needs))
		for i, need := range claim.Needs {
			needs[i] = gate.Need{Capability: need.Capability}
			if need.Job != nil {
				needs[i].Provider = known[need.Job.Provider]
			}
		}
		asked := gate.Claim{Claim: claim.Claim, Change: claim.Change, Digest: claim.Digest, Needs: needs}
		if reviewed {
			asked.Wiring = claim.Wiring()
		}
		facts.Claims = append(facts.Claims, asked)
	}
	if reviewed {
		if facts.Authors, err = c.Authors(c.Subject); err != nil {
			return gate.Decision{}, err
		}
	}
	decision := gate.Decide(facts)
	c.locateLogs(decision.Providers)
	return decision, nil
}

// Evidence verifies the records that are stored for a job's content.
func (c *Case) Evidence(job *plan.Job, keyring trust.Keyring) (trust.Evidence, error) {
	find := func() (trust.Evidence, error) {
		records, err := c.Records.Find(job.Key)
		return keyring.Examine(job.Provider, job.Key, records), err
	}
	if c.verified == nil {
		return find()
	}
	once, _ := c.verified.LoadOrStore(content{job.Provider, job.Key}, sync.OnceValues(find))
	return once.(func() (trust.Evidence, error))()
}

type content struct {
	provider *contracts.Provider
	key      receipt.Key
}

func (c *Case) lookUp(ctx context.Context, job *plan.Job, p *gate.Provider, keyring trust.Keyring, mode gate.Mode) (err error) {
	if p.Evidence, err = c.Evidence(job, keyring); err != nil {
		return err
	}
	if len(p.Evidence.Verified) == 0 && !c.unexplained {
		nearest := c.nearestRun(job)
		p.Last, p.Since = nearest.receipt, nearest.changes
	}
	if !gate.ComparesEnvironments(job.Provider, mode) {
		return nil
	}
	p.Environments = map[receipt.Location]environment.Environment{}
	for _, verified := range p.Evidence.Verified {
		where := verified.Receipt().Location
		if _, described := p.Environments[where]; !described {
			if p.Environments[where], err = c.Host.Describe(ctx, c.Plan.Environment(job, where)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Waivers lists the waivers of the judged contracts.
func (c *Case) Waivers(keyring trust.Keyring) []gate.Waiver {
	var waivers []gate.Waiver
	for _, contract := range c.Contracts() {
		for _, w := range contract.Waivers {
			waivers = append(waivers, gate.Waiver{Waiver: w, Change: contract.Change, Signed: keyring.Honours(w), Spent: c.edits.isSpent(w)})
		}
	}
	return waivers
}

func (c *Case) locateLogs(states []gate.ProviderState) {
	for i, state := range states {
		if state.Receipt == nil || !state.Status.Blocks() {
			continue
		}
		if log, kept := state.Receipt.Log(); kept {
			states[i].Log = c.ArtifactFile(log)
		}
	}
}

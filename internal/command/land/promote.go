package land

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"testing/fstest"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/host/service"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/work/plan"
)

// promotion is the standing contract with a packet's claims added. It only
// adds, which the ratchet always allows.
type promotion struct {
	// evidence and execution are the files' new contents.
	evidence, execution []byte
	ids                 []contracts.ClaimID
	notes               contracts.Findings
}

// promote works out the promotion of the change that a case names, and writes nothing.
func promote(c *check.Case) (p promotion, err error) {
	from := named(c).Contract
	disk := os.DirFS(c.Project.Repo.WorkTree)
	files := fstest.MapFS{}
	for _, name := range contracts.StandingFiles() {
		if data, err := fs.ReadFile(disk, name); err == nil {
			files[name] = &fstest.MapFile{Data: data}
		} else if !errors.Is(err, fs.ErrNotExist) {
			return p, err
		}
	}
	p.evidence, _ = files.ReadFile(contracts.EvidenceFile)
	p.execution, _ = files.ReadFile(contracts.ExecutionFile)
	if err := p.addClaims(from); err != nil || len(p.ids) == 0 {
		return p, err
	}
	if err := p.checkServed(c.Plan, from); err != nil {
		return p, err
	}
	wiring, err := p.wiring(c.Plan, from)
	if err != nil {
		return p, err
	}
	if len(wiring.Providers) > 0 {
		p.execution, err = contracts.AddWiring(p.execution, wiring)
		if err != nil {
			return p, err
		}
	}
	files[contracts.EvidenceFile] = &fstest.MapFile{Data: p.evidence}
	files[contracts.ExecutionFile] = &fstest.MapFile{Data: p.execution}
	if _, findings := contracts.Load(files, ".", "", nil); findings.Has(contracts.Error) {
		return p, cannotKeep(findings.At(contracts.Error)[0].Message, "mend that in the packet")
	}
	return p, nil
}

func cannotKeep(why, next string) error {
	return problem.Errorf("the claims cannot be kept: %s", why).
		WithNext("%s, or archive without --keep-claims", next)
}

// addClaims leaves out review and acceptance, which a standing claim would ask of every later change.
func (p *promotion) addClaims(from *contracts.Contract) (err error) {
	for _, claim := range from.Claims {
		if slices.ContainsFunc(claim.Capabilities, plan.IsAboutPatch) {
			message := fmt.Sprintf("claim %q: review and acceptance speak of one change, and are not kept", claim.ID)
			p.notes = append(p.notes, notice("not-kept", message, ""))
			claim.Capabilities = slices.DeleteFunc(slices.Clone(claim.Capabilities), plan.IsAboutPatch)
			if len(claim.Capabilities) == 0 {
				continue
			}
		}
		if standing, taken := from.Root.Claim(claim.ID); taken {
			if same(standing, claim) {
				continue
			}
			why := fmt.Sprintf("another standing claim has the id %q", claim.ID)
			return cannotKeep(why, "give the packet's claim another id")
		}
		p.evidence, err = contracts.AddClaim(p.evidence, claim)
		if err != nil {
			return err
		}
		p.ids = append(p.ids, claim.ID)
	}
	if len(from.Invariants) > 0 {
		const message = "the packet's invariants are not kept, since they would reword every standing claim"
		p.notes = append(p.notes, notice("not-kept", message, ""))
	}
	return nil
}

// checkServed refuses a claim that only a waiver let through with no provider: kept, it could never pass.
func (p *promotion) checkServed(planned *plan.Plan, from *contracts.Contract) error {
	for _, claim := range planned.Claims {
		if claim.Change != from.Change || !slices.Contains(p.ids, claim.ID) {
			continue
		}
		if i := slices.IndexFunc(claim.Needs, func(n plan.Need) bool { return n.Job == nil }); i >= 0 {
			why := fmt.Sprintf("claim %q needs %s, which no provider offers, and a waiver is not kept",
				claim.ID, claim.Needs[i].Capability)
			return cannotKeep(why, "wire it, take it out of the claim")
		}
	}
	return nil
}

// wiring gathers the packet's own providers that the kept claims need, with their services.
func (p *promotion) wiring(planned *plan.Plan, from *contracts.Contract) (w contracts.Wiring, err error) {
	root := from.Root
	names := map[string]string{}
	for _, job := range p.needed(planned, from) {
		provider := *job.Provider
		provider.DependsOn = slices.Clone(provider.DependsOn)
		for i, name := range provider.DependsOn {
			provider.DependsOn[i] = cmp.Or(names[name], name)
		}
		if !same(plan.Setup(&provider), root.Setup) && !provider.Command.IsZero() {
			if len(root.Providers) > 0 || !root.Setup.IsZero() {
				return w, cannotKeep("the packet's setup is not that of the standing contract", "make the two the same")
			}
			w.Setup = from.Setup
		}
		for _, s := range service.Of(&provider) {
			if standing := root.Services[s.Name]; standing == nil {
				w.Services = append(w.Services, s)
			} else if !same(standing, s) {
				why := fmt.Sprintf("another standing service has the name %q", s.Name)
				return w, cannotKeep(why, "give the packet's service another name")
			}
		}
		if standing := root.Provider(provider.Name); standing != nil && same(standing, &provider) {
			continue
		}
		for root.Provider(provider.Name) != nil || provider.Name != job.Provider.Name && from.Provider(provider.Name) != nil {
			provider.Name = from.Change + "-" + provider.Name
		}
		names[job.Provider.Name] = provider.Name
		// Without a list of claims, it would have to show every standing claim of its capability.
		provider.Claims = nil
		for _, claim := range job.Served.Claims {
			provider.Claims = append(provider.Claims, claim.ID)
		}
		w.Providers = append(w.Providers, &provider)
	}
	return w, nil
}

// needed lists the jobs of the packet's own providers behind the kept claims, dependencies first.
func (p *promotion) needed(planned *plan.Plan, from *contracts.Contract) (jobs []*plan.Job) {
	wanted := map[*plan.Job]bool{}
	for _, job := range slices.Backward(planned.Jobs) {
		serves := !plan.IsAboutPatch(job.Provider.Capability) &&
			slices.ContainsFunc(job.Served.Claims, func(c contracts.Claim) bool { return slices.Contains(p.ids, c.ID) })
		if job.Provider.Contract == from && (serves || wanted[job]) {
			jobs = append(jobs, job)
			for _, dependency := range job.DependsOn {
				wanted[dependency] = true
			}
		}
	}
	slices.Reverse(jobs)
	return jobs
}

func same[T any](a, b T) bool { return bytes.Equal(receipt.Encode(a), receipt.Encode(b)) }

// Package attest records what people and CI systems state: reviews,
// acceptances, outside results, waivers and trusted keys. None of these can
// replace a command that has to be run.
package attest

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/target"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
)

// Recorded is a receipt that has been stored.
type Recorded struct {
	ID       receipt.ID          `json:"receipt"`
	Provider string              `json:"provider"`
	Status   providers.Status    `json:"status"`
	Claims   []contracts.ClaimID `json:"claims"`
	// Next is set where others need the receipt.
	Next string `json:"next,omitempty"`
}

// Record stores a person's statement for an external provider.
func Record(ctx context.Context, c *check.Case, provider string, s Statement, signer *trust.Signer) (Recorded, error) {
	job, err := c.Job(provider)
	if err != nil {
		return Recorded{}, err
	}
	p := job.Provider
	switch {
	case p.Adapter != contracts.ExternalAdapter:
		return Recorded{}, problem.Errorf("provider %q is run by this tool, and takes nobody's word", p.Name).
			WithNext("%s", gate.Invocation("prove", c.Scope.Change))
	case p.CI != nil:
		return Recorded{}, problem.Errorf("provider %q takes only what %s has signed", p.Name, p.CI.Issuer).
			WithNext("%s", gate.Invocation("evidence", "verify-ci", c.Scope.Change, p.Name, "ENVELOPE"))
	}
	if err := s.check(p); err != nil {
		return Recorded{}, err
	}
	r := &receipt.Receipt{Attestation: s.attestation(), InputMode: s.InputMode}
	r.Verdict = reported(p, s.Status, s.Observed)
	if s.Discovered > 0 {
		r.Verdict.Tests = &providers.Counts{Passed: s.Discovered}
	}
	if p.Capability == contracts.Review && s.Status == providers.Pass {
		if err := checkReview(c, s, r.Attestation, signer); err != nil {
			return Recorded{}, err
		}
	}
	return signAndStore(ctx, c, job, r, s.Claims, s.files(), signer)
}

func reported(p *contracts.Provider, status providers.Status, observed string) providers.Verdict {
	if status != providers.Pass {
		return providers.Uniform(p, providers.Blocked(status, cmp.Or(observed, "recorded as "+string(status)), ""))
	}
	result := providers.Result{Status: status, Strength: contracts.Strong, Basis: contracts.Reported, Reason: observed}
	return providers.Uniform(p, result)
}

func checkReview(c *check.Case, s Statement, review *receipt.Attestation, signer *trust.Signer) error {
	authors, err := c.Project.History(c.Subject).Authors()
	if err != nil {
		return err
	}
	holder, _ := trust.NewKeyring(c.Policy, signer).Trusts(signer, contracts.RoleReview)
	if who, own := gate.SelfReview(review, holder, authors); own {
		return problem.Refusef("%s is an author of this change, and cannot review it", who).
			WithNext("have someone else record the review")
	}
	if len(s.ScopePaths) == 0 {
		return nil
	}
	changed, err := c.Plan.Changed()
	if unseen := slices.DeleteFunc(changed, tree.NewPatterns(s.ScopePaths...).Match); len(unseen) > 0 {
		return problem.Refusef("the review's --scope-path leaves out %s", gate.Few(unseen, 5)).
			WithNext("review the whole change")
	}
	return err
}

// signAndStore binds a receipt to the job's content and to the claims in only, or else to all that
// the job serves. The files are kept with it.
func signAndStore(
	ctx context.Context, c *check.Case, job *plan.Job, r *receipt.Receipt, only, files []string, signer *trust.Signer,
) (Recorded, error) {
	keyring, _, err := c.Project.Keyring(c.Policy)
	if err != nil {
		return Recorded{}, err
	}
	if err := mustTrust(keyring, signer, trust.RoleFor(job.Provider)); err != nil {
		return Recorded{}, err
	}
	r.Content = job.Content
	r.Tree = job.Inputs.ID().String()
	r.Adapter = job.Provider.Adapter
	r.Execution = receipt.Manual
	if job.Provider.Capability == contracts.Review {
		r.Documents, err = c.Plan.Documents()
		if err != nil {
			return Recorded{}, err
		}
	}
	r.StartedAt = time.Now().UTC().Truncate(time.Second)
	r.Claims, err = covered(c, job, only)
	if err != nil {
		return Recorded{}, err
	}
	release, err := c.Project.Store.Acquire(ctx, nil, store.Writing)
	if err != nil {
		return Recorded{}, err
	}
	defer release()
	records, err := c.Project.Records.Find(job.Key)
	if err != nil {
		return Recorded{}, err
	}
	evidence := keyring.Examine(job.Provider, job.Key, records)
	r.Clears = evidence.NotPassed()
	if replayed(r, evidence) {
		return Recorded{}, problem.Refusef("this CI result was taken before, and another has come since").
			WithNext("run CI again")
	}
	for _, name := range files {
		artifact, err := c.Project.Store.KeepFile(filepath.Base(name), name)
		if err != nil {
			return Recorded{}, err
		}
		r.Artifacts = append(r.Artifacts, artifact)
	}
	envelope, err := signer.Seal(receipt.Statement{Receipt: r})
	if err != nil {
		return Recorded{}, err
	}
	recorded := Recorded{Provider: job.Label(), Status: r.Verdict.Overall().Status}
	for _, claim := range r.Claims {
		recorded.Claims = append(recorded.Claims, claim.ID)
	}
	if len(c.Policy.Trust) > 0 && target.DefaultRemote(c.Project.Repo) != "" {
		recorded.Next = gate.Invocation("evidence", "push")
	}
	_ = c.Project.Trees.Keep(job.Inputs, c.Subject.Head) // Without it, a stale receipt only names no file.
	recorded.ID, err = c.Project.Store.Put(job.Key, envelope, r.AllPassed())
	if err == nil {
		pointer := store.Pointer{Key: job.Key, ID: recorded.ID, Branch: target.CurrentBranch(c.Project.Repo)}
		c.Project.Store.Remember(job.Content.Label(), pointer, 0)
	}
	return recorded, err
}

func mustTrust(keyring trust.Keyring, signer *trust.Signer, role contracts.Role) error {
	if _, trusted := keyring.Trusts(signer, role); trusted {
		return nil
	}
	const cause = "the target's policy.trust does not list this key for %s, so what it signs would not count"
	add := gate.Invocation("evidence", "trust", "--add", "--for", string(role))
	return problem.Refusef(cause, role).WithNext("sign with a listed key (--sign-with), or land its entry first: %s", add)
}

// covered lists the claims that a statement is about: the standing ones and
// the named change's, as far as they need this very evidence.
func covered(c *check.Case, job *plan.Job, only []string) ([]receipt.Claim, error) {
	var claims []receipt.Claim
	var known []string
	needsJob := func(n plan.Need) bool { return n.Job != nil && n.Job.Key == job.Key }
	for _, claim := range c.Plan.Claims {
		inScope := claim.Change == "" || claim.Change == cmp.Or(c.Scope.Change, job.Provider.Contract.Change)
		if !inScope || !slices.ContainsFunc(claim.Needs, needsJob) {
			continue
		}
		known = append(known, string(claim.ID))
		if len(only) == 0 || slices.Contains(only, string(claim.ID)) {
			claims = append(claims, receipt.Claim{ID: claim.ID, Digest: claim.Digest})
		}
	}
	for _, id := range only {
		if !slices.Contains(known, id) {
			return nil, check.Unknown("claim that this provider serves, named", id, known)
		}
	}
	if len(claims) == 0 && len(job.Served.Claims) > 0 {
		return nil, problem.Errorf("no standing claim needs provider %q", job.Provider.Name).
			WithNext("name the change before it: %s", job.Served.Change)
	}
	return claims, nil
}

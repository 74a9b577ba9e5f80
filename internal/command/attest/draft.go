package attest

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/problem"
	"claude-foundation/providers"
)

// draft makes the new waivers, signed if the policy asks for that.
func (e Excuse) draft(c *check.Case, now time.Time) ([]gate.Waiver, error) {
	if !stated(e.Reason) {
		return nil, errors.New("a waiver needs its --reason")
	}
	expires, err := lastDay(e.Expires, now)
	if err != nil {
		return nil, err
	}
	waivers, err := e.subjects(c)
	if err != nil {
		return nil, err
	}
	by, signer, err := waiverAuthor(c, e.SignWith)
	for i := 0; i < len(waivers) && err == nil; i++ {
		w := &waivers[i].Waiver
		w.Reason = strings.TrimSpace(e.Reason)
		w.Reference = strings.TrimSpace(e.Reference)
		w.By = by
		w.Expires = expires
		if signer != nil {
			*w, err = signer.SignWaiver(*w)
		}
	}
	return waivers, err
}

// waiverAuthor is who waives, and the key to sign with if the policy lists keys.
func waiverAuthor(c *check.Case, signWith string) (string, *trust.Signer, error) {
	keyring := trust.NewKeyring(c.Policy, nil)
	if !keyring.Listed() {
		user := check.User(c.Project.Repo)
		if user == "" {
			return "", nil, problem.Errorf("a waiver says who gave it, and git does not know you").
				WithNext("git config user.email ADDRESS")
		}
		return user, nil, nil
	}
	signer, err := trust.Choose(signWith)
	if err != nil {
		return "", nil, err
	}
	holder, _ := keyring.Trusts(signer, contracts.RoleWaivers)
	return holder, signer, mustTrust(keyring, signer, contracts.RoleWaivers)
}

func lastDay(expires string, now time.Time) (string, error) {
	if digits, inDays := strings.CutSuffix(expires, "d"); inDays {
		if days, err := strconv.Atoi(digits); err == nil {
			expires = now.UTC().AddDate(0, 0, days).Format(time.DateOnly)
		}
	}
	if gate.Expired(contracts.Waiver{Expires: expires}, now) {
		return "", problem.Errorf("--expires %q is no day to come", expires).
			WithNext("give YYYY-MM-DD, or a number of days such as 14d")
	}
	return expires, nil
}

// subjects makes a waiver for each thing that the excuse names, with its digest.
func (e Excuse) subjects(c *check.Case) ([]gate.Waiver, error) {
	switch {
	case e.Capability != "":
		return e.capabilities(c)
	case e.Test != "":
		for _, job := range c.Plan.Jobs {
			if providers.Requires(job.Provider, e.Test) {
				return nil, problem.Refusef("provider %q requires %s for a claim, so it cannot be set aside",
					job.Provider.Name, e.Test).WithNext("mend the test, or waive that claim's capability")
			}
		}
		waiver := contracts.Waiver{Test: e.Test, Digest: gate.TestDigest(e.Test)}
		return []gate.Waiver{{Waiver: waiver, Change: c.Scope.Change}}, nil
	}
	var waivers []gate.Waiver
	for _, id := range e.Findings {
		before := len(waivers)
		for _, f := range c.Findings {
			if f.Digest != "" && namesFinding(id, f.Code, f.Digest) {
				w := contracts.Waiver{Finding: f.Code, Digest: f.Digest, Base: receipt.Digest(c.Subject.Base).Short()}
				if !slices.ContainsFunc(waivers[before:], func(other gate.Waiver) bool { return other.Digest == w.Digest }) {
					waivers = append(waivers, gate.Waiver{Waiver: w, Change: f.Change})
				}
			}
		}
		if len(waivers) == before {
			return nil, problem.Errorf("no finding %q blocks the work tree", id).
				WithNext("%s shows those that do", gate.Invocation("land", "check"))
		}
	}
	return waivers, nil
}

func (e Excuse) capabilities(c *check.Case) ([]gate.Waiver, error) {
	var waivers []gate.Waiver
	for _, claim := range c.Plan.Claims {
		if !e.namesClaim(claim.ID, claim.Change, c.Scope.Change) ||
			!slices.Contains(c.Policy.Needs(claim.Claim), e.Capability) {
			continue
		}
		if why := gate.Unwaivable(c.Policy, claim.Impact, e.Capability); why != "" {
			return nil, problem.Refusef("claim %q: %s", claim.ID, why)
		}
		digest := gate.CapabilityDigest(claim.Digest, e.Capability)
		waiver := contracts.Waiver{Claim: claim.ID, Capability: e.Capability, Digest: digest}
		waivers = append(waivers, gate.Waiver{Waiver: waiver, Change: claim.Change})
	}
	if len(waivers) == 0 {
		owner := cmp.Or(c.Scope.Change, "the standing contract")
		return nil, problem.Errorf("no such claim of %s needs %q", owner, e.Capability).
			WithNext("%s lists the claims and what they need", gate.Invocation("land", "check", c.Scope.Change))
	}
	return waivers, nil
}

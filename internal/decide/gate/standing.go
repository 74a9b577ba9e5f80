package gate

import (
	"cmp"
	"fmt"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/host/environment"
	"claude-foundation/providers"
)

// file is one provider's evidence, sorted once for all the claims that ask about it.
type file struct {
	*Provider
	facts *Facts
	// fitting are the receipts from an environment that counts here.
	fitting []entry
	// drift is the least difference between this environment and any other receipt's.
	drift []receipt.Change
	// general is its standing for those that depend on it, once one has asked.
	general *Assessment
}

type entry struct {
	trust.Verified
	claims map[receipt.Digest]contracts.ClaimID
	clears map[receipt.ID]bool
}

func (f *Facts) open(p *Provider) *file {
	opened := &file{Provider: p, facts: f}
	for _, v := range p.Evidence.Verified {
		if drift := opened.driftFrom(v.Receipt()); len(drift) > 0 {
			if opened.drift == nil || len(drift) < len(opened.drift) {
				opened.drift = drift
			}
			continue
		}
		e := entry{v, map[receipt.Digest]contracts.ClaimID{}, map[receipt.ID]bool{}}
		for _, claim := range v.Receipt().Claims {
			e.claims[claim.Digest] = claim.ID
		}
		for _, id := range v.Receipt().Clears {
			e.clears[id] = true
		}
		opened.fitting = append(opened.fitting, e)
	}
	// A receipt names all that came before it, so the one that names most is the latest.
	slices.SortStableFunc(opened.fitting, func(a, b entry) int { return cmp.Compare(len(b.clears), len(a.clears)) })
	return opened
}

// ComparesEnvironments reports whether a provider's receipts must match this machine.
func ComparesEnvironments(p *contracts.Provider, mode Mode) bool {
	return !p.Command.IsZero() && p.RunsOn == nil && !mode.AnyEnvironment
}

func (f *file) driftFrom(r *receipt.Receipt) []receipt.Change {
	recorded := r.Environment
	if on := f.Definition.RunsOn; on != nil && r.Execution == receipt.Harness && !on.Fits(recorded.OS, recorded.Arch) {
		return []receipt.Change{{What: "platform", Name: recorded.OS, Text: "it ran on " + recorded.OS + "/" + recorded.Arch}}
	}
	if !ComparesEnvironments(f.Definition, f.facts.Mode) {
		return nil
	}
	var drift []receipt.Change
	for _, d := range environment.Diff(recorded, f.Environments[r.Location]) {
		if !d.Absent && !d.Pinned || !f.facts.Mode.BareEnvironment {
			drift = append(drift, receipt.Change{What: d.Kind, Name: d.Name, Text: d.String()})
		}
	}
	return drift
}

// question reads from a receipt the one result that a row is about.
type question func(*receipt.Receipt) providers.Result

// standing answers a question for a claim, or with a nil claim for the provider as such.
func (f *file) standing(claim *Claim, ask question) Assessment {
	if f.Obstacle.Reason != "" {
		return Assessment{Result: providers.Blocked(providers.Inconclusive, f.Obstacle.Reason, f.Obstacle.Next), settled: true}
	}
	var passes, doubts, errors []Assessment
	var witnesses []entry
	for _, e := range f.fitting {
		s := Assessment{Result: ask(e.Receipt()), ReceiptID: e.ID(), Receipt: e.Receipt(), Signer: e.Signer()}
		switch s.Status {
		case providers.Pass:
			passes, witnesses = append(passes, s), append(witnesses, e)
		case providers.Error:
			errors = append(errors, s)
		default:
			doubts = append(doubts, s)
		}
	}
	for _, r := range f.Evidence.Rejected {
		if r.Damaged {
			doubts = append(doubts, rejection(r))
		}
	}

	var best Assessment
	for i, pass := range passes {
		if slices.ContainsFunc(doubts, func(doubt Assessment) bool { return !f.overrules(witnesses[i], doubt) }) {
			continue
		}
		if pass = f.qualify(pass, witnesses[i], claim); best.Status == "" || better(pass, best) {
			best = pass
		}
	}
	if best.Status != "" && !best.Status.Blocks() {
		return best
	}

	// Nothing counts. Show the worst result that no pass has come after; an error replaces none.
	for _, results := range [][]Assessment{doubts, errors} {
		open := slices.DeleteFunc(slices.Clone(results), func(s Assessment) bool {
			return slices.ContainsFunc(witnesses, func(pass entry) bool { return f.overrules(pass, s) })
		})
		if len(open) > 0 {
			return f.againstWorktree(worst(open), witnesses)
		}
	}
	switch {
	case best.Status != "":
		return best
	case len(doubts) > 0:
		return worst(doubts)
	}
	return f.absence()
}

// againstWorktree advises on a failure in a clean checkout, of content that did better in the work tree.
func (f *file) againstWorktree(s Assessment, passes []entry) Assessment {
	if s.Status != providers.Fail || s.Receipt.Location != receipt.Checkout || !slices.ContainsFunc(passes, func(pass entry) bool {
		return pass.Receipt().Location == receipt.Worktree && !ranAlike(pass.Receipt().Verdict, s.Receipt.Verdict)
	}) {
		return s
	}
	const hint = "the same files pass in the work tree: if it needs an ignored one, make that in setup, list it in localInputs or, if it holds no secret, commit it"
	if s.Next == "" {
		s.Next = hint + "; then " + f.facts.Prove()
	} else {
		s.Next += "; " + hint
	}
	return s
}

// ranAlike is true if a failed run had the tests of a passing one, and nothing
// went wrong in it. Then it was held to another floor, and lacked no file.
func ranAlike(passed, failed providers.Verdict) bool {
	return len(failed.Failures) == 0 && passed.Tests != nil && failed.Tests != nil && *passed.Tests == *failed.Tests
}

// overrules reports whether a pass came after another result, and may replace it.
func (f *file) overrules(pass entry, earlier Assessment) bool {
	// Ignored files can make a work tree pass where its commit is known to fail.
	unequal := f.facts.Commit != "" && pass.Receipt().Location == receipt.Worktree &&
		earlier.Status == providers.Fail && earlier.Receipt.Location == receipt.Checkout
	return pass.clears[earlier.ReceiptID] && !unequal
}

// qualify holds a pass against everything but its content and environment.
func (f *file) qualify(pass Assessment, e entry, claim *Claim) Assessment {
	r := e.Receipt()
	stale := func(what, name, text string) Assessment {
		pass.Result, pass.Changes = providers.Blocked(providers.Stale, text, ""), []receipt.Change{{What: what, Name: name, Text: text}}
		return pass
	}
	if claim != nil && e.claims[claim.Digest] == "" {
		return stale("claim", string(claim.ID), fmt.Sprintf("claim %s is new or reworded", claim.ID))
	}
	if f.facts.Mode.Clean && r.Location == receipt.Worktree {
		return stale("location", string(r.Location), "it ran in the work tree, and only a clean checkout counts here")
	}
	if limit := f.Definition.MaxAge; limit > 0 && f.facts.Now.Sub(r.StartedAt) > limit {
		return stale("age", "maxAge", "it dates from "+r.StartedAt.Format(TimeLayout)+", and is past its maxAge")
	}
	if f.Definition.Capability == contracts.Review {
		if who, own := SelfReview(r.Attestation, e.Signer(), f.facts.Authors); own {
			pass.Result = providers.Blocked(providers.Inconclusive, who+" is an author of this change, and cannot review it", "")
			return pass
		}
		if claim != nil && claim.Change != "" && !slices.Contains(r.Claims, receipt.Claim{ID: claim.ID, Digest: claim.Digest, Wiring: claim.Wiring}) {
			return stale("wiring", string(claim.ID), fmt.Sprintf("the packet's providers for claim %s changed", claim.ID))
		}
	}
	if r.Execution == receipt.Manual && f.Definition.CI == nil && e.Signer() == "" && contracts.Partial.Below(pass.Strength) {
		pass.Strength = contracts.Partial // The user's own word, which no policy vouches for.
	}
	return pass
}

// absence explains a provider that has no receipt to go by.
func (f *file) absence() Assessment {
	switch {
	case len(f.drift) > 0:
		return staleFor(f.drift)
	case len(f.Evidence.Rejected) > 0:
		return rejection(f.Evidence.Rejected[0])
	case len(f.Since) > 0:
		return staleFor(f.Since)
	case f.Definition.Adapter == contracts.ExternalAdapter && len(f.facts.Policy.Trust) > 0 && !f.facts.Mode.AnyEnvironment:
		const reason = "nothing is recorded here for this content; `evidence fetch` brings in what others have shared"
		return Assessment{Result: providers.Blocked(providers.Missing, reason, "")}
	case f.Definition.Adapter == contracts.ExternalAdapter:
		return Assessment{Result: providers.Blocked(providers.Missing, "nothing is recorded yet", "")}
	}
	return Assessment{Result: providers.Blocked(providers.Missing, "it has not run on this content", "")}
}

const (
	changesInReason = 3
	changesListed   = 50
)

func staleFor(changes []receipt.Change) Assessment {
	texts := make([]string, len(changes))
	for i, change := range changes {
		texts[i] = change.Text
	}
	return Assessment{
		Result:  providers.Blocked(providers.Stale, Few(texts, changesInReason), ""),
		Changes: changes[:min(len(changes), changesListed)],
	}
}

func rejection(r trust.Rejected) Assessment {
	s := Assessment{Result: providers.Blocked(providers.Missing, "receipt "+r.ID.Short()+" "+r.Why, ""), ReceiptID: r.ID}
	if !r.Damaged {
		s.Next = "have its key added with `claude-foundation evidence trust --add`, or get the evidence from a trusted one"
	}
	return s
}

func better(a, b Assessment) bool {
	if a.Status.Blocks() != b.Status.Blocks() {
		return b.Status.Blocks()
	}
	return b.Strength.Below(a.Strength)
}

// worst is the first of the worst assessments.
func worst(assessments []Assessment) Assessment {
	found := assessments[0]
	for _, s := range assessments[1:] {
		if s.Status.Worse(found.Status) {
			found = s
		}
	}
	return found
}

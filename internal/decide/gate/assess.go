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

// evidence is one provider's receipts, sorted once for all the claims that ask about it.
type evidence struct {
	*Provider
	facts *Facts
	// fitting are the receipts from an environment that counts here, latest first.
	fitting []entry
	// drift is the least difference between this environment and any other receipt's.
	drift   []receipt.Difference
	damaged []trust.Rejected
	// unlisted is the user's own runs, where they do not count. It is nil if there are none.
	unlisted *evidence
	// asDependency is its assessment for those that depend on it, once one has asked.
	asDependency *Assessment
}

type entry struct {
	trust.Verified
	// claims are those that a statement was given for.
	claims map[receipt.Digest]bool
	clears map[receipt.ID]bool
}

func (f *Facts) sortEvidence(p *Provider) *evidence {
	// Where this user's runs do not count, the machine that matters is another one.
	mode := f.Mode
	mode.AnyEnvironment = mode.AnyEnvironment || f.ownRunsDoNotCount()
	e := f.sortReceipts(p, p.Evidence.Verified, mode)
	for _, r := range p.Evidence.Rejected {
		if r.Damaged {
			e.damaged = append(e.damaged, r)
		}
	}
	if len(p.Evidence.Unlisted) > 0 {
		e.unlisted = f.sortReceipts(p, p.Evidence.Unlisted, f.Mode)
	}
	return e
}

func (f *Facts) sortReceipts(p *Provider, all []trust.Verified, mode Mode) *evidence {
	sorted := &evidence{Provider: p, facts: f}
	for _, v := range all {
		if drift := p.driftFrom(v.Receipt(), mode); len(drift) > 0 {
			if sorted.drift == nil || len(drift) < len(sorted.drift) {
				sorted.drift = drift
			}
			continue
		}
		e := entry{v, map[receipt.Digest]bool{}, map[receipt.ID]bool{}}
		for _, claim := range v.Receipt().Claims {
			e.claims[claim.Digest] = true
		}
		for _, id := range v.Receipt().Clears {
			e.clears[id] = true
		}
		sorted.fitting = append(sorted.fitting, e)
	}
	// A record names all that came before it, so the one that names most is the latest.
	slices.SortStableFunc(sorted.fitting, func(a, b entry) int { return cmp.Compare(len(b.clears), len(a.clears)) })
	return sorted
}

// ComparesEnvironments reports whether a provider's receipts must match this machine.
func ComparesEnvironments(p *contracts.Provider, mode Mode) bool {
	return !p.Command.IsZero() && p.RunsOn == nil && !mode.AnyEnvironment
}

func (p *Provider) driftFrom(r *receipt.Receipt, mode Mode) []receipt.Difference {
	recorded := r.Environment
	if on := p.Definition.RunsOn; on != nil && r.Execution == receipt.Harness && !on.Fits(recorded.OS, recorded.Arch) {
		text := "it ran on " + recorded.OS + "/" + recorded.Arch
		return []receipt.Difference{{What: "platform", Name: recorded.OS, Text: text}}
	}
	if !ComparesEnvironments(p.Definition, mode) {
		return nil
	}
	var drift []receipt.Difference
	for _, d := range environment.Diff(recorded, p.Environment) {
		if !d.Absent && !d.Pinned || !mode.BareEnvironment {
			drift = append(drift, receipt.Difference{What: d.Kind, Name: d.Name, Text: d.String()})
		}
	}
	return drift
}

// question reads from a receipt the one result that a row is about.
type question func(*receipt.Receipt) providers.Result

// assess answers a question for a claim, or with a nil claim for the provider as such.
func (e *evidence) assess(claim *Claim, ask question) Assessment {
	if e.Obstacle.Reason != "" {
		return Assessment{Result: providers.Blocked(providers.Inconclusive, e.Obstacle.Reason, e.Obstacle.Next), final: true}
	}
	if found, exists := e.latest(claim, ask); exists {
		return found
	}
	if e.unlisted != nil {
		if own, exists := e.unlisted.latest(claim, ask); exists {
			return awaitingListedRun(own)
		}
	}
	return e.absence()
}

// awaitingListedRun is the assessment of the user's own run, where only others' count. A failure stands.
func awaitingListedRun(own Assessment) Assessment {
	if own.Status == providers.Pass {
		const reason = "it passed here, and awaits a run by a key that policy.trust lists, such as CI's"
		own.Result = providers.Blocked(providers.Missing, reason, "")
		own.PassedHere = true
		own.final = true
	}
	return own
}

// latest chooses among the receipts. It reports false if there is none to go by.
func (e *evidence) latest(claim *Claim, ask question) (Assessment, bool) {
	var passes []entry
	var doubts, errors []Assessment
	for _, fitting := range e.fitting {
		switch a := fitting.assess(ask); a.Status {
		case providers.Pass:
			passes = append(passes, fitting)
		case providers.Error:
			errors = append(errors, a)
		default:
			doubts = append(doubts, a)
		}
	}
	for _, r := range e.damaged {
		doubts = append(doubts, rejection(r))
	}
	var best Assessment
	for _, pass := range passes {
		if slices.ContainsFunc(doubts, func(doubt Assessment) bool { return !pass.clears[doubt.ReceiptID] }) {
			continue
		}
		if a := e.qualify(pass.assess(ask), pass, claim); best.Status == "" || better(a, best) {
			best = a
		}
	}
	if best.Status != "" && !best.Status.Blocks() {
		return best, true
	}
	// Nothing counts. Show the worst result that no pass has come after; an error replaces none.
	// A run that passed until the criteria rose still clears the failures before it.
	for _, fitting := range e.fitting {
		if fitting.Receipt().Final {
			passes = append(passes, fitting)
		}
	}
	for _, results := range [][]Assessment{doubts, errors} {
		open := slices.DeleteFunc(slices.Clone(results), func(a Assessment) bool {
			return slices.ContainsFunc(passes, func(pass entry) bool { return pass.clears[a.ReceiptID] })
		})
		if len(open) > 0 {
			found := worst(open)
			found.final = !slices.ContainsFunc(open, func(a Assessment) bool { return !a.final })
			return found, true
		}
	}
	switch {
	case best.Status != "":
		return best, true
	case len(doubts) > 0:
		return worst(doubts), true
	}
	return Assessment{}, false
}

func (e entry) assess(ask question) Assessment {
	r := e.Receipt()
	a := Assessment{Result: ask(r), ReceiptID: e.ID(), Receipt: r, Signer: e.Signer()}
	a.final = r.Final && a.Status.Blocks()
	return a
}

// qualify checks what a pass needs besides content and environment: its claim, its age and, of a review, who saw what.
func (e *evidence) qualify(pass Assessment, of entry, claim *Claim) Assessment {
	r := of.Receipt()
	stale := func(changes ...receipt.Difference) Assessment {
		outdated := staleFor(changes)
		pass.Result, pass.Changes = outdated.Result, outdated.Changes
		return pass
	}
	if claim != nil && of.Run() == nil && !of.claims[claim.Digest] {
		text := fmt.Sprintf("claim %s is new or reworded", claim.ID)
		return stale(receipt.Difference{What: "claim", Name: string(claim.ID), Text: text})
	}
	if limit := e.Definition.MaxAge; limit > 0 && e.facts.Now.Sub(r.StartedAt) > limit {
		text := "it dates from " + r.StartedAt.Format(TimeLayout) + ", and is past its maxAge"
		return stale(receipt.Difference{What: "age", Name: "maxAge", Text: text})
	}
	if e.Definition.Capability == contracts.Review {
		if who, own := SelfReview(r.Attestation, of.Signer(), e.facts.Authors); own {
			pass.Result = providers.Blocked(providers.Inconclusive, who+" is an author of this change, and cannot review it", "")
			return pass
		}
		if unseen := e.facts.unreviewed(r, claim); len(unseen) > 0 {
			return stale(unseen...)
		}
	}
	isByUnlistedKey := r.Execution == receipt.Manual && e.Definition.CI == nil && of.Signer() == ""
	if isByUnlistedKey && contracts.Partial.Below(pass.Strength) {
		pass.Strength = contracts.Partial // It is only the user's own statement.
	}
	return pass
}

// absence explains a provider that has no receipt to go by.
func (e *evidence) absence() Assessment {
	isStated := e.Definition.Adapter == contracts.ExternalAdapter
	switch {
	case e.unlisted != nil && len(e.unlisted.drift) > 0:
		return staleFor(e.unlisted.drift)
	case len(e.drift) > 0:
		return staleFor(e.drift)
	case len(e.Evidence.Rejected) > 0:
		return rejection(e.Evidence.Rejected[0])
	case len(e.Since) > 0:
		return staleFor(e.Since)
	case isStated && len(e.facts.Policy.Trust) > 0 && !e.facts.Mode.AnyEnvironment:
		const reason = "nothing is recorded here for this content; `evidence fetch` brings in what others have shared"
		return Assessment{Result: providers.Blocked(providers.Missing, reason, "")}
	case isStated:
		return Assessment{Result: providers.Blocked(providers.Missing, "nothing is recorded yet", "")}
	}
	return Assessment{Result: providers.Blocked(providers.Missing, "it has not run on this content", "")}
}

const (
	changesInReason = 3
	changesListed   = 50
)

func staleFor(changes []receipt.Difference) Assessment {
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
		s.Next = "get the evidence from a listed key, such as CI's, or have its key added with " +
			"`claude-foundation evidence trust --add`"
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

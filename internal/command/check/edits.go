package check

import (
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/decide/ratchet"
	"claude-foundation/internal/evidence/trust"
)

// editsSearched is how many of the latest edits to evidence.yaml are searched for waivers that have landed.
const editsSearched = "100"

// edits is what the ratchet makes of the standing contracts, against the base's.
type edits struct {
	// findings has one for each of floors as well.
	findings contracts.Findings
	floors   []ratchet.Floor
	// landed are the waivers that the base has, or once had.
	landed []contracts.Waiver
}

func (c *Case) editsSinceBase() (e edits, err error) {
	was := standingIn(c.base, c.Subject.Tree, c.Root)
	if was == nil || was == c.Root {
		return e, nil
	}
	e = edits{findings: ratchet.Compare(was, c.Root), floors: ratchet.FirstFloors(was, c.Root)}
	for _, floor := range e.floors {
		e.findings = append(e.findings, floor.Finding)
	}
	// The search walks the history, so it waits until there is a waiver to doubt.
	if slices.ContainsFunc(c.Root.Waivers, e.concerns) {
		e.landed, err = c.formerWaivers()
	}
	e.landed = append(e.landed, was.Waivers...)
	return e, err
}

func (e edits) concerns(w contracts.Waiver) bool {
	return slices.ContainsFunc(e.findings, func(f contracts.Finding) bool { return f.Digest == w.Digest })
}

// isSpent reports whether a waiver has landed with an edit to the contracts.
// It was given for that once, and must not undo a later tightening.
func (e edits) isSpent(w contracts.Waiver) bool {
	return w.Finding == gate.CodeWeakened && slices.ContainsFunc(e.landed, func(old contracts.Waiver) bool {
		old.Place = w.Place
		return old == w
	})
}

// formerWaivers are those in the base's history. A revert or a forced push brings back one that was removed.
func (c *Case) formerWaivers() (waivers []contracts.Waiver, err error) {
	commits, err := c.Repo.Ask("rev-list", "--max-count="+editsSearched, c.Subject.Base, "--", contracts.EvidenceFile)
	if err != nil {
		return nil, err
	}
	for commit := range strings.FieldsSeq(commits) {
		t, err := c.treeOf(commit)
		if err != nil {
			return nil, err
		}
		waivers = append(waivers, standingIn(t, c.Subject.Tree, c.Root).Waivers...)
	}
	return waivers, nil
}

// weighedFindings are the case's findings, once each first minimum has been
// held against the size of its suite, now and when it last passed.
func (c *Case) weighedFindings(keyring trust.Keyring) (contracts.Findings, error) {
	findings := c.Findings
	for _, floor := range c.edits.floors {
		size := c.LastPassing(floor.Provider.Name)
		if job := c.Plan.Job(floor.Provider); job != nil {
			evidence, err := c.Evidence(job, keyring)
			if err != nil {
				return nil, err
			}
			for _, verified := range evidence.Verified {
				if tests := verified.Receipt().Verdict.Tests; tests != nil {
					size = max(size, tests.Passed+tests.Failed+tests.Skipped)
				}
			}
		}
		findings = floor.Weigh(findings, size)
	}
	return findings, nil
}

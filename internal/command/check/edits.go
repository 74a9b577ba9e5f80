package check

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/decide/ratchet"
	"claude-foundation/internal/repo/packet"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/plan"
)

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
	e.landed = was.Waivers
	return e, nil
}

// findLandedWaivers searches the base's history for the waivers that would excuse an edit
// now. The search is slow, so it waits until a judged contract has such a waiver.
func (c *Case) findLandedWaivers() error {
	// Waivers that were given on the same commit share a search.
	digestsByCommit := map[string][]string{}
	for _, contract := range c.Contracts() {
		for _, w := range contract.Waivers {
			if c.edits.concerns(w) && !c.edits.isSpent(w) {
				digestsByCommit[w.Base] = append(digestsByCommit[w.Base], regexp.QuoteMeta(w.Digest))
			}
		}
	}
	for givenOn, digests := range digestsByCommit {
		span, err := c.historySince(givenOn)
		if err != nil {
			return err
		}
		standing, err := c.formerWaivers(span)
		if err != nil {
			return err
		}
		inPackets, err := c.packetWaivers(span, digests)
		if err != nil {
			return err
		}
		c.edits.landed = slices.Concat(c.edits.landed, standing, inPackets)
	}
	return nil
}

// packetWaivers are those of the base's packets: of the judged ones, and of any that ever had one of these digests.
func (c *Case) packetWaivers(span, digests []string) (waivers []contracts.Waiver, err error) {
	add := func(t *tree.Tree, dir string) {
		contract, _ := contracts.Load(t, dir, path.Base(dir), c.Root)
		waivers = append(waivers, contract.Waivers...)
	}
	for _, p := range c.Packets {
		add(c.base, p.Dir)
		add(c.base, path.Join(packet.Folder, p.ID))
	}
	search := []string{
		"log", "--first-parent", "--root", "--no-renames", "--no-show-signature", "--text",
		"-G" + strings.Join(digests, "|"), "--format=%x01%H", "--name-only", "-z",
	}
	edits, err := c.Repo.Ask(slices.Concat(search, span, []string{"--", packet.Folder + "/*/" + contracts.EvidenceFile})...)
	if err != nil {
		return nil, err
	}
	for _, edit := range strings.Split(edits, "\x01")[1:] {
		fields := strings.FieldsFunc(edit, func(r rune) bool { return r == 0 || r == '\n' })
		t, err := c.treeOf(fields[0])
		if err != nil {
			return nil, err
		}
		for _, file := range fields[1:] {
			add(t, path.Dir(file))
		}
	}
	return waivers, nil
}

func (e edits) concerns(w contracts.Waiver) bool {
	return slices.ContainsFunc(e.findings, func(f contracts.Finding) bool { return f.Digest == w.Digest })
}

// isSpent reports whether a waiver has landed with an edit to the contracts.
// It was given for that once, and must not undo a later tightening.
func (e edits) isSpent(w contracts.Waiver) bool {
	return w.Finding == gate.CodeWeakened && slices.ContainsFunc(e.landed, w.Equal)
}

// formerWaivers are those in a span of the base's history. A revert or a forced push brings back one that was removed.
func (c *Case) formerWaivers(span []string) (waivers []contracts.Waiver, err error) {
	commits, err := c.Repo.Ask(slices.Concat([]string{"rev-list"}, span, []string{"--", contracts.EvidenceFile})...)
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

// weighFloors holds each first minimum against the size of its suite, now and on the base.
func weighFloors(findings contracts.Findings, floors []ratchet.Floor, p *plan.Plan, evidence Evidence) contracts.Findings {
	for _, floor := range floors {
		size := 0
		if found := evidence.Of[p.Job(floor.Provider)]; found != nil {
			size = found.BasePassing
			for _, v := range found.Verified {
				if tests := v.Receipt().Verdict.Tests; tests != nil {
					size = max(size, tests.Passed+tests.Failed+tests.Skipped)
				}
			}
		}
		findings = floor.Weigh(findings, size)
	}
	return findings
}

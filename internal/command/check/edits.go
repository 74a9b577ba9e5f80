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
)

// edits is what the ratchet makes of the standing contracts, against the base's.
type edits struct {
	findings contracts.Findings
	// baseWaivers are those of the base's standing contract.
	baseWaivers []contracts.Waiver
	// firstMinimums are the providers that state a minimum, where the base's stated none.
	firstMinimums []*contracts.Provider
}

func editsSinceBase(s Subject, root *contracts.Contract) edits {
	was := standingIn(s.BaseTree, s.Tree, root)
	if was == nil || was == root {
		return edits{}
	}
	e := edits{findings: ratchet.Compare(was, root), baseWaivers: was.Waivers}
	for _, p := range root.Providers {
		if before := was.Provider(p.Name); before != nil && before.Minimum == 0 && p.Minimum > 0 {
			e.firstMinimums = append(e.firstMinimums, p)
		}
	}
	return e
}

// landedWaivers lists waivers that the base has, or once had. The search of its history is
// slow, so it is made only for the waivers that would excuse an edit now.
func (h History) landedWaivers(
	e edits, root *contracts.Contract, packets []*packet.Packet,
) ([]contracts.Waiver, error) {
	// Waivers that were given on the same commit share a search.
	digestsByCommit := map[string][]string{}
	for _, contract := range append(contractsOf(packets), root) {
		for _, w := range contract.Waivers {
			if e.concerns(w) && !isSpent(w, e.baseWaivers) {
				digestsByCommit[w.Base] = append(digestsByCommit[w.Base], regexp.QuoteMeta(w.Digest))
			}
		}
	}
	landed := e.baseWaivers
	for givenOn, digests := range digestsByCommit {
		span, err := h.since(givenOn)
		if err != nil {
			return nil, err
		}
		standing, err := h.formerWaivers(span, root)
		if err != nil {
			return nil, err
		}
		inPackets, err := h.packetWaivers(span, digests, root, packets)
		if err != nil {
			return nil, err
		}
		landed = slices.Concat(landed, standing, inPackets)
	}
	return landed, nil
}

// packetWaivers are those of the base's packets: of the judged ones, and of any that ever had one of these digests.
func (h History) packetWaivers(
	span, digests []string, root *contracts.Contract, packets []*packet.Packet,
) (waivers []contracts.Waiver, err error) {
	add := func(t *tree.Tree, dir string) {
		contract, _ := contracts.Load(t, dir, path.Base(dir), root)
		waivers = append(waivers, contract.Waivers...)
	}
	for _, p := range packets {
		add(h.subject.BaseTree, p.Dir)
		add(h.subject.BaseTree, path.Join(packet.Folder, p.ID))
	}
	search := []string{
		"log", "--first-parent", "--root", "--no-renames", "--no-show-signature", "--text",
		"-G" + strings.Join(digests, "|"), "--format=%x01%H", "--name-only", "-z",
	}
	files := []string{"--", packet.Folder + "/*/" + contracts.EvidenceFile}
	edits, err := h.repo.Ask(slices.Concat(search, span, files)...)
	if err != nil {
		return nil, err
	}
	for _, edit := range strings.Split(edits, "\x01")[1:] {
		fields := strings.FieldsFunc(edit, func(r rune) bool { return r == 0 || r == '\n' })
		t, err := treeOf(h.trees, fields[0])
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
// It was given for that one edit, and must not undo a later tightening.
func isSpent(w contracts.Waiver, landed []contracts.Waiver) bool {
	return w.Finding == gate.CodeWeakened && slices.ContainsFunc(landed, w.Equal)
}

// formerWaivers are those in a span of the base's history. A revert or a forced push brings back one that was removed.
func (h History) formerWaivers(span []string, root *contracts.Contract) (waivers []contracts.Waiver, err error) {
	commits, err := h.repo.Ask(slices.Concat([]string{"rev-list"}, span, []string{"--", contracts.EvidenceFile})...)
	if err != nil {
		return nil, err
	}
	for commit := range strings.FieldsSeq(commits) {
		t, err := treeOf(h.trees, commit)
		if err != nil {
			return nil, err
		}
		waivers = append(waivers, standingIn(t, h.subject.Tree, root).Waivers...)
	}
	return waivers, nil
}

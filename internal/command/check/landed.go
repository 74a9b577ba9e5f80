package check

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/packet"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/plan"
)

// landed lists the judged packets that are finished, and that the target has
// among its active ones. They may have been archived since, but not edited.
func (h History) landed(packets []*packet.Packet, policy contracts.Policy) (found []*contracts.Contract) {
	for _, p := range packets {
		if h.hasLanded(p, policy) {
			found = append(found, p.Contract)
		}
	}
	return found
}

// hasLanded reports whether a packet is finished, and as the target has it.
func (h History) hasLanded(p *packet.Packet, policy contracts.Policy) bool {
	switch {
	case len(p.Open()) > 0:
		return false
	case h.subject.BaseTree != nil:
		return holds(h.subject.BaseTree, h.subject.Tree, p)
	}
	return h.cameByMerge(p, policy)
}

// holds reports whether a tree has the packet among its active ones, as the subject has it.
func holds(t, subject *tree.Tree, p *packet.Packet) bool {
	was := contentsOf(t, path.Join(packet.Folder, p.ID))
	return len(was) > 0 && maps.Equal(was, contentsOf(subject, p.Dir))
}

// cameByMerge is for work on a target with no remote, and so with no base. There, only the
// reflog tells a packet that has landed from one that was committed straight to the target.
func (h History) cameByMerge(p *packet.Packet, policy contracts.Policy) bool {
	needsPerson := slices.ContainsFunc(p.Contract.Claims, func(claim contracts.Claim) bool {
		return slices.ContainsFunc(policy.Needs(claim), plan.IsAboutPatch)
	})
	if h.subject.Target == "" || h.subject.Tip == "" || !needsPerson {
		return false
	}
	// Without a reflog nothing counts as landed, which only asks for a review.
	log, _ := h.repo.Ask("log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs",
		git.Branches+h.subject.Target, "--")
	arrival := ""
	for entry := range strings.Lines(log) {
		commit, action, _ := strings.Cut(entry, " ")
		t, err := treeOf(h.trees, commit)
		if err != nil || !holds(t, h.subject.Tree, p) {
			break
		}
		arrival = action
	}
	return strings.HasPrefix(arrival, "claude-foundation land") || strings.HasPrefix(arrival, "merge ")
}

// contentsOf identifies what a packet's folder holds, apart from the page that archiving adds. It is nil if unreadable.
func contentsOf(t *tree.Tree, dir string) map[string]tree.ID {
	entries, err := fs.ReadDir(t, dir)
	if err != nil {
		return nil
	}
	contents := map[string]tree.ID{}
	for _, entry := range entries {
		resolved, err := t.Resolve(path.Join(dir, entry.Name()))
		if err != nil {
			return nil
		}
		contents[entry.Name()] = resolved.ID
	}
	delete(contents, packet.RecordFile)
	return contents
}

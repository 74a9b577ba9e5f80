package check

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/repo/packet"
	"claude-foundation/internal/work/plan"
)

// FindPacket finds a change by id: the active one, else the latest archived.
func FindPacket(files fs.FS, id string) (packet.Ref, error) {
	var known []string
	for _, list := range []func(fs.FS) ([]packet.Ref, error){packet.Active, packet.Archived} {
		refs, err := list(files)
		if err != nil {
			return packet.Ref{}, err
		}
		for _, ref := range slices.Backward(refs) {
			if ref.ID == id || ref.Dir == strings.TrimSuffix(id, "/") {
				return ref, nil
			}
			known = append(known, ref.ID)
		}
	}
	return packet.Ref{}, Unknown("change", id, known)
}

// selection is the packets of one question: those that are judged, and those that are not.
type selection struct {
	// named is the id of the change that the question names, if any.
	named  string
	judged []*packet.Packet
	// mistakes are those of the judged packets.
	mistakes contracts.Findings
	// unjudged are in force and sound, and left out because another change was named.
	unjudged  []*packet.Packet
	notJudged []gate.NotJudged
}

// loaded is a packet with its mistakes.
type loaded struct {
	*packet.Packet
	mistakes contracts.Findings
}

func loadPacket(files fs.FS, ref packet.Ref, root *contracts.Contract) loaded {
	p, mistakes := packet.Load(files, ref, root)
	followMove(p)
	return loaded{p, mistakes}
}

func (s *selection) judge(p loaded) {
	s.judged = append(s.judged, p.Packet)
	s.mistakes = append(s.mistakes, p.mistakes...)
}

// selectPackets loads the packets in force, and decides which are judged.
func selectPackets(s Subject, root *contracts.Contract, refs []packet.Ref, named string) (chosen selection, err error) {
	var asked packet.Ref
	if named != "" {
		asked, err = FindPacket(s.Tree, named)
		if err != nil {
			return chosen, err
		}
		chosen.named = asked.ID
		refs = append(slices.DeleteFunc(refs, func(ref packet.Ref) bool { return ref == asked }), asked)
	}
	var packets []loaded
	for _, ref := range refs {
		packets = append(packets, loadPacket(s.Tree, ref, root))
	}
	excused, err := excusesProposals(s, packets)
	if err != nil {
		return chosen, err
	}
	for _, p := range packets {
		proposal := p.Proposal() && excused
		if p.Ref == asked || named == "" && !proposal {
			chosen.judge(p)
			continue
		}
		chosen.notJudged = append(chosen.notJudged, gate.NotJudged{Change: p.ID, Proposal: proposal})
		if !p.mistakes.Has(contracts.Error) && !proposal {
			chosen.unjudged = append(chosen.unjudged, p.Packet)
		}
	}
	return chosen, nil
}

// inForce is the packets that a subject is judged by, and the findings on commits that name an unknown one.
type inForce struct {
	refs     []packet.Ref
	findings contracts.Findings
}

// findInForce lists the packets that differ from the base or that a commit
// names; with no base, the active ones.
func findInForce(h History) (inForce, error) {
	subject, base := h.subject.Tree, h.subject.BaseTree
	refs, err := packet.Active(subject)
	if err != nil || base == nil {
		return inForce{refs: refs}, err
	}
	if differs(subject, base, packet.ArchiveFolder) {
		archived, err := packet.Archived(subject)
		if err != nil {
			return inForce{}, err
		}
		refs = append(refs, archived...)
	}
	refs = slices.DeleteFunc(refs, func(ref packet.Ref) bool {
		// A link that leads nowhere stays, to be reported.
		_, err := subject.Stat(ref.Dir)
		return err == nil && !differs(subject, base, ref.Dir)
	})

	var findings contracts.Findings
	trailers, err := h.trailers()
	for _, id := range trailers {
		ref, unknown := FindPacket(subject, id)
		if unknown != nil {
			findings = append(findings, unknownTrailer(id))
		} else if !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	return inForce{refs, findings}, err
}

func unknownTrailer(id string) contracts.Finding {
	digest := receipt.Sum("trailer", id)[:32]
	return contracts.Finding{
		Level: contracts.Error, Code: "unknown-change", Digest: string(digest),
		Message: fmt.Sprintf("a commit's Change: trailer names %q, and there is no such packet", id),
		Next:    "reword the commit, or run " + gate.WaiveFinding(digest),
	}
}

// excusesProposals reports whether proposals may land unjudged: when another
// packet accounts for the work, or the work touches only documents.
func excusesProposals(s Subject, packets []loaded) (bool, error) {
	if len(packets) == 0 || slices.ContainsFunc(packets, func(p loaded) bool { return !p.Proposal() }) {
		return true, nil
	}
	now, err := plan.Workspace(s.Tree)
	if err != nil {
		return false, err
	}
	if s.BaseTree == nil {
		files, err := now.ReadDir(".")
		return len(files) == 0, err
	}
	before, err := plan.Workspace(s.BaseTree)
	return err == nil && before.ID() == now.ID(), err
}

// followMove lets an archived packet's providers and services find the files that moved with it.
func followMove(p *packet.Packet) {
	if !p.Archived {
		return
	}
	moved := strings.NewReplacer(packet.Folder+"/"+p.ID+"/", p.Dir+"/").Replace
	follow := func(command *contracts.Command, paths ...string) {
		command.Shell = moved(command.Shell)
		for _, words := range [][]string{command.Argv, paths} {
			for i := range words {
				words[i] = moved(words[i])
			}
		}
	}
	follow(&p.Contract.Setup)
	for _, provider := range p.Contract.Providers {
		follow(&provider.Command, provider.Inputs...)
		provider.Dir = strings.TrimSuffix(moved(provider.Dir+"/"), "/")
	}
	for _, service := range p.Contract.Services {
		follow(&service.Command)
		service.StaticRoot = strings.TrimSuffix(moved(service.StaticRoot+"/"), "/")
	}
}

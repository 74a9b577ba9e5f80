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

// selectPackets loads the packets in force, and sorts out which are judged. It
// returns the mistakes in those.
func (c *Case) selectPackets(refs []packet.Ref, named string) (_ contracts.Findings, err error) {
	var asked packet.Ref
	if named != "" {
		if asked, err = FindPacket(c.Subject.Tree, named); err != nil {
			return nil, err
		}
		c.Scope.Change = asked.ID
		refs = append(slices.DeleteFunc(refs, func(ref packet.Ref) bool { return ref == asked }), asked)
	}
	packets, findings := make([]*packet.Packet, len(refs)), make([]contracts.Findings, len(refs))
	for i, ref := range refs {
		packets[i], findings[i] = packet.Load(c.Subject.Tree, ref, c.Root)
		followMove(packets[i])
	}
	excused, err := c.excusesProposals(packets)
	if err != nil {
		return nil, err
	}
	var mistakes contracts.Findings
	for i, p := range packets {
		proposal := p.Proposal() && excused
		if p.Ref == asked || named == "" && !proposal {
			c.Packets, mistakes = append(c.Packets, p), append(mistakes, findings[i]...)
			continue
		}
		c.Scope.NotJudged = append(c.Scope.NotJudged, gate.NotJudged{Change: p.ID, Proposal: proposal})
		if !findings[i].Has(contracts.Error) && !proposal {
			c.unjudged = append(c.unjudged, p)
		}
	}
	c.onlyProposes = len(c.Packets) == 0 && len(packets) > 0
	return mistakes, nil
}

// refsInForce lists the packets that differ from the base or that a commit
// names; with no base, the active ones.
func (c *Case) refsInForce() ([]packet.Ref, error) {
	subject := c.Subject.Tree
	refs, err := packet.Active(subject)
	if err != nil || c.base == nil {
		return refs, err
	}
	if differs(subject, c.base, packet.ArchiveFolder) {
		archived, err := packet.Archived(subject)
		if err != nil {
			return nil, err
		}
		refs = append(refs, archived...)
	}
	refs = slices.DeleteFunc(refs, func(ref packet.Ref) bool {
		// A link that leads nowhere stays, to be reported.
		_, err := subject.Stat(ref.Dir)
		return err == nil && !differs(subject, c.base, ref.Dir)
	})

	trailers, err := c.Trailers(c.Subject)
	for _, id := range trailers {
		ref, unknown := FindPacket(subject, id)
		if unknown != nil {
			c.Findings = append(c.Findings, unknownTrailer(id))
		} else if !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	return refs, err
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
func (c *Case) excusesProposals(packets []*packet.Packet) (bool, error) {
	if len(packets) == 0 || slices.ContainsFunc(packets, func(p *packet.Packet) bool { return !p.Proposal() }) {
		return true, nil
	}
	now, err := plan.Workspace(c.Subject.Tree)
	if err != nil {
		return false, err
	}
	before := c.Trees.Empty()
	if c.base != nil {
		before, err = plan.Workspace(c.base)
	}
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

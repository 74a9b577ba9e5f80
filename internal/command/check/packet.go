package check

import (
	"context"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/audit"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/packet"
)

// ErrNoContract is for a command that has nothing to read.
var ErrNoContract = problem.Errorf("this repository has no %s and no change packet", contracts.EvidenceFile).
	WithNext("claude-foundation init")

// Packet reads one change of a subject, in force or not.
func Packet(s Subject, id string) (*packet.Packet, error) {
	ref, err := FindPacket(s.Tree, id)
	if err != nil {
		return nil, err
	}
	root, mistakes := contracts.Load(s.Tree, ".", "", nil)
	p, more := packet.Load(s.Tree, ref, root)
	return p, invalid(append(mistakes, more...))
}

// Audit traces one change or, if none is named, the standing claims.
func (p *Project) Audit(ctx context.Context, s Subject, change string) (audit.Report, error) {
	if change != "" {
		loaded, err := Packet(s, change)
		if err != nil {
			return audit.Report{}, err
		}
		policy, err := targetPolicy(p.Trees, s, loaded.Contract.Root)
		report := audit.Packet(loaded, policy)
		// The chain is worth showing even where the gate cannot judge, and the gate's own commands say why.
		if c, err := p.Examine(s, Question{Change: change, Alone: true}); err == nil && len(c.newWork) > 0 {
			decision, _ := c.Decide(ctx, gate.Mode{})
			report.LinkTests(decision)
		}
		return report, err
	}
	root, mistakes := contracts.Load(s.Tree, ".", "", nil)
	if err := invalid(mistakes); err != nil {
		return audit.Report{}, err
	}
	if !root.Exists {
		return audit.Report{}, problem.Errorf("there are no standing claims to audit").
			WithNext("name a change; claude-foundation changes lists them")
	}
	policy, err := targetPolicy(p.Trees, s, root)
	return audit.Standing(root, policy), err
}

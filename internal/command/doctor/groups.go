package doctor

import (
	"errors"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/repo/packet"
)

// inGroups examines each packet as if it were alone with the standing claims. To
// plan those only once, it takes the packets together, and halves a group only
// where one of them could affect another. Each packet goes to one of the callbacks, in order.
func inGroups(
	r *check.Reading,
	refs []packet.Ref,
	valid func(*check.Case) error,
	invalid func(packet.Ref, contracts.Findings),
) error {
	standing, standingErr := r.ExamineAll(nil)
	var visit func(refs []packet.Ref) error
	visit = func(refs []packet.Ref) error {
		c, err := r.ExamineAll(refs)
		mistakes, isInvalid := errors.AsType[*check.InvalidError](err)
		switch {
		case err != nil && !isInvalid:
			return err
		case isInvalid && len(refs) == 1:
			invalid(refs[0], mistakes.Findings)
			return nil
		case len(refs) == 1 || err == nil && standingErr == nil && independent(c, standing):
			return valid(c)
		}
		if err := visit(refs[:len(refs)/2]); err != nil {
			return err
		}
		return visit(refs[len(refs)/2:])
	}
	if len(refs) == 0 {
		return nil
	}
	return visit(refs)
}

// independent is false if a packet takes files out of the workspace, as its
// providers' output, or has a waiver that is not tied to a claim of its own.
func independent(c, standing *check.Case) bool {
	return c.Plan.Tree.ID() == standing.Plan.Tree.ID() && !slices.ContainsFunc(c.Packets, func(p *packet.Packet) bool {
		return slices.ContainsFunc(p.Contract.Waivers, func(w contracts.Waiver) bool { return w.Capability == "" })
	})
}

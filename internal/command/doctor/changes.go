package doctor

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/repo/packet"
)

// Change is an active packet, with its progress and how it stands at the gate.
type Change struct {
	ID        string `json:"id"`
	State     State  `json:"state"`
	Tasks     int    `json:"tasks"`
	TasksDone int    `json:"tasksDone"`
	Claims    int    `json:"claims"`
	Proven    int    `json:"proven"`
	Next      string `json:"next"`
}

// State is a change's stage.
type State string

// The states.
const (
	Invalid  State = "invalid"
	Proposal State = "proposal"
	Blocked  State = "blocked"
	// Building is proven as far as it goes, with tasks still open.
	Building State = "building"
	Ready    State = "ready"
	// Landed is finished, and as the target has it.
	Landed State = "landed"
)

// Changes lists the active packets.
func Changes(ctx context.Context, p *check.Project, s check.Subject) ([]Change, error) {
	refs, err := packet.Active(s.Tree)
	if err != nil || len(refs) == 0 {
		return []Change{}, err
	}
	reading, err := p.Read(s)
	if err != nil {
		return nil, err
	}
	leftOut, err := leftOutBy(reading)
	if err != nil {
		return nil, err
	}
	var changes []Change
	err = inGroups(reading, refs, func(c *check.Case) error {
		decision, err := c.Decide(ctx, gate.Mode{})
		parts := byChange(decision)
		for _, own := range c.Packets {
			change := describe(own, leftOut(own), decision.Scope, parts[""], parts[own.ID])
			// OpenSpec would refuse to archive it.
			if (change.State == Ready || change.State == Landed) && packet.Validate(s.Tree, own).Has(contracts.Error) {
				change.Next = gate.Invocation("change", "validate", own.ID)
			}
			changes = append(changes, change)
		}
		return err
	}, func(ref packet.Ref, _ contracts.Findings) {
		changes = append(changes, Change{ID: ref.ID, State: Invalid, Next: gate.Invocation("change", "validate", ref.ID)})
	})
	return changes, err
}

// leftOutBy tells which packets the gate does not judge unless they are named.
func leftOutBy(r *check.Reading) (func(*packet.Packet) bool, error) {
	c, err := r.Examine(check.Question{})
	if _, invalid := errors.AsType[*check.InvalidError](err); invalid {
		return (*packet.Packet).Proposal, nil // The gate judges nothing until that is mended.
	} else if err != nil {
		return nil, err
	}
	judged := map[packet.Ref]bool{}
	for _, p := range c.Packets {
		judged[p.Ref] = true
	}
	return func(p *packet.Packet) bool { return !judged[p.Ref] }, nil
}

// part is what a decision says of one change, or of the standing contracts.
type part struct {
	claims, proven int
	// faulted is true if a finding blocks, and lacking if evidence does.
	faulted, lacking bool
	// next is the step that the first such evidence asks for.
	next string
	// mend is the command that mends a finding, if one does.
	mend string
}

func byChange(d gate.Decision) map[string]part {
	parts := map[string]part{}
	for _, claim := range d.Claims {
		p := parts[claim.Change]
		p.claims++
		if !claim.Status.Blocks() {
			p.proven++
		}
		if i := slices.IndexFunc(claim.Evidence, gate.Row.Blocks); i >= 0 && !p.lacking {
			p.lacking, p.next = true, claim.Evidence[i].Next
		}
		parts[claim.Change] = p
	}
	for _, f := range d.Findings.At(contracts.Error) {
		p := parts[f.Change]
		p.faulted = true
		if p.mend == "" && strings.HasPrefix(f.Next, gate.Invocation()) {
			p.mend = f.Next
		}
		parts[f.Change] = p
	}
	return parts
}

func describe(p *packet.Packet, leftOut bool, group gate.Scope, standing, own part) Change {
	open := p.Open()
	change := Change{
		ID:        p.ID,
		Tasks:     len(p.Tasks),
		TasksDone: len(p.Tasks) - len(open),
		Claims:    len(p.Contract.Claims),
		Proven:    own.proven,
	}
	explain := gate.Invocation("land", "check", p.ID)
	archive := gate.Invocation("land", "archive", p.ID)
	alone := group
	alone.Change = p.ID
	gather := strings.Replace(cmp.Or(standing.next, own.next, explain), group.Prove(), alone.Prove(), 1)
	lacking := standing.lacking || own.lacking
	switch {
	case leftOut && len(p.Tasks) == 0 && !p.Contract.Exists:
		change.State, change.Next = Proposal, "list the work in "+path.Join(p.Dir, packet.TasksFile)
	case leftOut && p.Proposal():
		change.State, change.Next = Proposal, "start on "+p.Tasks[0].Place.String()
	case own.faulted:
		change.State, change.Next = Blocked, cmp.Or(own.mend, explain)
	case standing.faulted || standing.claims+own.claims == 0:
		change.State, change.Next = Blocked, explain
	case leftOut && len(open) == 0 && lacking:
		change.State, change.Next = Landed, gather
	case leftOut && len(open) == 0:
		change.State, change.Next = Landed, archive
	case lacking:
		change.State, change.Next = Blocked, gather
	case len(open) > 0:
		change.State, change.Next = Building, "go on with "+open[0].Place.String()
	default:
		change.State, change.Next = Ready, archive
	}
	return change
}

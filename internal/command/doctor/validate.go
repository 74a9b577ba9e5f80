package doctor

import (
	"errors"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/repo/packet"
)

// Validate lists the mistakes and doubtful keys in the standing contracts and
// in one change or, if none is named, in every active one.
func Validate(p *check.Project, s check.Subject, change string) (contracts.Findings, error) {
	root, findings := contracts.Load(s.Tree, ".", "", nil)
	refs, err := packet.Active(s.Tree)
	if change != "" {
		refs = make([]packet.Ref, 1)
		refs[0], err = check.FindPacket(s.Tree, change)
	}
	if err != nil {
		return nil, err
	}
	if !root.Exists && len(refs) == 0 && len(findings) == 0 {
		return nil, check.ErrNoContract
	}
	for _, ref := range refs {
		loaded, more := packet.Load(s.Tree, ref, root)
		findings = append(append(findings, more...), packet.Validate(s.Tree, loaded)...)
	}
	reading, err := p.Read(s)
	if err != nil {
		return nil, err
	}
	// Planning finds what only the tree can show, such as an input that matches nothing.
	// This question covers what the packets in force do to each other.
	_, err = reading.Examine(check.Question{Change: change})
	if invalid, is := errors.AsType[*check.InvalidError](err); is {
		findings = append(findings, invalid.Findings...)
		err = nil
	}
	if err == nil && change == "" {
		skipValid := func(*check.Case) error { return nil }
		err = inGroups(reading, refs, skipValid, func(_ packet.Ref, mistakes contracts.Findings) {
			findings = append(findings, mistakes...)
		})
	}
	return withoutRepeats(findings), err
}

// withoutRepeats keeps one of the findings that say the same about the same place.
func withoutRepeats(findings contracts.Findings) contracts.Findings {
	seen, kept := map[string]bool{}, contracts.Findings{}
	for _, f := range findings {
		if text := f.Place.String() + f.Message; !seen[text] {
			seen[text] = true
			kept = append(kept, f)
		}
	}
	return kept
}

package cell

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"claude-foundation/contracts"
)

// ruling is what the two gates together allow one kind of claim about one dimension.
type ruling struct {
	dimension contracts.Dimension
	kind      contracts.EffectKind
	allowed   bool
	strength  contracts.Strength
	basis     contracts.Basis
	// why names the gate that decided, for people.
	why string
	// requirement is the same in the words of Assay's report, where it has any.
	requirement string
}

const fullCoverage = "completeness=full with no blind spots"

// rule applies the gates: health first, then coverage. The stricter one decides.
func (c Capture) rule(dimension contracts.Dimension, kind contracts.EffectKind) ruling {
	r := ruling{dimension: dimension, kind: kind, strength: contracts.Absent}
	verdict, health := c.healthGate()
	if verdict == Failed || verdict == NotApplicable {
		return r.block(health)
	}
	descriptor, found := c.Descriptors[dimension]
	switch {
	case !found:
		return r.block(fmt.Sprintf("coverage gate: the capture has no %s descriptor", dimension))
	case descriptor.Schema != DescriptorSchema:
		return r.block(fmt.Sprintf("coverage gate: the %s descriptor has schema %q", dimension, descriptor.Schema))
	case descriptor.Dimension != dimension:
		return r.block(fmt.Sprintf("coverage gate: the descriptor is for %q, not %s", descriptor.Dimension, dimension))
	}

	var doubts []string
	if verdict != Clean {
		doubts = append(doubts, health)
	}
	if kind != contracts.Positive && !descriptor.complete() {
		doubts = append(doubts, "coverage gate: "+descriptor.coverage())
	}
	doubt := strings.Join(doubts, "; ")

	switch {
	case kind == contracts.Positive && doubt == "":
		return r.allow(contracts.Strong, contracts.Measured, "the capture is clean")
	case kind == contracts.Positive:
		return r.allow(contracts.Partial, contracts.Measured, doubt)
	case kind != contracts.Exhaustive && kind != contracts.BoundedNegative:
		return r.block(fmt.Sprintf("%q is not a kind of effect", kind))
	case doubt == "":
		return r.allow(contracts.Strong, contracts.Derived, "the capture is clean, and coverage is full with no blind spots")
	case kind == contracts.Exhaustive:
		r = r.allow(contracts.Weak, contracts.Derived, doubt)
		if !descriptor.complete() {
			r.requirement = fmt.Sprintf("exhaustive %s set requires %s; %s", dimension, fullCoverage, descriptor.coverage())
		}
		return r
	}
	r = r.block(doubt)
	r.requirement = fmt.Sprintf("%s absence claim requires %s and clean capture; %s; capture_clean=%t",
		dimension, fullCoverage, descriptor.coverage(), verdict == Clean)
	return r
}

func (c Capture) healthGate() (Verdict, string) {
	verdict, cause := c.Health.Fidelity()
	why := fmt.Sprintf("health gate: the capture is %s: %s", verdict, cause)
	if notes := c.Health.Notes; len(notes) > 0 {
		why += " (" + listed(notes) + ")"
	}
	return verdict, why
}

func (r ruling) block(why string) ruling {
	r.why, r.requirement = why, why
	return r
}

func (r ruling) allow(strength contracts.Strength, basis contracts.Basis, why string) ruling {
	r.allowed = true
	r.strength, r.basis = strength, basis
	r.why, r.requirement = why, why
	return r
}

// listed names the first few of a capture's values.
func listed(values []string) string {
	const most = 5
	var shown []string
	for _, value := range values[:min(most, len(values))] {
		shown = append(shown, printable(value))
	}
	if len(values) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(values)-most)
	}
	return strings.Join(shown, ", ")
}

// printable quotes text that could otherwise steer a terminal.
func printable(text string) string {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

package cell

import (
	"fmt"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/sorted"
)

// Outcome is what a capture shows of an effect claim. Only Upheld is a pass.
type Outcome string

// The outcomes.
const (
	Undecided Outcome = "undecided"
	Violated  Outcome = "violated"
	Upheld    Outcome = "upheld"
)

// Judgement is the answer to one effect claim. Exactly one of Cell and Blocked
// is set, and the cell of a claim that is not upheld has the strength absent.
type Judgement struct {
	Outcome Outcome       `json:"outcome"`
	Cell    *Cell         `json:"cell,omitempty"`
	Blocked *BlockedClaim `json:"blocked,omitempty"`
	Reason  string        `json:"reason"`
}

// JudgeEffect judges a claim from a capture. An observed violation stands even
// where a gate refuses the claim. Relative patterns and paths start at root,
// which is absolute and, like the paths in a capture, free of symbolic links.
func JudgeEffect(c Capture, e contracts.Effect, root string) Judgement {
	r := c.rule(e.Dimension, e.Kind)
	outcome, reason := r.compare(c.Observed(e.Dimension), e, root)
	if !r.allowed {
		if outcome != Violated {
			outcome, reason = Undecided, r.why
		}
		return Judgement{Outcome: outcome, Blocked: new(r.blocked()), Reason: reason}
	}
	if outcome != Upheld {
		return Judgement{Outcome: outcome, Cell: new(r.unsupported(reason)), Reason: reason}
	}
	return Judgement{Outcome: Upheld, Cell: new(r.cell()), Reason: reason + "; " + r.why}
}

// compare holds the claim against the events, whatever the gates allow.
func (r ruling) compare(events []Event, e contracts.Effect, root string) (Outcome, string) {
	matched, err := compile(e.Dimension, e.Match, root)
	if err != nil {
		return Undecided, err.Error()
	}
	permitted, err := compile(e.Dimension, slices.Concat(e.Within, e.Except), root)
	if err != nil {
		return Undecided, err.Error()
	}
	if e.Kind == contracts.Positive {
		return findEach(events, e, matched)
	}

	var offending, doubtful []string
	relevant := false
	for _, event := range events {
		access := event.has(e.Access)
		relevant = relevant || access != no
		switch min(access, matched.selects(event), permitted.permits(event).not()) {
		case yes:
			offending = append(offending, event.Value)
		case maybe:
			doubtful = append(doubtful, event.Value)
		}
	}
	switch {
	case len(offending) > 0:
		return Violated, fmt.Sprintf("%s %s, which the claim rules out", verb(e), listed(sorted.Set(offending)))
	case len(doubtful) > 0:
		which := listed(sorted.Set(doubtful))
		return Undecided, fmt.Sprintf("the capture cannot tell whether %s breaks the claim: %s", which, unknowable(e))
	case !relevant && r.strength != contracts.Strong:
		return Undecided, r.nothingObserved()
	}
	return Upheld, "nothing that the claim rules out was observed"
}

// findEach upholds a positive when every pattern was observed; with none, anything will do.
func findEach(events []Event, e contracts.Effect, wanted patterns) (Outcome, string) {
	var found []string
	for i := range max(1, len(wanted)) {
		one, name := patterns(nil), "anything"
		if len(wanted) > 0 {
			one, name = wanted[i:i+1], printable(e.Match[i])
		}
		best, witness := no, ""
		for _, event := range events {
			if event.Failed || strings.HasPrefix(event.Value, ListenPrefix) {
				continue
			}
			if fit := min(event.has(e.Access), one.selects(event)); fit > best {
				best, witness = fit, event.Value
			}
		}
		switch best {
		case no:
			return Undecided, fmt.Sprintf("never observed: nothing shows that the run %s %s", verb(e), name)
		case maybe:
			return Undecided, fmt.Sprintf("the capture cannot tell whether the run %s %s: %s", verb(e), name, unknowable(e))
		}
		found = append(found, witness)
	}
	return Upheld, verb(e) + " " + listed(sorted.Set(found))
}

func (e Event) has(access contracts.Access) answer {
	if access != "" && e.Access == "" {
		return maybe
	}
	return answerOf(access == "" || access == e.Access)
}

func verb(e contracts.Effect) string {
	switch {
	case e.Dimension == contracts.Network:
		return "reached"
	case e.Dimension == contracts.Process:
		return "ran"
	case e.Access == contracts.Write:
		return "wrote"
	case e.Access == contracts.Read:
		return "read"
	}
	return "touched"
}

func unknowable(e contracts.Effect) string {
	if e.Dimension == contracts.Network {
		return "a host name cannot be compared with an address; write addresses or CIDR ranges"
	}
	return "it does not say whether the path was read or written"
}

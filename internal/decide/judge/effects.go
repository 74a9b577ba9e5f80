package judge

import (
	"claude-foundation/internal/effects/cell"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/providers"
)

// effectsOf checks each claim's effects against the run's capture.
func effectsOf(q Question, seen receipt.Seen) map[receipt.Digest][]receipt.Effect {
	if len(q.Effects) == 0 || seen.Capture == nil && seen.NoCapture == "" {
		return nil
	}
	judged := map[receipt.Digest][]receipt.Effect{}
	for claim, effects := range q.Effects {
		for _, effect := range effects {
			result := receipt.Effect{Result: providers.Blocked(providers.Inconclusive, seen.NoCapture, "")}
			if seen.Capture != nil {
				result = effectOf(cell.JudgeEffect(*seen.Capture, effect, seen.CaptureRoot), q.Provider.Observe)
			}
			judged[claim] = append(judged[claim], result)
		}
	}
	return judged
}

func effectOf(j cell.Judgement, observed bool) receipt.Effect {
	effect := receipt.Effect{
		Result: providers.Blocked(providers.Inconclusive, j.Reason, ""), Cell: j.Cell, Blocked: j.Blocked,
	}
	switch j.Outcome {
	case cell.Upheld:
		effect.Status, effect.Strength, effect.Basis = providers.Pass, j.Cell.Strength, j.Cell.Basis
	case cell.Violated:
		effect.Status = providers.Fail
	default:
		if j.Blocked != nil && observed {
			effect.Next = "prove it where that does not hinder the observer, " +
				"which needs Linux 5.11 and no other observer around it, or claim less"
		} else if j.Blocked != nil {
			effect.Next = "get a whole capture with no blind spot, as `observe: true` makes on Linux, or claim less"
		}
	}
	return effect
}

package providers

import (
	"cmp"
	"fmt"

	"claude-foundation/contracts"
)

// byScore is the rule for evaluations. The provider's threshold beats the script's own.
func (r *run) byScore() Result {
	const next = `end the output with {"protocol": "foundation-evaluation-v1", "score": 0.9}`
	scores := r.Report.Declared.Scores
	if len(scores) == 0 {
		if r.Provider.Threshold != nil || len(r.Report.Measures) > 0 {
			return r.lacking("the run gave no score", next)
		}
		return r.byExit("score", next)
	}
	var result Result
	for _, score := range scores {
		threshold := cmp.Or(r.Provider.Threshold, score.Threshold)
		if threshold == nil {
			return r.lacking("the score is held to no threshold", "set threshold")
		}
		facts := fmt.Sprintf("the score is %v, and the threshold is %v", score.Value, *threshold)
		if score.Value < *threshold {
			return Blocked(Fail, facts, "")
		}
		result = measured(contracts.Partial, "%s", facts)
	}
	if unsound, is := r.unsound(); is {
		return unsound
	}
	return result
}

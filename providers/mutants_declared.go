package providers

import (
	"fmt"
	"slices"

	"claude-foundation/contracts"
)

const (
	mutationV1 = "foundation-mutation-v1"
	mutationV2 = "foundation-mutation-v2"
)

func byMutationResults(words []string) Result {
	if len(words) == 0 {
		return Blocked(Fail, "the run declared no mutation result",
			"print FOUNDATION_MUTATION_RESULT=behavioral-kill when the mutant is caught")
	}
	result := measured(contracts.Partial, "the mutant was caught")
	for _, word := range words {
		switch word {
		case "behavioral-kill", "test-failure":
		case "crash", "timeout", "not-applied":
			result = Blocked(Error, "the mutation result is "+word, "")
		default:
			return Blocked(Fail, "the mutation result is "+label(word), "")
		}
	}
	return result
}

func (r *run) byRequiredMutants() Result {
	required := r.Provider.RequiredMutants
	if len(required) == 0 {
		return Blocked(Inconclusive, "no mutant is required", "list requiredMutants")
	}
	result := measured(contracts.Partial, "%s killed", Plural(len(required), "required mutant"))
	for _, id := range slices.Backward(required) {
		if why := r.notKilled(id); why != "" {
			r.verdict.addFailure(Failure{Name: id, Message: why})
			result = Blocked(Fail, label("the mutant "+id+" "+why), "")
		}
	}
	return result
}

// notKilled says what keeps a required mutant from counting, or nothing.
func (r *run) notKilled(id string) string {
	killer := r.Provider.MutantKillers[id]
	why := "is not in the report"
	for _, mutant := range r.Report.Declared.Mutants {
		switch {
		case mutant.ID != id:
			continue
		case !mutant.Applied:
			return "was not applied"
		case !mutant.Compiled:
			return "did not compile"
		case !mutant.Killed:
			return "was not killed"
		case killer == "" || mutant.KilledBy != killer:
			return fmt.Sprintf("was killed by %q, not by %q", mutant.KilledBy, killer)
		}
		if _, found := r.unsatisfied([]*requirement{r.tests.required.killers[killer]}); found {
			return fmt.Sprintf("was killed by %q, which is not reported as passing", killer)
		}
		why = ""
	}
	return why
}

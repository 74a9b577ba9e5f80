package trial

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"claude-foundation/internal/work/mutate/mutant"
	"claude-foundation/providers/runner"
)

func TestWhenASuiteRunsAgain(t *testing.T) {
	const killed, survived, uncovered = mutant.Killed, mutant.Survived, mutant.Uncovered
	for name, c := range map[string]struct {
		// was is the mutant as the suite's one test, which is named own, left it.
		was     mutant.Mutant
		reaches []int
		// build is the suite's now, and is the mutant.
		build  string
		is     mutant.Mutant
		want   mutant.Fate
		needed bool
	}{
		"its kill":           {was: mutant.Mutant{Fate: killed, Killer: "own"}, reaches: []int{0}, build: "1", want: killed},
		"a survivor":         {was: mutant.Mutant{Fate: survived}, reaches: []int{0}, build: "1", want: survived},
		"what it passes by":  {was: mutant.Mutant{Fate: uncovered}, build: "1"},
		"no valid program":   {was: mutant.Mutant{Fate: mutant.Invalid}, build: "1", want: mutant.Invalid},
		"another build":      {was: mutant.Mutant{Fate: killed, Killer: "own"}, reaches: []int{0}, build: "2", needed: true},
		"an unknown build":   {was: mutant.Mutant{Fate: killed, Killer: "own"}, reaches: []int{0}, needed: true},
		"another's old kill": {was: mutant.Mutant{Fate: killed, Killer: "other"}, reaches: []int{0}, build: "1", needed: true},
		"another mutant": {
			was: mutant.Mutant{Fate: killed, Killer: "own"}, reaches: []int{0}, build: "1", is: mutant.Mutant{Start: 9}, needed: true,
		},
		"another's kill that holds": {
			was: mutant.Mutant{Fate: survived}, reaches: []int{0}, build: "1", is: mutant.Mutant{Fate: killed}, want: killed,
		},
	} {
		t.Run(name, func(t *testing.T) {
			first, before := &Units{offered: true}, &Suite{Name: "p", Build: "1", Mutants: []*mutant.Mutant{&c.was}}
			first.Reuse(before)
			first.Record(before, []*Test{{Name: "own", Reaches: c.reaches}})
			ran := first.events[0]
			offer := runner.Offer{Units: []runner.Known{{Name: ran.Unit, Passes: []runner.Pass{{Note: ran.Note}}}}}

			now := &Suite{Name: "p", Build: c.build, Mutants: []*mutant.Mutant{&c.is}}
			(&Units{offer: offer, offered: true}).Reuse(now)
			assert.Equal(t, c.want, c.is.Fate)
			assert.Equal(t, c.needed, now.IsNeeded())
		})
	}
}

// Package trial runs tests against mutants, and decides each mutant's fate.
package trial

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"claude-foundation/internal/work/mutate/mutant"
	"claude-foundation/providers"
)

// Variable tells a test process the ID of the mutant to turn on.
const Variable = "FOUNDATION_MUTANT"

// Test is one or more tests that run in one process, and have passed with no mutant on.
type Test struct {
	Name string
	Process
	// Usual is what that run took.
	Usual Usage
	// Reaches has the IDs of the mutants whose code it ran.
	Reaches []int
	// Suite is held while it runs. The tests of one suite may share files and ports.
	Suite *sync.Mutex

	// flaky is true once it has failed with no mutant on.
	flaky  atomic.Bool
	vetted bool
}

// Run gives each mutant that is not invalid its fate, and writes its progress to log.
func Run(mutants []*mutant.Mutant, tests []*Test, log io.Writer) error {
	tests = slices.Clone(tests)
	slices.SortStableFunc(tests, func(a, b *Test) int { return cmp.Compare(a.Usual.Time, b.Usual.Time) })
	reaching := map[int][]*Test{}
	for _, test := range tests {
		for _, id := range test.Reaches {
			reaching[id] = append(reaching[id], test)
		}
	}
	var open []*attempt
	for _, m := range mutants {
		if m.Fate != mutant.Invalid {
			open = append(open, &attempt{Mutant: m, tests: reaching[m.ID]})
		}
	}
	all := open
	for len(open) > 0 {
		if err := tryAll(open, log); err != nil {
			return err
		}
		// A test that turned out to be flaky loses the kills that it had.
		open = slices.DeleteFunc(slices.Clone(all), func(a *attempt) bool { return a.killer == nil || !a.killer.flaky.Load() })
	}
	for _, test := range tests {
		if test.flaky.Load() {
			fmt.Fprintf(log, "%s is flaky, and kills no mutant\n", test.Name)
		}
	}
	return nil
}

// attempt is a mutant, and the tests that reach it, quickest first.
type attempt struct {
	*mutant.Mutant
	tests  []*Test
	killer *Test
}

func tryAll(attempts []*attempt, log io.Writer) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var logging sync.Mutex
	done := 0
	for _, a := range attempts {
		group.Go(func() error {
			err := a.try()
			logging.Lock()
			defer logging.Unlock()
			done++
			fmt.Fprintf(log, "%s%d of %d: %s:%d %s %s\n",
				providers.MutantProgress, done, len(attempts), a.Path, a.Line, a.Operator, a.Fate)
			return err
		})
	}
	return group.Wait()
}

func (a *attempt) try() (err error) {
	a.Fate, a.killer = mutant.Uncovered, nil
	for _, test := range a.tests {
		if a.Fate, err = test.against(a.ID); err != nil {
			return err
		}
		if a.Fate != mutant.Survived {
			a.killer = test
			break
		}
	}
	return nil
}

// against runs the test on a mutant. A kill is two failures with the mutant, and then a pass without it.
func (t *Test) against(id int) (mutant.Fate, error) {
	t.Suite.Lock()
	defer t.Suite.Unlock()
	if t.flaky.Load() {
		return mutant.Survived, nil
	}
	var ended Ending
	for patience := 1; patience <= 2; patience++ {
		var err error
		ended, err = t.run(id, patience)
		if err != nil || ended.Passed {
			return mutant.Survived, err
		}
	}
	if err := t.checkUnmutated(); err != nil || t.flaky.Load() {
		return mutant.Survived, err
	}
	if ended.Stopped {
		return mutant.TimedOut, nil
	}
	return mutant.Killed, nil
}

// A test's first kill is checked by further runs, as many as fit in the time.
const (
	vettingRuns = 5
	vettingTime = 500 * time.Millisecond
)

// checkUnmutated marks the test as flaky if it fails with no mutant on.
func (t *Test) checkUnmutated() error {
	const patience = 10
	start := time.Now()
	for range vettingRuns {
		ended, err := t.run(0, patience)
		if err != nil || !ended.Passed {
			t.flaky.Store(true)
			return err
		}
		if t.vetted || time.Since(start) > vettingTime {
			break
		}
	}
	t.vetted = true
	return nil
}

// run takes its limits from the unmutated run. Patience multiplies the time.
func (t *Test) run(id, patience int) (Ending, error) {
	limit := Usage{
		Time:   time.Duration(patience) * (3*t.Usual.Time + 300*time.Millisecond),
		Memory: 2*t.Usual.Memory + 512<<20,
	}
	return t.With(Variable+"="+strconv.Itoa(id)).Run(limit, nil)
}

package trial

import (
	"strconv"
	"time"

	"claude-foundation/internal/work/mutate/mutant"
)

// Variable tells a test process the ID of the mutant to turn on.
const Variable = "FOUNDATION_MUTANT"

const noMutant = 0

// Test is one or more tests that run in one process, and have passed with no mutant on.
type Test struct {
	Name string
	Process
	// Usual is what that run took.
	Usual Usage
	// Reaches has the IDs of the mutants whose code it ran.
	Reaches []int

	// flaky is true once it has failed with no mutant on, and vetted once it has passed several times.
	flaky, vetted bool
	// disturbed is true once a failure did not repeat, and retried once its survivors were given to it again.
	disturbed, retried bool
}

// confirm decides whether the test kills a mutant: it must pass without it, and then fail with it.
func (t *Test) confirm(id int) (mutant.Fate, error) {
	if err := t.checkUnmutated(); err != nil || t.flaky {
		return mutant.Survived, err
	}
	ended, err := t.run(id, t.limit(patiently))
	switch {
	case err != nil || ended.Passed:
		return mutant.Survived, err
	case ended.Stopped:
		return mutant.TimedOut, nil
	}
	return mutant.Killed, nil
}

// Before its first kill, a test runs without a mutant up to this often, and for about this long.
const (
	vettingRuns = 5
	vettingTime = 500 * time.Millisecond
)

// checkUnmutated marks the test as flaky if it fails with no mutant on.
// It also measures the test again, since the machine may have become busier.
func (t *Test) checkUnmutated() error {
	start := time.Now()
	for run := 1; !t.flaky; run++ {
		ended, err := t.run(noMutant, t.limit(atLength))
		if err != nil {
			return err
		}
		t.flaky = !ended.Passed
		t.Usual.Time = max(t.Usual.Time, ended.Time)
		t.Usual.CPU = max(t.Usual.CPU, ended.CPU)
		if t.vetted || run == vettingRuns || time.Since(start) > vettingTime {
			break
		}
	}
	t.vetted = true
	return nil
}

// patience is how many times its usual time, and a little more, a test may take.
// The limit on processor time is the tighter one, since a busy machine does not add to that.
type patience time.Duration

const (
	quickly   patience = 2
	patiently patience = 5
	atLength  patience = 50
)

func (t *Test) limit(p patience) Usage {
	return Usage{
		Time:   time.Duration(p) * (t.Usual.Time + 100*time.Millisecond),
		CPU:    time.Duration(p) * (t.Usual.CPU + 30*time.Millisecond),
		Memory: 2*t.Usual.Memory + 512<<20,
	}
}

func (t *Test) run(id int, limit Usage) (Ending, error) {
	return t.With(Variable+"="+strconv.Itoa(id)).Run(limit, nil)
}

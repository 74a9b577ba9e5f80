// Package trial runs tests against mutants, and decides each mutant's fate.
//
// First the mutants run side by side, each until a test fails. Tests may be flaky, or share a file or
// a port, so each failure is then confirmed with nothing else running.
package trial

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"claude-foundation/internal/work/mutate/mutant"
	"claude-foundation/providers"
)

// attempt is a mutant, and the tests that reach it, quickest first.
type attempt struct {
	*mutant.Mutant
	tests []*Test
	// passed counts the first of them, which do not kill it. The next one has failed with it.
	passed int
	// stopped is true if that failure was by a limit.
	stopped bool
}

// Run gives each mutant that is still open its fate, with that many processes at once. It writes its progress to log.
func Run(mutants []*mutant.Mutant, tests []*Test, workers int, log io.Writer) error {
	attempts := attemptsOf(mutants, tests)
	if err := each(attempts, workers, newProgress(log, "mutants"), (*attempt).search); err != nil {
		return err
	}
	for {
		unsure := slices.DeleteFunc(slices.Clone(attempts), (*attempt).isSure)
		if len(unsure) == 0 {
			break
		}
		if err := each(unsure, 1, newProgress(log, "failures checked"), (*attempt).confirm); err != nil {
			return err
		}
		for _, test := range tests {
			if err := test.retryIfDisturbed(attempts); err != nil {
				return err
			}
		}
	}
	return nil
}

// attemptsOf leaves out the mutants that no test reaches.
func attemptsOf(mutants []*mutant.Mutant, tests []*Test) (attempts []*attempt) {
	tests = slices.Clone(tests)
	slices.SortStableFunc(tests, func(a, b *Test) int { return cmp.Compare(a.Usual.Time, b.Usual.Time) })
	reaching := map[int][]*Test{}
	for _, test := range tests {
		for _, id := range test.Reaches {
			reaching[id] = append(reaching[id], test)
		}
	}
	for _, m := range mutants {
		m.Fate = cmp.Or(m.Fate, mutant.Uncovered)
		if m.IsOpen() && len(reaching[m.ID]) > 0 {
			m.Fate = mutant.Survived
			attempts = append(attempts, &attempt{Mutant: m, tests: reaching[m.ID]})
		}
	}
	return attempts
}

// search runs the remaining tests until one fails.
func (a *attempt) search() error {
	for ; a.passed < len(a.tests); a.passed++ {
		test := a.tests[a.passed]
		if test.flaky {
			continue
		}
		ended, err := test.run(a.ID, test.limit(quickly))
		if err != nil || !ended.Passed {
			a.stopped = ended.Stopped
			return err
		}
	}
	return nil
}

// confirm checks the failure that the search found. If that is no kill, it searches on.
func (a *attempt) confirm() (err error) {
	for a.passed < len(a.tests) {
		test := a.tests[a.passed]
		if a.Fate, err = test.confirm(a.ID); err != nil {
			return err
		}
		if a.Fate != mutant.Survived {
			a.Killer, a.Doubt = test.Name, ""
			return nil
		}
		if test.flaky {
			a.Doubt = test.Name + " failed with it, but is flaky"
		} else if !a.stopped {
			test.disturbed = true
		}
		a.passed++
		if err := a.search(); err != nil {
			return err
		}
	}
	return nil
}

// isSure is false while a failure is unconfirmed, and for a kill by a test that has since turned out to be flaky.
func (a *attempt) isSure() bool {
	return a.passed == len(a.tests) || a.Fate != mutant.Survived && !a.tests[a.passed].flaky
}

// retryIfDisturbed doubts a test's passes too, once one of its failures did not repeat alone.
// Another process may have written what the test was looking for.
func (t *Test) retryIfDisturbed(attempts []*attempt) error {
	if !t.disturbed || t.retried {
		return nil
	}
	t.retried = true
	for _, a := range attempts {
		if a.passed < len(a.tests) || !slices.Contains(a.tests, t) {
			continue
		}
		a.tests = append(a.tests, t)
		if err := a.search(); err != nil {
			return err
		}
	}
	return nil
}

func each(attempts []*attempt, workers int, done *progress, do func(*attempt) error) error {
	var group errgroup.Group
	group.SetLimit(workers)
	for _, a := range attempts {
		group.Go(func() error {
			defer done.add(len(attempts))
			return do(a)
		})
	}
	return group.Wait()
}

// progress writes lines such as "3 of 20 mutants" to the log, a few each second at most.
type progress struct {
	log  io.Writer
	what string

	mu      sync.Mutex
	done    int
	written time.Time
}

func newProgress(log io.Writer, what string) *progress { return &progress{log: log, what: what} }

func (p *progress) add(all int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done++
	if p.done == all || time.Since(p.written) > 250*time.Millisecond {
		p.written = time.Now()
		fmt.Fprintf(p.log, "%s%d of %d %s\n", providers.MutantProgress, p.done, all, p.what)
	}
}

package plan

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each does something for every job, on all processors, and gives the first job's error.
// A goroutine for each job would spend a good part of the time growing its stack.
func Each(jobs []*Job, do func(i int, job *Job) error) error {
	errs := make([]error, len(jobs))
	var taken atomic.Int64
	work := func() {
		for i := int(taken.Add(1)) - 1; i < len(jobs); i = int(taken.Add(1)) - 1 {
			if err := do(i, jobs[i]); err != nil {
				errs[i] = fmt.Errorf("provider %s: %w", jobs[i].Label(), err)
			}
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(jobs)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return cmp.Or(errs...)
}

package plan

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// Map works something out for every job, on all processors, and gives the first job's error.
// A goroutine for each job would spend a good part of the time growing its stack.
func Map[T any](jobs []*Job, do func(*Job) (T, error)) ([]T, error) {
	results := make([]T, len(jobs))
	errs := make([]error, len(jobs))
	var taken atomic.Int64
	work := func() {
		for i := int(taken.Add(1)) - 1; i < len(jobs); i = int(taken.Add(1)) - 1 {
			results[i], errs[i] = do(jobs[i])
			if errs[i] != nil {
				errs[i] = fmt.Errorf("provider %s: %w", jobs[i].Label(), errs[i])
			}
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(jobs)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return results, cmp.Or(errs...)
}

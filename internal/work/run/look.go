package run

import (
	"sync"
	"time"
)

// sharedLook is a costly look at a whole folder. Runs that ask close together share one.
type sharedLook[T any] struct {
	mu    sync.Mutex
	last  T
	began time.Time
}

// take gives the result of a look that began after this call did.
func (s *sharedLook[T]) take(look func() (T, error)) (T, error) {
	asked := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.began.After(asked) {
		return s.last, nil
	}
	began := time.Now()
	result, err := look()
	if err == nil {
		s.last, s.began = result, began
	}
	return result, err
}

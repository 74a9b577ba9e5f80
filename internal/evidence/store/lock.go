package store

import (
	"context"
	"fmt"
	"time"

	"github.com/gofrs/flock"

	"claude-foundation/internal/evidence/receipt"
)

// Lock is a name that processes take turns at. The system releases it when its holder dies.
type Lock struct {
	Name string
	// Shared locks exclude only those that are not shared.
	Shared bool
}

// Writing is held by whoever adds to the store or holds another lock, and keeps a sweep away.
var Writing = Lock{Name: "store", Shared: true}

const lockRetry = 10 * time.Millisecond

// Acquire takes locks in the order given, calling onWait for each that is busy.
// onWait may be nil.
func (s *Store) Acquire(ctx context.Context, onWait func(Lock), locks ...Lock) (release func(), err error) {
	var held []*flock.Flock
	release = func() {
		for _, file := range held {
			_ = file.Unlock()
		}
	}
	for _, lock := range locks {
		file := flock.New(s.lockPath(lock))
		try, wait := file.TryLock, file.TryLockContext
		if lock.Shared {
			try, wait = file.TryRLock, file.TryRLockContext
		}
		free, err := inFolder(s.path(locksDir), try)
		if err == nil && !free {
			if onWait != nil {
				onWait(lock)
			}
			_, err = wait(ctx, lockRetry)
		}
		if err != nil {
			release()
			return nil, fmt.Errorf("cannot lock %s: %w", lock.Name, err)
		}
		held = append(held, file)
	}
	return release, nil
}

func (s *Store) lockPath(lock Lock) string {
	return s.path(locksDir, string(receipt.Sum("lock", lock.Name)))
}

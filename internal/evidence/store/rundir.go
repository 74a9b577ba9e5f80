package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// RunDir is the folders of one proof in progress. If the proof is killed, a
// later one waits for its commands to end, and clears the folders away.
type RunDir struct {
	// Drafts is inside the store, and Scratch is where commands write.
	Drafts, Scratch string
	// Occupied is a file that whatever runs a command holds a shared lock on.
	Occupied string

	owner *flock.Flock
}

func (s *Store) runDir(name string) *RunDir {
	drafts := s.path(draftsDir, name)
	return &RunDir{
		Drafts: drafts, Scratch: filepath.Join(os.TempDir(), "claude-foundation-"+name),
		Occupied: filepath.Join(drafts, "occupied"), owner: flock.New(drafts + ".owner"),
	}
}

// OpenRunDir makes the folders for a proof, which must hold [Writing].
func (s *Store) OpenRunDir() (*RunDir, error) {
	d := s.runDir(rand.Text())
	// The lock comes first, so that the folder never looks abandoned.
	_, err := inFolder(s.path(draftsDir), d.owner.TryLock)
	if err == nil {
		err = errors.Join(os.Mkdir(d.Drafts, 0o700), os.Mkdir(d.Scratch, 0o700))
	}
	if err != nil {
		d.Close()
		return nil, fmt.Errorf("cannot make the folders for a run: %w", err)
	}
	return d, nil
}

// Close removes the folders. What will not go is left for a sweep.
func (d *RunDir) Close() {
	_ = errors.Join(os.RemoveAll(d.Scratch), os.RemoveAll(d.Drafts), d.owner.Unlock(), os.Remove(d.owner.Path()))
}

// ClearAbandoned closes the run folders of proofs that were killed. The system released
// their locks at once, but their commands get time to clean up, and may still be using
// what those locks guarded. So it waits for the commands, calling onWait if it has to.
func (s *Store) ClearAbandoned(ctx context.Context, onWait func()) error {
	entries, _ := os.ReadDir(s.path(draftsDir))
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		d := s.runDir(entry.Name())
		abandoned, _ := d.owner.TryRLock()
		if !abandoned {
			continue
		}
		// An error here means that another process has cleared it first.
		occupied := flock.New(d.Occupied)
		vacant, err := occupied.TryLock()
		if !vacant && err == nil {
			onWait()
			_, _ = occupied.TryLockContext(ctx, lockRetry)
		}
		_ = occupied.Unlock()
		if ctx.Err() != nil {
			return errors.Join(ctx.Err(), d.owner.Unlock())
		}
		d.Close()
	}
	return nil
}

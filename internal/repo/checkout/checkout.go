// Package checkout keeps clean folders, outside the work tree, that hold exactly
// a given tree. Each is a repository of its own that borrows the user's objects,
// and is updated in place. Nothing in one is trusted: whatever a run or a crash
// left is repaired, or the folder is made anew.
package checkout

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/tree"
)

const (
	lockSuffix = ".lock"
	lockPoll   = 25 * time.Millisecond
)

// Checkout is a clean folder, held until Release.
type Checkout struct {
	Dir  string
	Repo *git.Repo // its GitDir is wiped whenever what MarkPrepared recorded is lost

	lock   *flock.Flock
	source *git.Repo
	tree   *tree.Tree
	commit string
	trees  *tree.Loader
	start  *tree.Snapshot
}

// Acquire returns the folder of a slot, holding exactly t, with commit (which
// may be "", or differ from t) as its HEAD. If the slot is in use it calls
// onWait once, and waits.
func Acquire(ctx context.Context, repo *git.Repo, slot string, t *tree.Tree, commit string, onWait func()) (*Checkout, error) {
	home, err := homeOf(repo)
	if err != nil {
		return nil, err
	}
	if isInside(repo.WorkTree, home) {
		return nil, fmt.Errorf("the cache folder %s is inside the work tree, so a checkout there would not be clean; set XDG_CACHE_HOME to a folder outside it", home)
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	dir := filepath.Join(home, slot)
	lock, err := lockSlot(ctx, dir, onWait)
	if err != nil {
		return nil, err
	}
	own, err := update(ctx, dir, repo, t, commit)
	if err != nil && ctx.Err() == nil && !errors.Is(err, ErrUnavailable) {
		if err = wipe(dir); err == nil {
			own, err = update(ctx, dir, repo, t, commit)
		}
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot make a clean checkout: %w", err), lock.Unlock())
	}
	c := &Checkout{Dir: own.WorkTree, Repo: own, lock: lock, source: repo, tree: t, commit: commit, trees: tree.NewLoader(own)}
	if c.start, err = c.trees.Work(); err != nil {
		return nil, errors.Join(err, c.Release())
	}
	return c, nil
}

// MarkPrepared lets the ignored files that are present now survive later
// Acquires. Those that appear afterwards do not.
func (c *Checkout) MarkPrepared() error { return markPrepared(c.Repo) }

// Release frees the slot. The folder stays for the next run.
func (c *Checkout) Release() error {
	return errors.Join(c.trees.Close(), c.Repo.Close(), c.lock.Unlock())
}

// Remove deletes the checkouts of a repository that are not in use.
func Remove(repo *git.Repo) error {
	home, err := homeOf(repo)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(home)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		// Lock files stay: a process may be waiting on one.
		if slot, ok := strings.CutSuffix(entry.Name(), lockSuffix); ok {
			err = errors.Join(err, removeIdle(filepath.Join(home, slot)))
		}
	}
	return err
}

func removeIdle(dir string) error {
	lock := flock.New(dir + lockSuffix)
	if free, err := lock.TryLock(); !free {
		return err
	}
	return errors.Join(wipe(dir), lock.Unlock())
}

// homeOf is outside the work tree, or tools would climb to its node_modules or go.work.
func homeOf(repo *git.Repo) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no place for a clean checkout: %w", err)
	}
	sum := sha256.Sum256([]byte(repo.CommonDir))
	return filepath.Join(cache, "claude-foundation", "checkouts", hex.EncodeToString(sum[:8])), nil
}

// isInside goes by what the folders are, since a link or another letter case gives one many names.
func isInside(workTree, dir string) bool {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return isOneFile(workTree, dir) || dir != filepath.Dir(dir) && isInside(workTree, filepath.Dir(dir))
}

func lockSlot(ctx context.Context, dir string, onWait func()) (*flock.Flock, error) {
	lock := flock.New(dir + lockSuffix)
	if free, err := lock.TryLock(); free || err != nil {
		return lock, err
	}
	if onWait != nil {
		onWait()
	}
	_, err := lock.TryLockContext(ctx, lockPoll)
	return lock, err
}

// wipe renames first, so that a crash cannot leave half a folder that claims to be prepared.
func wipe(dir string) error {
	trash := dir + ".trash"
	if err := removeAll(trash); err != nil {
		return err
	}
	if err := os.Rename(dir, trash); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return removeAll(trash)
}

// removeAll also removes read-only folders, such as those of Go's module cache.
func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // the removal reports what is still in the way
		}
		return nil
	})
	return os.RemoveAll(path)
}

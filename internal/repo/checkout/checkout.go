// Package checkout keeps clean folders, outside the work tree, that hold exactly
// a given tree, what setup installed, and build caches. Each is a repository of
// its own that borrows the user's objects, and is updated in place. Whatever a
// run or a crash left is repaired, or the folder is made anew.
package checkout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/tree"
)

// ErrUnavailable means that some content of the tree cannot be had, so that starting anew would not help.
var ErrUnavailable = errors.New("content is not available")

// stateFolder lies beside a checkout's folder, and holds what is known of it.
const stateFolder = ".claude-foundation"

// Checkout is a clean folder, held until Release.
type Checkout struct {
	Dir string // has no symbolic link in it

	place  place
	source *git.Repo
	tree   *tree.Tree
	commit string

	repositories []*repository // its own, then its submodules
	kept         kept

	refreshed time.Time // when the folder was last brought to the tree
	walked    time.Time // when it was last walked for that
	// written has the paths that commands wrote since then. It is complete only if writesKnown.
	written     []string
	writesKnown bool
}

// Acquire returns a folder that holds exactly t, with commit (which may be "",
// or differ from t) as its HEAD. Each slot is a pool of folders for one purpose.
// If all of them are in use, Acquire calls onWait once, and waits.
func Acquire(
	ctx context.Context, repo *git.Repo, slot string, t *tree.Tree, commit string, onWait func(),
) (*Checkout, error) {
	place, err := take(ctx, repo, slot, onWait)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(place.dir, projectName(repo))
	c := &Checkout{Dir: dir, place: place, source: repo, tree: t, commit: commit}
	if err := c.refreshOrRemake(ctx, c.takeWriteLog()); err != nil {
		return nil, errors.Join(err, c.Release())
	}
	return c, nil
}

// Reset undoes what commands have done here, as Release and Acquire would.
func (c *Checkout) Reset(ctx context.Context) error { return c.refreshOrRemake(ctx, c.writeLog()) }

// Release frees the folder, which stays for the next run.
func (c *Checkout) Release() error {
	if c.writesKnown {
		c.saveWriteLog()
	}
	c.closeSubmodules()
	noteUser(c.place.dir, c.source.GitDir)
	return c.place.lock.Unlock()
}

// Tree is what the folder holds.
func (c *Checkout) Tree() *tree.Tree { return c.tree }

// StateDir is a folder for records about this checkout. It goes when the checkout is made anew.
func (c *Checkout) StateDir() string { return filepath.Join(c.place.dir, stateFolder) }

func (c *Checkout) statePath(name string) string { return filepath.Join(c.StateDir(), name) }

func (c *Checkout) path(name string) string { return filepath.Join(c.Dir, filepath.FromSlash(name)) }

func (c *Checkout) refreshOrRemake(ctx context.Context, known writeLog) error {
	err := c.refresh(ctx, known)
	if err != nil && ctx.Err() == nil && !errors.Is(err, ErrUnavailable) {
		err = discard(c.place.dir)
		if err == nil {
			err = c.refresh(ctx, writeLog{})
		}
	}
	if err != nil {
		return fmt.Errorf("cannot make a clean checkout: %w", err)
	}
	return nil
}

// refresh brings the folder to the tree. It looks only where known says that something was written.
func (c *Checkout) refresh(ctx context.Context, known writeLog) error {
	c.writesKnown = false
	c.written = nil
	c.closeSubmodules()
	if err := c.preparePlace(); err != nil {
		return err
	}
	c.loadKept()
	c.walked = known.Walked
	if known.Repositories == nil {
		c.walked = time.Now()
	}
	if err := c.checkInstalled(known); err != nil {
		return err
	}
	if err := c.newRepository("", c.source, c.tree, c.commit).update(ctx, known); err != nil {
		return err
	}
	if err := c.checkCaches(); err != nil {
		return err
	}
	c.refreshed = time.Now()
	return c.saveKept()
}

// preparePlace makes the folders, and removes what a command wrote beside the checkout.
func (c *Checkout) preparePlace() error {
	entries, _ := os.ReadDir(c.place.dir) // absent the first time
	for _, entry := range entries {
		if entry.IsDir() && slices.Contains([]string{stateFolder, filepath.Base(c.Dir)}, entry.Name()) {
			continue
		}
		if err := removeAll(filepath.Join(c.place.dir, entry.Name())); err != nil {
			return err
		}
	}
	return errors.Join(os.MkdirAll(c.statePath(objectsFolder), 0o700), os.MkdirAll(c.Dir, 0o777))
}

func (c *Checkout) closeSubmodules() {
	for _, r := range c.repositories {
		if r.prefix != "" {
			r.close()
		}
	}
	c.repositories = nil
}

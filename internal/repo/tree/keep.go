package tree

import (
	"errors"
	"os"
	"path/filepath"
	"time"
)

// Keep stores the folders of t that a commit lacks, so that Recall finds t in a
// later run. The commit may be empty. They reach the disk, in one file, on Close.
func (l *Loader) Keep(t *Tree, commit string) error {
	if l.kept.hasFresh(t.root.id.sum) {
		return nil
	}
	if commit == "" {
		return l.keep(t.root, nil)
	}
	head, err := l.Commit(commit)
	if err != nil {
		return err
	}
	return l.keep(t.root, head.root)
}

func (l *Loader) keep(n, committed *node) error {
	if committed != nil && committed.id == n.id || l.kept.hasFresh(n.id.sum) {
		return nil
	}
	children, err := n.children()
	if err != nil {
		return err
	}
	for _, c := range children {
		if c.node == nil {
			continue
		}
		twin, _, err := committed.find(c.Name)
		if err == nil {
			err = l.keep(c.node, twin.node)
		}
		if err != nil {
			return err
		}
	}
	l.kept.put(n.id.sum, encode(children))
	return nil
}

// Recall returns a tree that was kept, or that git has, by its id. Content that
// was never committed cannot be read from it, and it fails once pruned.
func (l *Loader) Recall(id string) (*Tree, error) {
	parsed, err := parseID(id)
	if err != nil {
		return nil, err
	}
	return l.storedTree(parsed)
}

// Prune forgets the kept folders, cached objects and cache files that were last
// used before olderThan. Use is recorded to the hour.
func (l *Loader) Prune(olderThan time.Time) error {
	return errors.Join(l.kept.prune(olderThan), l.cached.prune(olderThan), removeOlder(l.repo.CacheDir(), olderThan))
}

// removeOlder removes the files of dir that were written before a time.
func removeOlder(dir string, limit time.Time) error {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !entry.IsDir() && info.ModTime().Before(limit) {
			if err := os.Remove(filepath.Join(dir, entry.Name())); err != nil && !errors.Is(err, os.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

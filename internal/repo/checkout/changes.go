package checkout

import (
	"context"
	"slices"

	"claude-foundation/internal/repo/tree"
)

// Changes is what has happened to a checkout since Acquire or Reset. Each list is sorted.
type Changes struct {
	Edited  []string // files of the tree whose content or mode now differs, or that are gone
	Touched []string // files of the tree that were written, and are the same
	Added   []string // new files that git would not ignore
}

// Changes looks at the whole folder. It is safe for concurrent use.
func (c *Checkout) Changes() (Changes, error) {
	now, err := c.trees.Work()
	if err != nil {
		return Changes{}, err
	}
	differences, err := tree.Diff(c.start.Tree, now.Tree)
	var changes Changes
	for _, difference := range differences {
		if difference.Kind == tree.Added {
			changes.Added = append(changes.Added, difference.Path)
		} else {
			changes.Edited = append(changes.Edited, difference.Path)
		}
	}
	changes.Touched = slices.DeleteFunc(now.TouchedSince(c.start), func(name string) bool {
		return slices.Contains(changes.Edited, name)
	})
	return changes, err
}

// ChangesAt is Changes for a caller who knows that only these paths were written.
func (c *Checkout) ChangesAt([]string) (Changes, error) { return c.Changes() }

// Vouch says that every command that ran here since Acquire or Reset was
// observed, and that these are all the paths written. Call it after the last one.
func (c *Checkout) Vouch([]string) {}

// Reset undoes what commands have done here, as Release and Acquire would.
func (c *Checkout) Reset(ctx context.Context) error {
	own, err := update(ctx, c.Dir, c.source, c.tree, c.commit)
	if err != nil {
		return err
	}
	defer own.Close()
	c.start, err = c.trees.Work()
	return err
}

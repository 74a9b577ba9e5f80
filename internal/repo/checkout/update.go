package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/tree"
)

// ErrUnavailable means that some content of the tree cannot be had, so that starting anew would not help.
var ErrUnavailable = errors.New("content is not available")

// maxRounds bounds the passes of writeTree: a rewritten .gitignore can bring more files to light.
const maxRounds = 8

// updater brings one repository, the checkout or a submodule of it, to a tree.
type updater struct {
	source, own *git.Repo
	want        *tree.Tree
	empty       *tree.Tree
}

func update(ctx context.Context, dir string, source *git.Repo, want *tree.Tree, commit string) (*git.Repo, error) {
	own, err := openRepository(dir, source, commit)
	if err != nil {
		return nil, err
	}
	trees := tree.NewLoader(source)
	defer trees.Close()
	u := updater{source, own, want, trees.Empty()}
	if err := u.writeIndex(trees, commit); err != nil {
		return nil, err
	}
	staged, err := readLayout(own)
	if err != nil {
		return nil, err
	}
	if err := sweep(own, staged); err != nil {
		return nil, err
	}
	for _, path := range staged.submodules {
		if err := u.updateSubmodule(ctx, path); err != nil {
			return nil, fmt.Errorf("submodule %s: %w", path, err)
		}
	}
	return own, u.writeTree(ctx, staged)
}

// writeIndex stages the wanted tree as the commit and its differences from that.
func (u updater) writeIndex(trees *tree.Loader, commit string) (err error) {
	base := u.empty
	if commit != "" {
		if base, err = trees.Commit(commit); err != nil {
			return fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		// Only the source can fetch the folders that a partial clone lacks.
		if _, err := u.source.Run("ls-tree", "-r", "-d", "--name-only", commit); err != nil {
			return fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
	}
	if _, err := u.own.Run("read-tree", "--reset", cmp.Or(commit, u.empty.ID().String())); err != nil {
		return err
	}
	changes, err := tree.Diff(base, u.want)
	if err != nil || len(changes) == 0 {
		return err
	}
	var entries strings.Builder
	for _, c := range changes { // mode 0 removes
		fmt.Fprintf(&entries, "%o %s\t%s\x00", uint32(c.After.Mode), cmp.Or(c.After.ID, c.Before.ID), c.Path)
	}
	_, err = u.own.Feed(entries.String(), "update-index", "-z", "--index-info")
	return err
}

// writeTree corrects the files that differ, as a snapshot shows them: git's own
// stat cache would miss some of what a run did.
func (u updater) writeTree(ctx context.Context, staged layout) error {
	trees := tree.NewLoader(u.own)
	defer trees.Close()
	written := map[string]bool{}
	for range maxRounds {
		now, err := trees.Work()
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		changes, err := u.changesFrom(now.Tree)
		if err != nil {
			return err
		}
		// A file that was committed against its own attributes differs however often it is written.
		var stubborn []string
		changes = slices.DeleteFunc(changes, func(c tree.Change) bool {
			if c.Kind == tree.Edited && written[c.Path] {
				stubborn = append(stubborn, c.Path)
				return true
			}
			return c.After.Mode == filemode.Submodule
		})
		if err := staged.requireDistinct(u.own.WorkTree, stubborn); err != nil {
			return err
		}
		if len(changes) == 0 {
			return requirePrepared(u.own, written)
		}
		if err := u.apply(changes); err != nil {
			return err
		}
		for _, c := range changes {
			written[c.Path] = true
		}
	}
	return errors.New("its files keep differing from the tree: is a process still writing there, or do two names differ only in case?")
}

// changesFrom lists the files to write or remove. New attributes change how
// files are written, so everything below them counts as edited.
func (u updater) changesFrom(now *tree.Tree) ([]tree.Change, error) {
	changes, err := tree.Diff(now, u.want)
	var folders []string
	for _, c := range changes {
		if path.Base(c.Path) == ".gitattributes" {
			folders = append(folders, tree.Literal(path.Dir(c.Path)))
		}
	}
	if len(folders) == 0 {
		return changes, err
	}
	unaffected, err := now.Select(tree.Selection{Exclude: folders})
	if err != nil {
		return nil, err
	}
	rewritten, err := tree.Diff(unaffected, u.want)
	changes = slices.DeleteFunc(changes, func(c tree.Change) bool { return c.Kind != tree.Deleted })
	for _, c := range rewritten {
		if c.Kind != tree.Deleted {
			if _, exists, _ := now.Lookup(c.Path); exists {
				c.Kind = tree.Edited
			}
			changes = append(changes, c)
		}
	}
	return changes, err
}

func (u updater) apply(changes []tree.Change) error {
	var files []tree.Change
	var paths strings.Builder
	for _, c := range changes {
		if c.Kind != tree.Deleted {
			files = append(files, c)
			paths.WriteString(c.Path + "\x00")
		}
	}
	if err := u.supplyBlobs(files); err != nil {
		return err
	}
	for _, c := range changes {
		if c.Kind != tree.Added { // git would leave a file alone that looks unchanged
			if err := removeAll(filepath.Join(u.own.WorkTree, c.Path)); err != nil {
				return err
			}
		}
	}
	_, err := u.own.Feed(paths.String(), "checkout-index", "--force", "--index", "-z", "--stdin")
	return err
}

// updateSubmodule fills a submodule from the local clone. One that the user has not cloned stays empty.
func (u updater) updateSubmodule(ctx context.Context, path string) error {
	dir := filepath.Join(u.own.WorkTree, path)
	source, err := u.submoduleSource(path)
	if err != nil {
		return err
	}
	if source == nil {
		return cmp.Or(removeAll(dir), os.MkdirAll(dir, 0o755))
	}
	defer source.Close()
	entry, _, err := u.want.Lookup(path)
	if err != nil {
		return err
	}
	trees := tree.NewLoader(source)
	defer trees.Close()
	want, err := trees.Commit(entry.ID.String())
	if err != nil {
		return fmt.Errorf("%w: commit the edits in it, or run git submodule update to fetch %s", ErrUnavailable, entry.ID)
	}
	own, err := update(ctx, dir, source, want, entry.ID.String())
	if err != nil {
		return err
	}
	return own.Close()
}

func (u updater) submoduleSource(path string) (*git.Repo, error) {
	if u.source.WorkTree != "" {
		if repo, err := tree.OpenNested(filepath.Join(u.source.WorkTree, path)); repo != nil || err != nil {
			return repo, err
		}
	}
	// Git keeps the clone of a submodule that the present branch or worktree lacks.
	for _, gitDir := range []string{u.source.GitDir, u.source.CommonDir} {
		dir := filepath.Join(gitDir, "modules", path)
		if repo, err := git.OpenOther(dir); err == nil && repo.GitDir == dir {
			return repo, nil
		}
	}
	return nil, nil
}

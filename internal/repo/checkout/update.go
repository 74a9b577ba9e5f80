package checkout

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/internal/files/stamp"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/sorted"
)

// repository is a checkout's own repository, or one of its submodules. Its paths are relative to its dir.
type repository struct {
	checkout *Checkout
	prefix   string // from the checkout's root: empty, or ending in a slash
	dir      string
	stateDir string

	source *git.Repo
	want   *tree.Tree
	commit string

	index    *index
	gitFiles string // the digest of what was written to its git folder

	compressor *zlib.Writer // costly to make, so used for every blob
}

func (c *Checkout) newRepository(prefix string, source *git.Repo, want *tree.Tree, commit string) *repository {
	r := &repository{
		checkout: c, prefix: prefix, dir: c.path(prefix), stateDir: c.stateDirFor(prefix),
		source: source, want: want, commit: commit,
	}
	c.repositories = append(c.repositories, r)
	return r
}

func (c *Checkout) stateDirFor(prefix string) string {
	sum := sha256.Sum256([]byte(prefix))
	return c.statePath("repository-" + hex.EncodeToString(sum[:8]))
}

func (r *repository) close() {
	_ = r.want.Loader().Close() // Both write only caches.
	_ = r.source.Close()
}

func (r *repository) path(name string) string { return filepath.Join(r.dir, filepath.FromSlash(name)) }

func (r *repository) indexPath() string { return filepath.Join(r.stateDir, "index") }

func (r *repository) indexStamp() stamp.Stamp {
	info, _ := stamp.Of(r.indexPath()) // an absent file has the zero stamp
	info.Changed = 0                   // It changes when git replaces its link to the file.
	return info.Stamp
}

// update brings the folder to the wanted tree.
func (r *repository) update(ctx context.Context, known writeLog) error {
	if err := r.openIndex(); err != nil {
		return err
	}
	before := known.Repositories[r.prefix]
	suspects := below(r.prefix, known.suspects(r.index.count()))
	if r.index.count() == 0 || before.Index != r.indexStamp() {
		before = repositoryState{}
		suspects = []string{"."}
		if !r.index.isSorted() {
			r.index.data, r.index.offsets = nil, nil
		}
	}
	found := r.comparison().compare(suspects)
	for _, stray := range found.strays {
		if stray == ".git" {
			continue
		}
		if err := r.checkout.removeStray(path.Clean(r.prefix + stray)); err != nil {
			return err
		}
	}
	differing, err := r.differences(before.Tree)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	if err := r.checkout.dropOutdatedCaches(differing); err != nil {
		return err
	}
	if err := r.replace(ctx, sorted.Set(slices.Concat(differing, found.altered)), found.altered); err != nil {
		return err
	}
	if slices.ContainsFunc(suspects, mayAlterGitFolder) {
		before.GitFiles = ""
	}
	if err := r.updateGitFolder(before.GitFiles); err != nil {
		return err
	}
	return cmp.Or(r.want.Loader().Keep(r.want, ""), r.updateSubmodules(ctx, known))
}

// openIndex forgets the files if they were written under other settings.
func (r *repository) openIndex() error {
	settings, err := writingSettings(r.source)
	if err != nil {
		return err
	}
	file := filepath.Join(r.stateDir, "settings")
	if recorded, _ := os.ReadFile(file); string(recorded) != settings {
		err = cmp.Or(removeAll(r.stateDir), os.MkdirAll(r.stateDir, 0o700), os.WriteFile(file, []byte(settings), 0o600))
	}
	r.index = readIndex(r.indexPath(), len(r.want.ID().Bytes()))
	return err
}

// differences lists the paths at which the wanted tree is not what the index holds, which is the
// tree with the given id if that is known. New attributes change how the files below them are written.
func (r *repository) differences(heldTree string) ([]string, error) {
	paths, err := r.differencesFromTree(heldTree)
	if err != nil {
		paths, err = r.differencesFromIndex()
	}
	for _, name := range paths {
		if path.Base(name) == ".gitattributes" {
			for i, end := r.index.within(path.Dir(name)); i < end; i++ {
				paths = append(paths, string(r.index.pathAt(i)))
			}
		}
	}
	return paths, err
}

func (r *repository) differencesFromTree(id string) (paths []string, err error) {
	if id == r.want.ID().String() {
		return nil, nil
	}
	before, err := r.want.Loader().Recall(id)
	if err != nil {
		return nil, err
	}
	changes, err := tree.Diff(before, r.want)
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths, err
}

func (r *repository) differencesFromIndex() (paths []string, err error) {
	if err := r.fetchFolders(); err != nil {
		return nil, err
	}
	files, err := tree.Diff(r.want.Loader().Empty(), r.want)
	next := 0
	for _, file := range files {
		for ; next < r.index.count() && string(r.index.pathAt(next)) < file.Path; next++ {
			paths = append(paths, string(r.index.pathAt(next)))
		}
		if next < r.index.count() && string(r.index.pathAt(next)) == file.Path {
			have := r.index.at(next)
			next++
			if have.mode == file.After.Mode && bytes.Equal(have.id, file.After.ID.Bytes()) {
				continue
			}
		}
		paths = append(paths, file.Path)
	}
	for ; next < r.index.count(); next++ {
		paths = append(paths, string(r.index.pathAt(next)))
	}
	return paths, err
}

// replace makes some paths, on disk and in the index, what they are in the wanted tree. Both lists are sorted.
func (r *repository) replace(ctx context.Context, paths, altered []string) error {
	edits := make([]entry, len(paths))
	addsNames := false
	for i, name := range paths {
		wanted, _, err := r.want.Lookup(name)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		edits[i].path = name
		if wanted.Mode != filemode.Dir {
			edits[i].mode, edits[i].id = wanted.Mode, wanted.ID.Bytes()
		}
		_, isAltered := slices.BinarySearch(altered, name)
		_, isHeld := r.index.search(name)
		addsNames = addsNames || !isHeld
		if err := r.clear(edits[i], isAltered); err != nil {
			return err
		}
	}
	if addsNames && foldsNames(r.checkout.StateDir()) {
		if err := r.requireDistinctNames(); err != nil {
			return err
		}
	}
	if err := r.write(ctx, edits); err != nil {
		return err
	}
	return r.index.apply(edits)
}

// clear removes what is at the path of an edit. A folder is removed with its last
// file: an empty one, or one with only bytecode in it, is a package to Python.
func (r *repository) clear(edit entry, isAltered bool) error {
	i, isHeld := r.index.search(edit.path)
	if !isHeld {
		return r.checkout.dropKeptAt(r.prefix + edit.path)
	}
	if r.index.modeAt(i) == filemode.Submodule {
		if edit.mode == filemode.Submodule && !isAltered {
			return nil
		}
		if err := removeAll(r.checkout.stateDirFor(r.prefix + edit.path + "/")); err != nil {
			return err
		}
	}
	if isAltered {
		r.checkout.noteSourceTime(r.path(edit.path))
	}
	name := edit.path
	for edit.mode == filemode.Empty && !r.wantsFolder(path.Dir(name)) {
		name = path.Dir(name)
	}
	return cmp.Or(r.checkout.dropKeptAt(r.prefix+name), removeAll(r.path(name)))
}

func (r *repository) wantsFolder(name string) bool {
	found, _, _ := r.want.Lookup(name) // replace has reported a folder that cannot be read
	return found.Mode == filemode.Dir
}

func (r *repository) requireDistinctNames() error {
	files, err := tree.Diff(r.want.Loader().Empty(), r.want)
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.Path
	}
	return cmp.Or(err, requireDistinct(names))
}

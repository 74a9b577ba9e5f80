package run

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/plan"
)

// A checkout is emptied between proofs. So that a dependency need not run again for
// that alone, the files that its last run wrote are kept in a folder beside it: its stash.

// largestStash is the size past which copying is no longer a clear gain.
const largestStash = 256 << 20

func (r *runner) stashPath(job *plan.Job) string {
	return filepath.Join(r.checkout.checkout.StateDir(), "outputs", string(receipt.Sum("stash", job.Label())))
}

// stash keeps what the attempt wrote. It reports false if that cannot be replayed exactly.
func (a *attempt) stash() bool {
	written, folder := a.written(), a.stashPath(a.job)
	unseen := slices.ContainsFunc(a.commands, func(c *command) bool { return !c.wroteOnlyWhatWasSeen() })
	if unseen || os.RemoveAll(folder) != nil || len(a.dir.checkout.CachesAt(written)) > 0 {
		return false
	}
	slices.Sort(written)
	installed, _ := a.dir.checkout.Installed()
	var size int64
	var files []string
	for _, name := range slices.Compact(written) {
		if slices.ContainsFunc(installed, func(root string) bool { return tree.Match(tree.Literal(root), name) }) {
			return false
		}
		info, err := os.Lstat(filepath.Join(a.dir.path, name))
		if _, tracked, _ := a.Plan.Tree.Lookup(name); tracked || errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil || info.IsDir() && !holdsOnly(a.dir.path, name, written) {
			return false
		}
		size += info.Size()
		files = append(files, name)
	}
	return size <= largestStash && copyAll(folder, a.dir.path, files) == nil
}

// holdsOnly reports whether all that a folder holds is in a sorted list. It is not, if the folder was renamed into place.
func holdsOnly(root, folder string, sorted []string) bool {
	entries, err := os.ReadDir(filepath.Join(root, folder))
	return err == nil && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		_, listed := slices.BinarySearch(sorted, path.Join(folder, entry.Name()))
		return !listed
	})
}

// unstash puts a job's files back into the checkout, and lists them.
func (r *runner) unstash(job *plan.Job) (files []string, err error) {
	folder := r.stashPath(job)
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, _ fs.DirEntry, err error) error {
		if _, tracked, _ := r.Plan.Tree.Lookup(name); !tracked {
			files = append(files, name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	r.checkout.noteWrites(files, true)
	return files, copyAll(r.checkout.path, folder, files)
}

// copyAll copies files, links and empty folders from one folder to the same places in another.
func copyAll(to, from string, names []string) error {
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		source := filepath.Join(from, name)
		info, err := os.Lstat(source)
		switch {
		case err != nil:
		case info.IsDir():
			err = root.MkdirAll(name, 0o777)
		case info.Mode().IsRegular():
			err = copyInto(root, name, source)
		default:
			var target string
			target, err = os.Readlink(source) // Anything but a link fails here.
			err = errors.Join(err, root.MkdirAll(filepath.Dir(name), 0o777), root.Symlink(target, name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

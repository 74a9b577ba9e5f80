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
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/internal/files/stamp"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/sorted"
)

// maxCopied is the number of files from which git writes committed ones faster than they are copied.
const maxCopied = 256

// write puts the files of some edits on disk, and fills in their stat data.
// A few plain files of the work tree are copied, which starts no process.
func (r *repository) write(ctx context.Context, edits []entry) error {
	var forGit, uncommitted []entry
	lacking := sync.OnceValue(r.uncommittedFiles)
	for _, e := range edits {
		var err error
		switch {
		case e.mode == filemode.Empty:
		case e.mode == filemode.Submodule:
			err = os.MkdirAll(r.path(e.path), 0o777)
		case len(edits) > maxCopied && !sorted.Has(lacking(), e.path):
			forGit = append(forGit, e)
		default:
			if content, plain := r.want.Verbatim(e.path); plain {
				err = cmp.Or(r.storeBlob(e.id, content), r.copyFile(e, content))
				break
			}
			forGit = append(forGit, e)
			if sorted.Has(lacking(), e.path) {
				uncommitted = append(uncommitted, e)
			}
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	if err := r.storeThroughFilters(uncommitted); err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	if err := r.checkOut(ctx, forGit); err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return r.stampFiles(edits)
}

func (r *repository) copyFile(e entry, content []byte) error {
	permissions := os.FileMode(0o666)
	if e.mode == filemode.Executable {
		permissions = 0o777
	}
	if err := os.MkdirAll(r.path(path.Dir(e.path)), 0o777); err != nil {
		return err
	}
	return os.WriteFile(r.path(e.path), content, permissions)
}

// checkOut has git write files. It refuses paths that are not safe, such as those in .git.
func (r *repository) checkOut(ctx context.Context, files []entry) error {
	if len(files) == 0 {
		return nil
	}
	if err := r.fetchBlobs(files); err != nil {
		return err
	}
	var entries, paths strings.Builder
	for _, e := range files {
		fmt.Fprintf(&entries, "%o %x\t%s\x00", uint32(e.mode), e.id, e.path)
		paths.WriteString(e.path + "\x00")
	}
	scratch := filepath.Join(r.stateDir, "scratch")
	if err := cmp.Or(removeAll(scratch), os.Mkdir(scratch, 0o700)); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	indexFile := filepath.Join(scratch, "index")
	if _, err := r.git(ctx, indexFile, entries.String(), "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	_, err := r.git(ctx, indexFile, paths.String(), "checkout-index", "--force", "-z", "--stdin")
	return err
}

// git runs as the user's repository, with the checkout for its work tree. So filters
// find their keys, and LFS and a partial clone download as they do for the user.
func (r *repository) git(ctx context.Context, indexFile, input string, args ...string) (string, error) {
	var options []string
	for _, setting := range []string{
		"core.bare=false", "core.fsmonitor=", "core.hooksPath=" + filepath.Join(r.stateDir, "hooks"),
		"core.sparseCheckout=false", "core.splitIndex=false", "core.safecrlf=false",
		"lfs.fetchInclude=", "lfs.fetchExclude=", "lfs.skipDownloadErrors=false",
	} {
		options = append(options, "-c", setting)
	}
	for _, key := range []string{"filter.lfs.process", "filter.lfs.smudge"} {
		if command := r.source.Config(key); strings.Contains(command, " --skip") {
			options = append(options, "-c", key+"="+strings.ReplaceAll(command, " --skip", ""))
		}
	}
	cmd := r.source.Command(slices.Concat(options, args)...)
	const alternatesVariable = "GIT_ALTERNATE_OBJECT_DIRECTORIES"
	alternates := []string{quoted(r.checkout.statePath(objectsFolder))}
	for _, variable := range cmd.Env {
		if more, ok := strings.CutPrefix(variable, alternatesVariable+"="); ok {
			alternates = append(alternates, more)
		}
	}
	cmd.Env = append(cmd.Env,
		"GIT_DIR="+r.source.GitDir, "GIT_WORK_TREE="+r.dir, "GIT_INDEX_FILE="+indexFile,
		alternatesVariable+"="+strings.Join(alternates, string(os.PathListSeparator)), "GIT_LFS_SKIP_SMUDGE=0")
	cmd.Dir = r.dir
	cmd.Stdin = strings.NewReader(input)
	out, err := outputUntil(ctx, cmd)
	if failure, ok := errors.AsType[*git.Error](err); ok {
		failure.Args = args
	}
	return string(out), err
}

// stampFiles gives the written files a time later than any that a cache has seen, and records their stamps.
func (r *repository) stampFiles(edits []entry) error {
	if len(edits) == 0 {
		return nil
	}
	root, err := stamp.OpenFolder(r.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	now, pythonTime := r.checkout.writeTimes(slices.ContainsFunc(edits, func(e entry) bool { return isPython(e.path) }))
	for i, e := range edits {
		if !e.mode.IsFile() {
			continue
		}
		info, err := root.Lstat(e.path)
		// A time set by hand also shows a write that falls in the same tick of the disk's clock.
		if err == nil && info.Mode.IsRegular() && (r.index.count() > 0 || isPython(e.path) || !info.IsReliable(now)) {
			modified := now
			if isPython(e.path) {
				modified = pythonTime
			}
			if err := os.Chtimes(r.path(e.path), time.Time{}, modified); err != nil {
				return err
			}
			info, err = root.Lstat(e.path)
		}
		if err != nil {
			return fmt.Errorf("%s was not written: %w", e.path, err)
		}
		edits[i].stat = statDataOf(info.Stamp)
	}
	return nil
}

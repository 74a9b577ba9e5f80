package checkout

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"context"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/internal/files/disk"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/tree"
)

// objectsFolder holds the blobs of uncommitted files, which the user's repository lacks.
const objectsFolder = "objects"

// uncommittedFiles lists, sorted, the files of the work tree whose blobs the user's repository may lack.
func (r *repository) uncommittedFiles() (paths []string) {
	trees := r.want.Loader()
	head, err := trees.Commit(r.commit)
	var changes []tree.Change
	if err == nil {
		changes, err = tree.Diff(head, r.want)
	}
	if err != nil { // With no commit, or one that cannot be read, every file counts as uncommitted.
		changes, _ = tree.Diff(trees.Empty(), r.want)
	}
	for _, change := range changes {
		_, onDisk := r.want.DiskPath(change.Path)
		if onDisk && change.Kind != tree.ModeChanged || r.want.InMemory(change.Path) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// storeBlob writes a loose object, for git diff and git show.
func (r *repository) storeBlob(id, content []byte) error {
	name := hex.EncodeToString(id)
	file := filepath.Join(r.checkout.statePath(objectsFolder), name[:2], name[2:])
	if disk.Has(file) {
		return nil
	}
	var object bytes.Buffer
	if r.compressor == nil {
		r.compressor, _ = zlib.NewWriterLevel(nil, zlib.NoCompression) // The level is valid.
	}
	r.compressor.Reset(&object)
	fmt.Fprintf(r.compressor, "blob %d\x00%s", len(content), content)
	partial := filepath.Join(r.stateDir, "partial-object")
	return cmp.Or(r.compressor.Close(), os.MkdirAll(filepath.Dir(file), 0o700),
		os.WriteFile(partial, object.Bytes(), 0o600), os.Rename(partial, file))
}

// storeThroughFilters has the user's repository make the blobs of files in its work tree.
func (r *repository) storeThroughFilters(files []entry) error {
	var regular []entry
	for _, e := range files {
		if e.mode != filemode.Symlink {
			regular = append(regular, e)
			continue
		}
		target, err := r.want.LinkTarget(e.path)
		if err == nil {
			err = r.storeBlob(e.id, target)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", e.path, err)
		}
	}
	left, err := r.hashObjects(regular)
	if err == nil {
		// Git does not convert a file that was committed with CRLF.
		left, err = r.hashObjects(left, "--no-filters")
	}
	if err == nil && len(left) > 0 {
		return fmt.Errorf("%s: %w", left[0].path, tree.ErrChanged)
	}
	return err
}

// hashObjects stores files, and returns those that git gave another id than their entries have.
func (r *repository) hashObjects(files []entry, flags ...string) (left []entry, err error) {
	if len(files) == 0 {
		return nil, nil
	}
	var paths strings.Builder
	for _, e := range files {
		if onDisk, _ := r.want.DiskPath(e.path); !disk.Has(onDisk) {
			return nil, fmt.Errorf("%s: %w", e.path, tree.ErrChanged)
		}
		paths.WriteString(quoted(e.path) + "\n")
	}
	args := slices.Concat([]string{"-c", "core.safecrlf=false", "hash-object", "-w", "--stdin-paths"}, flags)
	cmd := r.source.Command(args...)
	cmd.Env = append(cmd.Env, "GIT_OBJECT_DIRECTORY="+r.checkout.statePath(objectsFolder))
	cmd.Stdin = strings.NewReader(paths.String())
	out, err := git.Output(cmd)
	return withOtherIDs(files, string(out)), err
}

// withOtherIDs returns the entries whose ids are not those that hash-object printed.
func withOtherIDs(files []entry, printed string) (other []entry) {
	ids := strings.Fields(printed)
	for i, e := range files {
		if i >= len(ids) || ids[i] != hex.EncodeToString(e.id) {
			other = append(other, e)
		}
	}
	return other
}

func (r *repository) isPartialClone() bool {
	settings, _ := r.source.Settings() // openIndex has reported a configuration that git cannot read
	return slices.ContainsFunc(settings, func(s git.Setting) bool {
		return strings.HasSuffix(s.Key, ".promisor") || s.Key == "extensions.partialclone"
	})
}

// fetchFolders makes a partial clone fetch the commit's folders, which git status needs.
func (r *repository) fetchFolders() error {
	if r.commit == "" || !r.isPartialClone() {
		return nil
	}
	_, err := r.source.Run("ls-tree", "-r", "-d", "--name-only", r.commit)
	return err
}

// fetchBlobs makes a partial clone fetch what it lacks, which pack-objects does in one request.
func (r *repository) fetchBlobs(files []entry) error {
	if !r.isPartialClone() {
		return nil
	}
	var ids strings.Builder
	for _, e := range files {
		if _, onDisk := r.want.DiskPath(e.path); !onDisk {
			fmt.Fprintf(&ids, "%x\n", e.id)
		}
	}
	cmd := r.source.Command("pack-objects", "--quiet", "--stdout", "--window=0")
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(ids.String()), &stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("git cannot read or fetch some files: %w: %s", err, strings.TrimSpace(stderr.String()))
	}
	return nil
}

// outputUntil is [git.Output] for a command that may be downloading when the context ends.
func outputUntil(ctx context.Context, prepared *exec.Cmd) ([]byte, error) {
	cmd := exec.CommandContext(ctx, prepared.Args[0], prepared.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = prepared.Dir, prepared.Env, prepared.Stdin
	cmd.WaitDelay = time.Second // a filter may hold the pipes open
	out, err := git.Output(cmd)
	return out, cmp.Or(ctx.Err(), err)
}

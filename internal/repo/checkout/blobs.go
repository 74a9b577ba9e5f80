package checkout

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/tree"
)

// supplyBlobs gives the checkout the blobs that it cannot borrow: those of
// uncommitted files, and those that a partial clone has yet to fetch.
func (u updater) supplyBlobs(files []tree.Change) error {
	suppliers := []func([]tree.Change) error{
		u.fetch,
		func(files []tree.Change) error { return u.copyFromDisk(files) },
		// Git does not convert a file that was committed with CRLF.
		func(files []tree.Change) error { return u.copyFromDisk(files, "--no-filters") },
	}
	for ; ; suppliers = suppliers[1:] {
		missing, err := u.missing(files)
		if err != nil || len(missing) == 0 {
			return err
		}
		if len(suppliers) == 0 {
			return fmt.Errorf("%w: %s: %w", ErrUnavailable, missing[0].Path, tree.ErrChanged)
		}
		if err := suppliers[0](missing); err != nil {
			return fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		files = missing
	}
}

func (u updater) missing(files []tree.Change) ([]tree.Change, error) {
	var ids strings.Builder
	for _, file := range files {
		ids.WriteString(file.After.ID.String() + "\n")
	}
	out, err := u.own.Feed(ids.String(), "cat-file", "--buffer", "--batch-check=found")
	var missing []tree.Change
	for i, reply := range strings.Split(out, "\n") {
		if strings.HasSuffix(reply, " missing") {
			missing = append(missing, files[i])
		}
	}
	return missing, err
}

// fetch makes the source fetch the committed blobs, which pack-objects does in one request.
func (u updater) fetch(files []tree.Change) error {
	var ids strings.Builder
	for _, file := range files {
		if _, onDisk := u.want.DiskPath(file.Path); !onDisk {
			ids.WriteString(file.After.ID.String() + "\n")
		}
	}
	if ids.Len() == 0 {
		return nil
	}
	cmd := u.source.Command("pack-objects", "--quiet", "--stdout", "--window=0")
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(ids.String()), &stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("git cannot read or fetch some files: %w: %s", err, strings.TrimSpace(stderr.String()))
	}
	return nil
}

// copyFromDisk has the source hash files under its own attributes, but into the checkout's object store.
func (u updater) copyFromDisk(files []tree.Change, flags ...string) error {
	var paths strings.Builder
	for _, file := range files {
		path, onDisk := u.want.DiskPath(file.Path)
		if !onDisk {
			continue
		}
		if target, err := os.Readlink(path); err == nil && file.After.Mode == filemode.Symlink {
			if _, err := u.own.Feed(filepath.ToSlash(target), "hash-object", "-w", "--stdin"); err != nil {
				return err
			}
			continue
		}
		paths.WriteString(quoted(file.Path) + "\n")
	}
	cmd := u.source.Command(append([]string{"-c", "core.safecrlf=false", "hash-object", "-w", "--stdin-paths"}, flags...)...)
	cmd.Env = append(cmd.Env, "GIT_OBJECT_DIRECTORY="+filepath.Join(u.own.GitDir, "objects"))
	cmd.Stdin = strings.NewReader(paths.String())
	_, err := git.Output(cmd)
	return err
}

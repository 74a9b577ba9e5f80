package checkout

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/internal/sorted"
)

// maxPathspecs is how many paths are named to git. With more, it looks everywhere.
const maxPathspecs = 64

// Changes is what has happened to a checkout since Acquire or Reset. Each list is sorted.
type Changes struct {
	Edited  []string // files of the tree whose content or mode now differs, or that are gone
	Touched []string // files of the tree that were written, and are the same
	Added   []string // new files that git would not ignore, other than caches and what setup installed
}

// Changes walks the folder, unless ReportWrites was called. It is safe for concurrent use.
func (c *Checkout) Changes() (Changes, error) {
	if c.writesKnown {
		return c.changes(c.written, false)
	}
	return c.changes([]string{"."}, false)
}

// ChangesAt is Changes for some paths alone, and leaves out Added, which would take git.
// It looks into no folder of the tree, but into each submodule that is named.
func (c *Checkout) ChangesAt(paths []string) (Changes, error) { return c.changes(paths, true) }

func (c *Checkout) changes(paths []string, isShallow bool) (Changes, error) {
	var all Changes
	for _, r := range c.repositories {
		s := r.comparison()
		s.isShallow = isShallow && r.prefix == ""
		inside := paths
		switch {
		case r.prefix == "":
		case isShallow: // A folder above the submodule does not stand for it.
			top := c.repositories[0].index.decidingPart(r.prefix)
			inside = below(r.prefix, slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
				return !strings.HasPrefix(name+"/", top+"/")
			}))
		default:
			inside = below(r.prefix, paths)
		}
		found := s.compare(inside)
		same, edited := r.splitByContent(found.altered)
		for _, e := range same {
			all.Touched = append(all.Touched, r.prefix+e.path)
		}
		for _, e := range edited {
			all.Edited = append(all.Edited, r.prefix+e.path)
		}
		if isShallow {
			continue
		}
		added, err := r.unignored(found.strays)
		if err != nil {
			return Changes{}, err
		}
		all.Added = append(all.Added, added...)
	}
	return Changes{sorted.Set(all.Edited), sorted.Set(all.Touched), sorted.Set(all.Added)}, nil
}

// splitByContent splits written files into those that still have the tree's content, and the edited ones.
func (r *repository) splitByContent(altered []string) (same, edited []entry) {
	var doubtful []entry
	var paths strings.Builder
	for _, name := range altered {
		i, _ := r.index.search(name)
		e := r.index.at(i)
		info, err := os.Lstat(r.path(name))
		switch {
		case err != nil || !hasMode(info.Mode(), e.mode):
			edited = append(edited, e)
		case r.holdsBlob(e):
			same = append(same, e)
		case e.mode == filemode.Symlink:
			edited = append(edited, e)
		default:
			doubtful = append(doubtful, e)
			paths.WriteString(quoted(name) + "\n")
		}
	}
	if len(doubtful) == 0 {
		return same, edited
	}
	// A filter or line endings may explain the difference. A file that git cannot hash counts as edited.
	ids, _ := r.git(context.Background(), r.indexPath(), paths.String(), "hash-object", "--stdin-paths")
	differing := withOtherIDs(doubtful, ids)
	edited = append(edited, differing...)
	for _, e := range doubtful {
		// differing is a part of doubtful, in the same order.
		if len(differing) > 0 && differing[0].path == e.path {
			differing = differing[1:]
		} else {
			same = append(same, e)
		}
	}
	return same, edited
}

func hasMode(onDisk fs.FileMode, mode filemode.FileMode) bool {
	if runtime.GOOS == "windows" && onDisk.IsRegular() {
		return mode.IsFile()
	}
	return modeOf(onDisk) == mode && (onDisk.IsRegular() || mode == filemode.Symlink)
}

func modeOf(onDisk fs.FileMode) filemode.FileMode {
	switch {
	case onDisk.Type() == fs.ModeSymlink:
		return filemode.Symlink
	case onDisk&0o100 != 0:
		return filemode.Executable
	}
	return filemode.Regular
}

func (r *repository) holdsBlob(e entry) bool {
	target, err := os.Readlink(r.path(e.path))
	content := []byte(filepath.ToSlash(target))
	if err != nil {
		content, err = os.ReadFile(r.path(e.path))
	}
	return err == nil && bytes.Equal(r.want.Loader().BlobID(content).Bytes(), e.id)
}

// unignored lists the files in some strays that git would add, from the checkout's root.
func (r *repository) unignored(strays []string) (added []string, err error) {
	c := r.checkout
	strays = slices.DeleteFunc(strays, func(name string) bool { return name == ".git" || c.isKept(r.prefix+name) })
	if len(strays) == 0 {
		return nil, nil
	}
	args := []string{"ls-files", "-z", "--others", "--exclude-standard", "--"}
	if len(strays) <= maxPathspecs {
		for _, name := range strays {
			args = append(args, ":(literal)"+name)
		}
	}
	listing, err := r.git(context.Background(), r.indexPath(), "", args...)
	for name := range strings.SplitSeq(listing, "\x00") {
		name = path.Clean(name)
		isAsked := false
		for part := name; part != "."; part = path.Dir(part) {
			_, isStray := slices.BinarySearch(strays, part)
			isAsked = isAsked || isStray
		}
		if isAsked && !c.liesInKept(r.prefix, name) {
			added = append(added, r.prefix+name)
		}
	}
	return added, err
}

package checkout

import (
	"cmp"
	"crypto/sha1"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/internal/files/stamp"
	"claude-foundation/internal/sorted"
)

const installedIndex = "installed"

// installed is what setup made. An index lists its files.
type installed struct {
	Roots []string // the topmost paths, sorted
	Files int
}

func (i *installed) hasRoot(name string) bool { return i != nil && sorted.Has(i.Roots, name) }

// isAbove reports whether a folder holds a root.
func (i *installed) isAbove(folder string) bool {
	if i == nil {
		return false
	}
	next, _ := slices.BinarySearch(i.Roots, folder+"/")
	return next < len(i.Roots) && strings.HasPrefix(i.Roots[next], folder+"/")
}

// Installed returns the topmost paths that MarkInstalled recorded, and whether they are all still as they were.
func (c *Checkout) Installed() (roots []string, intact bool) {
	if c.kept.Installed == nil {
		return nil, false
	}
	return slices.Clone(c.kept.Installed.Roots), true
}

// MarkInstalled lets the files that are here now, and that the tree lacks, stay between runs.
// If a run edits or removes one, they all go.
// Files of the tree that were written, and are the same, count as untouched.
func (c *Checkout) MarkInstalled() error {
	made := &installed{}
	var files []entry
	for _, r := range c.repositories {
		found := r.comparison().compare([]string{"."})
		same, _ := r.splitByContent(found.altered)
		slices.SortFunc(same, byPath)
		if err := cmp.Or(r.stampFiles(same), r.index.apply(same)); err != nil {
			return err
		}
		for _, stray := range found.strays {
			if stray == ".git" {
				continue
			}
			before := len(files)
			if err := c.listInstalled(r.prefix+stray, &files); err != nil {
				return err
			}
			if len(files) > before {
				made.Roots = append(made.Roots, r.prefix+stray)
			}
		}
	}
	slices.Sort(made.Roots)
	slices.SortFunc(files, byPath)
	made.Files = len(files)
	listing := &index{path: c.statePath(installedIndex), idSize: sha1.Size}
	if err := listing.apply(files); err != nil {
		return err
	}
	c.kept.Installed = made
	return c.saveKept()
}

func byPath(a, b entry) int { return strings.Compare(a.path, b.path) }

// listInstalled appends the files at a path, less caches. An empty folder is listed as its own "." entry.
func (c *Checkout) listInstalled(name string, files *[]entry) error {
	parent, err := stamp.OpenFolder(c.path(path.Dir(name)))
	if err != nil {
		return err
	}
	info, err := parent.Lstat(path.Base(name))
	parent.Close()
	noID := make([]byte, sha1.Size)
	switch {
	case err != nil || isBytecode(name):
		return err
	case c.kept.patterns.Match(name) || info.Mode.IsDir() && c.isBuildCache(name):
		c.noteCache(name, Cache{BegunBySetup: true})
		return nil
	case !info.Mode.IsDir():
		*files = append(*files, entry{name, modeOf(info.Mode), noID, statDataOf(info.Stamp)})
		return nil
	}
	children, err := os.ReadDir(c.path(name))
	if len(children) == 0 {
		*files = append(*files, entry{path: name + "/.", mode: filemode.Submodule, id: noID})
	}
	for i := 0; i < len(children) && err == nil; i++ {
		err = c.listInstalled(name+"/"+children[i].Name(), files)
	}
	return err
}

// Uninstall forgets what MarkInstalled recorded, and removes it, except for the roots that spare (if any) accepts.
// Those are removed by the next Acquire, unless they are marked again.
func (c *Checkout) Uninstall(spare func(root string) bool) error {
	roots, intact := c.Installed()
	if !intact || c.kept.isPinned {
		return nil
	}
	c.kept.Installed = nil
	err := c.saveKept()
	for _, root := range roots {
		if spare != nil && spare(root) {
			c.written = append(c.written, root)
			continue
		}
		err = cmp.Or(err, removeAll(c.path(root)))
	}
	return err
}

// PinInstalled makes Uninstall do nothing until Reset or Release, because runs will rely on what is here.
func (c *Checkout) PinInstalled() { c.kept.isPinned = true }

// checkInstalled removes what runs have added to the installed folders, and
// all of them if a run has changed a file there.
func (c *Checkout) checkInstalled(known writeLog) error {
	made := c.kept.Installed
	if made == nil {
		return nil
	}
	var suspects []string
	written := known.suspects(made.Files)
	for _, root := range made.Roots {
		for _, name := range below(root+"/", written) {
			suspects = append(suspects, path.Join(root, name))
		}
	}
	if len(suspects) == 0 {
		return nil
	}
	listing := readIndex(c.statePath(installedIndex), sha1.Size)
	if listing.count() != made.Files || !listing.isSorted() {
		return c.Uninstall(nil)
	}
	found := (&comparison{dir: c.Dir, index: listing, isIntact: isAsInstalled}).compare(suspects)
	if len(found.altered) > 0 {
		return c.Uninstall(nil)
	}
	for _, stray := range found.strays {
		if err := c.removeStray(stray); err != nil {
			return err
		}
	}
	return nil
}

// isAsInstalled ignores the change time. pnpm and uv link files from a
// store, and each link that another project makes changes it.
func isAsInstalled(e entry, now stamp.Info) bool {
	stat := statDataOf(now.Stamp)
	stat.changed = e.stat.changed
	return stat == e.stat && modeOf(now.Mode) == e.mode
}

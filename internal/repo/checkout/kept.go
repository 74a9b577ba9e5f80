package checkout

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/repo/tree"
)

const keptFile = "kept"

// kept is what stays in a checkout between runs, beside the tree. Its paths are from the checkout's root.
type kept struct {
	Installed *installed       `json:",omitempty"`
	Patterns  []string         `json:",omitempty"` // the contract's caches
	Caches    map[string]Cache `json:",omitempty"` // the build caches that were found
	// PythonSecond is the latest time, in Unix seconds, that a Python source file has had.
	PythonSecond int64 `json:",omitempty"`

	patterns tree.Patterns
	saved    []byte
	isPinned bool
}

func (c *Checkout) loadKept() {
	saved := cachefile.Read(c.statePath(keptFile))
	c.kept = kept{}
	if json.Unmarshal(saved, &c.kept) != nil {
		c.kept = kept{}
	}
	if c.kept.Caches == nil {
		c.kept.Caches = map[string]Cache{}
	}
	c.kept.saved = saved
	c.kept.patterns = tree.NewPatterns(c.kept.Patterns...)
}

func (c *Checkout) saveKept() error {
	content, err := json.Marshal(c.kept)
	if err != nil || bytes.Equal(content, c.kept.saved) {
		return err
	}
	if !cachefile.Write(c.statePath(keptFile), func(w cachefile.Writer) { w.Bytes(content) }) {
		return fmt.Errorf("cannot write %s", c.statePath(keptFile))
	}
	c.kept.saved = content
	return nil
}

// isKept reports whether a path that the tree lacks stays between runs.
func (c *Checkout) isKept(name string) bool {
	return c.kept.Installed.hasRoot(name) || isBytecode(name) || c.isBuildCache(name)
}

// liesInKept is isKept for a path, or a folder above it, in the repository at a prefix.
func (c *Checkout) liesInKept(prefix, name string) bool {
	for part := name; part != "."; part = path.Dir(part) {
		if c.isKept(prefix + part) {
			return true
		}
	}
	return false
}

// Keeps reports whether a path lies in git's data, or in something that stays between runs.
func (c *Checkout) Keeps(name string) bool {
	return slices.Contains(strings.Split(name, "/"), ".git") || c.liesInKept("", name)
}

// removeStray removes a path that the tree lacks, except for what is kept.
func (c *Checkout) removeStray(name string) error {
	if name == "." {
		return fmt.Errorf("%s cannot be read", c.Dir)
	}
	if c.kept.Installed.hasRoot(name) || isBytecode(name) {
		return nil
	}
	if c.kept.Installed.isAbove(name) {
		if err := c.Uninstall(nil); err != nil {
			return err
		}
	}
	_, err := c.removeExceptCaches(name, 0)
	return err
}

// removeExceptCaches reports whether anything is left.
func (c *Checkout) removeExceptCaches(name string, depth int) (isLeft bool, err error) {
	if c.isBuildCache(name) {
		c.noteCache(name, Cache{})
		return true, nil
	}
	if info, err := os.Lstat(c.path(name)); err == nil && info.IsDir() && depth < maxCacheDepth {
		children, _ := os.ReadDir(c.path(name)) // What cannot be read is removed whole.
		for _, child := range children {
			childIsLeft, err := c.removeExceptCaches(name+"/"+child.Name(), depth+1)
			if err != nil {
				return false, removeAll(c.path(name)) // It may only be read-only.
			}
			isLeft = isLeft || childIsLeft
		}
	}
	if isLeft {
		return true, nil
	}
	return false, removeAll(c.path(name))
}

// dropKeptAt removes what is kept at, above or below a path that the tree adds or removes.
func (c *Checkout) dropKeptAt(name string) error {
	isInstalled := c.kept.Installed.isAbove(name)
	for part := name; part != "."; part = path.Dir(part) {
		isInstalled = isInstalled || c.kept.Installed.hasRoot(part)
		if _, isCache := c.kept.Caches[part]; isCache {
			if err := c.dropCache(part); err != nil {
				return err
			}
		}
	}
	if isInstalled {
		return c.Uninstall(nil)
	}
	return nil
}

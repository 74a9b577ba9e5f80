package checkout

import (
	"cmp"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"

	"claude-foundation/internal/files/disk"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/sorted"
)

// maxCacheDepth is how far below a new folder a cache is looked for, as in out/build/debug.
const maxCacheDepth = 4

// The files by which the build folders of CMake and Cargo are known.
const (
	cmakeMarker = "CMakeCache.txt"
	cargoMarker = ".rustc_info.json"
)

// Cache is a build cache that stays between runs.
type Cache struct {
	// BegunBySetup means that setup has to run again if the cache goes.
	BegunBySetup bool `json:",omitempty"`
}

// isBytecode reports whether a folder is one of Python's caches. Their tools
// check the time of each source on each use, and the checkout sets those times.
func isBytecode(name string) bool {
	return path.Base(name) == "__pycache__" || path.Base(name) == ".mypy_cache"
}

func isPython(name string) bool {
	return strings.HasSuffix(name, ".py") || strings.HasSuffix(name, ".pyi")
}

// isBuildCache reports whether a path that the tree lacks is a build cache.
func (c *Checkout) isBuildCache(name string) bool {
	if c.kept.patterns.Match(name) {
		return true
	}
	if info, err := os.Lstat(c.path(name)); err != nil || !info.IsDir() {
		return false
	}
	return disk.Has(c.path(name+"/"+cmakeMarker)) || c.IsCargoCache(name)
}

func (c *Checkout) noteCache(name string, found Cache) {
	if _, known := c.kept.Caches[name]; !known {
		c.kept.Caches[name] = found
	}
}

// Caches has, by path, the build caches that were here after Acquire, Reset or MarkInstalled.
func (c *Checkout) Caches() map[string]Cache { return maps.Clone(c.kept.Caches) }

// IsCargoCache reports whether a folder is Cargo's target folder.
func (c *Checkout) IsCargoCache(name string) bool { return disk.Has(c.path(name + "/" + cargoMarker)) }

// CachesAt lists the build caches that some paths lie in now. It is safe for concurrent use.
func (c *Checkout) CachesAt(paths []string) (caches []string) {
	for _, r := range c.repositories {
		checked := map[string]bool{}
		for _, name := range paths {
			name, isInside := strings.CutPrefix(name, r.prefix)
			if !isInside {
				continue
			}
			stray := r.index.decidingPart(name)
			if _, inTree := r.index.search(stray); inTree || stray == ".git" || r.index.isFolder(stray) {
				continue
			}
			for end := len(stray); end <= len(name); end++ {
				if end < len(name) && name[end] != '/' {
					continue
				}
				isCache, done := checked[name[:end]]
				if !done {
					isCache = c.isBuildCache(r.prefix + name[:end])
					checked[name[:end]] = isCache
				}
				if isCache {
					caches = append(caches, r.prefix+name[:end])
					break
				}
			}
		}
	}
	return sorted.Set(caches)
}

// KeepCaches sets the patterns of the paths that stay between runs, beside the
// built-in ones. It removes what only earlier patterns have kept.
func (c *Checkout) KeepCaches(patterns []string) error {
	if slices.Equal(patterns, c.kept.Patterns) {
		return nil
	}
	c.kept.Patterns, c.kept.patterns = patterns, tree.NewPatterns(patterns...)
	return cmp.Or(c.checkCaches(), c.saveKept())
}

// checkCaches forgets the caches that are gone, or are caches no longer.
func (c *Checkout) checkCaches() error {
	for name := range c.kept.Caches {
		if disk.Has(c.path(name)) && c.isBuildCache(name) {
			continue
		}
		if err := c.dropCache(name); err != nil {
			return err
		}
	}
	return nil
}

func (c *Checkout) dropCache(name string) error {
	if c.kept.Caches[name].BegunBySetup {
		if err := c.Uninstall(nil); err != nil {
			return err
		}
	}
	delete(c.kept.Caches, name)
	if err := removeAll(c.path(name)); err != nil {
		return err
	}
	// The folders that only held it go too. One that is not empty stays.
	for folder := path.Dir(name); folder != "." && !c.holdsFolder(folder); folder = path.Dir(folder) {
		_ = os.Remove(c.path(folder))
	}
	return nil
}

// holdsFolder reports whether a folder is the tree's or setup's.
func (c *Checkout) holdsFolder(name string) bool {
	for part := name; part != "."; part = path.Dir(part) {
		if c.kept.Installed.hasRoot(part) {
			return true
		}
	}
	return slices.ContainsFunc(c.repositories, func(r *repository) bool {
		inside, ok := strings.CutPrefix(name+"/", r.prefix)
		return ok && r.wantsFolder(path.Clean(inside))
	})
}

// dropOutdatedCaches removes CMake's build folders when its scripts change. It would
// keep the old default of an option, and the program of a target that is gone.
func (c *Checkout) dropOutdatedCaches(differing []string) error {
	if !slices.ContainsFunc(differing, isCMakeScript) {
		return nil
	}
	for name := range c.kept.Caches {
		if !disk.Has(c.path(name + "/" + cmakeMarker)) {
			continue
		}
		if err := c.dropCache(name); err != nil {
			return err
		}
	}
	return nil
}

func isCMakeScript(name string) bool {
	base := path.Base(name)
	return base == "CMakeLists.txt" || base == "CMakePresets.json" || path.Ext(base) == ".cmake"
}

// Renew gives files of the tree a new time, so that what was built from them is built again.
func (c *Checkout) Renew(isWanted func(name string) bool) error {
	for _, r := range c.repositories {
		var files []entry
		for i := range r.index.count() {
			if e := r.index.at(i); isWanted(r.prefix + e.path) {
				files = append(files, e)
			}
		}
		if err := cmp.Or(r.stampFiles(files), r.index.apply(files)); err != nil {
			return err
		}
	}
	return c.saveKept()
}

// noteSourceTime remembers the time of a Python file that a run wrote, and may have compiled.
func (c *Checkout) noteSourceTime(file string) {
	if info, err := os.Lstat(file); err == nil && isPython(file) && !info.ModTime().After(time.Now()) {
		c.kept.PythonSecond = max(c.kept.PythonSecond, info.ModTime().Unix())
	}
}

// writeTimes gives the times for files that have just been written. Python trusts its bytecode
// while a source has the same size and whole second, so each of its edits gets a second of its own.
func (c *Checkout) writeTimes(hasPython bool) (now, python time.Time) {
	if runtime.GOOS == "darwin" && len(c.kept.Caches) > 0 && c.mayHaveJustBuilt() {
		// The make of macOS compares whole seconds, and a build may have ended in this one.
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	}
	now = time.Now()
	python = now
	if hasPython {
		if now.Unix() <= c.kept.PythonSecond {
			python = time.Unix(c.kept.PythonSecond+1, 0)
		}
		c.kept.PythonSecond = python.Unix()
	}
	return now, python
}

// mayHaveJustBuilt reports whether the folder was in use within the last second.
func (c *Checkout) mayHaveJustBuilt() bool {
	return !c.refreshed.IsZero() || time.Since(c.place.lastUsed) < time.Second
}

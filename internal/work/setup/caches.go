package setup

import (
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/host/observe"
	"claude-foundation/internal/repo/checkout"
	"claude-foundation/internal/repo/footprint"
	"claude-foundation/internal/repo/tree"
)

// makers says what the build caches of a checkout were made from.
type makers struct {
	Tree string // the last one that the checkout was prepared for
	// Of has, for each cache, the footprints of all the commands that wrote to it.
	Of map[string]footprint.Footprint
}

// makersLock guards the record, since runs in one checkout end at any time.
var makersLock sync.Mutex

func makersPath(c *checkout.Checkout) string { return filepath.Join(c.StateDir(), "makers") }

func loadMakers(c *checkout.Checkout) makers {
	var m makers
	if json.Unmarshal(cachefile.Read(makersPath(c)), &m) != nil || m.Of == nil {
		return makers{Of: map[string]footprint.Footprint{}}
	}
	return m
}

// update saves other makers for the checkout's tree.
// A record that cannot be written is removed, and so binds everything.
func (m makers) update(c *checkout.Checkout, of map[string]footprint.Footprint) {
	next := makers{c.Tree().ID().String(), of}
	if len(of)+len(m.Of) > 0 && !reflect.DeepEqual(m, next) && !store(makersPath(c), next) {
		_ = os.Remove(makersPath(c))
	}
}

// NoteRun returns f with the footprints of whatever made the kept cache files
// that a run read, and remembers that for the cache files that it wrote. The
// trace is nil if the run was not observed.
func NoteRun(c *checkout.Checkout, f footprint.Footprint, trace *observe.Trace) footprint.Footprint {
	read := slices.Sorted(maps.Keys(c.Caches()))
	written := read
	if trace != nil {
		read = c.CachesAt(slices.Concat(trace.Read, trace.Asked, trace.Listed))
		written = c.CachesAt(trace.Written)
	}
	if len(read)+len(written) == 0 {
		return f
	}
	makersLock.Lock()
	defer makersLock.Unlock()
	known := loadMakers(c)
	for _, cache := range read {
		f = footprint.Union(f, known.Of[cache])
	}
	next := maps.Clone(known.Of)
	for _, cache := range written {
		next[cache] = footprint.Union(next[cache], f)
	}
	known.update(c, next)
	return f
}

// prepareCaches brings a checkout's caches, and what is known of them, in step with the contract and the tree.
func prepareCaches(r Request) error {
	root := r.Contract
	if root.Root != nil {
		root = root.Root
	}
	c := r.Checkout
	if err := c.KeepCaches(root.Caches); err != nil {
		return err
	}
	makersLock.Lock()
	defer makersLock.Unlock()
	known := loadMakers(c)
	next := map[string]footprint.Footprint{}
	mustRebuild := false
	for cache := range c.Caches() {
		maker, found := known.Of[cache]
		if !found {
			maker.Whole = "it used " + cache + ", which a run made that was not observed"
		}
		next[cache] = maker
		mustRebuild = mustRebuild || c.IsCargoCache(cache) && cargoMayMiss(maker, known.Tree, r.Tree)
	}
	if mustRebuild {
		if err := c.Renew(isRust); err != nil {
			return err
		}
	}
	known.update(c, next)
	return nil
}

func isRust(name string) bool { return path.Ext(name) == ".rs" }

// cargoMayMiss reports whether a file has changed that Cargo's builds may have read
// and that it does not watch, as a macro reads a folder of migrations.
func cargoMayMiss(maker footprint.Footprint, builtTree string, now *tree.Tree) bool {
	built, err := now.Loader().Recall(builtTree)
	if err != nil {
		return true
	}
	changes, err := tree.Diff(built, now)
	return err != nil || slices.ContainsFunc(changes, func(change tree.Change) bool {
		return !isRust(change.Path) && (maker.Whole != "" || maker.Notices(change))
	})
}

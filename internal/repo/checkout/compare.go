package checkout

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/internal/files/disk"
	"claude-foundation/internal/files/stamp"
	"claude-foundation/internal/sorted"
)

// findings are the differences between a folder and its index. Each list is sorted.
type findings struct {
	altered []string // entries that are not as they were written
	strays  []string // the topmost paths that the index lacks
}

// comparison compares a folder with its index.
type comparison struct {
	dir   string
	index *index
	// isIntact reports whether a file is as its entry has it.
	isIntact func(entry, stamp.Info) bool
	// isShallow passes over what is in a folder, as long as the folder is there.
	isShallow bool

	isRespelled func(name string) bool
	walkers     sync.WaitGroup
	slots       chan struct{} // bounds the walkers

	mu sync.Mutex
	findings
}

func hasSameStamp(e entry, now stamp.Info) bool { return e.stat == statDataOf(now.Stamp) }

func (r *repository) comparison() *comparison {
	return &comparison{dir: r.dir, index: r.index, isIntact: hasSameStamp}
}

// compare looks at some paths, and at everything in those that are folders.
func (c *comparison) compare(paths []string) findings {
	c.isRespelled = respellings(c.dir, c.index)
	c.slots = make(chan struct{}, 2*runtime.GOMAXPROCS(0))
	seen := map[string]bool{}
	for _, name := range paths {
		name = c.index.decidingPart(name)
		if !seen[name] {
			seen[name] = true
			c.look(name)
		}
	}
	c.walkers.Wait()
	return findings{sorted.Set(c.altered), sorted.Set(c.strays)}
}

func (c *comparison) look(name string) {
	if c.index.isFolder(name) {
		c.walk(name)
		return
	}
	i, known := c.index.search(name)
	parent, err := stamp.OpenFolder(c.onDisk(path.Dir(name)))
	if err != nil {
		c.noteUnusable(path.Dir(name))
		return
	}
	defer parent.Close()
	if known {
		c.check(parent, path.Base(name), i)
	} else if _, err := parent.Lstat(path.Base(name)); err == nil {
		c.addStray(name)
	}
}

func (c *comparison) walk(name string) {
	folder, err := stamp.OpenFolder(c.onDisk(name))
	if err != nil {
		c.noteUnusable(name)
		return
	}
	defer folder.Close()
	if c.isShallow {
		return
	}
	self, errSelf := folder.Lstat(".")
	unknown, errNames := namesIn(c.onDisk(name))
	if errSelf != nil || errNames != nil || self.Mode&0o600 != 0o600 {
		c.noteUnusable(name)
		return
	}
	prefix := strings.TrimPrefix(name+"/", "./")
	for i, end := c.index.within(name); i < end; {
		child, _, isFolder := strings.Cut(string(c.index.pathAt(i)[len(prefix):]), "/")
		delete(unknown, child)
		if isFolder {
			c.walkSoon(prefix + child)
			_, i = c.index.within(prefix + child)
		} else {
			c.check(folder, child, i)
			i++
		}
	}
	for child := range unknown {
		c.addStray(prefix + child)
	}
}

func (c *comparison) walkSoon(name string) {
	select {
	case c.slots <- struct{}{}:
		c.walkers.Go(func() {
			c.walk(name)
			<-c.slots
		})
	default:
		c.walk(name)
	}
}

// check takes a submodule to be intact if it is a folder. It has an index of its own.
func (c *comparison) check(parent stamp.Folder, name string, i int) {
	e := c.index.at(i)
	info, err := parent.Lstat(name)
	isFolder := e.mode == filemode.Submodule
	if err != nil || isFolder != info.Mode.IsDir() || !isFolder && !c.isIntact(e, info) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.altered = append(c.altered, e.path)
	}
}

// noteUnusable records that a folder is gone or unusable. Whatever has its name is a stray.
func (c *comparison) noteUnusable(folder string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if disk.Has(c.onDisk(folder)) {
		c.strays = append(c.strays, folder)
	}
	for i, end := c.index.within(folder); i < end; i++ {
		c.altered = append(c.altered, string(c.index.pathAt(i)))
	}
}

func (c *comparison) addStray(name string) {
	if c.isRespelled(name) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.strays = append(c.strays, name)
}

func (c *comparison) onDisk(name string) string {
	return filepath.Join(c.dir, filepath.FromSlash(name))
}

func namesIn(dir string) (map[string]bool, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	list, err := folder.Readdirnames(0)
	names := make(map[string]bool, len(list))
	for _, name := range list {
		names[name] = true
	}
	return names, err
}

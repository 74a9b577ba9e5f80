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

// survey compares a folder with its index.
type survey struct {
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

func (r *repository) survey() *survey {
	return &survey{dir: r.dir, index: r.index, isIntact: hasSameStamp}
}

// compare looks at some paths, and at everything in those that are folders.
func (s *survey) compare(paths []string) findings {
	s.isRespelled = respellings(s.dir, s.index)
	s.slots = make(chan struct{}, 2*runtime.GOMAXPROCS(0))
	seen := map[string]bool{}
	for _, name := range paths {
		name = s.index.decidingPart(name)
		if !seen[name] {
			seen[name] = true
			s.look(name)
		}
	}
	s.walkers.Wait()
	return findings{sorted.Set(s.altered), sorted.Set(s.strays)}
}

func (s *survey) look(name string) {
	if s.index.isFolder(name) {
		s.walk(name)
		return
	}
	i, known := s.index.search(name)
	parent, err := stamp.OpenFolder(s.onDisk(path.Dir(name)))
	if err != nil {
		s.lose(path.Dir(name))
		return
	}
	defer parent.Close()
	if known {
		s.check(parent, path.Base(name), i)
	} else if _, err := parent.Lstat(path.Base(name)); err == nil {
		s.addStray(name)
	}
}

func (s *survey) walk(name string) {
	folder, err := stamp.OpenFolder(s.onDisk(name))
	if err != nil {
		s.lose(name)
		return
	}
	defer folder.Close()
	if s.isShallow {
		return
	}
	self, errSelf := folder.Lstat(".")
	unknown, errNames := namesIn(s.onDisk(name))
	if errSelf != nil || errNames != nil || self.Mode&0o600 != 0o600 {
		s.lose(name)
		return
	}
	prefix := strings.TrimPrefix(name+"/", "./")
	for i, end := s.index.within(name); i < end; {
		child, _, isFolder := strings.Cut(string(s.index.pathAt(i)[len(prefix):]), "/")
		delete(unknown, child)
		if isFolder {
			s.walkSoon(prefix + child)
			_, i = s.index.within(prefix + child)
		} else {
			s.check(folder, child, i)
			i++
		}
	}
	for child := range unknown {
		s.addStray(prefix + child)
	}
}

func (s *survey) walkSoon(name string) {
	select {
	case s.slots <- struct{}{}:
		s.walkers.Go(func() {
			s.walk(name)
			<-s.slots
		})
	default:
		s.walk(name)
	}
}

// check takes a submodule to be intact if it is a folder. It has an index of its own.
func (s *survey) check(parent stamp.Folder, name string, i int) {
	e := s.index.at(i)
	info, err := parent.Lstat(name)
	isFolder := e.mode == filemode.Submodule
	if err != nil || isFolder != info.Mode.IsDir() || !isFolder && !s.isIntact(e, info) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.altered = append(s.altered, e.path)
	}
}

// lose records that a folder is gone or unusable. Whatever has its name is a stray.
func (s *survey) lose(folder string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if disk.Has(s.onDisk(folder)) {
		s.strays = append(s.strays, folder)
	}
	for i, end := s.index.within(folder); i < end; i++ {
		s.altered = append(s.altered, string(s.index.pathAt(i)))
	}
}

func (s *survey) addStray(name string) {
	if s.isRespelled(name) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.strays = append(s.strays, name)
}

func (s *survey) onDisk(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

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

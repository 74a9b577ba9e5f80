package tree

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"claude-foundation/internal/files/stamp"
	"claude-foundation/internal/repo/git"
)

// What the next run saves if the state is stored, counted in bytes hashed.
const (
	costOfOpening = 4 << 10
	costOfGit     = 1 << 30
)

// maxAttempts bounds how often a folder is scanned while entries vanish from it.
const maxAttempts = 8

// scan is one pass over the work tree. It keeps every folder of the previous
// state that is unchanged, and asks git only about the others.
type scan struct {
	loader *Loader
	rules  rules
	start  time.Time
	slots  chan struct{} // bounds the goroutines

	indexStamp   stamp.Stamp
	indexChanged bool
	index        func() (index, error)
	usedIndex    atomic.Bool
	rulesTime    func() int64
	ignores      *git.Batch
	attributes   *git.Batch
	unsavedCost  atomic.Int64

	mu        sync.Mutex
	converted []diskFile // left for git to hash
}

// place is a folder being scanned, with what has changed above it.
type place struct {
	stamp.Folder
	path string

	relist         bool  // the index or ignore rules changed
	reconvert      bool  // attributes changed
	attributesTime int64 // when they last did
}

func scanWorkTree(l *Loader, rules rules, old *workState) (*workState, error) {
	s := &scan{
		loader: l, rules: rules, start: time.Now(), slots: make(chan struct{}, 4*runtime.GOMAXPROCS(0)),
		rulesTime: sync.OnceValue(rules.changedAt),
		ignores: l.repo.Batch(nil, "-c", noMonitor,
			"check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching"),
		// With no index to fall back on, only attribute files on disk count.
		attributes: l.repo.Batch([]string{"GIT_INDEX_FILE=" + filepath.Join(l.repo.CacheDir(), "no-index")},
			append([]string{"-c", noMonitor, "check-attr", "--stdin", "-z"}, conversionAttributes()...)...),
	}
	defer s.ignores.Close()
	defer s.attributes.Close()
	indexInfo, _ := stamp.Of(l.repo.IndexFile()) // absent before the first git add
	s.indexStamp = indexInfo.Stamp
	s.indexChanged = !old.indexReliable || old.index != indexInfo.Stamp
	s.index = sync.OnceValues(func() (index, error) {
		s.usedIndex.Store(true)
		s.unsavedCost.Add(costOfGit)
		return readIndex(l.repo, l.repo.IndexFile())
	})

	top, err := stamp.OpenFolder(l.repo.WorkTree)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", l.repo.WorkTree, err)
	}
	defer top.Close()
	root, err := s.folder(place{Folder: top, relist: s.indexChanged}, "", old.root)
	if err != nil {
		return nil, err
	}
	if err := s.hashConverted(); err != nil {
		return nil, err
	}
	l.computeIDs(root)
	state := &workState{
		workHeader: workHeader{rules: rules.digest, index: s.indexStamp, indexReliable: s.indexStamp.IsReliable(s.start)},
		root:       root, absent: old.absent, size: old.size, unsavedCost: old.unsavedCost + s.unsavedCost.Load(),
	}
	if s.usedIndex.Load() {
		state.absent, err = s.absent(root)
	}
	return state, err
}

// folder returns the state of one folder: old itself if nothing in it has changed.
func (s *scan) folder(at place, name string, old *folder) (*folder, error) {
	for attempt := 1; ; attempt++ {
		scanned, err := s.attempt(at, name, old)
		if !vanished(err) || attempt == maxAttempts {
			return scanned, err
		}
		at.relist = true
	}
}

var errReplaced = errors.New("it keeps changing while it is read")

func vanished(err error) bool {
	return err != nil && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) ||
		errors.Is(err, syscall.ELOOP) || errors.Is(err, errReplaced))
}

func (s *scan) attempt(at place, name string, old *folder) (*folder, error) {
	self, err := at.Lstat(".")
	if err != nil {
		return nil, failure(at.path, err)
	}
	at.noticeRules(old)
	d := draft{folder: old}
	if old == nil || at.relist || !old.reliable || old.stamp != self.Stamp {
		d, err = s.list(&at, name, self.Stamp, old)
		if err != nil {
			return nil, err
		}
	}
	if d.submodule {
		return s.submodule(at.path, d.folder)
	}
	if !d.listed {
		if err := s.restat(at, &d); err != nil {
			return nil, err
		}
	}
	if d.ownsFiles {
		if err := s.hashFiles(at.path, d.folder); err != nil {
			return nil, err
		}
	}
	err = s.subfolders(at, &d, old)
	return d.folder, err
}

// draft is a folder that is copied from the previous state only once something in it differs.
type draft struct {
	*folder
	owned, ownsFiles bool
	listed           bool // its entries were worked out anew; subfolders have only their names
}

func (d *draft) own() {
	if !d.owned {
		clone := *d.folder
		clone.folders = slices.Clone(clone.folders)
		clone.hasID = false
		d.folder, d.owned = &clone, true
	}
}

// noticeRules looks for edits to the rule files that the folder had. New ones show in its listing.
func (at *place) noticeRules(old *folder) {
	for _, name := range [...]string{ignoreFile, attributesFile} {
		if was := old.file(name); was != nil {
			info, err := at.Lstat(name)
			if err != nil {
				info.Changed = time.Now().UnixNano() // its removal is a change of unknown time
			}
			at.noticeRule(name, info.Stamp, !was.reliable || was.stamp != info.Stamp)
		}
	}
}

func (at *place) noticeRule(name string, now stamp.Stamp, changed bool) {
	at.relist = at.relist || changed
	if name == attributesFile {
		at.reconvert = at.reconvert || changed
		at.attributesTime = max(at.attributesTime, now.Changed)
	}
}

// restat finds the edited files of a folder whose entries are as they were.
func (s *scan) restat(at place, d *draft) error {
	for i := range d.files {
		was := &d.files[i]
		info, err := at.Lstat(d.nameOf(was))
		if err == nil && was.reliable && was.stamp == info.Stamp {
			continue
		}
		if err == nil && !isFile(info.Mode) {
			err = errReplaced
		}
		if err != nil {
			return failure(join(at.path, d.nameOf(was)), err)
		}
		d.own()
		if !d.ownsFiles {
			d.files, d.ownsFiles = slices.Clone(d.files), true
		}
		file := &d.files[i]
		file.stamp = info.Stamp
		file.reliable = info.IsReliable(s.start)
		file.mode = s.modeOf(info.Mode, file.mode)
		file.id = ID{}
	}
	return nil
}

func (s *scan) subfolders(at place, d *draft, old *folder) error {
	if len(d.folders) == 0 {
		return nil
	}
	scanned, errs := make([]*folder, len(d.folders)), make([]error, len(d.folders))
	var next atomic.Int64
	var helpers sync.WaitGroup
	var work func()
	work = func() {
		for i := int(next.Add(1)) - 1; i < len(scanned); i = int(next.Add(1)) - 1 {
			if int(next.Load()) < len(scanned) {
				select {
				case s.slots <- struct{}{}:
					helpers.Go(func() { work(); <-s.slots })
				default:
				}
			}
			was := d.folders[i]
			name := was.name()
			if d.listed {
				was = old.folder(name)
			}
			scanned[i], errs[i] = s.subfolder(at, name, was)
		}
	}
	work()
	helpers.Wait()
	if !slices.Equal(scanned, d.folders) {
		d.own()
		d.folders = scanned
	}
	return cmp.Or(errs...)
}

func (s *scan) subfolder(parent place, name string, old *folder) (*folder, error) {
	at := parent
	at.path = join(parent.path, name)
	var err error
	at.Folder, err = parent.Open(name)
	if err != nil {
		return s.unopened(at, name, old, err)
	}
	defer at.Close()
	scanned, err := s.folder(at, name, old)
	if vanished(err) {
		if info, _ := parent.Lstat(name); info.Mode.IsDir() {
			return nil, errors.New(err.Error()) // the folder is still there, so its parent need not try again
		}
	}
	return scanned, err
}

// unopened passes over a forbidden folder, such as a container's data, as git does, unless it holds tracked files.
func (s *scan) unopened(at place, name string, old *folder, cause error) (*folder, error) {
	if errors.Is(cause, fs.ErrPermission) {
		if old != nil && !at.relist && !old.reliable && old.id.IsZero() {
			return old, nil
		}
		if x, err := s.index(); err == nil && len(x.below(at.path)) == 0 && x.find(at.path) == nil {
			return newFolder(name, nil, nil), nil
		}
	}
	return nil, failure(at.path, cause)
}

// absent lists the entries that git has been told to leave off the disk, and that are not there.
func (s *scan) absent(root *folder) (string, error) {
	x, err := s.index()
	var paths strings.Builder
	for i := range x {
		if x[i].skipsWorkTree && !root.holds(x[i].path) {
			paths.WriteString(x[i].path + "\x00")
		}
	}
	return paths.String(), err
}

func (f *folder) holds(path string) bool {
	if name, rest, ok := strings.Cut(path, "/"); ok {
		return f != nil && f.folder(name).holds(rest)
	}
	return f.file(path) != nil || f.folder(path) != nil
}

func failure(path string, err error) error {
	return fmt.Errorf("cannot read %q in the work tree: %w", cmp.Or(path, "."), err)
}

package tree

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/internal/files/cachefile"
)

// ErrNoWorkTree means that the repository is bare.
var ErrNoWorkTree = errors.New("this repository has no work tree")

// Snapshot is the work tree at one moment.
type Snapshot struct {
	Tree      *Tree    // what git add --all would commit, whatever the index's flags say
	Untracked []string // the files of Tree that git does not track, sorted
	Absent    []string // tracked paths that a sparse checkout leaves off the disk, and so out of Tree

	root *folder
}

// Work takes a snapshot of the work tree. If nothing has changed since the last
// one, it starts no process, reads no folder and writes nothing.
func (l *Loader) Work() (*Snapshot, error) {
	if l.repo.WorkTree == "" {
		return nil, ErrNoWorkTree
	}
	rules, err := readRules(l.repo)
	if err != nil {
		return nil, err
	}
	l.workMu.Lock()
	defer l.workMu.Unlock()
	path := filepath.Join(l.repo.CacheDir(), "work")
	if l.work == nil || l.work.rules != rules.digest {
		l.work = loadState(path, rules.digest)
	}
	state, err := scanWorkTree(l, rules, l.work)
	if err != nil {
		return nil, err
	}
	// Rehashing a few small files on every run is cheaper than saving a large state.
	if state.unsavedCost > int64(state.size/16) && cachefile.Write(path, state.write) {
		state.unsavedCost = 0
	}
	l.work = state

	snapshot := &Snapshot{Tree: l.Empty(), Untracked: state.root.appendUntracked(nil, ""), root: state.root}
	slices.Sort(snapshot.Untracked)
	if !state.root.id.IsZero() {
		snapshot.Tree = &Tree{l, l.workNode("", state.root)}
	}
	if state.absent != "" {
		snapshot.Absent = strings.Split(strings.TrimSuffix(state.absent, "\x00"), "\x00")
	}
	return snapshot, nil
}

func (l *Loader) workNode(dir string, in *folder) *node {
	return lazyNode(in.id, func() ([]child, error) {
		children := make([]child, 0, len(in.files)+len(in.folders))
		files := make([]diskFile, 0, len(in.files))
		in.eachEntry(func(e Entry, file *record, sub *folder) {
			c := child{Entry: e}
			if file != nil {
				files = append(files, diskFile{l, dir, e.Name, file})
				c.onDisk = &files[len(files)-1]
			} else if !sub.submodule {
				c.node = l.workNode(join(dir, e.Name), sub)
			}
			children = append(children, c)
		})
		return children, nil
	})
}

// eachEntry visits, in git's order, what git would commit of the folder.
func (f *folder) eachEntry(visit func(Entry, *record, *folder)) {
	folders := slices.DeleteFunc(slices.Clone(f.folders), func(sub *folder) bool { return sub.id.IsZero() })
	slices.SortFunc(folders, func(a, b *folder) int {
		return compareNames(a.name(), !a.submodule, b.name(), !b.submodule)
	})
	comesBefore := func(file *record, sub *folder) bool {
		return compareNames(f.nameOf(file), false, sub.name(), !sub.submodule) < 0
	}
	for files := f.files; len(files)+len(folders) > 0; {
		if len(folders) == 0 || len(files) > 0 && comesBefore(&files[0], folders[0]) {
			if file := &files[0]; file.status != ignored {
				visit(Entry{f.nameOf(file), file.mode, file.id}, file, nil)
			}
			files = files[1:]
			continue
		}
		sub, mode := folders[0], filemode.Dir
		if sub.submodule {
			mode = filemode.Submodule
		}
		visit(Entry{sub.name(), mode, sub.id}, nil, sub)
		folders = folders[1:]
	}
}

// computeIDs works out the ids of the folders that a scan has changed.
func (l *Loader) computeIDs(in *folder) {
	if in.hasID {
		return
	}
	for _, sub := range in.folders {
		l.computeIDs(sub)
	}
	content := make([]byte, 0, 64*(len(in.files)+len(in.folders)))
	in.id, in.hasID = ID{}, true
	in.untracked = false
	in.eachEntry(func(e Entry, file *record, sub *folder) {
		content = appendEntry(content, &e)
		in.untracked = in.untracked || file != nil && file.status == untracked || sub != nil && sub.untracked
	})
	if len(content) > 0 {
		in.id = l.hash("tree", content)
	}
}

func (f *folder) appendUntracked(paths []string, dir string) []string {
	if !f.untracked {
		return paths
	}
	if f.submodule {
		return append(paths, dir)
	}
	for i := range f.files {
		if file := &f.files[i]; file.status == untracked {
			paths = append(paths, join(dir, f.nameOf(file)))
		}
	}
	for _, sub := range f.folders {
		if sub.untracked {
			paths = sub.appendUntracked(paths, join(dir, sub.name()))
		}
	}
	return paths
}

// TouchedSince lists the files of both snapshots that were written between
// them, even if their content was put back. A submodule stands for its files.
func (s *Snapshot) TouchedSince(before *Snapshot) []string {
	paths := appendTouched(nil, "", before.root, s.root)
	slices.Sort(paths)
	return paths
}

func appendTouched(paths []string, dir string, before, after *folder) []string {
	if before == nil || before == after {
		return paths
	}
	if before.inner != nil && after.inner != nil && len(after.inner.TouchedSince(before.inner)) > 0 {
		return append(paths, dir)
	}
	for i := range after.files {
		is := &after.files[i]
		was := before.file(after.nameOf(is))
		if was != nil && was.stamp != is.stamp && was.status != ignored && is.status != ignored {
			paths = append(paths, join(dir, after.nameOf(is)))
		}
	}
	for _, sub := range after.folders {
		paths = appendTouched(paths, join(dir, sub.name()), before.folder(sub.name()), sub)
	}
	return paths
}

package tree

import (
	"bufio"
	"crypto/sha256"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/text/unicode/norm"

	"claude-foundation/internal/files/stamp"
)

// candidate is an entry of a folder that git might commit.
type candidate struct {
	name   string
	info   stamp.Info
	entry  *indexEntry
	status status
}

// list reads a folder and, if its entries or the rules have changed, works out anew which of them count.
func (s *scan) list(at *place, name string, self stamp.Stamp, old *folder) (draft, error) {
	names, listing, err := s.readNames(at.path)
	if err != nil {
		return draft{}, failure(at.path, err)
	}
	s.unsavedCost.Add(costOfOpening + int64(64*len(names)))
	d := draft{folder: old}
	if old != nil && !at.relist && old.listing == listing {
		d.own()
		d.stamp = self
		d.reliable = self.IsReliable(s.start)
		return d, nil
	}

	x, err := s.index()
	if err != nil {
		return draft{}, err
	}
	entry, known := x.find(at.path), x.names(at.path)
	hasGit := at.path != "" && len(known) == 0 && slices.Contains(names, ".git")
	if entry.mode() == filemode.Submodule || hasGit && s.isRepository(at.path) {
		d = draft{folder: newFolder(name, nil, nil)}
		d.submodule = true
		if entry.mode() == filemode.Submodule {
			d.pinned = entry.id()
		}
	} else {
		candidates, err := s.candidates(*at, names, known)
		if err != nil {
			return draft{}, err
		}
		d = draft{folder: s.assemble(at, name, candidates, old), owned: true, ownsFiles: true, listed: true}
	}
	// A .git that is no repository can become one with no sign in this folder.
	if d.submodule || !hasGit {
		d.stamp = self
		d.listing = listing
		d.reliable = self.IsReliable(s.start)
	}
	return d, nil
}

func (s *scan) readNames(dir string) (names []string, listing [16]byte, err error) {
	entries, err := os.ReadDir(s.loader.diskPath(dir))
	var text []byte
	for _, entry := range entries {
		name := entry.Name()
		if runtime.GOOS == "darwin" && s.rules.precompose {
			name = norm.NFC.String(name)
		}
		names = append(names, name)
		text = append(append(text, name...), 0, byte(entry.Type()>>24), byte(entry.Type()>>16))
	}
	sum := sha256.Sum256(text)
	return names, [16]byte(sum[:]), err
}

func (l *Loader) diskPath(path string) string {
	return filepath.Join(l.repo.WorkTree, filepath.FromSlash(path))
}

// candidates returns, sorted, the known names that exist and the other names on
// disk. As in git, the index's spelling wins where the disk ignores case.
func (s *scan) candidates(at place, names []string, known map[string]*indexEntry) ([]candidate, error) {
	found := make([]candidate, 0, len(names))
	taken := map[string]bool{".git": true}
	fold := func(name string) string {
		if s.rules.ignoreCase {
			return strings.ToLower(name)
		}
		return name
	}
	add := func(name string, entry *indexEntry, isKnown bool) error {
		info, err := at.Lstat(name)
		if vanished(err) || err == nil && !isFile(info.Mode) && !info.Mode.IsDir() {
			return nil
		}
		if err != nil {
			return failure(join(at.path, name), err)
		}
		c := candidate{name: name, info: info, entry: entry}
		wasFolder := entry == nil
		if isKnown && (wasFolder == info.Mode.IsDir() || entry.mode() == filemode.Submodule) {
			c.status = tracked
		}
		found = append(found, c)
		if isKnown && s.rules.ignoreCase {
			taken[fold(name)] = true
		}
		return nil
	}
	for name, entry := range known {
		if err := add(name, entry, true); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		if _, isKnown := known[name]; !isKnown && !taken[fold(name)] {
			if err := add(name, nil, false); err != nil {
				return nil, err
			}
		}
	}
	slices.SortFunc(found, func(a, b candidate) int { return strings.Compare(a.name, b.name) })
	return found, s.markIgnored(at.path, found)
}

func (s *scan) markIgnored(dir string, candidates []candidate) error {
	var asked []*candidate
	var request strings.Builder
	for i := range candidates {
		if c := &candidates[i]; c.status == untracked {
			asked = append(asked, c)
			request.WriteString("./" + join(dir, c.name) + "\x00") // "./" keeps a leading colon from being magic
		}
	}
	if len(asked) == 0 {
		return nil
	}
	return s.ignores.Exchange(request.String(), func(r *bufio.Reader) error {
		for _, c := range asked {
			var reply [4]string // source, line, pattern, path
			if err := readFields(r, reply[:]); err != nil {
				return err
			}
			if pattern := reply[2]; pattern != "" && pattern[0] != '!' {
				c.status = ignored
			}
		}
		return nil
	})
}

func readFields(r *bufio.Reader, fields []string) error {
	for i := range fields {
		field, err := r.ReadString(0)
		if err != nil {
			return err
		}
		fields[i] = field[:len(field)-1]
	}
	return nil
}

// assemble makes a folder of candidates, with the ids that are already known.
func (s *scan) assemble(at *place, name string, candidates []candidate, old *folder) *folder {
	isRuleFile := func(c candidate) bool {
		return !c.info.Mode.IsDir() && (c.name == ignoreFile || c.name == attributesFile)
	}
	for _, c := range candidates {
		if isRuleFile(c) {
			at.noticeRule(c.name, c.info.Stamp, old.file(c.name) == nil)
		}
	}
	files, names := make([]record, 0, len(candidates)), []byte(name)
	var folders []*folder
	for _, c := range candidates {
		switch {
		case c.status == ignored && !isRuleFile(c):
		case c.info.Mode.IsDir():
			folders = append(folders, newFolder(c.name, nil, nil))
		default:
			file := s.record(*at, c, old.file(c.name))
			file.nameStart, file.nameEnd = uint32(len(names)), uint32(len(names)+len(c.name))
			files = append(files, file)
			names = append(names, c.name...)
		}
	}
	f := newFolder(name, files, folders)
	f.names, f.namesSize = string(names), uint32(len(names))
	return f
}

func newFolder(name string, files []record, folders []*folder) *folder {
	size := uint32(len(name))
	return &folder{
		folderHeader: folderHeader{
			nameSize: size, namesSize: size, fileCount: uint32(len(files)), folderCount: uint32(len(folders)),
		},
		names: name, files: files, folders: folders,
	}
}

func (s *scan) record(at place, c candidate, was *record) record {
	file := record{
		stamp:    c.info.Stamp,
		reliable: c.info.IsReliable(s.start),
		mode:     s.modeOf(c.info.Mode, c.entry.mode()),
		status:   c.status,
	}
	staged := c.entry.ours()
	if was != nil && !at.reconvert && (was.mode == filemode.Symlink) == (file.mode == filemode.Symlink) {
		file.conversion = was.conversion
		// What is staged can matter: git leaves CRLF alone in a file that was committed with it.
		restaged := s.indexChanged && was.id != staged && (was.status == tracked || c.entry != nil)
		if was.reliable && was.stamp == file.stamp && (was.conversion == verbatim || !restaged) {
			file.id = was.id
		}
	}
	if c.entry != nil && file.id != staged && s.indexIsReliableFor(at, file.stamp) && c.entry.describes(file.stamp) {
		file.id = staged
	}
	return file
}

// indexIsReliableFor reports whether stat data in the index that match a file prove its content.
func (s *scan) indexIsReliableFor(at place, file stamp.Stamp) bool {
	written := s.indexStamp.Modified
	// Git guards against two writes in one tick by the modification time, so
	// that must be genuine, and older than the index.
	if file.Modified != file.Changed || file.Changed >= written {
		return false
	}
	// Git reads a file from the index's own second again, under the conversion rules that hold then.
	const second = int64(time.Second)
	return file.Modified/second < written/second || max(at.attributesTime, s.rulesTime()) <= file.Changed
}

func isFile(mode fs.FileMode) bool { return mode.IsRegular() || mode.Type() == fs.ModeSymlink }

// modeOf returns the mode that git would commit, given the one it has now.
func (s *scan) modeOf(disk fs.FileMode, staged filemode.FileMode) filemode.FileMode {
	switch {
	case disk.Type() == fs.ModeSymlink, !s.rules.symlinks && staged == filemode.Symlink:
		return filemode.Symlink
	case s.rules.fileMode && disk&0o100 != 0, !s.rules.fileMode && staged == filemode.Executable:
		return filemode.Executable
	}
	return filemode.Regular
}

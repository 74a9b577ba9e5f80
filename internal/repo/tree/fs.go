package tree

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

const (
	maxLinks    = 40       // as in Linux
	maxFileSize = 32 << 20 // files are read whole
)

var (
	errMissing   = errors.New("the repository does not have it")
	errTooLarge  = errors.New("larger than 32 MiB")
	errLinkLoop  = errors.New("too many levels of symbolic links")
	errLinkOut   = errors.New("a symbolic link leads out of the repository")
	errIsFolder  = errors.New("is a folder")
	errNotFolder = errors.New("not a folder")
)

// Open opens a file or folder, following symbolic links that stay inside the
// tree. A submodule is an empty folder. Names need not be UTF-8.
func (t *Tree) Open(name string) (fs.File, error) {
	info, err := t.Stat(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		entries, err := t.ReadDir(name)
		return &openFolder{info, entries}, err
	}
	content, err := t.ReadFile(name)
	return &openFile{info, bytes.NewReader(content)}, err
}

// Stat implements fs.StatFS.
func (t *Tree) Stat(name string) (fs.FileInfo, error) {
	c, err := t.follow(name)
	if err != nil {
		return nil, pathError("stat", name, err)
	}
	c.Name = path.Base(name)
	return fileInfo{t.loader, c}, nil
}

// ReadFile implements fs.ReadFileFS.
func (t *Tree) ReadFile(name string) ([]byte, error) {
	c, err := t.follow(name)
	if err != nil {
		return nil, pathError("read", name, err)
	}
	content, err := t.loader.content(c)
	return content, pathError("read", name, err)
}

// ReadDir implements fs.ReadDirFS.
func (t *Tree) ReadDir(name string) ([]fs.DirEntry, error) {
	folder, err := t.follow(name)
	if err == nil && folder.Mode.IsFile() {
		err = errNotFolder
	}
	if err != nil {
		return nil, pathError("readdir", name, err)
	}
	children, err := folder.node.list()
	entries := make([]fs.DirEntry, len(children))
	for i, c := range children {
		entries[i] = fs.FileInfoToDirEntry(fileInfo{t.loader, c})
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, pathError("readdir", name, err)
}

func pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

// Resolve returns the entry that a path leads to through symbolic links, or the zero entry if there is none.
func (t *Tree) Resolve(name string) (Entry, error) {
	c, err := t.follow(name)
	if errors.Is(err, fs.ErrNotExist) {
		return Entry{}, nil
	}
	return c.Entry, err
}

// follow finds the entry that name leads to.
func (t *Tree) follow(name string) (child, error) {
	if !fs.ValidPath(strings.ToValidUTF8(name, "?")) {
		return child{}, fs.ErrInvalid
	}
	trail := []child{folderChild(".", t.root)}
	for names, links := strings.Split(name, "/"), 0; len(names) > 0; {
		next := names[0]
		names = names[1:]
		switch {
		case next == "" || next == ".":
			continue
		case next == ".." && len(trail) == 1:
			return child{}, errLinkOut
		case next == "..":
			trail = trail[:len(trail)-1]
			continue
		}
		c, ok, err := trail[len(trail)-1].node.find(next)
		switch {
		case err != nil:
			return child{}, err
		case !ok:
			return child{}, fs.ErrNotExist
		case c.Mode != filemode.Symlink:
			trail = append(trail, c)
			continue
		}
		target, err := t.loader.content(c)
		links++
		switch {
		case err != nil:
			return child{}, err
		case links > maxLinks:
			return child{}, errLinkLoop
		case path.IsAbs(string(target)):
			return child{}, errLinkOut
		}
		names = append(strings.Split(string(target), "/"), names...)
	}
	return trail[len(trail)-1], nil
}

func (l *Loader) content(c child) ([]byte, error) {
	switch {
	case !c.Mode.IsFile():
		return nil, errIsFolder
	case c.onDisk != nil:
		return c.onDisk.read()
	case c.inMemory != nil:
		return []byte(*c.inMemory), nil
	}
	_, content, err := l.object(c.ID)
	return bytes.Clone(content), err
}

type fileInfo struct {
	loader *Loader
	child  child
}

func (i fileInfo) Name() string       { return i.child.Name }
func (i fileInfo) IsDir() bool        { return !i.child.Mode.IsFile() }
func (i fileInfo) ModTime() time.Time { return time.Time{} }
func (i fileInfo) Sys() any           { return i.child.Entry }

func (i fileInfo) Mode() fs.FileMode {
	mode, _ := i.child.Mode.ToOSFileMode()
	return mode
}

func (i fileInfo) Size() int64 {
	if i.child.onDisk != nil {
		return i.child.onDisk.record.stamp.Size
	}
	content, _ := i.loader.content(i.child) // reading the file reports the error
	return int64(len(content))
}

type openFile struct {
	info fs.FileInfo
	*bytes.Reader
}

func (f *openFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *openFile) Close() error               { return nil }

type openFolder struct {
	info   fs.FileInfo
	unread []fs.DirEntry
}

func (f *openFolder) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *openFolder) Close() error               { return nil }
func (f *openFolder) Read([]byte) (int, error) {
	return 0, pathError("read", f.info.Name(), errIsFolder)
}

func (f *openFolder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.unread) {
		n = len(f.unread)
	}
	entries := f.unread[:n:n]
	f.unread = f.unread[n:]
	return entries, nil
}

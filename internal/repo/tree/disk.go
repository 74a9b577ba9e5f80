package tree

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/internal/files/stamp"
)

// ErrChanged means that a file of the work tree is no longer as its snapshot has it.
var ErrChanged = errors.New("the file changed while it was being judged; run the command again")

// diskFile is a file of a work tree.
type diskFile struct {
	loader    *Loader
	dir, name string
	record    *record
}

func (d *diskFile) path() string { return join(d.dir, d.name) }

// open returns the content that git would read, and its size: of a link, the target.
func (d *diskFile) open() (io.ReadCloser, int64, error) {
	path := d.loader.diskPath(d.path())
	if d.record.mode == filemode.Symlink {
		// Under core.symlinks=false a plain file holds the target.
		if target, err := os.Readlink(path); err == nil {
			return io.NopCloser(strings.NewReader(filepath.ToSlash(target))), int64(len(target)), nil
		}
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may have become a FIFO
	return file, d.record.stamp.Size, err
}

var buffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

// hash returns the id of the content as it is, and whether it holds a carriage return.
func (d *diskFile) hash() (id ID, hasCR bool, err error) {
	content, left, err := d.open()
	if err != nil {
		return ID{}, false, err
	}
	defer content.Close()
	buffer := buffers.Get().(*[128 << 10]byte)
	defer buffers.Put(buffer)
	// Bytes appended since the stamp was taken are left to the next snapshot.
	h := d.loader.newHash("blob", left)
	for left > 0 {
		chunk := buffer[:min(left, int64(len(buffer)))]
		if _, err := io.ReadFull(content, chunk); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return ID{}, false, errReplaced
		} else if err != nil {
			return ID{}, false, err
		}
		h.Write(chunk)
		hasCR = hasCR || bytes.IndexByte(chunk, '\r') >= 0
		left -= int64(len(chunk))
	}
	return idOf(h.Sum(nil)), hasCR, nil
}

// read returns the content on disk, provided that it is what the snapshot saw.
func (d *diskFile) read() ([]byte, error) {
	if d.record.stamp.Size > maxFileSize {
		return nil, errTooLarge
	}
	file, size, err := d.open()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrChanged // must not read as a file that the tree never had
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, size+1))
	if err != nil || d.loader.hash("blob", content) == d.record.id {
		return content, err
	}
	// Converted content does not hash to its id, so only its stamp can show that it is unchanged.
	now, _ := stamp.Of(d.loader.diskPath(d.path()))
	if now.Stamp != d.record.stamp || d.record.conversion == verbatim && !d.record.reliable {
		return nil, ErrChanged
	}
	return content, nil
}

// DiskPath returns where a file that came from a work tree lies. Git may lack the blob of such a file.
func (t *Tree) DiskPath(path string) (string, bool) {
	c, _, _ := t.lookup(path)
	if c.onDisk == nil {
		return "", false
	}
	return c.onDisk.loader.diskPath(path), true
}

// Verbatim returns the content of a regular file that came from a work tree, if
// it is known that git would store and check out exactly those bytes; or of one that is in memory.
func (t *Tree) Verbatim(path string) ([]byte, bool) {
	c, _, _ := t.lookup(path)
	if c.inMemory != nil {
		return []byte(*c.inMemory), true
	}
	if c.onDisk == nil || c.Mode == filemode.Symlink {
		return nil, false
	}
	if how := c.onDisk.record.conversion; how != verbatim && how != lineEndings {
		return nil, false
	}
	content, err := c.onDisk.read()
	return content, err == nil && t.loader.BlobID(content) == c.ID
}

// LinkTarget returns what a symbolic link holds.
func (t *Tree) LinkTarget(path string) ([]byte, error) {
	c, _, err := t.lookup(path)
	if err != nil {
		return nil, err
	}
	return t.loader.content(c)
}

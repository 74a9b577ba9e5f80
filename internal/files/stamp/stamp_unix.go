//go:build unix

package stamp

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"
)

// Folder is an open folder. Asking it about a name spares the kernel the walk from the root.
type Folder struct{ fd int }

// Of describes the file at path, following symbolic links.
func Of(path string) (Info, error) {
	return statAt(unix.AT_FDCWD, path, 0)
}

// OpenFolder opens the folder at path.
func OpenFolder(path string) (Folder, error) {
	return Folder{unix.AT_FDCWD}.Open(path)
}

// Open opens a subfolder, and refuses a symbolic link.
func (f Folder) Open(name string) (Folder, error) {
	for {
		fd, err := unix.Openat(f.fd, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if !errors.Is(err, unix.EINTR) {
			return Folder{fd}, err
		}
	}
}

// Lstat describes an entry of the folder, or with "." the folder itself.
func (f Folder) Lstat(name string) (Info, error) {
	return statAt(f.fd, name, unix.AT_SYMLINK_NOFOLLOW)
}

// Close releases the folder.
func (f Folder) Close() { _ = unix.Close(f.fd) }

func statAt(fd int, name string, flags int) (Info, error) {
	var st unix.Stat_t
	err := unix.Fstatat(fd, name, &st, flags)
	for errors.Is(err, unix.EINTR) {
		err = unix.Fstatat(fd, name, &st, flags)
	}
	if err != nil {
		return Info{}, err
	}
	mode := fs.FileMode(st.Mode & 0o777)
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	return Info{Stamp{st.Ctim.Nano(), st.Mtim.Nano(), st.Size, st.Ino}, mode}, nil
}

package stamp

import (
	"io/fs"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Folder is a folder whose entries can be asked about by name.
type Folder struct{ path string }

// Of describes the file at path, following symbolic links.
func Of(path string) (Info, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Info{}, err
	}
	return describe(path, info.Mode(), 0)
}

// OpenFolder opens the folder at path.
func OpenFolder(path string) (Folder, error) { return Folder{path}, nil }

// Open opens a subfolder.
func (f Folder) Open(name string) (Folder, error) { return Folder{filepath.Join(f.path, name)}, nil }

// Lstat describes an entry of the folder, or with "." the folder itself.
func (f Folder) Lstat(name string) (Info, error) {
	path := filepath.Join(f.path, name)
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return Info{}, err
	case info.Mode()&fs.ModeIrregular != 0: // git takes a junction for the folder that it leads to
		return Of(path)
	}
	return describe(path, info.Mode(), windows.FILE_FLAG_OPEN_REPARSE_POINT)
}

// Close releases the folder.
func (Folder) Close() {}

// basicInfo is FILE_BASIC_INFO, the only source of a file's change time.
type basicInfo struct {
	created, accessed, written, changed windows.Filetime
	_                                   uint64
}

func describe(path string, mode fs.FileMode, flags uint32) (Info, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return Info{}, err
	}
	const shared = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(name, windows.FILE_READ_ATTRIBUTES, shared, nil,
		windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS|flags, 0)
	if err != nil {
		return Info{}, err
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	var file windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(handle, &file); err != nil {
		return Info{}, err
	}
	var basic basicInfo
	err = windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo,
		(*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic)))
	return Info{Stamp{
		Changed: basic.changed.Nanoseconds(), Modified: basic.written.Nanoseconds(),
		Size:  int64(file.FileSizeHigh)<<32 | int64(file.FileSizeLow),
		Inode: uint64(file.FileIndexHigh)<<32 | uint64(file.FileIndexLow),
	}, mode &^ fs.ModeIrregular}, err
}

package tree

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/files/stamp"
)

// workState is all that is known of a work tree at one moment. It is saved in
// its memory layout, so that loading it costs nothing for each file.
type workState struct {
	workHeader
	absent string // paths, each ended by a NUL
	root   *folder

	size        int   // of the saved file
	unsavedCost int64 // what it would cost to get from the saved state to this one
}

type workHeader struct {
	rules         [32]byte // see rules.digest
	index         stamp.Stamp
	indexReliable bool // the index had a reliable stamp
	absentSize    uint32
}

// folder is a folder on disk that git does not ignore. It is immutable once its scan has ended.
type folder struct {
	folderHeader
	files   []record // sorted by name
	names   string   // the folder's own, then those of its files
	folders []*folder

	inner *Snapshot // of a checked-out submodule; never saved
}

type folderHeader struct {
	stamp     stamp.Stamp
	listing   [16]byte // digest of the names and types of all entries, ignored ones too
	id        ID       // zero if nothing in it would be committed
	pinned    ID       // the commit that the index gives a submodule
	reliable  bool     // the same stamp means the same listing
	hasID     bool     // id and untracked are up to date
	submodule bool     // a tracked one, or a repository nested in the work tree
	untracked bool     // it holds an untracked file

	nameSize, namesSize, fileCount, folderCount uint32
}

// record is a file or symbolic link.
type record struct {
	stamp              stamp.Stamp
	mode               filemode.FileMode
	nameStart, nameEnd uint32
	id                 ID // zero until it is hashed
	conversion         conversion
	status             status
	reliable           bool // the same stamp means the same id
}

type status uint8

const (
	untracked status = iota
	tracked
	ignored // recorded only for a rule file, which counts even then
)

func (f *folder) name() string            { return f.names[:f.nameSize] }
func (f *folder) nameOf(r *record) string { return f.names[r.nameStart:r.nameEnd] }

// file returns the record with a name, or nil. The folder may be nil.
func (f *folder) file(name string) *record {
	if f == nil {
		return nil
	}
	i, ok := slices.BinarySearchFunc(f.files, name, func(r record, name string) int {
		return strings.Compare(f.nameOf(&r), name)
	})
	if !ok {
		return nil
	}
	return &f.files[i]
}

// folder returns the subfolder with a name, or nil. The folder may be nil.
func (f *folder) folder(name string) *folder {
	if f == nil {
		return nil
	}
	i, ok := slices.BinarySearchFunc(f.folders, name, func(sub *folder, name string) int {
		return strings.Compare(sub.name(), name)
	})
	if !ok {
		return nil
	}
	return f.folders[i]
}

// loadState returns the saved state, or an empty one if none was saved under these rules.
func loadState(path string, rules [32]byte) *workState {
	data := cachefile.Read(path)
	r := &stateReader{data: data}
	header := take[workHeader](r, 1)
	if r.failed || header[0].rules != rules {
		return &workState{}
	}
	state := &workState{workHeader: header[0], absent: r.text(header[0].absentSize), size: len(data)}
	state.root = r.folder()
	if r.failed {
		return &workState{}
	}
	return state
}

func (s *workState) write(w cachefile.Writer) {
	s.absentSize = uint32(len(s.absent))
	s.size = put(w, []workHeader{s.workHeader}) + put(w, []byte(s.absent)) + s.root.write(w)
}

func (f *folder) write(w cachefile.Writer) int {
	size := put(w, unsafe.Slice(&f.folderHeader, 1)) + put(w, f.files) + put(w, []byte(f.names))
	for _, sub := range f.folders {
		size += sub.write(w)
	}
	return size
}

const alignment = 8

func padding(size int) int { return -size & (alignment - 1) }

// put writes values that hold no pointers as they lie in memory, and returns the bytes taken.
func put[T any](w cachefile.Writer, values []T) int {
	size := len(values) * int(unsafe.Sizeof(values[0]))
	w.Bytes(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), size))
	w.Text("\x00\x00\x00\x00\x00\x00\x00"[:padding(size)])
	return size + padding(size)
}

type stateReader struct {
	data   []byte
	failed bool
}

// take returns the next values that put wrote, in place.
func take[T any](r *stateReader, count uint32) []T {
	var value T
	size := int(count) * int(unsafe.Sizeof(value))
	r.failed = r.failed || size < 0 || size+padding(size) > len(r.data)
	if r.failed || count == 0 {
		return nil
	}
	values := unsafe.Slice((*T)(unsafe.Pointer(&r.data[0])), count)
	r.data = r.data[size+padding(size):]
	return values
}

func (r *stateReader) text(size uint32) string {
	data := take[byte](r, size)
	return unsafe.String(unsafe.SliceData(data), len(data))
}

func (r *stateReader) folder() *folder {
	header := take[folderHeader](r, 1)
	if r.failed {
		return nil
	}
	f := &folder{folderHeader: header[0]}
	f.files = take[record](r, f.fileCount)
	f.names = r.text(f.namesSize)
	for i := uint32(0); i < f.folderCount && !r.failed; i++ {
		f.folders = append(f.folders, r.folder())
	}
	return f
}

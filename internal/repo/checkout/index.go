package checkout

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"sort"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/internal/files/stamp"
)

// The layout of version 2 of git's index: a header, the entries, and a checksum. An entry is ten
// 32-bit fields, an object id, 16 bits of flags, and a path, padded with NULs to a multiple of 8 bytes.
const (
	indexSignature = "DIRC\x00\x00\x00\x02"
	headerSize     = len(indexSignature) + 4
	fieldsSize     = 40
	flagsSize      = 2
	longPath       = 0xfff // the flags hold the length of a shorter path

	modeField = 24 // where the mode lies among the fields
)

// maxSummed is the size above which an index gets no checksum, as with git's feature.manyFiles.
const maxSummed = 1 << 20

// index is a file in the format of git's index. It records what was written to a
// folder, and serves git as it is. An edit changes one entry in place, which neither git nor go-git can do.
type index struct {
	path    string
	idSize  int
	data    []byte   // the header and the entries
	offsets []uint32 // of each entry in data
}

// entry is a file, link or submodule. In a list of edits, one with no mode is to be removed.
type entry struct {
	path string
	mode filemode.FileMode
	id   []byte
	stat statData
}

// statData is the part of a stamp that an index holds.
type statData struct {
	changed, modified [2]uint32 // seconds and nanoseconds
	inode, size       uint32
}

func statDataOf(s stamp.Stamp) statData {
	split := func(t int64) [2]uint32 {
		return [2]uint32{uint32(t / int64(time.Second)), uint32(t % int64(time.Second))}
	}
	return statData{split(s.Changed), split(s.Modified), uint32(s.Inode), uint32(s.Size)}
}

// readIndex gives an empty index for a file that is absent or malformed.
func readIndex(path string, idSize int) *index {
	x := &index{path: path, idSize: idSize}
	data, _ := os.ReadFile(path)
	if len(data) < headerSize+idSize || !x.parse(data[:len(data)-idSize]) {
		x.data, x.offsets = nil, nil
	}
	return x
}

func (x *index) parse(data []byte) bool {
	count := int(binary.BigEndian.Uint32(data[len(indexSignature):]))
	if !bytes.HasPrefix(data, []byte(indexSignature)) || count > len(data)/x.pathStart() {
		return false
	}
	x.data, x.offsets = data, make([]uint32, count)
	at := headerSize
	for i := range count {
		if at+x.pathStart() > len(data) {
			return false
		}
		x.offsets[i] = uint32(at)
		at += x.entrySize(x.pathLength(at))
	}
	return at == len(data)
}

func (x *index) pathStart() int { return fieldsSize + x.idSize + flagsSize }

func (x *index) entrySize(pathLength int) int { return (x.pathStart() + pathLength + 8) &^ 7 }

func (x *index) pathLength(at int) int {
	start := at + x.pathStart()
	length := int(binary.BigEndian.Uint16(x.data[start-flagsSize:]))
	if length == longPath {
		return max(bytes.IndexByte(x.data[start:], 0), longPath)
	}
	return length
}

func (x *index) count() int { return len(x.offsets) }

func (x *index) pathAt(i int) []byte {
	at := int(x.offsets[i])
	return x.data[at+x.pathStart():][:x.pathLength(at)]
}

func (x *index) modeAt(i int) filemode.FileMode {
	return filemode.FileMode(binary.BigEndian.Uint32(x.data[x.offsets[i]+modeField:]))
}

func (x *index) at(i int) entry {
	raw := x.data[x.offsets[i]:]
	field := func(n int) uint32 { return binary.BigEndian.Uint32(raw[4*n:]) }
	return entry{
		path: string(x.pathAt(i)), mode: x.modeAt(i), id: raw[fieldsSize:][:x.idSize],
		stat: statData{[2]uint32{field(0), field(1)}, [2]uint32{field(2), field(3)}, field(5), field(9)},
	}
}

// isSorted is false of a damaged index.
func (x *index) isSorted() bool {
	for i := 1; i < x.count(); i++ {
		if bytes.Compare(x.pathAt(i-1), x.pathAt(i)) >= 0 {
			return false
		}
	}
	return true
}

// search finds a path, or where it would be.
func (x *index) search(path string) (int, bool) {
	wanted := []byte(path)
	return sort.Find(x.count(), func(i int) int { return bytes.Compare(wanted, x.pathAt(i)) })
}

// within is the range of the entries in a folder, which is "." for all.
func (x *index) within(folder string) (start, end int) {
	if folder == "." {
		return 0, x.count()
	}
	start, _ = x.search(folder + "/")
	end, _ = x.search(folder + "0") // the byte after the slash
	return start, end
}

// decidingPart is a path up to its first element that is no folder of the index.
func (x *index) decidingPart(name string) string {
	for i := range len(name) {
		if name[i] == '/' && !x.isFolder(name[:i]) {
			return name[:i]
		}
	}
	return name
}

func (x *index) isFolder(name string) bool {
	start, end := x.within(name)
	return start < end || name == "."
}

func (x *index) appendEntry(data []byte, e entry) []byte {
	end := len(data) + x.entrySize(len(e.path))
	for _, field := range [...]uint32{
		e.stat.changed[0], e.stat.changed[1], e.stat.modified[0], e.stat.modified[1],
		0, e.stat.inode, uint32(e.mode), userID, groupID, e.stat.size,
	} {
		data = binary.BigEndian.AppendUint32(data, field)
	}
	data = append(data, e.id...)
	data = binary.BigEndian.AppendUint16(data, uint16(min(len(e.path), longPath)))
	data = append(data, e.path...)
	return append(data, make([]byte, end-len(data))...)
}

var userID, groupID = uint32(os.Getuid()), uint32(os.Getgid())

// apply makes some edits, which are sorted by path, here and on disk.
func (x *index) apply(edits []entry) error {
	movesEntries := slices.ContainsFunc(edits, func(e entry) bool {
		_, found := x.search(e.path)
		return !found || e.mode == filemode.Empty
	})
	switch {
	case movesEntries || x.data == nil:
		return x.rewrite(edits)
	case len(edits) == 0:
		return nil
	}
	file, err := os.OpenFile(x.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	for _, e := range edits {
		i, _ := x.search(e.path)
		raw := x.appendEntry(nil, e)
		copy(x.data[x.offsets[i]:], raw)
		_, failure := file.WriteAt(raw, int64(x.offsets[i]))
		err = errors.Join(err, failure)
	}
	_, failure := file.WriteAt(x.checksum(), int64(len(x.data)))
	return errors.Join(err, failure, file.Close())
}

func (x *index) rewrite(edits []entry) error {
	size := headerSize + len(x.data) + x.idSize
	for _, e := range edits {
		size += x.entrySize(len(e.path))
	}
	data := append(make([]byte, 0, size), indexSignature+"\x00\x00\x00\x00"...)
	count, next := 0, 0
	copyUpTo := func(end int) {
		if end > next {
			last := int(x.offsets[end-1])
			data = append(data, x.data[x.offsets[next]:last+x.entrySize(x.pathLength(last))]...)
			count += end - next
			next = end
		}
	}
	for _, e := range edits {
		i, found := x.search(e.path)
		copyUpTo(i)
		if found {
			next++
		}
		if e.mode != filemode.Empty {
			data = x.appendEntry(data, e)
			count++
		}
	}
	copyUpTo(x.count())
	binary.BigEndian.PutUint32(data[len(indexSignature):], uint32(count))
	x.parse(data)
	// A crash leaves a malformed file, which reads as empty.
	if err := os.RemoveAll(x.path); err != nil {
		return err
	}
	return os.WriteFile(x.path, append(data, x.checksum()...), 0o644)
}

func (x *index) checksum() []byte {
	switch {
	case len(x.data) > maxSummed:
		return make([]byte, x.idSize)
	case x.idSize == sha256.Size:
		sum := sha256.Sum256(x.data)
		return sum[:]
	}
	sum := sha1.Sum(x.data)
	return sum[:]
}

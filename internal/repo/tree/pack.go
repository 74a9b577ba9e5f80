package tree

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"os"
	"slices"
	"sort"

	"claude-foundation/internal/files/cachefile"
)

// A pack is a count, that many slots sorted by key, and the values. It is
// searched on disk, so its size costs a run nothing; each slot therefore carries
// its own checksum.
type pack struct {
	file  *os.File
	size  int64
	count int
}

const packSuffix = ".pack1"

// Where the fields of a slot start, after its key.
const (
	slotUsed     = len(cacheKey{})
	slotOffset   = slotUsed + 8
	slotLength   = slotOffset + 8
	slotChecksum = slotLength + 4
	slotSize     = slotChecksum + 4

	packHeaderSize = 4
)

type slot [slotSize]byte

func (s *slot) checksum(value []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(s[:slotChecksum]), crc32.IEEETable, value)
}

func openPack(path string) (*pack, error) {
	file, size, err := cachefile.Open(path)
	if err != nil {
		return nil, err
	}
	var header [packHeaderSize]byte
	_, _ = file.ReadAt(header[:], 0) // a torn pack is an empty one, which the next merge removes
	count := min(int64(binary.LittleEndian.Uint32(header[:])), size/int64(slotSize))
	return &pack{file, size, int(count)}, nil
}

func (p *pack) readSlot(i int, into *slot) {
	if _, err := p.file.ReadAt(into[:], packHeaderSize+int64(i*slotSize)); err != nil {
		*into = slot{}
	}
}

func (p *pack) find(key cacheKey) (item, bool) {
	var s slot
	i, ok := sort.Find(p.count, func(i int) int {
		p.readSlot(i, &s)
		return bytes.Compare(key[:], s[:slotUsed])
	})
	if !ok {
		return item{}, false
	}
	p.readSlot(i, &s)
	return p.item(&s)
}

func (p *pack) item(s *slot) (item, bool) {
	offset := int64(binary.LittleEndian.Uint64(s[slotOffset:]))
	length := int64(binary.LittleEndian.Uint32(s[slotLength:]))
	if offset < packHeaderSize || length > p.size-offset {
		return item{}, false
	}
	value := make([]byte, length)
	_, err := p.file.ReadAt(value, offset)
	if err != nil || s.checksum(value) != binary.LittleEndian.Uint32(s[slotChecksum:]) {
		return item{}, false
	}
	return item{value, int64(binary.LittleEndian.Uint64(s[slotUsed:]))}, true
}

func (p *pack) each(visit func(cacheKey, item)) {
	var s slot
	for i := range p.count {
		p.readSlot(i, &s)
		if found, ok := p.item(&s); ok {
			visit(cacheKey(s[:slotUsed]), found)
		}
	}
}

func packWriter(items map[cacheKey]item) func(cachefile.Writer) {
	keys := slices.SortedFunc(maps.Keys(items), func(a, b cacheKey) int { return bytes.Compare(a[:], b[:]) })
	return func(w cachefile.Writer) {
		w.Bytes(binary.LittleEndian.AppendUint32(nil, uint32(len(keys))))
		offset := packHeaderSize + len(keys)*slotSize
		var s slot
		for _, key := range keys {
			i := items[key]
			copy(s[:], key[:])
			binary.LittleEndian.PutUint64(s[slotUsed:], uint64(i.used))
			binary.LittleEndian.PutUint64(s[slotOffset:], uint64(offset))
			binary.LittleEndian.PutUint32(s[slotLength:], uint32(len(i.value)))
			binary.LittleEndian.PutUint32(s[slotChecksum:], s.checksum(i.value))
			w.Bytes(s[:])
			offset += len(i.value)
		}
		for _, key := range keys {
			w.Bytes(items[key].value)
		}
	}
}

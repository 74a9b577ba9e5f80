package cachefile

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"sync"
)

// TableKey is a digest of all that a value of a [Table] follows from.
type TableKey [sha256.Size]byte

// KeyOf digests the parts of a key.
func KeyOf(parts ...string) TableKey { return sha256.Sum256([]byte(strings.Join(parts, "\x00"))) }

// unusedKept is how many bytes of values that a command did not ask for are saved again.
// Every command reads the whole file, so it has to stay small.
const unusedKept = 128 << 10

// Table remembers values that are costly to work out, in one file. It is safe for concurrent use.
type Table struct {
	path string

	mu sync.Mutex
	// saved are the file's keys, most recently used first.
	saved   []TableKey
	values  map[TableKey][]byte
	used    map[TableKey]bool
	changed bool
}

// NewTable reads its file on first use.
func NewTable(path string) *Table { return &Table{path: path} }

// Get finds a value.
func (t *Table) Get(key TableKey) ([]byte, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.load()
	value, found := t.values[key]
	if found {
		t.used[key] = true
	}
	return value, found
}

// Put adds a value.
func (t *Table) Put(key TableKey, value []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.load()
	t.values[key] = value
	t.used[key] = true
	t.changed = true
}

// load reads entries of a key, the length of its value, and the value.
func (t *Table) load() {
	if t.values != nil {
		return
	}
	t.values = map[TableKey][]byte{}
	t.used = map[TableKey]bool{}
	const header = sha256.Size + 4
	for data := Read(t.path); len(data) >= header; {
		key := TableKey(data)
		end := min(header+int(binary.LittleEndian.Uint32(data[sha256.Size:])), len(data))
		t.saved = append(t.saved, key)
		t.values[key] = data[header:end]
		data = data[end:]
	}
}

// Close saves the values that were used and, while there is room, the earlier ones.
func (t *Table) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.changed {
		return
	}
	keys := slices.Collect(maps.Keys(t.used))
	room := unusedKept
	for _, key := range t.saved {
		if size := len(key) + len(t.values[key]); !t.used[key] && size <= room {
			keys = append(keys, key)
			room -= size
		}
	}
	Write(t.path, func(w Writer) {
		for _, key := range keys {
			w.Bytes(key[:])
			w.Bytes(binary.LittleEndian.AppendUint32(nil, uint32(len(t.values[key]))))
			w.Bytes(t.values[key])
		}
	})
	t.changed = false
}

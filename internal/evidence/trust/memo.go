package trust

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"maps"
	"slices"
	"sort"
	"sync"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/files/cachefile"
)

const (
	// worthSaving is how many signatures cost more to check again than the memo does to write.
	worthSaving = 16
	// maxMarks bounds the memo, since a run reads all of it.
	maxMarks = 4096
)

// mark says that a record's signature is good. It is a MAC of the record's id
// under the user's private key, so making one is as hard as signing with that key.
type mark [16]byte

// Memo spares a signature from being checked twice. It says nothing of whom the
// policy trusts, which is decided anew each time. A nil Memo remembers nothing.
type Memo struct {
	path string
	// saved is the marks of earlier runs, sorted and end to end.
	saved func() []byte

	mu    sync.Mutex
	used  map[mark]bool
	added int
}

// NewMemo keeps its marks in a file, which it reads on first use.
func NewMemo(path string) *Memo {
	return &Memo{path: path, saved: sync.OnceValue(func() []byte { return cachefile.Read(path) }), used: map[mark]bool{}}
}

// Sealed notes an envelope that own has just signed.
func (m *Memo) Sealed(own *Signer, envelope []byte) {
	m.holds(own, receipt.IDOf(envelope), func() bool { return true })
}

// holds reports whether a record's signature is good, asking check unless that is known.
func (m *Memo) holds(own *Signer, id receipt.ID, check func() bool) bool {
	if m == nil || own == nil || own.secret == nil {
		return check()
	}
	mac := hmac.New(sha256.New, own.secret)
	mac.Write([]byte(id))
	wanted := mark(mac.Sum(nil))

	m.mu.Lock()
	known := m.used[wanted]
	m.mu.Unlock()
	known = known || m.wasSaved(wanted)
	if !known && !check() {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.used[wanted] = true
	if !known {
		m.added++
	}
	return true
}

func (m *Memo) wasSaved(wanted mark) bool {
	saved := m.saved()
	_, found := sort.Find(len(saved)/len(wanted), func(i int) int {
		return bytes.Compare(wanted[:], saved[i*len(wanted):][:len(wanted)])
	})
	return found
}

// Close saves the marks of this run and, while there is room, the earlier ones.
func (m *Memo) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.added < worthSaving {
		return
	}
	for saved := m.saved(); len(saved) >= len(mark{}) && len(m.used) < maxMarks; saved = saved[len(mark{}):] {
		m.used[mark(saved)] = true
	}
	marks := slices.SortedFunc(maps.Keys(m.used), func(a, b mark) int { return bytes.Compare(a[:], b[:]) })
	cachefile.Write(m.path, func(w cachefile.Writer) {
		for i := range marks {
			w.Bytes(marks[i][:])
		}
	})
	m.added = 0
}

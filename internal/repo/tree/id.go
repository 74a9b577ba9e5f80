package tree

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"strconv"
)

// ID is a git object id, SHA-1 or SHA-256.
type ID struct {
	sum  [sha256.Size]byte
	size uint8
}

func idOf(raw []byte) (id ID) {
	id.size = uint8(copy(id.sum[:], raw))
	return id
}

func parseID(text string) (id ID, err error) {
	if len(text) == 2*sha1.Size || len(text) == 2*sha256.Size {
		if n, err := hex.Decode(id.sum[:], []byte(text)); err == nil {
			id.size = uint8(n)
			return id, nil
		}
	}
	return ID{}, fmt.Errorf("%s is not an object id", strconv.Quote(text))
}

func (id ID) String() string { return hex.EncodeToString(id.raw()) }

// IsZero reports whether the id names nothing.
func (id ID) IsZero() bool { return id.size == 0 }

// Bytes is the id as git stores it.
func (id ID) Bytes() []byte { return id.raw() }

func (id *ID) raw() []byte { return id.sum[:id.size] }

// newHash starts the id of an object of a kind ("blob", "tree") and size.
func (l *Loader) newHash(kind string, size int64) hash.Hash {
	h := sha1.New()
	if l.repo.ObjectFormat == "sha256" {
		h = sha256.New()
	}
	h.Write(append(strconv.AppendInt([]byte(kind+" "), size, 10), 0))
	return h
}

// BlobID is the id of a blob with this content.
func (l *Loader) BlobID(content []byte) ID { return l.hash("blob", content) }

func (l *Loader) hash(kind string, content []byte) ID {
	h := l.newHash(kind, int64(len(content)))
	h.Write(content)
	return idOf(h.Sum(nil))
}

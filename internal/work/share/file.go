package share

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/evidence/trust"
)

const (
	maxFileSize    = 32 << 20
	artifactSuffix = ".artifact"
)

var (
	folderName = pattern(`^([0-9a-f]{2}(/[0-9a-f]{64})?|runs(/[0-9a-f]{40}){0,3})$`)
	fileName   = pattern(`^([0-9a-f]{2}/[0-9a-f]{64}|runs(/[0-9a-f]{40}){3})/[0-9a-f]{64}\.(json|part|artifact)$`)
)

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

// entry is a name in the ref's tree. Its blob is empty unless it is a plain file with a fitting name.
type entry struct{ path, blob string }

func (e entry) key() receipt.Key { return store.KeyOf(path.Dir(e.path)) }

// artifactName puts an artifact beside its receipt, so that they age out together.
func artifactName(key receipt.Key, digest receipt.Digest) string {
	return path.Join(store.Folder(key), string(digest)+artifactSuffix)
}

// file is an entry that is what its name says. Its record is nil for an artifact or a part of a run.
type file struct {
	entry
	data   []byte
	record *receipt.Statement
}

// identify keeps those of a blob's names that its bytes give it.
func identify(names []entry, data []byte) (files []file) {
	id := receipt.IDOf(data)
	for _, e := range names {
		switch e.path {
		case artifactName(e.key(), receipt.Digest(id)), store.PartName(e.key(), receipt.Digest(id)):
			files = append(files, file{e, data, nil})
		case store.FileName(e.key(), id):
			sealed, err := trust.Unseal(receipt.Record{ID: id, Envelope: data})
			if err == nil && sealed.Key == e.key() {
				files = append(files, file{e, data, &sealed.Statement})
			}
		}
	}
	return files
}

func isArtifact(name string) bool { return strings.HasSuffix(name, artifactSuffix) }

func isRecord(name string) bool { return path.Ext(name) == ".json" }

// ages has the time of each content's newest result. A content ages as a whole,
// or a pass could outlive the failure that overrules it.
type ages map[receipt.Key]time.Time

func (a ages) note(key receipt.Key, s *receipt.Statement) {
	if s != nil && s.Time().After(a[key]) {
		a[key] = s.Time()
	}
}

// live reports whether a content has a result from after a time, or is in use.
func (a ages) live(key receipt.Key, since time.Time, inUse []receipt.Key) bool {
	return a[key].After(since) || slices.Contains(inUse, key)
}

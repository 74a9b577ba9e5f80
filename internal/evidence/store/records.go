package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"claude-foundation/internal/evidence/receipt"
)

// Records is runs and receipts filed by key: the local ones, or a shared ref's.
//
//	ab/<content key>/<id>.json                             a receipt
//	runs/<execution>/<footprint>/<state>/<id>.json         a run
//	runs/<execution>/<footprint>/<state>/<digest>.part     a large part of it
type Records struct{ fs.FS }

// Records is the local ones.
func (s *Store) Records() Records { return Records{os.DirFS(s.path(receiptsDir))} }

const contentKeyLength = 64

// Folder is where the records of one key lie.
func Folder(key receipt.Key) string {
	if key.OfRuns() {
		return string(key)
	}
	return path.Join(string(key[:2]), string(key))
}

// KeyOf is the key whose records lie in a folder.
func KeyOf(folder string) receipt.Key {
	if receipt.Key(folder).OfRuns() {
		return receipt.Key(folder)
	}
	return receipt.Key(path.Base(folder))
}

// FileName is where one record lies.
func FileName(key receipt.Key, id receipt.ID) string {
	return path.Join(Folder(key), string(id)+".json")
}

// PartName is where a part of a run lies.
func PartName(key receipt.Key, digest receipt.Digest) string {
	return path.Join(Folder(key), string(digest)+".part")
}

// Names lists what is filed under a key: files or, under the start of a run's key, its next parts.
func (r Records) Names(key receipt.Key) ([]string, error) {
	entries, err := fs.ReadDir(r.FS, Folder(key))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read receipts: %w", err)
	}
	var names []string
	for _, entry := range entries {
		// File managers leave hidden files, such as .DS_Store, in any folder that they show.
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// Find reads every record of one key. One that cannot be read comes back
// empty, and so as damaged: it may have been a failure.
func (r Records) Find(key receipt.Key) ([]receipt.Record, error) {
	names, err := r.Names(key)
	var records []receipt.Record
	for _, name := range names {
		if id, isRecord := strings.CutSuffix(name, ".json"); isRecord {
			records = append(records, r.Get(key, receipt.ID(id)))
		}
	}
	return records, err
}

// Get reads one record, which is empty if it cannot be read.
func (r Records) Get(key receipt.Key, id receipt.ID) receipt.Record {
	envelope, _ := fs.ReadFile(r.FS, FileName(key, id))
	return receipt.Record{ID: id, Envelope: envelope}
}

// Part gives the JSON of a part of a run.
func (r Records) Part(run *receipt.Run, part receipt.Part) (receipt.JSON, error) {
	var file []byte
	if part.File != "" {
		file, _ = fs.ReadFile(r.FS, PartName(run.Key.Key(), part.File)) // A missing one fails its digest.
	}
	return part.JSON(file)
}

// Keys lists every key that has a folder.
func (r Records) Keys() ([]receipt.Key, error) {
	receipts, err := fs.Glob(r.FS, "??/*")
	if err != nil {
		return nil, err
	}
	runs, err := fs.Glob(r.FS, receipt.RunsFolder+"/*/*/[^.]*")
	var keys []receipt.Key
	for _, folder := range slices.Concat(receipts, runs) {
		if key := KeyOf(folder); isKey(key) && Folder(key) == folder {
			keys = append(keys, key)
		}
	}
	return keys, err
}

func isKey(key receipt.Key) bool { return key.OfRuns() || len(key) == contentKeyLength }

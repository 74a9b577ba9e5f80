// Package store keeps receipts, logs and artifacts in git's common directory.
// A reader sees a whole file or none: each is written under a temporary name,
// then renamed. Everything in it is private to the user.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"claude-foundation/internal/evidence/receipt"
)

// The store's folders.
const (
	receiptsDir  = "receipts"
	artifactsDir = "artifacts"
	historyDir   = "history"
	countsDir    = "counts"
	locksDir     = "locks"
	draftsDir    = "drafts"
)

// Store is one repository's records.
type Store struct {
	// Branch, if set, names the branch that new results are made on.
	Branch func() string

	dir string
}

// At opens the store in a folder, which is made on the first write.
func At(dir string) *Store { return &Store{dir: dir} }

// Records is receipts filed by content key: the local ones, or a shared ref's.
type Records struct{ fs.FS }

// Records is the local receipts.
func (s *Store) Records() Records { return Records{os.DirFS(s.path(receiptsDir))} }

// Folder is where a shelf files the records of one content.
func Folder(key receipt.Key) string { return path.Join(string(key[:2]), string(key)) }

// FileName is where a shelf files one record.
func FileName(key receipt.Key, id receipt.ID) string {
	return path.Join(Folder(key), string(id)+".json")
}

// Find reads every record of one content. One that cannot be read comes back
// empty, and so as damaged: it may have been a failure.
func (s Records) Find(key receipt.Key) ([]receipt.Record, error) {
	entries, err := fs.ReadDir(s.FS, Folder(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read receipts: %w", err)
	}
	var records []receipt.Record
	for _, entry := range entries {
		if name, isRecord := strings.CutSuffix(entry.Name(), ".json"); isRecord {
			records = append(records, s.Get(key, receipt.ID(name)))
		}
	}
	return records, nil
}

// Get reads one record, which is empty if it cannot be read.
func (s Records) Get(key receipt.Key, id receipt.ID) receipt.Record {
	envelope, _ := fs.ReadFile(s.FS, FileName(key, id))
	return receipt.Record{ID: id, Envelope: envelope}
}

// Keys lists every content that has a folder.
func (s Records) Keys() ([]receipt.Key, error) {
	folders, err := fs.Glob(s.FS, "??/*")
	var keys []receipt.Key
	for _, folder := range folders {
		if key := receipt.Key(path.Base(folder)); len(key) == keyLength && Folder(key) == folder {
			keys = append(keys, key)
		}
	}
	return keys, err
}

const keyLength = 64

// Put files a signed receipt. Losing a pass costs a rerun, but losing a failure
// would let an older pass count, so only the latter waits for the disk.
func (s *Store) Put(key receipt.Key, envelope []byte, passing bool) (receipt.ID, error) {
	id := receipt.IDOf(envelope)
	name := s.path(receiptsDir, FileName(key, id))
	if err := s.write(name, envelope, !passing); err != nil {
		if !passing {
			// An empty file fits on a full disk, and reads as a damaged record.
			_ = os.WriteFile(name, nil, 0o600)
		}
		return id, fmt.Errorf("cannot store the receipt: %w", err)
	}
	return id, nil
}

func (s *Store) path(elements ...string) string {
	return filepath.Join(s.dir, filepath.Join(elements...))
}

func (s *Store) newDraft() (*os.File, error) {
	return inFolder(s.path(draftsDir), func() (*os.File, error) { return os.CreateTemp(s.path(draftsDir), "") })
}

func (s *Store) write(name string, data []byte, durable bool) error {
	draft, err := s.newDraft()
	if err != nil {
		return err
	}
	if _, err = draft.Write(data); err == nil && durable {
		err = draft.Sync()
	}
	return publish(draft, name, err)
}

// publish gives a draft its name if writing it went well, and else discards it.
func publish(draft *os.File, name string, written error) error {
	err := errors.Join(written, draft.Close())
	if err == nil {
		_, err = inFolder(filepath.Dir(name), func() (bool, error) { return true, os.Rename(draft.Name(), name) })
	}
	if err != nil {
		_ = os.Remove(draft.Name())
	}
	return err
}

// inFolder makes the folder only if create turns out to need it.
func inFolder[T any](dir string, create func() (T, error)) (T, error) {
	made, err := create()
	if !errors.Is(err, fs.ErrNotExist) {
		return made, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return made, err
	}
	return create()
}

// Package store keeps runs, receipts, logs and artifacts in git's common directory.
// A reader sees a whole file or none: each is written under a temporary name,
// then renamed. Everything in it is private to the user.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"claude-foundation/internal/evidence/receipt"
)

// The store's folders.
const (
	receiptsDir  = "receipts"
	artifactsDir = "artifacts"
	historyDir   = "history"
	locksDir     = "locks"
	draftsDir    = "drafts"
)

// Store is one repository's records.
type Store struct{ dir string }

// At opens the store in a folder, which is made on the first write.
func At(dir string) *Store { return &Store{dir: dir} }

// PutPart files a part of a run, unless it has no file. It must come before the run itself.
func (s *Store) PutPart(key receipt.Key, file []byte) error {
	if file == nil {
		return nil
	}
	return s.write(s.path(receiptsDir, PartName(key, receipt.Digest(receipt.IDOf(file)))), file, false)
}

// Put files a signed record. Losing a pass costs a rerun, but losing a failure
// would let an older pass count, so only the latter waits for the disk.
func (s *Store) Put(key receipt.Key, envelope []byte, passing bool) (receipt.ID, error) {
	id := receipt.IDOf(envelope)
	name := s.path(receiptsDir, FileName(key, id))
	if err := s.write(name, envelope, !passing); err != nil {
		if !passing {
			s.MarkLost(key, id)
		}
		return id, fmt.Errorf("cannot store the receipt: %w", err)
	}
	return id, nil
}

// MarkLost stands in for a failure that cannot be stored. An empty file fits on a full
// disk, and reads as a damaged record.
func (s *Store) MarkLost(key receipt.Key, id receipt.ID) {
	name := s.path(receiptsDir, FileName(key, id))
	_, _ = inFolder(filepath.Dir(name), func() (bool, error) { return true, os.WriteFile(name, nil, 0o600) })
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
	_, err = draft.Write(data)
	if err == nil && durable {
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

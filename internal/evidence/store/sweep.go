package store

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path"
	"path/filepath"
	"time"

	"claude-foundation/internal/evidence/receipt"
)

const sweptFile = "swept"

// Sweep is sole use of the store, for removing things from it. Readers go on meanwhile.
type Sweep struct {
	store   *Store
	release func()
}

// Entry is something stored, with its size and the time of its last write.
type Entry struct {
	Name    string
	Size    int64
	Written time.Time
}

// BeginSweep waits until nothing writes to the store, calling onWait if it has to.
func (s *Store) BeginSweep(ctx context.Context, onWait func()) (*Sweep, error) {
	release, err := s.Acquire(ctx, func(Lock) { onWait() }, Lock{Name: Writing.Name})
	if err != nil {
		return nil, err
	}
	if err := s.ClearAbandoned(ctx, onWait); err != nil {
		release()
		return nil, err
	}
	return &Sweep{s, release}, nil
}

// SweptSince reports whether the store was swept after a time. One that never
// was starts the count now, since it can hold nothing old.
func (s *Store) SweptSince(t time.Time) bool {
	info, err := os.Stat(s.path(sweptFile))
	if err != nil {
		_ = s.write(s.path(sweptFile), nil, false)
	}
	return err != nil || info.ModTime().After(t)
}

// Content sums up the records of one content.
func (w *Sweep) Content(key receipt.Key) Entry {
	sum := Entry{Name: string(key)}
	for _, file := range list(w.store.path(receiptsDir, Folder(key))) {
		sum.Size += file.Size
		if file.Written.After(sum.Written) {
			sum.Written = file.Written
		}
	}
	return sum
}

// Artifacts lists the artifacts, each named by its digest.
func (w *Sweep) Artifacts() []Entry { return list(w.store.path(artifactsDir)) }

// DropContent removes all the records of one content in one step, so that no
// reader, and no crash, finds a pass without the failure that came after it.
func (w *Sweep) DropContent(key receipt.Key) error {
	_, err := inFolder(w.store.path(draftsDir), func() (bool, error) {
		return true, os.Rename(w.store.path(receiptsDir, Folder(key)), w.store.path(draftsDir, rand.Text()))
	})
	// A footprint or an execution goes with its last run. Remove leaves a folder that still holds something.
	for folder := path.Dir(Folder(key)); folder != "."; folder = path.Dir(folder) {
		_ = os.Remove(w.store.path(receiptsDir, folder))
	}
	return err
}

// DropArtifact removes one artifact.
func (w *Sweep) DropArtifact(name string) error {
	return os.RemoveAll(w.store.path(artifactsDir, name))
}

// End clears away what dead processes left, and lets writers in again.
func (w *Sweep) End() error {
	defer w.release()
	s := w.store
	errs := []error{os.RemoveAll(s.path(draftsDir))}
	for _, lock := range list(s.path(locksDir)) {
		if name := s.path(locksDir, lock.Name); name != s.lockPath(Writing) {
			errs = append(errs, os.Remove(name))
		}
	}
	return errors.Join(append(errs, s.write(s.path(sweptFile), nil, false))...)
}

func list(dir string) []Entry {
	files, _ := os.ReadDir(dir)
	var entries []Entry
	for _, file := range files {
		if info, err := os.Lstat(filepath.Join(dir, file.Name())); err == nil {
			entries = append(entries, Entry{file.Name(), info.Size(), info.ModTime()})
		}
	}
	return entries
}

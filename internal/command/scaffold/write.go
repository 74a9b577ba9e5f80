// Package scaffold writes contracts and packets into the work tree. It never
// overwrites a user's work, reads back what it writes, and leaves a change
// whole or not at all.
package scaffold

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing/fstest"

	"claude-foundation/contracts"
	"claude-foundation/internal/files/atomicfile"
	"claude-foundation/internal/repo/packet"
)

// Written is what a call did.
type Written struct {
	// Files were created or changed; their paths are from the repository root.
	Files []string `json:"files"`
	Notes []string `json:"notes,omitempty"`
}

func (w *Written) note(format string, args ...any) {
	w.Notes = append(w.Notes, fmt.Sprintf(format, args...))
}

func onDisk(root, name string) string { return filepath.Join(root, filepath.FromSlash(name)) }

// create fails if the file exists, and leaves no partial one.
func create(name string, content []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	err = errors.Join(err, file.Close())
	if err != nil {
		os.Remove(name)
	}
	return err
}

// rewrite swaps a file's content from before to after, unless somebody has saved it in the meantime.
func rewrite(root, name string, before, after []byte, check func(fs.FS) error) error {
	return update(root, name, check, func(now []byte) ([]byte, error) {
		if !bytes.Equal(now, before) {
			return nil, fmt.Errorf("%s was edited in the meantime and is left as it is", name)
		}
		return after, nil
	})
}

// update edits a file, if check accepts the work tree as it would then be.
func update(root, name string, check func(fs.FS) error, edit func([]byte) ([]byte, error)) error {
	return atomicfile.Update(onDisk(root, name), 0o644, func(before []byte) ([]byte, error) {
		after, err := edit(before)
		if err != nil || bytes.Equal(before, after) {
			return after, err
		}
		if err := check(withFiles(root, map[string][]byte{name: after})); err != nil {
			return nil, fmt.Errorf("%s is unchanged, as the result would not be valid: %w", name, err)
		}
		return after, nil
	})
}

// removeUnedited takes back a file that this package wrote, unless somebody has saved it since.
func removeUnedited(name string, written []byte) {
	if now, err := os.ReadFile(name); err == nil && bytes.Equal(now, written) {
		os.Remove(name)
	}
}

// overlaid reads some files from memory.
type overlaid struct {
	fs.FS
	edited fstest.MapFS
}

func (o overlaid) Open(name string) (fs.File, error) {
	if o.edited[name] != nil {
		return o.edited.Open(name)
	}
	return o.FS.Open(name)
}

// editEvidence applies an edit to a packet's evidence.yaml, which may not exist yet.
func editEvidence(root string, p *packet.Packet, w *Written, edit func([]byte) ([]byte, error)) error {
	name := path.Join(p.Dir, contracts.EvidenceFile)
	loads := func(fsys fs.FS) error {
		_, findings := contracts.Load(fsys, p.Dir, p.ID, p.Contract.Root)
		return errorOf(findings)
	}
	return update(root, name, loads, func(before []byte) ([]byte, error) {
		after, err := edit(before)
		if err == nil && !bytes.Equal(before, after) {
			w.Files = append(w.Files, name)
		}
		return after, err
	})
}

func errorOf(findings contracts.Findings) error {
	var errs []error
	for _, f := range findings.At(contracts.Error) {
		errs = append(errs, fmt.Errorf("%s: %s; %s", f.Place, f.Message, f.Next))
	}
	return errors.Join(errs...)
}

// names hands out ids, each once.
type names map[string]bool

// take returns the slug of text, with -2, -3 and so on after it if that is taken.
func (n names) take(text string) string {
	slug := packet.Slug(text)
	name := slug
	for i := 2; n[name]; i++ {
		suffix := "-" + strconv.Itoa(i)
		name = strings.TrimSuffix(slug[:min(len(slug), packet.MaxID-len(suffix))], "-") + suffix
	}
	n[name] = true
	return name
}

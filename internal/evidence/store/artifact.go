package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"claude-foundation/internal/evidence/receipt"
)

// KeepFile stores a copy of a file by its digest, as an artifact of the given name.
func (s *Store) KeepFile(name, path string) (artifact receipt.Artifact, err error) {
	source, err := os.Open(path)
	if err != nil {
		return artifact, err
	}
	defer source.Close()
	return s.Keep(name, source)
}

// Keep is KeepFile for content that is in no file.
func (s *Store) Keep(name string, source io.Reader) (artifact receipt.Artifact, err error) {
	draft, err := s.newDraft()
	if err != nil {
		return artifact, fmt.Errorf("cannot keep %s: %w", name, err)
	}
	sum := sha256.New()
	size, err := io.Copy(io.MultiWriter(draft, sum), source)
	artifact = receipt.Artifact{Name: name, SHA256: receipt.Digest(hex.EncodeToString(sum.Sum(nil))), Size: size}
	err = publish(draft, s.ArtifactPath(artifact), err)
	// Windows replaces no file that is open, as one may be that another job has just kept.
	_, refused := errors.AsType[*os.LinkError](err)
	if refused && s.holds(artifact) {
		return artifact, nil
	}
	if err != nil {
		return artifact, fmt.Errorf("cannot keep %s: %w", name, err)
	}
	return artifact, nil
}

func (s *Store) holds(artifact receipt.Artifact) bool {
	info, err := os.Stat(s.ArtifactPath(artifact))
	return err == nil && info.Mode().IsRegular() && info.Size() == artifact.Size
}

// ArtifactPath is where an artifact lies, if this machine has it.
func (s *Store) ArtifactPath(a receipt.Artifact) string {
	// The digest may come from another machine's receipt, so it must stay a bare name.
	return s.path(artifactsDir, filepath.Base(filepath.Join("/", string(a.SHA256))))
}

// ArtifactFile is where an artifact is kept, or empty if this machine lacks it.
func (s *Store) ArtifactFile(a receipt.Artifact) string {
	if _, err := os.Stat(s.ArtifactPath(a)); err != nil {
		return ""
	}
	return s.ArtifactPath(a)
}

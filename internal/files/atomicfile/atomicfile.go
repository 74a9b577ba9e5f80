// Package atomicfile replaces a user's file whole or not at all, and loses no other writer's edit.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Read returns a file's content: none, if there is no such file yet.
func Read(name string) ([]byte, error) {
	content, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// Rewrite gives a file new content, keeping its mode and any link to it. A file
// that does not exist is made, with its folder. Content that is derived from
// the old needs [Update].
func Rewrite(name string, content []byte) error {
	name, err := followLinks(name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	draft, err := writeDraft(name, 0o644, content)
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	return os.Rename(draft, name)
}

func followLinks(name string) (string, error) {
	target, err := filepath.EvalSymlinks(name)
	if errors.Is(err, fs.ErrNotExist) {
		return name, nil
	}
	return target, err
}

// writeDraft writes a hidden file beside name, with name's mode, or perm if name does not exist.
func writeDraft(name string, perm fs.FileMode, content []byte) (string, error) {
	if info, err := os.Stat(name); err == nil {
		perm = info.Mode().Perm()
	}
	draft, err := os.CreateTemp(filepath.Dir(name), "."+filepath.Base(name))
	if err != nil {
		return "", err
	}
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Chmod(perm), draft.Sync(), draft.Close()); err != nil {
		os.Remove(draft.Name())
		return "", err
	}
	return draft.Name(), nil
}

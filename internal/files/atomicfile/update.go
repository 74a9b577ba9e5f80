package atomicfile

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Update gives a file the content that edit makes of its present content, which
// is nil if there is no such file. A new file gets the mode perm. If the content
// stays the same, nothing is written.
//
// Updates take turns, across processes too, so none undoes another. An editor
// takes no lock: if it saves the file while edit runs, its version stays, and
// Update fails. edit must not call Update.
func Update(name string, perm fs.FileMode, edit func(content []byte) ([]byte, error)) error {
	name, err := followLinks(name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	lock := folderLock(filepath.Dir(name))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("cannot lock %s: %w", name, err)
	}
	defer lock.Close()

	before, err := Read(name)
	if err != nil {
		return err
	}
	after, err := edit(bytes.Clone(before))
	if err != nil || bytes.Equal(before, after) {
		return err
	}
	draft, err := writeDraft(name, perm, after)
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	now, err := Read(name)
	if err != nil {
		return err
	}
	if !bytes.Equal(now, before) {
		return fmt.Errorf("%s was edited in the meantime and is left as it is; run the command again", name)
	}
	return os.Rename(draft, name)
}

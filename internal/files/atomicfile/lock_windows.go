package atomicfile

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// folderLock is one file for all of a user's folders, since Windows cannot lock a folder.
func folderLock(string) *flock.Flock {
	return flock.New(filepath.Join(os.TempDir(), "claude-foundation-edit.lock"))
}

//go:build unix

package atomicfile

import (
	"os"

	"github.com/gofrs/flock"
)

// folderLock locks the folder itself, which outlasts a rename and leaves no file in the user's tree.
func folderLock(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

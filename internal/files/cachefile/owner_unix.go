//go:build unix

package cachefile

import (
	"io/fs"
	"os"
	"syscall"
)

// IsOurs keeps another user's file from answering in git's place, which would
// sidestep git's own check of who owns a repository.
func IsOurs(info fs.FileInfo) bool {
	st, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(st.Uid) == os.Geteuid()
}

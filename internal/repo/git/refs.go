package git

import (
	"crypto/sha256"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"time"

	"claude-foundation/internal/files/stamp"
)

// maxLooseRefs bounds the ref files that are watched one by one. Git replaces a
// ref by renaming, which its folder shows; this also catches a script that
// overwrites one in place.
const maxLooseRefs = 32

// watch is the state of the files and folders that hold refs.
type watch struct {
	paths  []string
	digest string // "" vouches for nothing
}

func (w watch) current() bool { return w.digest != "" && w.digest == digestStamps(w.paths, time.Now()) }

func (r *Repo) watchRefs() watch {
	// Judging age from before the listing exposes a folder made during it.
	start := time.Now()
	paths := []string{filepath.Join(r.GitDir, "HEAD")}
	for _, name := range []string{"packed-refs", "shallow", "info/grafts"} {
		paths = append(paths, filepath.Join(r.CommonDir, name))
	}
	var folders []string
	for _, dir := range slices.Compact([]string{r.CommonDir, r.GitDir}) {
		paths = append(paths, filepath.Join(dir, "reftable", "tables.list"))
		folders = append(folders, filepath.Join(dir, "refs"))
	}
	loose := 0
	for i := 0; i < len(folders); i++ {
		entries, _ := os.ReadDir(folders[i])
		for _, entry := range entries {
			if path := filepath.Join(folders[i], entry.Name()); entry.IsDir() {
				folders = append(folders, path)
			} else if loose++; loose <= maxLooseRefs {
				paths = append(paths, path)
			}
		}
	}
	paths = append(paths, folders...)
	return watch{paths, digestStamps(paths, start)}
}

// digestStamps returns "" if any of the paths had not settled by now.
func digestStamps(paths []string, now time.Time) string {
	var stamps []byte
	for _, path := range paths {
		info, _ := stamp.Of(path) // an absent file has the zero stamp
		if !info.Settled(now) {
			return ""
		}
		for _, field := range [...]uint64{uint64(info.Changed), uint64(info.Modified), uint64(info.Size), info.Inode} {
			stamps = binary.LittleEndian.AppendUint64(stamps, field)
		}
	}
	sum := sha256.Sum256(stamps)
	return string(sum[:])
}

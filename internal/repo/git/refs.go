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

// watch is the state of the files and folders behind the remembered answers.
type watch struct {
	paths  []string
	digest string // "" is never current
}

func (w watch) current() bool { return w.digest != "" && w.digest == digestStamps(w.paths, time.Now()) }

// watchRefs lists the files behind what git says of refs, history and authors.
func (r *Repo) watchRefs() watch {
	// Taken before the listing, so that a folder made during it counts as too new to trust.
	start := time.Now()
	paths := []string{
		filepath.Join(r.GitDir, "HEAD"),
		filepath.Join(r.CommonDir, "packed-refs"),
		filepath.Join(r.CommonDir, "logs", "refs", "heads"), // an expiry of the reflogs moves no ref
		filepath.Join(r.root(), ".mailmap"),
		r.shallowFile(),
	}
	settings, _ := parseConfig(r.memo.config.listing)
	if mailmap := settings.Get("mailmap.file"); mailmap != "" {
		paths = append(paths, r.expand(r.root(), mailmap))
	}
	var folders []string
	for _, dir := range slices.Compact([]string{r.CommonDir, r.GitDir}) {
		paths = append(paths, filepath.Join(dir, "reftable", "tables.list"))
		folders = append(folders, filepath.Join(dir, "refs"))
	}
	// Git replaces a ref by renaming, which its folder shows. A script may overwrite one in place.
	for i := 0; i < len(folders); i++ {
		entries, _ := os.ReadDir(folders[i])
		for _, entry := range entries {
			path := filepath.Join(folders[i], entry.Name())
			if entry.IsDir() {
				folders = append(folders, path)
			} else {
				paths = append(paths, path)
			}
		}
	}
	paths = append(paths, folders...)
	return watch{paths, digestStamps(paths, start)}
}

// digestStamps returns "" if any of the paths changed too recently for a further change to show.
func digestStamps(paths []string, now time.Time) string {
	var stamps []byte
	for _, path := range paths {
		info, _ := stamp.Of(path) // an absent file has the zero stamp
		if !info.IsReliable(now) {
			return ""
		}
		for _, field := range [...]uint64{uint64(info.Changed), uint64(info.Modified), uint64(info.Size), info.Inode} {
			stamps = binary.LittleEndian.AppendUint64(stamps, field)
		}
	}
	sum := sha256.Sum256(stamps)
	return string(sum[:])
}

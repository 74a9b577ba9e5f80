package checkout

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"claude-foundation/internal/repo/git"
)

const (
	lockSuffix  = ".lock"
	userSuffix  = ".user" // names the work tree that last used a place, and its time says when
	trashPrefix = "trash-"
	lockPoll    = 25 * time.Millisecond
)

// maxObjectBytes bounds the blobs of uncommitted files, to which each edit adds one.
const maxObjectBytes = 512 << 20

// place is one folder of a pool, locked. It holds a checkout and its state.
type place struct {
	dir      string
	lock     *flock.Flock
	lastUsed time.Time // before it was locked
}

// take locks a place of a slot's pool.
func take(ctx context.Context, repo *git.Repo, slot string, onWait func()) (place, error) {
	home, err := homeOf(repo)
	if err != nil {
		return place{}, err
	}
	candidates := byPreference(home, slot, repo.GitDir)
	for {
		for _, dir := range candidates {
			lock := flock.New(dir + lockSuffix)
			free, err := lock.TryLock()
			if err != nil {
				return place{}, err
			}
			if free {
				return place{dir, lock, lastUsed(dir)}, nil
			}
		}
		if onWait != nil {
			onWait()
			onWait = nil
		}
		select {
		case <-ctx.Done():
			return place{}, ctx.Err()
		case <-time.After(lockPoll):
		}
	}
}

func poolSize() int { return min(max(4, runtime.NumCPU()), 16) }

// byPreference lists a pool's places: those that the user had last, whose caches suit
// it, then those of others, which are still warmer than the unused ones at the end.
func byPreference(home, slot, user string) []string {
	var own, others, unused []string
	for n := range poolSize() {
		dir := filepath.Join(home, fmt.Sprintf("%s-%d", slot, n+1))
		last, err := os.ReadFile(dir + userSuffix)
		switch {
		case err != nil:
			unused = append(unused, dir)
		case string(last) == user:
			own = append(own, dir)
		default:
			others = append(others, dir)
		}
	}
	slices.SortStableFunc(others, func(a, b string) int { return lastUsed(a).Compare(lastUsed(b)) })
	return slices.Concat(own, others, unused)
}

// noteUser may fail unnoticed: the place is then only less preferred.
func noteUser(dir, user string) {
	if last, _ := os.ReadFile(dir + userSuffix); string(last) == user {
		_ = os.Chtimes(dir+userSuffix, time.Time{}, time.Now())
		return
	}
	_ = os.WriteFile(dir+userSuffix, []byte(user), 0o600)
}

func lastUsed(dir string) time.Time {
	info, err := os.Stat(dir + userSuffix)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Remove deletes the checkouts of a repository that are not in use.
func Remove(repo *git.Repo) error {
	home, err := homeOf(repo)
	if err != nil {
		return err
	}
	for _, dir := range placesIn(home) {
		err = errors.Join(err, removeIdle(dir))
	}
	emptyTrash(home)
	return err
}

// Trim deletes the checkouts, of any repository, that were last used before a time.
// Of this repository's it then keeps the one used last, and as many more as fit in spareBytes.
func Trim(repo *git.Repo, oldest time.Time, spareBytes int64) error {
	home, err := homeOf(repo)
	if err != nil {
		return nil // With no place for checkouts, there are none.
	}
	homes, _ := os.ReadDir(filepath.Dir(home))
	for _, entry := range homes {
		other := filepath.Join(filepath.Dir(home), entry.Name())
		for i, dir := range placesIn(other) {
			isSpare := other == home && i > 0
			if isSpare {
				spareBytes -= sizeOf(dir)
			}
			isBloated := other == home && sizeOf(filepath.Join(dir, stateFolder, objectsFolder)) > maxObjectBytes
			if lastUsed(dir).Before(oldest) || isSpare && spareBytes < 0 || isBloated {
				err = errors.Join(err, removeIdle(dir))
			}
		}
		emptyTrash(other)
	}
	return err
}

// placesIn lists the places that exist, the one used last first.
func placesIn(home string) (dirs []string) {
	entries, _ := os.ReadDir(home)
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), trashPrefix) {
			dirs = append(dirs, filepath.Join(home, entry.Name()))
		}
	}
	slices.SortStableFunc(dirs, func(a, b string) int { return lastUsed(b).Compare(lastUsed(a)) })
	return dirs
}

func sizeOf(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // What cannot be read is not counted.
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}

// removeIdle leaves the lock file, since a process may have it open.
func removeIdle(dir string) error {
	lock := flock.New(dir + lockSuffix)
	if free, err := lock.TryLock(); !free {
		return err
	}
	return errors.Join(discard(dir), os.RemoveAll(dir+userSuffix), lock.Unlock())
}

// discard renames a place before it removes it. So a crash leaves no half of one,
// and files that cannot be removed, as a container's root makes them, are out of the way.
func discard(dir string) error {
	trash := filepath.Join(filepath.Dir(dir), trashPrefix+rand.Text())
	err := os.Rename(dir, trash)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	_ = removeAll(trash) // emptyTrash tries again
	return err
}

func emptyTrash(home string) {
	entries, _ := os.ReadDir(home)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), trashPrefix) {
			_ = removeAll(filepath.Join(home, entry.Name())) // Another user's files stay.
		}
	}
}

// removeAll also removes read-only folders, such as those of Go's module cache.
func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // the removal reports what is still in the way
		}
		return nil
	})
	return os.RemoveAll(path)
}

// projectName is the name of the main work tree, or of a bare repository less ".git".
// Compose and other tools name what they make after the folder that they run in.
func projectName(repo *git.Repo) string {
	name := filepath.Base(repo.CommonDir)
	if strings.HasPrefix(name, ".") {
		name = filepath.Base(filepath.Dir(repo.CommonDir))
	}
	name = strings.Trim(strings.TrimSuffix(name, ".git"), `/\`)
	return cmp.Or(strings.TrimPrefix(name, stateFolder), "project")
}

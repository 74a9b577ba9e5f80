package checkout

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/files/disk"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
)

// soughtUpwards are the names that tools look for in every folder above a project.
var soughtUpwards = []string{
	".git", "node_modules", "package.json", "pnpm-workspace.yaml", "go.work", "go.mod", "Cargo.toml",
	"pyproject.toml", "pytest.ini", "conftest.py",
}

// homeOf makes and returns the folder of a repository's checkouts. It is in the
// user's cache folder, unless a search upwards from there would find another project's files.
func homeOf(repo *git.Repo) (string, error) {
	var bases []string
	if cache, err := os.UserCacheDir(); err == nil {
		bases = append(bases, filepath.Join(cache, "claude-foundation"))
	}
	private := fmt.Sprintf("claude-foundation-%d", os.Getuid())
	bases = append(bases, filepath.Join(os.TempDir(), private))
	bases = slices.DeleteFunc(bases, func(base string) bool { return isInside(repo.WorkTree, base) })
	// If every base lies below such files, they are the machine's, as in a container's root.
	if first := slices.IndexFunc(bases, isAwayFromProjects); first > 0 {
		bases = bases[first:]
	}
	sum := sha256.Sum256([]byte(repo.CommonDir))
	for _, base := range bases {
		home := filepath.Join(base, "checkouts", hex.EncodeToString(sum[:8]))
		if makePrivate(base) && os.MkdirAll(home, 0o700) == nil {
			return filepath.EvalSymlinks(home)
		}
	}
	return "", problem.Errorf("there is no place for a clean checkout: " +
		"the cache folder and the temporary folder are inside the work tree, or cannot be written").
		WithNext("set TMPDIR to a folder of your own outside the work tree")
}

// makePrivate refuses a folder that another user has made, as anyone can among temporary files.
func makePrivate(dir string) bool {
	if os.MkdirAll(dir, 0o700) != nil {
		return false
	}
	info, err := os.Lstat(dir)
	return err == nil && cachefile.IsOurs(info)
}

func isAwayFromProjects(base string) bool {
	return !anyAbove(base, func(dir string) bool {
		return slices.ContainsFunc(soughtUpwards, func(name string) bool { return disk.Has(filepath.Join(dir, name)) })
	})
}

// isInside goes by what the folders are, since a link or another letter case gives one many names.
func isInside(workTree, dir string) bool {
	return anyAbove(dir, func(above string) bool { return isSameFile(workTree, above) })
}

// anyAbove reports whether a folder, which need not exist, or one that really lies above it, passes a test.
func anyAbove(dir string, test func(dir string) bool) bool {
	for isReal := false; ; dir = filepath.Dir(dir) {
		if !isReal {
			if resolved, err := filepath.EvalSymlinks(dir); err == nil {
				dir, isReal = resolved, true
			}
		}
		if test(dir) {
			return true
		}
		if dir == filepath.Dir(dir) {
			return false
		}
	}
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

package environment

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"claude-foundation/contracts"
)

// LocalFiles lists the provider's localInputs that exist, sorted and relative to
// the work tree. A folder stands for its files, and !pattern excludes.
func (h *Host) LocalFiles(p *contracts.Provider) ([]string, error) {
	var found []string
	included, excluded := contracts.SplitInputs(p.LocalInputs)
	disk := os.DirFS(h.workTree)
	for _, pattern := range included {
		matches, err := doublestar.Glob(disk, path.Clean(pattern), doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
		for i := 0; i < len(matches) && err == nil; i++ {
			found, err = appendFiles(found, disk, matches[i])
		}
		if err != nil {
			return nil, fmt.Errorf("localInputs %q of provider %s: %w", pattern, p.Name, err)
		}
	}
	found = slices.DeleteFunc(found, func(name string) bool {
		return strings.HasPrefix(name, ".git/") || slices.ContainsFunc(excluded, func(pattern string) bool { return covers(pattern, name) })
	})
	slices.Sort(found)
	return slices.Compact(found), nil
}

// IsPrivate reports whether a file of the work tree must be kept out of commits:
// a .env, or one of these providers' localInputs.
func IsPrivate(file string, providers ...*contracts.Provider) bool {
	return isEnvFile(file) || slices.ContainsFunc(providers, func(p *contracts.Provider) bool {
		return slices.ContainsFunc(p.LocalInputs, func(pattern string) bool { return covers(pattern, file) })
	})
}

// covers reports whether a pattern names a file, or a folder that holds it.
func covers(pattern, file string) bool {
	return doublestar.MatchUnvalidated(path.Clean(pattern), file) || doublestar.MatchUnvalidated(path.Join(pattern, "**"), file)
}

// appendFiles adds the regular files at or below root, and links to such files.
func appendFiles(found []string, disk fs.FS, root string) ([]string, error) {
	err := fs.WalkDir(disk, root, func(name string, _ fs.DirEntry, err error) error {
		if info, statErr := fs.Stat(disk, name); statErr == nil && info.Mode().IsRegular() {
			found = append(found, name)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil // a dangling link is an absent file
		}
		return err
	})
	return found, err
}

func (h *Host) localInputs(r Request) (map[string]string, error) {
	names, err := h.LocalFiles(r.Provider)
	if err != nil || len(names) == 0 {
		return nil, err
	}
	digests := make(map[string]string, len(names))
	for _, name := range names {
		content, err := h.cache.content(onDisk(h.workTree, name))
		if err != nil {
			return nil, fmt.Errorf("localInputs of provider %s: %w", r.Provider.Name, err)
		}
		digests[name], err = h.privateDigest(r.Salt, name, content)
		if err != nil {
			return nil, err
		}
	}
	return digests, nil
}

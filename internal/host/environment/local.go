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
	"claude-foundation/internal/sorted"
)

// LocalFiles lists the provider's localInputs that exist, sorted and relative to
// the work tree. A folder stands for its files, and !pattern excludes.
func (h *Host) LocalFiles(p *contracts.Provider) ([]string, error) {
	var found []string
	included, excluded := contracts.SplitInputs(p.LocalInputs)
	files := os.DirFS(h.workTree)
	for _, pattern := range included {
		matches, err := filesMatching(files, pattern)
		if err != nil {
			return nil, fmt.Errorf("localInputs %q of provider %s: %w", pattern, p.Name, err)
		}
		found = append(found, matches...)
	}
	found = slices.DeleteFunc(found, func(name string) bool {
		return strings.HasPrefix(name, ".git/") || covers(excluded, name)
	})
	return sorted.Set(found), nil
}

// IsPrivate reports whether a file of the work tree must be kept out of commits:
// a .env, or one of these providers' localInputs.
func IsPrivate(file string, providers ...*contracts.Provider) bool {
	return isEnvFile(file) || slices.ContainsFunc(providers, func(p *contracts.Provider) bool {
		return covers(p.LocalInputs, file)
	})
}

// covers reports whether one of the patterns names a file, or a folder that holds it.
func covers(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return doublestar.MatchUnvalidated(path.Clean(pattern), file) ||
			doublestar.MatchUnvalidated(path.Join(pattern, "**"), file)
	})
}

// filesMatching lists the regular files, and links to such files, at or below each match of a pattern.
func filesMatching(files fs.FS, pattern string) (found []string, err error) {
	matches, err := doublestar.Glob(files, path.Clean(pattern), doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, err
	}
	visit := func(name string, _ fs.DirEntry, err error) error {
		if info, statErr := fs.Stat(files, name); statErr == nil && info.Mode().IsRegular() {
			found = append(found, name)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil // a dangling link is an absent file
		}
		return err
	}
	for _, match := range matches {
		if err := fs.WalkDir(files, match, visit); err != nil {
			return nil, err
		}
	}
	return found, nil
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

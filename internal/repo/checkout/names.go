package checkout

import (
	"path"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"claude-foundation/internal/problem"
)

// foldsNames reports whether the disk takes App.go and app.go for one file, as on Windows and macOS.
func foldsNames(dir string) bool {
	other := filepath.Join(filepath.Dir(dir), strings.ToUpper(filepath.Base(dir)))
	if other == dir {
		other = filepath.Join(filepath.Dir(dir), strings.ToLower(filepath.Base(dir)))
	}
	if other == dir {
		return dir != filepath.Dir(dir) && foldsNames(filepath.Dir(dir))
	}
	return isSameFile(dir, other)
}

func folded(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// requireDistinct fails if a disk that folds names would take one of these files
// for another path. A run there would see the content of one, and count for both.
func requireDistinct(files []string) error {
	spellings := make(map[string]string, len(files))
	for _, name := range files {
		spellings[folded(name)] = name
	}
	for _, name := range files {
		for part := name; part != "."; part = path.Dir(part) {
			if other, taken := spellings[folded(part)]; taken && other != name {
				return problem.Errorf("%w: this disk takes %q and %q for one file", ErrUnavailable, part, other).
					WithNext("rename one of them, or prove on a disk that tells them apart")
			}
		}
	}
	return nil
}

// respellings returns a test of whether a name on disk is another spelling of a path of the index.
func respellings(dir string, x *index) func(name string) bool {
	known := sync.OnceValue(func() map[string]bool {
		if !foldsNames(dir) {
			return nil
		}
		names := map[string]bool{}
		for i := range x.count() {
			for part := folded(string(x.pathAt(i))); part != "." && !names[part]; part = path.Dir(part) {
				names[part] = true
			}
		}
		return names
	})
	return func(name string) bool { return known() != nil && known()[folded(name)] }
}

package checkout

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// requireDistinct fails if the disk takes one of the suspects and another path
// for the same file, as Windows and macOS do with App.go and app.go. A run there
// would see one's content, and vouch for both.
func (l layout) requireDistinct(root string, suspects []string) error {
	if len(suspects) == 0 {
		return nil
	}
	folded := func(name string) string { return strings.ToLower(norm.NFC.String(name)) }
	alike := map[string][]string{}
	for name := range l.paths {
		key := folded(name)
		alike[key] = append(alike[key], name)
	}
	for _, name := range suspects {
		for _, other := range alike[folded(name)] {
			if other != name && isOneFile(filepath.Join(root, name), filepath.Join(root, other)) {
				return fmt.Errorf("%w: this disk takes %q and %q for one file; rename one of them, or prove on a disk that tells them apart", ErrUnavailable, name, other)
			}
		}
	}
	return nil
}

func isOneFile(a, b string) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

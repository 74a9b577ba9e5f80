package observe

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/effects/cell"
)

// FilesRead lists the regular files under root that were read or executed and
// are still there, with the symbolic links under root that led to a read, since
// a new target changes what is read. Paths are relative, in slash form, and sorted.
// A use that may have been a read counts as one; an incidental read does not.
func FilesRead(c cell.Capture, root string) []string {
	if resolved, err := filepath.EvalSymlinks(root); err == nil {
		root = resolved
	}
	found := map[string]bool{}
	for _, event := range c.Observed(contracts.Filesystem) {
		if event.Access == contracts.Write || event.Incidental {
			continue
		}
		if name, inside := relative(root, event.Value); inside && hasType(root, name, 0) {
			found[filepath.ToSlash(name)] = true
		}
		for _, alias := range event.Aliases {
			if link := firstLink(root, alias); link != "" {
				found[filepath.ToSlash(link)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// firstLink is the outermost symbolic link between root and path.
func firstLink(root, path string) (link string) {
	name, inside := relative(root, path)
	for ; inside && name != "."; name = filepath.Dir(name) {
		if hasType(root, name, fs.ModeSymlink) {
			link = name
		}
	}
	return link
}

func relative(root, path string) (name string, inside bool) {
	name, err := filepath.Rel(root, path)
	return name, err == nil && filepath.IsLocal(name)
}

func hasType(root, name string, kind fs.FileMode) bool {
	info, err := os.Lstat(filepath.Join(root, name))
	return err == nil && info.Mode().Type() == kind
}

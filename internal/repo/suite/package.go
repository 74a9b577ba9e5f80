package suite

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
)

// Package is what matters here of a package.json.
type Package struct {
	Name           string
	PackageManager string
	Scripts        map[string]string
	// Workspaces is a list of patterns, or an object with one under "packages".
	Workspaces json.RawMessage

	Dependencies, DevDependencies, PeerDependencies, OptionalDependencies map[string]string
}

// ReadPackage reads the package.json in a folder. A field of an unexpected type is left empty, as npm leaves it.
func ReadPackage(files fs.FS, dir string) (p Package, err error) {
	name := path.Join(dir, "package.json")
	err = json.Unmarshal([]byte(Text(files, name)), &p)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		return p, fmt.Errorf("%s is not JSON: %w", name, err)
	}
	return p, nil
}

// Needs reports whether the package declares a dependency, of any kind.
func (p Package) Needs(name string) bool {
	direct := cmp.Or(p.Dependencies[name], p.DevDependencies[name])
	return cmp.Or(direct, p.PeerDependencies[name], p.OptionalDependencies[name]) != ""
}

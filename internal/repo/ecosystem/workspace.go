package ecosystem

import (
	"io/fs"
	"path"
	"slices"

	"golang.org/x/mod/modfile"

	"claude-foundation/internal/repo/suite"
	"claude-foundation/internal/repo/tree"
)

// Workspace gives, for the folder of each npm workspace member and Go module, those that its manifest depends on.
type Workspace map[string][]string

// ReadWorkspace reads the manifests of one kind.
func ReadWorkspace(files fs.FS, kind suite.Kind) Workspace {
	root := project{Source{Files: files}, "."}
	folders, needs := map[string]string{}, map[string]func(name string) bool{}
	for _, manifest := range root.find(kind.Manifests()...) {
		p := project{root.Source, path.Dir(manifest)}
		switch kind {
		case suite.Go:
			if module, err := modfile.ParseLax(manifest, []byte(p.text("go.mod")), nil); err == nil && module.Module != nil {
				folders[module.Module.Mod.Path] = p.dir
				needs[p.dir] = func(name string) bool {
					// Under go.work, an import needs no require line.
					return root.has("go.work") && slices.ContainsFunc(p.find("*.go"), p.imports(name)) ||
						slices.ContainsFunc(module.Require, func(r *modfile.Require) bool { return r.Mod.Path == name })
				}
			}
		case suite.Node:
			if _, listed := workspaceOf(p); listed {
				n := openPackage(p)
				folders[n.Name] = p.dir
				needs[p.dir] = n.Needs
			}
		}
	}
	w := Workspace{}
	for dir, needed := range needs {
		w[dir] = nil
		for name, other := range folders {
			if other != dir && needed(name) {
				w[dir] = append(w[dir], other)
			}
		}
	}
	return w
}

// Needed lists a package and all that it depends on, directly or not.
func (w Workspace) Needed(dir string) []string {
	needed := []string{dir}
	for i := 0; i < len(needed); i++ {
		for _, next := range w[needed[i]] {
			if !slices.Contains(needed, next) {
				needed = append(needed, next)
			}
		}
	}
	slices.Sort(needed)
	return needed
}

// Inputs excludes the packages that one does not depend on. What belongs
// to no package stays bound, since shared configuration may be anywhere there.
func (w Workspace) Inputs(dir string) (excluded []string) {
	needed := w.Needed(dir)
	for other := range w {
		overlaps := func(folder string) bool { return suite.Within(other, folder) || suite.Within(folder, other) }
		if !slices.ContainsFunc(needed, overlaps) {
			excluded = append(excluded, "!"+tree.Literal(other)+"/**")
		}
	}
	slices.Sort(excluded)
	return excluded
}

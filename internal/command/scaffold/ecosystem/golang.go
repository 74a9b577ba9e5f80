package ecosystem

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

func (d *detector) golang() error {
	dirs, err := d.goModuleFolders()
	if err != nil {
		return err
	}
	dependencies, tested := graph{}, map[string]bool{}
	modulePaths := make([]string, len(dirs))
	for i, dir := range dirs {
		modulePaths[i], dependencies[dir] = modfile.ModulePath([]byte(read(d.Files, path.Join(dir, "go.mod")))), nil
	}
	for _, name := range d.paths {
		if path.Ext(name) != ".go" {
			continue
		}
		dir := d.goModuleOf(name)
		tested[dir] = tested[dir] || strings.HasSuffix(name, "_test.go")
		if len(dirs) == 1 || !slices.Contains(dirs, dir) {
			continue
		}
		// In a workspace an import needs no require line, so the source is the authority.
		source := read(d.Files, name)
		for i, other := range dirs {
			if !slices.Contains(dependencies[dir], other) && imports(source, modulePaths[i]) {
				dependencies[dir] = append(dependencies[dir], other)
			}
		}
	}
	for _, dir := range dirs {
		inputs := dependencies.inputs(dir)
		if tested[dir] {
			d.add("go-test", dir, Tests(d.Files, dir, "go test ./...")).Inputs = inputs
		}
		if _, hasCode := tested[dir]; hasCode {
			d.add("go-vet", dir, check("go vet ./...")).Inputs = inputs
		}
	}
	return nil
}

func imports(source, module string) bool {
	return strings.Contains(source, `"`+module+`"`) || strings.Contains(source, `"`+module+"/")
}

// goModuleFolders are those that go.work uses, else all: ./... stops at a nested module.
func (d *detector) goModuleFolders() (dirs []string, err error) {
	if !d.has(".", "go.work") {
		return d.folders("go.mod"), nil
	}
	work, err := modfile.ParseWork("go.work", []byte(read(d.Files, "go.work")), nil)
	if err != nil {
		return nil, fmt.Errorf("reading the Go workspace: %w", err)
	}
	for _, use := range work.Use {
		if dir := path.Clean(use.Path); slices.Contains(d.named["go.mod"], dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs, nil
}

func (d *detector) goModuleOf(name string) string {
	dir := path.Dir(name)
	for dir != "." && !slices.Contains(d.named["go.mod"], dir) {
		dir = path.Dir(dir)
	}
	return dir
}

package plan

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/repo/tree"
)

var isManifest = namedAs(environment.Manifests)

// namedAs tests a file's name against a list of names, a few of which are patterns.
func namedAs(list func() []string) func(name string) bool {
	split := sync.OnceValues(func() (names map[string]bool, patterns []string) {
		names = map[string]bool{}
		for _, name := range list() {
			names[name] = true
			if strings.Contains(name, "*") {
				patterns = append(patterns, name)
			}
		}
		return names, patterns
	})
	return func(name string) bool {
		names, patterns := split()
		return names[name] || slices.ContainsFunc(patterns, func(pattern string) bool {
			matches, _ := path.Match(pattern, name)
			return matches
		})
	}
}

// manifestsAbove finds the manifests, lockfiles and pins in some folders and in those above them.
func (p *Plan) manifestsAbove(folders []string) []string {
	var found []string
	seen := map[string]bool{}
	for _, folder := range folders {
		for folder = path.Clean(folder); !seen[folder]; folder = path.Dir(folder) {
			seen[folder] = true
			found = append(found, p.manifestsIn(folder)...)
		}
	}
	return found
}

func (p *Plan) manifestsIn(folder string) []string {
	if found, listed := p.listings.Load(folder); listed {
		return found.([]string)
	}
	var found []string
	entries, _ := fs.ReadDir(p.Tree, folder) // A pattern's base need not be a folder.
	for _, entry := range entries {
		if !entry.IsDir() && isManifest(entry.Name()) {
			found = append(found, tree.Literal(path.Join(folder, entry.Name())))
		}
	}
	p.listings.Store(folder, found)
	return found
}

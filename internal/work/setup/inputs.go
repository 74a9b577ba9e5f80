package setup

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"claude-foundation/contracts"
	"claude-foundation/internal/files/disk"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/host/observe"
	"claude-foundation/internal/host/shell"
	"claude-foundation/internal/repo/footprint"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/sorted"
)

// complete fills in what a step that has just run depends on. The trace is nil if it was not observed.
func (r Request) complete(s *step, trace *observe.Trace) (err error) {
	own := footprint.Footprint{Whole: "its setup was not observed"}
	if trace != nil {
		own = footprintOf(*trace)
	}
	if r.owner() != "" {
		// What a packet's command installed must go with the packet.
		own.Files = append(own.Files, path.Join(r.Contract.Dir, contracts.ExecutionFile))
	}
	var made []string
	hasBuilt := false
	if c := r.Checkout; c != nil {
		made, _ = c.Installed()
		hasBuilt = slices.ContainsFunc(made, func(root string) bool { return !holdsOnlyDependencies(r.Dir, root) })
		for _, cache := range c.Caches() {
			hasBuilt = hasBuilt || cache.BegunBySetup
		}
	}
	if trace == nil || trace.Incomplete != "" || trace.Server != "" && !wroteAll(*trace, made) {
		s.Named = namedBy(r.Command)
		s.Manifests, err = manifestsOf(r.Tree, s.Named)
		if err != nil {
			return err
		}
		if hasBuilt {
			s.Tree = r.Tree.ID().String()
			own.Whole = "its setup built files, and not all that it did was seen"
		}
	}
	own, err = own.In(r.Tree)
	if err != nil {
		return err
	}
	if r.Checkout != nil {
		own = NoteRun(r.Checkout, own, trace)
	}
	s.Footprint = footprint.Union(own, footprint.Footprint{
		Files: s.Footprint.Files, Names: s.Footprint.Names, Folders: s.Footprint.Folders,
	})
	s.State, err = s.Footprint.State(r.Tree)
	return err
}

// footprintOf binds a file that was only asked about by its name. Setup starts
// with nothing installed, so it has no earlier result to keep because a time is
// the same. But uv keeps built packages, outside the folder, by the times of their manifests.
func footprintOf(trace observe.Trace) footprint.Footprint {
	f := footprint.Footprint{
		Files: slices.Clone(trace.Read), Names: slices.Concat(trace.Named, trace.Written), Folders: trace.Listed,
	}
	manifests := tree.NewPatterns(environment.Lockfiles()...)
	for _, name := range trace.Asked {
		if manifests.Match(path.Base(name)) {
			f.Files = append(f.Files, name)
		} else {
			f.Names = append(f.Names, name)
		}
	}
	return f
}

// wroteAll reports whether the command itself was seen to make these paths, and not a daemon for it.
func wroteAll(trace observe.Trace, roots []string) bool {
	return !slices.ContainsFunc(roots, func(root string) bool {
		i, _ := slices.BinarySearch(trace.Written, root+"/")
		wroteInside := i < len(trace.Written) && strings.HasPrefix(trace.Written[i], root+"/")
		return !wroteInside && !sorted.Has(trace.Written, root)
	})
}

// namedBy gives patterns for the words of a command that may be files.
func namedBy(command contracts.Command) (patterns []string) {
	for _, word := range shell.Words(command) {
		if name := path.Clean(word); name != "." && fs.ValidPath(name) {
			patterns = append(patterns, tree.Literal(name))
		}
	}
	return patterns
}

// manifestsOf identifies the files of a tree that decide which dependencies are installed.
func manifestsOf(t *tree.Tree, named []string) (string, error) {
	patterns := slices.Clone(named)
	for _, name := range append(environment.Lockfiles(), "*.patch") {
		patterns = append(patterns, "**/"+name)
	}
	selected, err := t.Select(tree.Selection{Include: patterns})
	if err != nil {
		return "", err
	}
	return selected.ID().String(), nil
}

// dependencyFolders are what package managers make, apart from virtual environments.
var dependencyFolders = []string{
	"node_modules", ".yarn", ".yarn/*", ".pnp.*", ".pnpm-store", ".husky/_",
	"*.egg-info", "vendor", "vendor/bundle", ".bundle", "deps", "Pods", ".dart_tool",
}

// holdsOnlyDependencies reports whether something that setup made follows from manifests and lockfiles alone.
func holdsOnlyDependencies(dir, root string) bool {
	folder := filepath.Join(dir, root)
	if disk.Resolves(filepath.Join(folder, "pyvenv.cfg")) {
		return !hasCopyOfSources(os.DirFS(folder))
	}
	for _, pattern := range dependencyFolders {
		if tree.Match("**/"+pattern, root) {
			return path.Base(root) != "node_modules" || !hasCopyOfSources(os.DirFS(folder))
		}
	}
	return false
}

var editable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"editable":\s*true`) })

// hasCopyOfSources reports whether an installer has copied or generated a package from files of the project.
func hasCopyOfSources(folder fs.FS) bool {
	for _, pattern := range []string{".prisma", ".pnpm/*file+*"} {
		if found, _ := fs.Glob(folder, pattern); len(found) > 0 {
			return true
		}
	}
	for _, state := range []string{".yarn-integrity", ".yarn-state.yml"} {
		if text, _ := fs.ReadFile(folder, state); strings.Contains(string(text), "@file:") {
			return true
		}
	}
	unix, _ := fs.Glob(folder, "lib/*/site-packages/*.dist-info/direct_url.json")
	windows, _ := fs.Glob(folder, "Lib/site-packages/*.dist-info/direct_url.json")
	return slices.ContainsFunc(slices.Concat(unix, windows), func(name string) bool {
		origin, _ := fs.ReadFile(folder, name)
		return strings.Contains(string(origin), `"file://`) && !editable().Match(origin)
	})
}

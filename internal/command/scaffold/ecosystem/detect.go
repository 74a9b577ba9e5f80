// Package ecosystem works out how a project runs its tests and checks, and how
// to make each runner report a count. It keeps the project's own scripts and
// flags, and only adds to them.
package ecosystem

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"claude-foundation/contracts"
)

// Source is what detection may look at.
type Source struct {
	// Files is the work tree, less ignored files; Disk has those too.
	Files, Disk fs.FS
	// Works reports whether a command exits 0 on this machine.
	Works func(argv ...string) bool
}

// Project is the wiring that suits a repository.
type Project struct {
	// Setup has one shell command a line.
	Setup     []string
	Providers []*contracts.Provider
}

// Detect finds every ecosystem in the repository. Providers' names may repeat.
func Detect(source Source) (Project, error) {
	d := &detector{Source: source, named: map[string][]string{}}
	if err := fs.WalkDir(source.Files, ".", d.index); err != nil {
		return Project{}, err
	}
	for _, detect := range []func() error{d.golang, d.node, d.python, d.cargo, d.maven, d.gradle} {
		if err := detect(); err != nil {
			return Project{}, err
		}
	}
	return d.Project, nil
}

type detector struct {
	Source
	Project
	paths []string
	// named lists, for a file name, the folders that hold one.
	named map[string][]string
}

func (d *detector) index(name string, entry fs.DirEntry, err error) error {
	switch {
	case err != nil:
		return err
	case !entry.IsDir():
		d.paths = append(d.paths, name)
		d.named[entry.Name()] = append(d.named[entry.Name()], path.Dir(name))
	case name != "." && (strings.HasPrefix(entry.Name(), ".") || slices.Contains([]string{"node_modules", "vendor", "testdata", "venv"}, entry.Name())):
		return fs.SkipDir
	}
	return nil
}

// folders lists where any of the manifests lies, less samples and fixtures.
func (d *detector) folders(manifests ...string) (dirs []string) {
	aside := func(part string) bool {
		return strings.HasPrefix(part, "_") || slices.Contains([]string{
			"example", "examples", "fixture", "fixtures", "samples", "templates", "third_party", "doc", "docs",
		}, part)
	}
	for _, manifest := range manifests {
		for _, dir := range d.named[manifest] {
			if !slices.ContainsFunc(strings.Split(dir, "/"), aside) {
				dirs = append(dirs, dir)
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// projects are the outermost of the folders; a build tool finds the rest itself.
func (d *detector) projects(manifests ...string) []string {
	dirs := d.folders(manifests...)
	return slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		return slices.ContainsFunc(dirs, func(outer string) bool { return outer != dir && within(dir, outer) })
	})
}

func within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// has reports whether a file in dir matches any of the patterns.
func (d *detector) has(dir string, patterns ...string) bool {
	return len(matching(d.Files, dir, patterns...)) > 0
}

// text joins the files in dir that match any of the patterns.
func (d *detector) text(dir string, patterns ...string) (all string) {
	for _, name := range matching(d.Files, dir, patterns...) {
		all += read(d.Files, name) + "\n"
	}
	return all
}

func matching(files fs.FS, dir string, patterns ...string) (names []string) {
	entries, _ := fs.ReadDir(files, dir) // an absent folder has no match
	for _, entry := range entries {
		if slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, entry.Name()) }) {
			names = append(names, path.Join(dir, entry.Name()))
		}
	}
	return names
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched
}

// read gives "" for a file that is absent or not text: it holds no hint.
func read(files fs.FS, name string) string {
	raw, _ := fs.ReadFile(files, name)
	text, _ := contracts.Text(raw)
	return text
}

// add names a provider after its tool and folder.
func (d *detector) add(tool, dir string, p *contracts.Provider) *contracts.Provider {
	p.Name = tool
	if dir != "." {
		p.Name, p.Dir = tool+"-"+path.Base(dir), dir
	}
	if p.Capability != contracts.StaticAnalysis {
		p.LocalInputs = slices.Compact([]string{".env", path.Join(literal(dir), ".env")})
	}
	d.Providers = append(d.Providers, p)
	return p
}

func (d *detector) setup(dir, command string) {
	if dir != "." {
		command = "(" + contracts.Command{Argv: []string{"cd", "./" + dir}}.String() + " && " + command + ")"
	}
	d.Setup = append(d.Setup, command)
}

func check(command string) *contracts.Provider {
	return &contracts.Provider{
		Execution: contracts.Execution{Command: contracts.Command{Shell: command}},
		Criteria:  contracts.Criteria{Capability: contracts.StaticAnalysis},
	}
}

// literal is the pattern that matches exactly this path.
func literal(name string) string {
	return strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, "!", `\!`).Replace(name)
}

// unignored gives the paths, in dir, of those names that no .gitignore plainly
// lists. A rule that it misses costs one needless entry in writes.
func unignored(files fs.FS, dir string, names ...string) (left []string) {
	rules := strings.Fields(read(files, ".gitignore") + "\n" + read(files, path.Join(dir, ".gitignore")))
	for _, name := range names {
		if !slices.ContainsFunc(rules, func(rule string) bool {
			rule = strings.TrimSuffix(strings.TrimPrefix(rule, "**/"), "/")
			return matches(rule, path.Base(name)) || rule == "/"+path.Join(dir, name)
		}) {
			left = append(left, path.Join(literal(dir), name))
		}
	}
	return left
}

// Package ecosystem works out the commands that a team types to install a
// project and to run its tests. It copies no script and lists no package, so its
// answer stays true as the project changes.
package ecosystem

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/repo/suite"
	"claude-foundation/internal/sorted"
)

// Source is what detection may look at.
type Source struct {
	// Files is the work tree, less ignored files. Disk has those too.
	Files, Disk fs.FS
	// Works reports whether a command exits 0 on this machine.
	Works func(argv ...string) bool
}

// Candidate is a provider that suits a project. Names may repeat.
type Candidate struct {
	contracts.Provider
	// Setup has one shell command a line.
	Setup []string
	// Kind is that of its project, where package suite knows one.
	Kind suite.Kind
	// Optional is true unless it is the repository's main test command.
	Optional bool
	// Spare is true if another command may run these tests already.
	Spare bool
	// Otherwise takes its place if it gives no count of tests.
	Otherwise []*Candidate
}

// Folder is where the command runs, from the root.
func (c *Candidate) Folder() string { return path.Clean(c.Dir) }

// ecosystem is one row of the table.
type ecosystem struct {
	kind suite.Kind
	// manifests are patterns for the files that make a folder a project.
	manifests []string
	// tests returns nil for a project that has none. Checks may be nil.
	tests  func(project) *Candidate
	checks func(project) []*Candidate
}

var ecosystems = []ecosystem{
	{suite.Go, suite.Go.Manifests(), goTests, goChecks},
	{suite.Node, suite.Node.Manifests(), nodeTests, nodeChecks},
	{suite.Python, suite.Python.Manifests(), pythonTests, nil},
	{suite.Cargo, suite.Cargo.Manifests(), cargoTests, nil},
	{"", []string{"deno.json", "deno.jsonc"}, denoTests, nil},
	{"", []string{"pom.xml"}, mavenTests, nil},
	{"", []string{"build.gradle*", "settings.gradle*"}, gradleTests, nil},
	{"", []string{"CMakeLists.txt"}, cmakeTests, nil},
	{"", []string{"Gemfile", "*.gemspec", "Rakefile", ".rspec"}, rubyTests, nil},
	{"", []string{"phpunit*.xml*"}, phpTests, nil},
	{"", []string{"*.sln", "*.slnx", "*.csproj", "*.fsproj"}, dotnetTests, nil},
}

// Detect finds the projects in a repository, and gives their tests and checks.
func Detect(source Source) ([]*Candidate, error) {
	paths, err := listFiles(source.Files, ".")
	if err != nil {
		return nil, err
	}
	if slices.Contains(paths, "package.json") {
		if _, err := suite.ReadPackage(source.Files, "."); err != nil {
			return nil, err
		}
	}
	var tests, checks []*Candidate
	for _, e := range ecosystems {
		var tested []string
		dirs := e.folders(paths)
		for i, dir := range dirs {
			p := project{source, dir}
			holds := func(outer string) bool { return suite.Within(dir, outer) }
			nested := slices.ContainsFunc(tested, holds)
			if nested && e.kind == "" {
				continue // The outer build finds it.
			}
			if c := e.testsOf(p); c != nil {
				c.Optional = nested
				c.Spare = nested && e.kind != suite.Go // ./... stops at another module
				tests = append(tests, c)
				tested = append(tested, dir)
			}
			if e.checks != nil && !slices.ContainsFunc(dirs[:i], holds) {
				checks = append(checks, e.checks(p)...)
			}
		}
	}
	return append(withMake(project{source, "."}, rootFirst(tests)), checks...), nil
}

// TestsOf is the provider for one project's tests, or nil if no command runs them.
func TestsOf(files fs.FS, kind suite.Kind, dir string) *Candidate {
	source := Source{Files: files, Disk: files, Works: func(argv ...string) bool { return argv[0] == "pytest" }}
	at := slices.IndexFunc(ecosystems, func(e ecosystem) bool { return e.kind == kind })
	return ecosystems[at].testsOf(project{source, dir})
}

func (e ecosystem) testsOf(p project) *Candidate {
	c := e.tests(p)
	if c != nil {
		c.Kind = e.kind
	}
	return c
}

// folders lists the ecosystem's projects, each before those inside it.
func (e ecosystem) folders(paths []string) (dirs []string) {
	for _, name := range paths {
		dir := path.Dir(name)
		if matchesAny(e.manifests, path.Base(name)) && !slices.ContainsFunc(strings.Split(dir, "/"), suite.IsTestFolder) {
			dirs = append(dirs, dir)
		}
	}
	if e.kind == suite.Python && len(dirs) == 0 {
		return []string{"."} // pytest needs no manifest
	}
	return sorted.Set(dirs)
}

// rootFirst makes the projects in folders optional, if the root has tests of its own.
func rootFirst(tests []*Candidate) []*Candidate {
	if !slices.ContainsFunc(tests, func(c *Candidate) bool { return c.Dir == "" }) {
		return tests
	}
	for _, c := range tests {
		if c.Dir != "" && !c.Optional {
			c.Optional = true
			c.Spare = c.Kind != ""
		}
	}
	return tests
}

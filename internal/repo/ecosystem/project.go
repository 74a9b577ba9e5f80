package ecosystem

import (
	"io/fs"
	"path"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/repo/suite"
	"claude-foundation/internal/repo/tree"
)

const scratch = "$" + contracts.ScratchVariable + "/"

// project is one folder with a manifest.
type project struct {
	Source
	dir string
}

// has reports whether a file in the folder matches any of the patterns.
func (p project) has(patterns ...string) bool { return len(p.matching(patterns...)) > 0 }

func (p project) matching(patterns ...string) (names []string) {
	entries, _ := fs.ReadDir(p.Files, p.dir) // an absent folder has no match
	for _, entry := range entries {
		if matchesAny(patterns, entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// find lists the files at any depth whose names match any of the patterns.
func (p project) find(patterns ...string) []string {
	paths, _ := listFiles(p.Files, p.dir) // Detect has read every folder
	return slices.DeleteFunc(paths, func(name string) bool { return !matchesAny(patterns, path.Base(name)) })
}

func (p project) text(name string) string { return suite.Text(p.Files, path.Join(p.dir, name)) }

// provider is named after its tool and the folder.
func (p project) provider(capability contracts.Capability, tool, command string, setup ...string) *Candidate {
	c := &Candidate{Optional: capability != contracts.Test}
	c.Name = tool
	c.Capability = capability
	c.Command.Shell = command
	if p.dir != "." {
		c.Name += "-" + path.Base(p.dir)
		c.Dir = p.dir
	}
	for _, line := range setup {
		c.Setup = append(c.Setup, p.inFolder(line))
	}
	// Builds and linters read these too, and providers that run together share a checkout.
	for _, name := range []string{".env", path.Join(p.dir, ".env"), path.Join(p.dir, "local.properties")} {
		ignored := suite.Text(p.Disk, name) != "" && suite.Text(p.Files, name) == ""
		if ignored && !slices.Contains(c.LocalInputs, tree.Literal(name)) {
			c.LocalInputs = append(c.LocalInputs, tree.Literal(name))
		}
	}
	return c
}

func (p project) tests(tool, command string, setup ...string) *Candidate {
	return p.provider(contracts.Test, tool, command, setup...)
}

// reportingTo is for a runner that is not met. It ends the command with the flags that make it write a report.
func (c *Candidate) reportingTo(flags, file string) *Candidate {
	c.Report = scratch + file
	c.Command.Shell += " " + flags + `"` + c.Report + `"`
	return c
}

func (p project) inFolder(command string) string {
	if p.dir == "." {
		return command
	}
	return "(" + contracts.Quote("cd", "./"+p.dir) + " && " + command + ")"
}

// listFiles lists the files under a folder, less examples, fixtures and vendored code.
func listFiles(files fs.FS, dir string) (paths []string, err error) {
	err = fs.WalkDir(files, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			paths = append(paths, name)
		case name != dir && suite.IsAside(entry.Name()):
			return fs.SkipDir
		}
		return nil
	})
	return paths, err
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

package golang

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/internal/host/shell"
	"claude-foundation/internal/work/mutate/mutant"
	gotest "claude-foundation/providers/runner/golang"
)

// call is what the mutants' tests take over from the project's go test.
type call struct {
	buildFlags, testFlags []string
	// packages are patterns for those whose tests are tried.
	packages []string
}

// callOf reads the request's command, which starts in workdir.
func callOf(r mutant.Request, workdir string) call {
	c := call{buildFlags: []string{"-buildvcs=false"}} // To stamp a version, git would read every file.
	for _, found := range shell.Calls(r.Command, nil) {
		subcommand, _, _ := gotest.Subcommand(found.Args[1:])
		if filepath.Base(found.Args[0]) != "go" || subcommand != "test" {
			continue
		}
		test := gotest.ParseTest(found.Args[1:], os.Getenv("GOFLAGS"))
		c.buildFlags = append(c.buildFlags, flagsOf(test, "-", "tags", "race", "ldflags", "mod", "trimpath")...)
		c.testFlags = append(c.testFlags, flagsOf(test, "-test.", "short", "skip")...)
		c.packages = append(c.packages, packagesOf(test, filepath.Join(workdir, found.Dir, test.Chdir))...)
	}
	// A word that the shell computes is empty.
	if !r.OnlyNamedTests || len(c.packages) == 0 || slices.Contains(c.packages, "") {
		c.packages = []string{"./..."}
	}
	return c
}

func flagsOf(test gotest.Test, prefix string, names ...string) (flags []string) {
	for _, name := range names {
		if value := test.Value(name); value != "" {
			flags = append(flags, fmt.Sprintf("%s%s=%s", prefix, name, value))
		}
	}
	return flags
}

// packagesOf gives patterns that mean the same in any folder.
func packagesOf(test gotest.Test, dir string) (patterns []string) {
	if len(test.Packages) == 0 {
		return []string{dir}
	}
	for _, pattern := range test.Packages {
		if strings.HasPrefix(pattern, ".") {
			pattern = filepath.Join(dir, pattern)
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}

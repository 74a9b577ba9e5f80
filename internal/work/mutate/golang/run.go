package golang

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/shell"
	"claude-foundation/internal/work/mutate/mutant"
	"claude-foundation/internal/work/mutate/trial"
	"claude-foundation/providers/runner"
	gotest "claude-foundation/providers/runner/golang"
)

// Run makes the mutants of the request's files, and tries them.
func Run(r mutant.Request, log io.Writer) ([]*mutant.Mutant, error) {
	var mutants []*mutant.Mutant
	var modules []*module
	for _, file := range r.Files {
		absolute := filepath.Join(r.Root, filepath.FromSlash(file.Path))
		text, err := os.ReadFile(absolute)
		if err != nil {
			return nil, err
		}
		s, err := parse(file.Path, string(text), file.Lines)
		if err != nil {
			return nil, err
		}
		mutants = append(mutants, s.mutants...)
		dir := moduleFolder(r.Root, absolute)
		if !slices.ContainsFunc(modules, func(m *module) bool { return m.dir == dir }) {
			modules = append(modules, &module{root: r.Root, dir: dir})
		}
		m := modules[slices.IndexFunc(modules, func(m *module) bool { return m.dir == dir })]
		m.sources = append(m.sources, s)
	}
	for i, m := range mutants {
		m.ID = i + 1
	}
	var tests []*trial.Test
	for _, m := range modules {
		m.mutants, m.flags = mutants, flagsOf(r.Command)
		m.env = append(runner.ParseEnv(os.Environ()).Unmet().List(), "PWD="+m.dir)
		found, err := m.tests(r.Scratch, log)
		if err != nil {
			return nil, err
		}
		tests = append(tests, found...)
	}
	return mutants, trial.Run(mutants, tests, log)
}

// moduleFolder is the nearest above a file that has a go.mod, or else the root.
func moduleFolder(root, file string) string {
	dir := filepath.Dir(file)
	for ; len(dir) > len(root); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}

// flags are those of the project's go test that the mutants' tests get too.
type flags struct{ build, test []string }

func flagsOf(command contracts.Command) (f flags) {
	f.build = []string{"-buildvcs=false"} // To stamp a version, git would read every file.
	for _, call := range shell.Calls(command, nil) {
		subcommand, _, _ := gotest.Subcommand(call.Args[1:])
		if filepath.Base(call.Args[0]) != "go" || subcommand != "test" {
			continue
		}
		test := gotest.ParseTest(call.Args[1:], "")
		for _, name := range []string{"tags", "race", "ldflags", "mod", "trimpath"} {
			if value := test.Value(name); value != "" {
				f.build = append(f.build, fmt.Sprintf("-%s=%s", name, value))
			}
		}
		for _, name := range []string{"short", "skip"} {
			if value := test.Value(name); value != "" {
				f.test = append(f.test, fmt.Sprintf("-test.%s=%s", name, value))
			}
		}
	}
	return f
}

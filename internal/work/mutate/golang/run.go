package golang

import (
	"io"
	"os"
	"path/filepath"
	"slices"

	"claude-foundation/internal/work/mutate/mutant"
	"claude-foundation/internal/work/mutate/trial"
	"claude-foundation/providers/runner"
)

// Run makes the mutants of the request's files, and tries them.
func Run(r mutant.Request, log io.Writer) ([]*mutant.Mutant, error) {
	units := trial.OpenUnits()
	modules, err := readModules(r)
	if err != nil {
		return nil, err
	}
	var all []*mutant.Mutant
	for _, m := range modules {
		if err := m.try(units, log); err != nil {
			return nil, err
		}
		all = append(all, m.mutants...)
	}
	return all, units.Close()
}

// module is the changed files of one Go module.
type module struct {
	mutant.Request
	dir     string
	sources []*source
	// mutants are in the order of their IDs.
	mutants []*mutant.Mutant
	call    call
	env     []string
}

func readModules(r mutant.Request) (modules []*module, _ error) {
	workdir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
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
		dir := moduleFolder(r.Root, absolute)
		i := slices.IndexFunc(modules, func(m *module) bool { return m.dir == dir })
		if i < 0 {
			i = len(modules)
			env := append(runner.ParseEnv(os.Environ()).Unmet().List(), "PWD="+dir)
			modules = append(modules, &module{Request: r, dir: dir, call: callOf(r, workdir), env: env})
		}
		modules[i].add(s)
	}
	return modules, nil
}

func (m *module) add(s *source) {
	m.sources = append(m.sources, s)
	for _, added := range s.mutants {
		m.mutants = append(m.mutants, added)
		added.ID = len(m.mutants)
	}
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

// try gives the module's mutants their fates. It builds only the tests whose earlier results do not suffice.
func (m *module) try(units *trial.Units, log io.Writer) error {
	binaries, err := m.list()
	if err != nil {
		return err
	}
	for _, b := range binaries {
		units.Reuse(&b.Suite)
	}
	binaries = slices.DeleteFunc(binaries, func(b *binary) bool { return !b.IsNeeded() })
	if err := m.build(binaries); err != nil {
		return err
	}
	var tests []*trial.Test
	for _, b := range binaries {
		// A test that a mutant makes panic leaves its temporary files behind.
		if b.temporary, err = os.MkdirTemp("", "m"); err != nil {
			return err
		}
		defer b.removeTemporary()
	}
	if err := m.measure(binaries, units.Folder, log); err != nil {
		return err
	}
	for _, b := range binaries {
		tests = append(tests, b.tests...)
	}
	if err := trial.Run(m.mutants, tests, m.Workers(), log); err != nil {
		return err
	}
	for _, b := range binaries {
		units.Record(&b.Suite, b.tests)
	}
	return nil
}

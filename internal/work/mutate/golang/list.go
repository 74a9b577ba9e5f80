package golang

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/internal/work/mutate/mutant"
	"claude-foundation/internal/work/mutate/trial"
)

// listed is a package, as go list describes it. One that is built for a test has that test's files among its own.
type listed struct {
	ImportPath, Name, Dir, DefaultGODEBUG string
	Module                                struct{ GoVersion string }
	Deps                                  []string

	GoFiles, EmbedFiles, CgoFiles, SFiles, SysoFiles []string
}

const listedFields = "ImportPath,Name,Dir,DefaultGODEBUG,Module,Deps,GoFiles,EmbedFiles,CgoFiles,SFiles,SysoFiles"

// binary is the tests of one package, whose import path is the suite's name.
type binary struct {
	trial.Suite
	dir, path string
	// temporary is the folder that its processes have for temporary files.
	temporary string
	tests     []*trial.Test
}

func (b *binary) removeTemporary() {
	_ = b.Do(func() error { return os.RemoveAll(b.temporary) }) // What cannot be removed harms no result.
}

// list finds the packages whose tests are built from a mutated file.
// It forgets the sources that are not built here, so no test reaches their mutants.
func (m *module) list() (binaries []*binary, _ error) {
	packages, byPath, err := m.packages()
	if err != nil {
		return nil, err
	}
	digests := map[*listed]string{}
	for _, p := range packages {
		name, isTest := strings.CutSuffix(p.ImportPath, ".test")
		if !isTest || p.Name != "main" {
			continue
		}
		b := &binary{Suite: trial.Suite{Name: name}, dir: p.Dir}
		var linked []*listed
		for _, path := range p.Deps {
			if dependency := byPath[path]; dependency != nil {
				linked = append(linked, dependency)
				b.Mutants = append(b.Mutants, m.mutantsIn(dependency)...)
			}
		}
		if len(b.Mutants) > 0 {
			b.Build = m.digestBuild(p, linked, digests)
			binaries = append(binaries, b)
		}
	}
	m.sources = slices.DeleteFunc(m.sources, func(s *source) bool { return s.pkg == "" })
	return binaries, nil
}

func (m *module) packages() (all []*listed, byPath map[string]*listed, _ error) {
	listing := []string{"list", "-e", "-test", "-deps", "-json=" + listedFields}
	stdout, err := m.goCommand(slices.Concat(listing, m.call.buildFlags, m.call.packages)...)
	if err != nil {
		return nil, nil, err
	}
	byPath = map[string]*listed{}
	for decoder := json.NewDecoder(bytes.NewReader(stdout)); decoder.More(); {
		p := &listed{}
		if err := decoder.Decode(p); err != nil {
			return nil, nil, err
		}
		all = append(all, p)
		byPath[p.ImportPath] = p
	}
	return all, byPath, nil
}

// mutantsIn gives those of a package, and tells their sources that they are built as part of it.
func (m *module) mutantsIn(p *listed) (mutants []*mutant.Mutant) {
	for _, s := range m.sources {
		file := m.fileOf(s)
		if filepath.Dir(file) == p.Dir && slices.Contains(slices.Concat(p.GoFiles, p.CgoFiles), filepath.Base(file)) {
			s.pkg, _, _ = strings.Cut(p.ImportPath, " ")
			mutants = append(mutants, s.mutants...)
		}
	}
	return mutants
}

// digestBuild covers all that a test binary is built from, or is empty if that cannot be known.
func (m *module) digestBuild(main *listed, linked []*listed, known map[*listed]string) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q\n", mutant.Version, main.DefaultGODEBUG)
	for _, p := range linked {
		if _, done := known[p]; !done {
			known[p] = m.digestPackage(p)
		}
		if known[p] == "" {
			return ""
		}
		fmt.Fprintf(sum, "%q %q %q\n", p.ImportPath, p.Module.GoVersion, known[p])
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// digestPackage knows a package outside the checkout by its folder, whose name has its version.
// It is empty for C and assembly in the checkout, which may include any file.
func (m *module) digestPackage(p *listed) string {
	if inside, err := filepath.Rel(m.Root, p.Dir); err != nil || !filepath.IsLocal(inside) {
		return p.Dir
	}
	if len(p.CgoFiles)+len(p.SFiles) > 0 {
		return ""
	}
	sum := sha256.New()
	for _, name := range slices.Concat(p.GoFiles, p.EmbedFiles, p.SysoFiles) {
		content, err := os.ReadFile(filepath.Join(p.Dir, name))
		if err != nil {
			return ""
		}
		fmt.Fprintf(sum, "%q %x\n", name, sha256.Sum256(content))
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

package golang

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"claude-foundation/internal/work/mutate/mutant"
)

// module is the changed files of one Go module, on their way to test binaries.
type module struct {
	root, dir, scratch string
	sources            []*source
	// mutants are those of the whole run, in the order of their IDs.
	mutants []*mutant.Mutant
	flags   flags
	env     []string
}

// listed is a package, as go list describes it.
type listed struct {
	ImportPath, Dir, ForTest string
	Deps, GoFiles, CgoFiles  []string
}

// binary is the tests of one package.
type binary struct{ pkg, dir, path string }

func (m *module) fileOf(s *source) string { return filepath.Join(m.root, filepath.FromSlash(s.path)) }

// goCommand gives stdout. The error has stderr.
func (m *module) goCommand(args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = m.dir, m.env, &stderr
	stdout, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("go %s: %w\n%s", args[0], err, &stderr)
	}
	return stdout, err
}

// list finds the mutated packages, and the packages whose tests import one.
// It forgets the sources that are not built here, so no test reaches their mutants.
func (m *module) list() (mutated []string, binaries []*binary, err error) {
	listing := []string{"list", "-e", "-test", "-json=ImportPath,Dir,ForTest,Deps,GoFiles,CgoFiles"}
	stdout, err := m.goCommand(slices.Concat(listing, m.flags.build, []string{"./..."})...)
	if err != nil {
		return nil, nil, err
	}
	var packages []listed
	packageOf := map[string]string{}
	for decoder := json.NewDecoder(bytes.NewReader(stdout)); decoder.More(); {
		var p listed
		if err := decoder.Decode(&p); err != nil {
			return nil, nil, err
		}
		packages = append(packages, p)
		for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
			if p.ForTest == "" {
				packageOf[filepath.Join(p.Dir, name)] = p.ImportPath
			}
		}
	}
	m.sources = slices.DeleteFunc(m.sources, func(s *source) bool { return packageOf[m.fileOf(s)] == "" })
	for _, s := range m.sources {
		mutated = append(mutated, packageOf[m.fileOf(s)])
	}
	mutated = slices.Compact(slices.Sorted(slices.Values(mutated)))
	isMutated := func(dependency string) bool {
		name, _, _ := strings.Cut(dependency, " [")
		return slices.Contains(mutated, name)
	}
	for _, p := range packages {
		if pkg, isTest := strings.CutSuffix(p.ImportPath, ".test"); isTest && slices.ContainsFunc(p.Deps, isMutated) {
			binaries = append(binaries, &binary{pkg: pkg, dir: p.Dir})
		}
	}
	return mutated, binaries, nil
}

// build makes the test binaries. It leaves out the mutants that the compiler refuses, and tries again.
func (m *module) build() ([]*binary, error) {
	mutated, binaries, err := m.list()
	if err != nil {
		return nil, err
	}
	overlay := filepath.Join(m.scratch, "overlay.json")
	args := slices.Concat([]string{"test", "-c", "-vet=off", "-ldflags=-s -w", "-overlay=" + overlay}, m.flags.build)
	for _, pkg := range mutated {
		args = append(args, "-gcflags="+pkg+"=-e") // All errors, and not the first ten.
	}
	for {
		if err := m.writeOverlay(overlay); err != nil {
			return nil, err
		}
		err := m.compile(args, binaries)
		if err == nil || !m.dropInvalid(err.Error()) {
			return binaries, err
		}
	}
}

// compile takes one go command, and a further one wherever packages have the same name.
func (m *module) compile(args []string, binaries []*binary) error {
	var batches [][]string
	folder := func(batch int) string { return filepath.Join(m.scratch, fmt.Sprint("bin", batch)) }
	named := map[string]int{}
	for _, b := range binaries {
		name := binaryName(b.pkg)
		batch := named[name]
		named[name]++
		if batch == len(batches) {
			batches = append(batches, nil)
		}
		batches[batch] = append(batches[batch], b.pkg)
		b.path = filepath.Join(folder(batch), name)
	}
	var failures error
	for batch, packages := range batches {
		_, err := m.goCommand(slices.Concat(args, []string{"-o", folder(batch) + string(filepath.Separator)}, packages)...)
		failures = errors.Join(failures, err)
	}
	return failures
}

// binaryName is the one that go test gives. It passes over a major version.
func binaryName(pkg string) string {
	name := path.Base(pkg)
	if isMajor, _ := regexp.MatchString(`^v([2-9]|[1-9]\d+)$`, name); isMajor && name != pkg {
		name = path.Base(path.Dir(pkg))
	}
	return name + ".test"
}

func (m *module) writeOverlay(file string) error {
	contents := map[string]string{}
	for _, s := range m.sources {
		original := m.fileOf(s)
		contents[original] = s.withSwitches(original)
		contents[filepath.Join(filepath.Dir(original), "foundation_mutants.go")] =
			fmt.Sprintf(support, s.syntax.Name.Name, len(m.mutants)+1)
	}
	var overlay struct{ Replace map[string]string }
	overlay.Replace = map[string]string{}
	for original, content := range contents {
		replacement := filepath.Join(m.scratch, fmt.Sprintf("%d.go", len(overlay.Replace)))
		overlay.Replace[original] = replacement
		if err := os.WriteFile(replacement, []byte(content), 0o600); err != nil {
			return err
		}
	}
	encoded, _ := json.Marshal(overlay) // It has only strings.
	return os.WriteFile(file, encoded, 0o600)
}

// dropInvalid marks the mutants that the compiler's errors are in, and reports whether it found a new one.
func (m *module) dropInvalid(errors string) (found bool) {
	inCopy := regexp.MustCompile(`(?m)^(?:\S.*[/\\])?` + copyFolder + `(\d+)[/\\][^/\\:]+:\d+`)
	for _, match := range inCopy.FindAllStringSubmatch(errors, -1) {
		id, _ := strconv.Atoi(match[1])
		if 0 < id && id <= len(m.mutants) && m.mutants[id-1].Fate != mutant.Invalid {
			m.mutants[id-1].Fate = mutant.Invalid
			found = true
		}
	}
	return found
}

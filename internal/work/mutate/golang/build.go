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

	"claude-foundation/internal/work/mutate/mutant"
)

func (m *module) fileOf(s *source) string { return filepath.Join(m.Root, filepath.FromSlash(s.path)) }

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

// build makes the test binaries. It leaves out the mutants that the compiler refuses, and tries again.
func (m *module) build(binaries []*binary) error {
	folder, err := os.MkdirTemp(m.Scratch, "go")
	if err != nil {
		return err
	}
	overlay := filepath.Join(folder, "overlay.json")
	args := slices.Concat([]string{"test", "-c", "-vet=off", "-ldflags=-s -w", "-overlay=" + overlay}, m.call.buildFlags)
	for _, s := range m.sources {
		args = append(args, "-gcflags="+s.pkg+"=-e") // All errors, and not the first ten.
	}
	for {
		if err := m.writeOverlay(overlay); err != nil {
			return err
		}
		err := m.compile(slices.Compact(slices.Clone(args)), binaries, folder)
		if err == nil || !m.dropInvalid(err.Error()) {
			return err
		}
	}
}

// compile takes one go command, and a further one wherever packages have the same name.
func (m *module) compile(args []string, binaries []*binary, under string) error {
	var batches [][]string
	folder := func(batch int) string { return filepath.Join(under, fmt.Sprint("bin", batch)) }
	named := map[string]int{}
	for _, b := range binaries {
		name := binaryName(b.Name)
		batch := named[name]
		named[name]++
		if batch == len(batches) {
			batches = append(batches, nil)
		}
		batches[batch] = append(batches[batch], b.Name)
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
		replacement := filepath.Join(filepath.Dir(file), fmt.Sprintf("%d.go", len(overlay.Replace)))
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

package environment

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/files/disk"
	"claude-foundation/internal/host/proc"
)

// pin reads a pin file as a run would find it. In the work tree that includes an
// ignored one, which is not part of the subject.
func (s *survey) pin(name string) string {
	if text := s.text(name); text != "" || s.Clean {
		return text
	}
	return headOnDisk(onDisk(s.root, name), maxScript)
}

// packagePin is the first value that a package.json at or above dir has.
func (s *survey) packagePin(dir string, value func(packageFile) string) string {
	for _, folder := range upwards(dir) {
		if pinned := value(parsePackage(s.pin(path.Join(folder, "package.json")))); pinned != "" {
			return pinned
		}
	}
	return ""
}

// pinNames lists where in the tree a pin could apply to dir.
func pinNames(dir string) []string {
	var names []string
	for _, folder := range upwards(dir) {
		for name := range strings.FieldsSeq(toolchainPins) {
			names = append(names, path.Join(folder, name))
		}
	}
	return names
}

// findOuterPins lists the pin files above the tree and in the home folder, nearest first.
func (s *survey) findOuterPins() []string {
	var folders, files []string
	for dir := s.root; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		folders = append(folders, filepath.Dir(dir))
	}
	if home := s.inherited.home(); home != "" && !within(home, s.root) {
		folders = append(folders, home)
	}
	for _, folder := range folders {
		for name := range strings.FieldsSeq(toolchainPins) {
			if file := filepath.Join(folder, name); disk.Resolves(file) {
				files = append(files, file)
			}
		}
	}
	return files
}

// selection is a question whose answer holds until a pin, a version manager's
// variable or one of its settings changes.
func (s *survey) selection(n need, settings []string) question {
	q := question{}.about(append(settings, s.outerPins()...)...).with(onDisk(s.root, n.dir))
	for _, name := range pinNames(n.dir) {
		q = q.with(s.pin(name))
	}
	vars := s.variables(n)
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		_, declared := n.declared.Env[name]
		if declared || isManagerSetting(name) || slices.Contains(n.declared.EnvFrom, name) {
			q = q.with(name, vars[name])
		}
	}
	return q
}

// askPinned runs a probe where the subject's pins apply: in the work tree if
// its pins are the same, else in a temporary folder that holds only the pins.
func (s *survey) askPinned(ctx context.Context, n need, argv ...string) (string, proc.Result, error) {
	probe := contracts.Command{Argv: argv}
	dir := onDisk(s.root, n.dir)
	names := pinNames(n.dir)
	differs := func(name string) bool { return s.pin(name) != headOnDisk(onDisk(s.root, name), maxScript) }
	if disk.Resolves(dir) && !slices.ContainsFunc(names, differs) {
		return s.ask(ctx, n, dir, probe)
	}
	outer, err := os.MkdirTemp("", "foundation-pins-")
	if err != nil {
		return "", proc.Result{}, err
	}
	defer os.RemoveAll(outer)
	pins := map[string]string{}
	for _, file := range slices.Backward(s.outerPins()) {
		pins[filepath.Base(file)] = headOnDisk(file, maxScript)
	}
	for _, name := range names {
		pins[path.Join("tree", name)] = s.pin(name)
	}
	dir = filepath.Join(outer, "tree", upwards(n.dir)[0])
	err = os.MkdirAll(dir, 0o700)
	for name, text := range pins {
		if text != "" && err == nil {
			err = os.WriteFile(onDisk(outer, name), []byte(text), 0o600)
		}
	}
	if err != nil {
		return "", proc.Result{}, err
	}
	return s.ask(ctx, n, dir, probe)
}

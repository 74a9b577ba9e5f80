package environment

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/files/disk"
	"claude-foundation/internal/host/shell"
	"claude-foundation/internal/sorted"
)

// The folders that Python gets in a checkout's state folder.
const (
	redirectorFolder = "python"
	ownEnvironment   = "venv"
)

//go:embed sitecustomize.py
var redirector []byte

// writeRedirector writes the module that Python runs at its start.
func writeRedirector(stateDir, checkout string, workTrees []string) error {
	folders, _ := json.Marshal(append([]string{checkout}, workTrees...)) // JSON's strings are Python's too.
	content := bytes.Replace(redirector, []byte(`["checkout", "work trees"]`), folders, 1)
	folder := filepath.Join(stateDir, redirectorFolder)
	file := filepath.Join(folder, "sitecustomize.py")
	if present, _ := os.ReadFile(file); bytes.Equal(present, content) {
		return nil
	}
	return cmp.Or(os.RemoveAll(folder), os.MkdirAll(folder, 0o700), os.WriteFile(file, content, 0o600))
}

// confinePython activates the checkout's virtual environment, and has installers make theirs there.
func confinePython(vars variables, top, dir, stateDir string) {
	const inProjectSwitches = "POETRY_VIRTUALENVS_CREATE POETRY_VIRTUALENVS_IN_PROJECT PIPENV_VENV_IN_PROJECT"
	for name := range strings.FieldsSeq(inProjectSwitches) {
		vars[name] = cmp.Or(vars[name], "true")
	}
	if vars["CONDA_PREFIX"] != "" {
		vars["CONDA_DEFAULT_ENV"] = "base" // Poetry and uv install into any other that is active.
	}
	vars["PYTHONPATH"] = joinList(filepath.Join(stateDir, redirectorFolder), vars["PYTHONPATH"])
	own := filepath.Join(stateDir, ownEnvironment)
	for _, venv := range []string{filepath.Join(dir, ".venv"), filepath.Join(top, ".venv"), own} {
		if disk.Resolves(filepath.Join(venv, "pyvenv.cfg")) {
			vars["PATH"] = joinList(filepath.Join(venv, programsFolder()), vars["PATH"])
			if venv == own {
				vars["VIRTUAL_ENV"] = venv // for uv pip
			}
			return
		}
	}
}

func joinList(first, rest string) string {
	return strings.TrimSuffix(first+listSeparator+rest, listSeparator)
}

func programsFolder() string {
	if runtime.GOOS == "windows" {
		return "Scripts"
	}
	return "bin"
}

// OwnPythonCommand is the command that makes a virtual environment for a setup that would
// otherwise have pip install into the user's. It is zero if none is needed, or dir is no checkout.
func (h *Host) OwnPythonCommand(r Request, dir string) contracts.Command {
	_, stateDir := h.checkouts.around(dir)
	h.mu.Lock()
	defer h.mu.Unlock()
	if stateDir == "" || !h.survey(r).setupUses("pip", "pip3") || strings.Contains(r.Setup.String(), "venv") {
		return contracts.Command{}
	}
	python := "python3"
	if runtime.GOOS == "windows" {
		python = "python"
	}
	return contracts.Command{Argv: []string{python, "-m", "venv", filepath.Join(stateDir, ownEnvironment)}}
}

// RemoveOwnPython removes what OwnPythonCommand made.
func (h *Host) RemoveOwnPython(dir string) error {
	_, stateDir := h.checkouts.around(dir)
	if stateDir == "" {
		return nil
	}
	return os.RemoveAll(filepath.Join(stateDir, ownEnvironment))
}

// setupUses reports whether the setup command may start one of some programs.
func (s *survey) setupUses(programs ...string) bool {
	t := &needFinder{survey: s, followed: map[string]bool{}}
	t.command(s.Setup, ".")
	isOne := func(word string) bool { return slices.Contains(programs, nameOf(word)) }
	return slices.ContainsFunc(t.found, func(n need) bool { return isOne(n.name) }) ||
		slices.ContainsFunc(shell.Words(s.Setup), isOne)
}

const askLibraryFolders = "-cimport site,sys;print(*sys.path,site.getusersitepackages(),sep='\\n')"

// libraries digests the packages that the Python interpreters of some needs can
// import. It is empty if there are none, or setup installs them from the project's files.
func (s *survey) libraries(ctx context.Context, needs []need) (string, error) {
	var folders []string
	for _, n := range needs {
		file := s.interpreterFor(n)
		if file == "" {
			continue
		}
		if s.setupUses("pip", "pip3", "uv", "poetry", "pipenv", "pdm") {
			return "", nil
		}
		vars := s.variables(n)
		var settings []string
		if m, isShim := managerOf(file); isShim {
			settings = m.settings(vars)
		}
		q := s.selection(n, settings).about(resolved(file)).with("libraries", file, vars.home(), vars["PYTHONPATH"])
		answer, err := s.cache.answer(q, func() (string, error) {
			answer, _, err := s.askPinned(ctx, n, file, askLibraryFolders)
			return answer, err
		})
		if err != nil {
			return "", err
		}
		for line := range strings.Lines(answer) {
			folder := strings.TrimSpace(line)
			if filepath.IsAbs(folder) && (!s.Clean || !s.owns(folder)) && strings.HasSuffix(folder, "-packages") {
				folders = append(folders, folder)
			}
		}
	}
	if len(folders) == 0 {
		return "", nil
	}
	folders = sorted.Set(folders)
	return s.cache.answer(question{}.about(folders...).with("packages"), func() (string, error) {
		return digest(packagesIn(folders)...), nil
	})
}

// interpreterFor is the Python that a need is, or that its #! line names, or "".
func (s *survey) interpreterFor(n need) string {
	k, _ := lookUp(n.program)
	if !isPython(n.program) && k.behind != "python3" {
		return ""
	}
	file := s.find(n)
	if file == "" || isPython(n.program) {
		return file
	}
	n.program = interpreterOf(headOnDisk(resolved(file), 256))
	if !isPython(n.program) {
		return ""
	}
	return s.find(n)
}

func isPython(program string) bool {
	name := nameOf(program)
	return strings.HasPrefix(name, "python") && strings.Trim(name, "python0123456789.") == ""
}

// packagesIn lists the metadata folders, whose names hold each package's name and version.
func packagesIn(folders []string) (names []string) {
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder) // The user's own folder may be absent.
		for _, entry := range entries {
			if ext := filepath.Ext(entry.Name()); ext == ".dist-info" || ext == ".egg-info" {
				names = append(names, entry.Name())
			}
		}
	}
	slices.Sort(names)
	return names
}

package ecosystem

import (
	"path"
	"runtime"
	"slices"
	"strings"

	"claude-foundation/contracts"
)

func (d *detector) python() error {
	dirs := d.projects("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements.txt")
	if len(dirs) == 0 {
		dirs = []string{"."}
	}
	for _, dir := range dirs {
		if !slices.ContainsFunc(d.paths, func(name string) bool { return within(name, dir) && isPythonTest(name) }) {
			continue
		}
		program, installs := d.pytest(dir)
		p := d.add("pytest", dir, Tests(d.Files, dir, program))
		switch {
		case installs:
			p.Writes = append(p.Writes, unignored(d.Files, dir, "**/*.egg-info")...)
		case d.has(dir, "src"):
			p.Env["PYTHONPATH"] = "src" // or the tests would import an installed copy
		case !strings.Contains(program, " -m "):
			p.Env["PYTHONPATH"] = "."
		}
	}
	return nil
}

func isPythonTest(name string) bool {
	return matches("test_*.py", path.Base(name)) || matches("*_test.py", path.Base(name))
}

// pytest returns the command that starts it, and whether setup installs the project.
func (d *detector) pytest(dir string) (command string, installs bool) {
	table, key := pytestRequirement(d.text(dir, "pyproject.toml"))
	switch {
	case d.has(dir, "uv.lock"):
		option := map[string]string{"project.optional-dependencies": " --extra " + key, "dependency-groups": " --group " + key}
		d.setup(dir, "uv sync --locked"+option[table])
		return "uv run --no-sync python -m pytest", true
	case d.has(dir, "poetry.lock"):
		option := map[string]string{"project.optional-dependencies": " --extras " + key}
		d.setup(dir, "poetry install --no-interaction"+option[table])
		return "poetry run python -m pytest", true
	}
	requirements := matching(d.Files, dir,
		"requirements.txt", "requirements?dev.txt", "requirements?test*.txt", "dev?requirements.txt", "test?requirements.txt")
	hasVenv := slices.ContainsFunc([]string{".venv", "venv", "env"}, func(venv string) bool {
		return len(matching(d.Disk, path.Join(dir, venv), "pyvenv.cfg")) > 0
	})
	if len(requirements) > 0 || hasVenv {
		return d.venvSetup(dir, requirements) + " -m pytest", false
	}
	candidates := []string{"python3 -m pytest", "python -m pytest", "pytest", "pytest-3"}
	found := slices.IndexFunc(candidates, func(c string) bool { return d.Works(append(strings.Fields(c), "--version")...) })
	return candidates[max(found, 0)], false
}

// venvSetup installs with pip into a virtual environment, and returns its interpreter.
func (d *detector) venvSetup(dir string, requirements []string) (python string) {
	python, maker := ".venv/bin/python", "python3"
	if runtime.GOOS == "windows" {
		python, maker = ".venv/Scripts/python", "python"
	}
	install := []string{python, "-m", "pip", "install", "--quiet", "pytest"}
	for _, name := range requirements {
		install = append(install, "-r", path.Base(name))
	}
	if len(requirements) == 0 && d.has(dir, "pyproject.toml", "setup.py") {
		install = append(install, "--editable", ".")
	}
	d.setup(dir, maker+" -m venv .venv")
	d.setup(dir, contracts.Command{Argv: install}.String())
	return python
}

// pytestRequirement finds the table and key of pyproject.toml whose list asks for pytest.
func pytestRequirement(pyproject string) (table, key string) {
	for line := range strings.Lines(pyproject) {
		line = strings.TrimSpace(line)
		if name, _, assigns := strings.Cut(line, "="); assigns && isWord(strings.TrimSpace(name)) {
			key = strings.TrimSpace(name)
		} else if strings.HasPrefix(line, "[") {
			table = strings.Trim(line, "[] ")
		}
		if strings.Contains(table, "dependenc") && (strings.Contains(line, `"pytest`) || strings.Contains(line, "'pytest")) {
			return table, key
		}
	}
	return "", ""
}

func isWord(text string) bool {
	return text != "" && strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}

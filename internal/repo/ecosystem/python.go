package ecosystem

import (
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"claude-foundation/contracts"
	"claude-foundation/internal/repo/suite"
)

func pythonTests(p project) *Candidate {
	if len(p.find("test_*.py", "*_test.py")) == 0 {
		return nil
	}
	extra, group := pytestRequirement(p.text("pyproject.toml"))
	switch {
	case p.has("uv.lock"):
		install := "uv sync --locked" + option("--extra", extra) + option("--group", group)
		return p.tests("pytest", "uv run --no-sync python -m pytest", install)
	case p.has("poetry.lock"):
		return p.tests("pytest", "poetry run python -m pytest", "poetry install --no-interaction"+option("--extras", extra))
	}
	requirements := p.matching(
		"requirements.txt", "requirements?dev.txt", "requirements?test*.txt", "dev?requirements.txt", "test?requirements.txt")
	hasVenv := slices.ContainsFunc([]string{".venv", "venv", "env"}, func(venv string) bool {
		return suite.Text(p.Disk, path.Join(p.dir, venv, "pyvenv.cfg")) != ""
	})
	installed := p.pytest(p.installedPytest())
	if len(requirements) == 0 && !hasVenv {
		return installed
	}
	python, setup := p.venvSetup(requirements)
	c := p.pytest(python+" -m pytest", setup...)
	c.Otherwise = []*Candidate{installed}
	return c
}

// pytest puts the sources on the path, or the tests would import an installed copy.
func (p project) pytest(command string, setup ...string) *Candidate {
	c := p.tests("pytest", command, setup...)
	switch {
	case p.has("src"):
		c.Env = map[string]string{"PYTHONPATH": "src"}
	case !strings.Contains(command, " -m "):
		c.Env = map[string]string{"PYTHONPATH": "."}
	}
	return c
}

func (p project) installedPytest() string {
	commands := []string{"python3 -m pytest", "python -m pytest", "pytest", "pytest-3"}
	found := slices.IndexFunc(commands, func(c string) bool { return p.Works(append(strings.Fields(c), "--version")...) })
	return commands[max(found, 0)]
}

// venvSetup installs with pip into a virtual environment, and returns its interpreter.
func (p project) venvSetup(requirements []string) (python string, setup []string) {
	python, maker := ".venv/bin/python", "python3"
	if runtime.GOOS == "windows" {
		python, maker = ".venv/Scripts/python", "python"
	}
	install := []string{python, "-m", "pip", "install", "--quiet", "pytest"}
	for _, name := range requirements {
		install = append(install, "-r", name)
	}
	if len(requirements) == 0 && p.has("pyproject.toml", "setup.py") {
		install = append(install, "--editable", ".")
	}
	return python, []string{maker + " -m venv .venv", contracts.Quote(install...)}
}

// pytestRequirement finds the extra, or else the dependency group, that asks for pytest.
func pytestRequirement(pyproject string) (extra, group string) {
	var file struct {
		Project struct {
			Extras map[string][]any `toml:"optional-dependencies"`
		} `toml:"project"`
		Groups map[string][]any `toml:"dependency-groups"`
	}
	_ = toml.Unmarshal([]byte(pyproject), &file) // the installer reports a file that cannot be read
	if extra = listWithPytest(file.Project.Extras); extra != "" {
		return extra, ""
	}
	return "", listWithPytest(file.Groups)
}

func listWithPytest(lists map[string][]any) string {
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		for _, item := range lists[name] {
			if requirement, _ := item.(string); strings.HasPrefix(requirement, "pytest") {
				return name
			}
		}
	}
	return ""
}

func option(flag, value string) string {
	if value == "" {
		return ""
	}
	return " " + contracts.Quote(flag, value)
}

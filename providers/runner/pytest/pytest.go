// Package pytest meets pytest, through a plug-in.
//
// PYTEST_PLUGINS alone would stop pytest with an import error wherever a script
// sets its own PYTHONPATH. So that variable is set inside Python, by a sitecustomize
// module that lies beside the plug-in: where it is not found, pytest runs unmet.
package pytest

import (
	"embed"
	"path/filepath"
	"strconv"
	"strings"

	"claude-foundation/providers/runner"
)

const folder = "python"

var (
	//go:embed sitecustomize.py foundation_*.py
	modules embed.FS
	//go:embed wrapper.py
	wrapper string
)

// Hook puts the plug-in on PYTHONPATH. Its wrappers put it back there, if a script has set that variable.
func Hook() runner.Hook {
	files := map[string]string{}
	entries, _ := modules.ReadDir(".") // Embedded files cannot fail to be read.
	for _, entry := range entries {
		text, _ := modules.ReadFile(entry.Name())
		files[folder+"/"+entry.Name()] = string(text)
	}
	prepare := func(env runner.Env, home string) { env.Prepend("PYTHONPATH", filepath.Join(home, folder)) }
	return runner.Hook{
		Files:    files,
		Prepare:  prepare,
		Script:   wrapperScript,
		Programs: []string{"pytest", "python", "python3", "coverage", "uv", "poetry"},
		Wrap:     func(call *runner.Call) { prepare(call.Env, call.Home) },
	}
}

// wrapperScript keeps pytest a Python script of its own interpreter, since
// commands such as coverage run "$(which pytest)" rely on that.
func wrapperScript(path, firstLine string) string {
	if filepath.Base(path) != "pytest" || !strings.HasPrefix(firstLine, "#!") || !strings.Contains(firstLine, "python") {
		return ""
	}
	return firstLine + "\n" + strings.Replace(wrapper, `"{{path}}"`, strconv.Quote(path), 1)
}

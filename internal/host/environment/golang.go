package environment

import (
	"cmp"
	"go/version"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// goSettingsFile is where `go env -w` writes, or "" if there is no such place.
func goSettingsFile(vars variables) string {
	switch file, home := vars["GOENV"], vars.home(); {
	case file == "off":
		return ""
	case file != "":
		return file
	case runtime.GOOS == "windows":
		return filepath.Join(vars["APPDATA"], "go", "env")
	case runtime.GOOS != "darwin" && vars["XDG_CONFIG_HOME"] != "":
		return filepath.Join(vars["XDG_CONFIG_HOME"], "go", "env")
	case home == "":
		return ""
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Application Support", "go", "env")
	default:
		return filepath.Join(home, ".config", "go", "env")
	}
}

// readGoSettings takes a file that it cannot read as empty, as Go does.
func readGoSettings(file string) map[string]string {
	text, _ := os.ReadFile(file)
	settings := map[string]string{}
	for line := range strings.Lines(string(text)) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok {
			settings[name] = value
		}
	}
	return settings
}

// uncachedGoFlags turns off Go's test cache, which does not see what a test
// executes. The variable hides the flags from `go env -w`, so it repeats them.
func (h *Host) uncachedGoFlags(flags string) string {
	return strings.TrimSpace(cmp.Or(flags, h.goSettings()["GOFLAGS"]) + " -count=1")
}

// goToolchain is the version that the go command at program would switch to.
// Asking it could start a download, so this follows the documented rule.
func (s *survey) goToolchain(n need, program, installed string) string {
	vars := s.variables(n)
	setting := cmp.Or(vars["GOTOOLCHAIN"], s.goSettings()["GOTOOLCHAIN"])
	if setting == "" {
		setting = readGoSettings(filepath.Join(filepath.Dir(program), "..", "go.env"))["GOTOOLCHAIN"]
	}
	selected := "go" + installed
	least, mode, _ := strings.Cut(setting, "+")
	if !version.IsValid(selected) || version.Compare(selected, "go1.21") < 0 {
		return installed
	}
	if version.IsValid(least) {
		selected = least
	}
	if mode == "" && least != "auto" && least != "path" {
		return strings.TrimPrefix(selected, "go")
	}
	var module string
	if cmp.Or(vars["GOWORK"], s.goSettings()["GOWORK"]) != "off" {
		module = nearest(s.pin, n.dir, "go.work")
	}
	for line := range strings.Lines(cmp.Or(module, nearest(s.pin, n.dir, "go.mod"))) {
		line, _, _ = strings.Cut(line, "//")
		if words := strings.Fields(line); len(words) == 2 && (words[0] == "go" || words[0] == "toolchain") {
			wanted := "go" + strings.TrimPrefix(words[1], "go")
			if version.Compare(wanted, selected) > 0 {
				selected = wanted
			}
		}
	}
	if selected == version.Lang(selected) {
		selected += ".0" // a language version stands for its first release
	}
	return strings.TrimPrefix(selected, "go")
}

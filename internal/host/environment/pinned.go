package environment

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// toolchain is a program that a project can pin to a version.
type toolchain struct {
	// names are its own, and those by which version managers know it.
	names []string
	// files hold nothing but its version.
	files []string
	// brings are the programs that are installed with it, beside those that [known] puts on top of it.
	brings []string
}

var toolchains = []toolchain{
	{names: []string{"node", "nodejs"}, files: []string{".nvmrc", ".node-version"}},
	{names: []string{"python3", "python"}, files: []string{".python-version"}},
	{names: []string{"ruby"}, files: []string{".ruby-version"}},
	{names: []string{"go", "golang"}, files: []string{".go-version"}},
	{names: []string{"java"}, files: []string{".java-version"}, brings: []string{"javac"}},
	{names: []string{"rustc", "rust"}, files: []string{"rust-toolchain"}, brings: []string{"rustfmt"}},
}

// nodeLines are the major versions that .nvmrc can name as lts/NAME.
var nodeLines = map[string]string{"lts/hydrogen": "18", "lts/iron": "20", "lts/jod": "22", "lts/krypton": "24"}

func toolchainOf(program string) toolchain {
	for _, t := range toolchains {
		if slices.Contains(t.names, program) {
			return t
		}
	}
	return toolchain{names: []string{program}}
}

// pinsFor gives the pins for the provider's folder, and for each folder that a tool is recorded in.
func (s *survey) pinsFor(tools map[string]string) map[string]map[string]string {
	pins := map[string]map[string]string{"": s.pinnedVersions(path.Clean(s.Provider.Dir))}
	for name := range tools {
		if _, dir, inFolder := strings.Cut(name, " in "); inFolder {
			pins[dir] = s.pinnedVersions(dir)
		}
	}
	return pins
}

// pinnedVersions reads the pins of the subject's own files that apply in a folder. The nearest for a tool counts.
func (s *survey) pinnedVersions(dir string) map[string]string {
	if pins, seen := s.pinned[dir]; seen {
		return pins
	}
	var pins map[string]string
	for _, folder := range upwards(dir) {
		pins = union(pins, readPins(func(name string) string { return s.text(path.Join(folder, name)) }))
	}
	s.pinned[dir] = pins
	return pins
}

// readPins maps each tool that one folder's files pin to its version. A malformed file pins nothing.
func readPins(read func(name string) string) map[string]string {
	pins := map[string]string{}
	add := func(tool, version string) {
		tool = toolchainOf(tool).names[0]
		version = plainVersion(version)
		if version != "" && pins[tool] == "" {
			pins[tool] = version
		}
	}
	for _, name := range []string{"mise.toml", ".mise.toml"} {
		var file struct{ Tools map[string]any }
		_ = toml.Unmarshal([]byte(read(name)), &file)
		for tool, setting := range file.Tools {
			add(tool, miseVersion(setting))
		}
	}
	for line := range strings.Lines(read(".tool-versions")) {
		if words := strings.Fields(line); len(words) > 1 {
			add(words[0], words[1])
		}
	}
	for _, t := range toolchains {
		for _, name := range t.files {
			add(t.names[0], firstWord(read(name)))
		}
	}
	var rust struct{ Toolchain struct{ Channel string } }
	_ = toml.Unmarshal([]byte(cmp.Or(read("rust-toolchain.toml"), read("rust-toolchain"))), &rust)
	add("rustc", rust.Toolchain.Channel)

	manifest := parsePackage(read("package.json"))
	for tool, version := range manifest.Volta {
		add(tool, version)
	}
	manager, version, _ := strings.Cut(manifest.PackageManager, "@")
	add(manager, version)
	return pins
}

// miseVersion reads a tool's setting, which is a version, a table with one, or a list whose first counts.
func miseVersion(setting any) string {
	switch setting := setting.(type) {
	case string:
		return setting
	case map[string]any:
		return miseVersion(setting["version"])
	case []any:
		if len(setting) > 0 {
			return miseVersion(setting[0])
		}
	}
	return ""
}

// firstWord skips blank lines and comments.
func firstWord(text string) string {
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 && words[0][0] != '#' {
			return words[0]
		}
	}
	return ""
}

// plainVersion gives "22.1" of "v22.1", "ruby-22.1" or "22.1+sha1.0f", and nothing of "latest" or ">=22".
func plainVersion(pin string) string {
	pin, _, _ = strings.Cut(cmp.Or(nodeLines[pin], pin), "+")
	if i := strings.Index(pin, "-"); i >= 0 && !strings.ContainsAny(pin[:i], "0123456789") {
		pin = pin[i+1:]
	}
	pin = strings.TrimSuffix(strings.TrimPrefix(pin, "v"), ".x")
	if strings.Trim(pin, "0123456789.") != "" {
		return ""
	}
	return pin
}

// fits reports whether a tool, as recorded, has a pinned version: 22.1.0 fits 22 and 22.1.
func fits(identity, pin string) bool {
	version := versionPattern().FindString(identity)
	rest, found := strings.CutPrefix(version, pin)
	return pin != "" && found && (rest == "" || strings.ContainsRune(".+_ ", rune(rest[0])))
}

// wasPinned reports whether a tool that differs was, when recorded, the one that the project pins,
// or came with the pinned toolchain where another is on PATH now.
func wasPinned(name string, recorded, now Environment) bool {
	program, dir, inFolder := strings.Cut(name, " in ")
	pins := now.pins[dir]
	if pin := pins[toolchainOf(program).names[0]]; pin != "" {
		return fits(recorded.Tools[name], pin)
	}
	// The project's own package is the same on any PATH, but for its interpreter.
	was, is := recorded.Tools[name], now.Tools[name]
	if strings.HasSuffix(is, inProject) && firstWord(was) != firstWord(is) {
		return false
	}
	k, _ := lookUp(program)
	for _, t := range toolchains {
		if !slices.Contains(t.names, k.behind) && !slices.Contains(t.brings, program) && !runsOn(was, t) {
			continue
		}
		for _, base := range t.names {
			if inFolder && recorded.Tools[base+" in "+dir] != "" {
				base += " in " + dir
			}
			if recorded.Tools[base] != now.Tools[base] && fits(recorded.Tools[base], pins[t.names[0]]) {
				return true
			}
		}
	}
	return false
}

// runsOn reports whether an identity is that of a script whose interpreter is the toolchain.
func runsOn(identity string, t toolchain) bool {
	return slices.ContainsFunc(t.names, func(name string) bool { return strings.Contains(identity, " on "+name+" ") })
}

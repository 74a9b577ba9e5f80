package compare

import (
	"bytes"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"claude-foundation/internal/repo/tree"
)

// isShared is true for a file that has a runner's settings among others, such as the dependencies that the code needs.
func isShared(file string) bool {
	return slices.Contains([]string{"package.json", "pyproject.toml", "setup.cfg"}, path.Base(file))
}

// withTestSettings gives one tree's version of a shared file with the runner's settings of the
// other's, and says whether those differ. Words are those of the provider's command.
func withTestSettings(file string, code, tests *tree.Tree, words []string) (merged []byte, differs bool) {
	// A file that is absent has no settings.
	own, _ := code.ReadFile(file)
	other, _ := tests.ReadFile(file)
	if path.Base(file) == "package.json" {
		return mergePackage(own, other, words)
	}
	rest, ownSettings := splitPytest(own)
	otherRest, settings := splitPytest(other)
	if rest == otherRest {
		return other, strings.TrimSpace(ownSettings) != strings.TrimSpace(settings)
	}
	return []byte(rest + "\n" + settings), strings.TrimSpace(ownSettings) != strings.TrimSpace(settings)
}

// splitPytest takes pytest's sections out of a TOML or an INI file.
func splitPytest(text []byte) (rest, settings string) {
	var others, pytest strings.Builder
	to := &others
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "[tool.pytest") || strings.HasPrefix(line, "[tool:pytest") {
			to = &pytest
		} else if strings.HasPrefix(line, "[") {
			to = &others
		}
		to.WriteString(line)
	}
	return others.String(), pytest.String()
}

type members map[string]jsontext.Value

// membersOf reads a JSON object. Anything else has no members.
func membersOf(text []byte) members {
	all := members{}
	err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &all, jsontext.AllowDuplicateNames(true))
	if err != nil || all == nil {
		return members{}
	}
	return all
}

// take copies some members from another object, and reports whether any was different.
func (m members) take(from members, names []string) (differs bool) {
	for _, name := range names {
		differs = differs || !sameJSON(m[name], from[name])
		delete(m, name)
		if value, exists := from[name]; exists {
			m[name] = value
		}
	}
	return differs
}

func sameJSON(a, b []byte) bool {
	var x, y any
	_, _ = json.Unmarshal(a, &x), json.Unmarshal(b, &y) // What is absent stays nil.
	return reflect.DeepEqual(x, y)
}

func mergePackage(own, other []byte, words []string) (merged []byte, differs bool) {
	manifest, from := membersOf(own), membersOf(other)
	differs = manifest.take(from, []string{"jest", "mocha", "ava"})
	scripts, fromScripts := membersOf(manifest["scripts"]), membersOf(from["scripts"])
	if scripts.take(fromScripts, slices.Concat(testScripts(scripts, words), testScripts(fromScripts, words))) {
		differs = true
		manifest["scripts"], _ = json.Marshal(scripts, json.Deterministic(true)) // It was read as JSON.
	}
	merged, _ = json.Marshal(manifest, json.Deterministic(true))
	// With the very same bytes, the other tree's runs and its installed dependencies still serve.
	if sameJSON(merged, other) {
		return other, differs
	}
	return merged, differs
}

// testScripts names the scripts that are about tests or are among some words, and those that they call.
func testScripts(scripts members, words []string) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(scripts)) {
		if strings.Contains(name, "test") || slices.Contains(words, name) {
			names = append(names, name)
		}
	}
	for i := 0; i < len(names); i++ {
		isSeparator := func(r rune) bool { return strings.ContainsRune(` "'\;&|`, r) }
		for _, word := range strings.FieldsFunc(string(scripts[names[i]]), isSeparator) {
			if scripts[word] != nil && !slices.Contains(names, word) {
				names = append(names, word)
			}
		}
	}
	return names
}

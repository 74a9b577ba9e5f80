package environment

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"mvdan.cc/sh/v3/shell"

	"claude-foundation/contracts"
	"claude-foundation/internal/sorted"
)

// setting is a name, and a value that it may have.
type setting struct{ name, value string }

// envFileSettings reads the providers' local inputs that are files of settings. It
// also reads each .env in their folders, which a run in the work tree sees undeclared.
func (h *Host) envFileSettings(providers []*contracts.Provider) []setting {
	var names, folders []string
	for _, p := range providers {
		declared, _ := h.LocalFiles(p) // Describe reports the error, and then nothing runs.
		names = append(names, declared...)
		folders = append(folders, upwards(path.Clean(p.Dir))...)
	}
	for _, dir := range contracts.Distinct(folders) {
		entries, _ := os.ReadDir(onDisk(h.workTree, dir))
		for _, entry := range entries {
			if isEnvFile(entry.Name()) {
				names = append(names, path.Join(dir, entry.Name()))
			}
		}
	}
	var settings []setting
	for _, name := range sorted.Set(names) {
		text := settingsText(onDisk(h.workTree, name))
		if isEnvFile(name) || holdsOnlySettings(text) {
			settings = append(settings, parseSettings(text, h.inherited)...)
		}
	}
	return settings
}

// isEnvFile recognises a .env by its name. A template, such as .env.example, does not count.
func isEnvFile(file string) bool {
	name := path.Base(file)
	template := slices.Contains([]string{".example", ".sample", ".template", ".dist"}, path.Ext(name))
	return path.Ext(name) == ".env" || strings.HasPrefix(name, ".env.") && !template
}

// settingsText is a file's text, or empty if it is no file, or too large to be one of settings.
// Unlike a contract, the file is never refused: one odd byte must not unmask the rest.
func settingsText(file string) string {
	if info, err := os.Stat(file); err != nil || info.Size() > maxScript {
		return ""
	}
	raw := headOnDisk(file, maxScript)
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), raw)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

// settingPattern matches NAME=VALUE, also commented out. Its groups are the name,
// the quoted start of the value, which may have several lines, and the rest of the line.
var settingPattern = sync.OnceValue(func() *regexp.Regexp {
	const name = `^[ \t#]*(?:(?:export|readonly|set|declare -x)[ \t]+)?([\w.:/@-]+?)[ \t]*(?:=|: )[ \t]*`
	const quoted = `("(?:\\(?s:.)|[^"\\])*"|'[^']*'|` + "`[^`]*`" + `)?`
	return regexp.MustCompile(`(?m)` + name + quoted + `(.*)$`)
})

// holdsOnlySettings recognises a file such as secrets.sh or .npmrc by its content.
func holdsOnlySettings(text string) bool {
	if strings.Contains(text, "\x00") || !strings.Contains(text, "=") {
		return false
	}
	for line := range strings.Lines(settingPattern().ReplaceAllString(text, "")) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.ContainsAny(line[:1], "#;[") && !strings.HasPrefix(line, "set ") {
			return false
		}
	}
	return true
}

// parseSettings gives each value in every way that it may be read. Shells, Docker and the
// dotenv libraries disagree on quotes, escapes and comments, and any of them may be the reader.
func parseSettings(text string, inherited variables) []setting {
	var settings []setting
	earlier := variables{}
	lookUp := func(name string) string {
		if value, set := earlier[name]; set {
			return value
		}
		return inherited[name]
	}
	for text != "" {
		match := settingPattern().FindStringSubmatch(text)
		if match == nil {
			break
		}
		name, quoted, rest := match[1], match[2], match[3]
		values := literalReadings(quoted, rest)
		if words, err := shell.Fields(quoted+rest, lookUp); err == nil && len(words) > 0 {
			values = append(values, strings.Join(words, " "))
		}
		for _, value := range values {
			settings = append(settings, setting{name, value})
			earlier[name] = value
		}
		// A quote that was left open has taken in later settings, so the search goes on from the next line.
		start := settingPattern().FindStringIndex(text)[0]
		_, text, _ = strings.Cut(text[start:], "\n")
	}
	return settings
}

// literalReadings are those that expand no variable.
func literalReadings(quoted, rest string) []string {
	if quoted != "" {
		inner := quoted[1 : len(quoted)-1]
		escapes := strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `\"`, `"`, `\\`, `\`, `\$`, `$`)
		firstLine, _, _ := strings.Cut(inner, "\n")
		return []string{firstLine, inner, escapes.Replace(inner)}
	}
	rest = strings.TrimLeft(rest, "\"'`")
	beforeHash, _, _ := strings.Cut(rest, "#")
	beforeComment, _, _ := strings.Cut(rest, " #")
	return []string{rest, beforeHash, beforeComment}
}

package contracts

import (
	"io/fs"
	"iter"
	"path"
	"strings"
)

const submodulesFile = ".gitmodules"

// Submodules gives the name and path of each entry of .gitmodules, in the form that
// git writes it. A full reader of git's configuration would slow the start of every command.
func Submodules(gitmodules string) iter.Seq2[string, string] {
	return func(yield func(name, folder string) bool) {
		name := ""
		for line := range strings.Lines(gitmodules) {
			line = strings.TrimSpace(line)
			if rest, found := strings.CutPrefix(strings.ToLower(line), "[submodule"); found {
				name = strings.Trim(rest, " \"]")
			}
			key, value, _ := strings.Cut(line, "=")
			folder := path.Clean(strings.Trim(value, " \t\""))
			if !strings.EqualFold(strings.TrimSpace(key), "path") || folder == "." || !fs.ValidPath(folder) {
				continue
			}
			if !yield(name, folder) {
				return
			}
		}
	}
}

func (known catalog) addSubmodules(text string) {
	for name, folder := range Submodules(text) {
		id := strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !strings.ContainsRune(alphanumeric, r) }), "-")
		if isName(id) && known[id] == nil {
			known[id] = &repositoryEntry{id: id, path: folder}
		}
	}
}

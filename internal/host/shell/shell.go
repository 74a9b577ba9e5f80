// Package shell reads a command without running it, and says which programs it
// calls and which files it may name. It reports only what the text makes plain:
// a word that is computed at run time is never guessed.
package shell

import (
	"path"
	"strings"

	"claude-foundation/contracts"
)

// Call is one use of a program.
type Call struct {
	// Dir is where the command's own cd has led; "." before any.
	Dir string
	// Args starts with the program. A word computed at run time is empty.
	Args []string
}

// Calls lists the calls of programs in the order written, through pipes,
// substitutions, `sh -c` and wrappers such as env and timeout. Builtins and
// functions are left out. References to the given variables count as literal.
func Calls(c contracts.Command, variables map[string]string) []Call {
	return read(c, variables).calls
}

// Words lists every literal word that might name a file, each once. Globs stay
// as written. A word after a cd is also given from the command's own folder.
func Words(c contracts.Command) []string {
	return contracts.Distinct(read(c, nil).words)
}

func (r *reader) noteWord(word string) {
	_, value, _ := strings.Cut(word, "=")
	for _, name := range []string{word, value} {
		if name == "" || name[0] == '-' {
			continue
		}
		r.words = append(r.words, name)
		if r.dir != "." && !path.IsAbs(name) {
			r.words = append(r.words, path.Join(r.dir, name))
		}
	}
}

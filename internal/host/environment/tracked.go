package environment

import (
	"os/exec"
	"slices"
	"strings"
	"sync"
)

// trackedWords remembers which words the repository's tracked files have, in their text or their names.
type trackedWords struct {
	mu    sync.Mutex
	found map[string]bool
}

// lacking returns the words that no tracked file has. If git cannot tell, that is all of them.
func (t *trackedWords) lacking(workTree string, words []string) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.found == nil {
		t.found = map[string]bool{}
	}
	unknown := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		_, known := t.found[word]
		return known
	})
	if len(unknown) > 0 {
		text := searchTracked(workTree, unknown)
		for _, word := range unknown {
			t.found[word] = strings.Contains(text, word)
		}
	}
	return slices.DeleteFunc(words, func(word string) bool { return t.found[word] })
}

// searchTracked returns each occurrence of the words in tracked files, and the names of all such files.
func searchTracked(workTree string, words []string) string {
	// The words go through standard input, where no list of processes shows them.
	grep := exec.Command("git", "-C", workTree, "grep", "--no-color", "-I", "-h", "-o", "-F", "-f", "-")
	grep.Stdin = strings.NewReader(strings.Join(words, "\n"))
	occurrences, _ := grep.Output()
	names, _ := exec.Command("git", "-C", workTree, "ls-files", "-z").Output()
	return string(occurrences) + string(names)
}

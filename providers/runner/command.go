package runner

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Command spells words as one shell command.
func Command(words ...string) string {
	spelled := make([]string, len(words))
	for i, word := range words {
		quoted, err := syntax.Quote(word, syntax.LangBash)
		if err != nil {
			quoted = strconv.Quote(word)
		}
		spelled[i] = quoted
	}
	return strings.Join(spelled, " ")
}

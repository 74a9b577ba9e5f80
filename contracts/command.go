package contracts

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Command is an argument list or a shell string, never both.
type Command struct {
	Argv  []string `json:"argv,omitempty"`
	Shell string   `json:"shell,omitempty"`
}

// IsZero reports whether there is no command.
func (c Command) IsZero() bool { return len(c.Argv) == 0 && c.Shell == "" }

// String is the command as a person would type it at a shell.
func (c Command) String() string {
	if len(c.Argv) == 0 {
		return strings.TrimSpace(c.Shell)
	}
	words := make([]string, len(c.Argv))
	for i, word := range c.Argv {
		words[i] = shellWord(word, i == 0)
	}
	return strings.Join(words, " ")
}

func shellWord(word string, first bool) string {
	// syntax.Quote quotes every "=", which matters to a shell only in the first word.
	if !first && word != "" && strings.Trim(word, alphanumeric+"-_./:=,+@%") == "" {
		return word
	}
	quoted, err := syntax.Quote(word, syntax.LangBash)
	if err != nil {
		return strconv.Quote(word)
	}
	return quoted
}

// Quote gives a program and its arguments as a person would type them at a shell.
func Quote(words ...string) string { return Command{Argv: words}.String() }

package shell

import (
	"regexp"
	"strings"
	"sync"

	"claude-foundation/contracts"
)

var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$(\w+|\{\w+\})`) })

// Expand replaces $NAME and ${NAME} for the names in values, and nothing else.
func Expand(text string, values map[string]string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	return reference().ReplaceAllStringFunc(text, func(written string) string {
		if value, known := values[strings.Trim(written, "${}")]; known {
			return value
		}
		return written
	})
}

// ExpandCommand fills in argv. A shell string finds the values in its environment.
func ExpandCommand(c contracts.Command, values map[string]string) contracts.Command {
	expanded := contracts.Command{Shell: c.Shell}
	for _, word := range c.Argv {
		expanded.Argv = append(expanded.Argv, Expand(word, values))
	}
	return expanded
}

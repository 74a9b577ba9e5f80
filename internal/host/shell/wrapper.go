package shell

import (
	"slices"
	"strings"
)

// wrapper is the syntax of a program whose arguments end in another command.
type wrapper struct {
	valued   string // the options that take the next word as their value
	operands int    // how many plain words come before the command
	assigns  bool   // whether NAME=value may come before the command
}

func wrapperNamed(name string) (wrapper, bool) {
	switch name {
	case "env", "cross-env":
		return wrapper{valued: "-u --unset -C --chdir", assigns: true}, true
	case "timeout":
		return wrapper{valued: "-k --kill-after -s --signal", operands: 1}, true
	case "time":
		return wrapper{valued: "-f --format -o --output"}, true
	case "nice":
		return wrapper{valued: "-n --adjustment"}, true
	case "stdbuf":
		return wrapper{valued: "-i -o -e"}, true
	case "xargs":
		return wrapper{valued: "-a -d -E -I -L -n -P -s"}, true
	case "xvfb-run":
		return wrapper{valued: "-e -f -n -p -s -w"}, true
	case "nohup", "setsid":
		return wrapper{}, true
	}
	return wrapper{}, false
}

// command drops the wrapper's own arguments.
func (w wrapper) command(args []string) []string {
	valued := strings.Fields(w.valued)
	for i := 0; i < len(args); i++ {
		switch {
		case slices.Contains(valued, args[i]):
			i++
		case strings.HasPrefix(args[i], "-"), strings.Contains(args[i], "="):
		case w.operands > 0:
			w.operands--
		case args[i] == "" && w.assigns:
			// After env, a computed word is far more often NAME=$value than the program.
		default:
			return args[i:]
		}
	}
	return nil
}

// IsShell reports whether a program of this base name interprets shell scripts.
func IsShell(name string) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh", "ash"}, name)
}

// inlineScript finds the text that a shell is given with -c, -ec or the like.
func inlineScript(args []string) string {
	inline := false
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case strings.HasPrefix(arg, "--"):
		case strings.HasPrefix(arg, "-"), strings.HasPrefix(arg, "+"):
			inline = inline || strings.Contains(arg, "c")
			if strings.ContainsAny(arg, "oO") {
				i++
			}
		case inline:
			return arg
		default:
			return ""
		}
	}
	return ""
}

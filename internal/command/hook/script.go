package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/repo/git"
)

// Name is the name of one of git's hooks.
type Name string

// The hooks that the gate can be installed as.
const (
	PrePushHook    Name = "pre-push"
	PreReceiveHook Name = "pre-receive"
)

func nameFor(repo *git.Repo) Name {
	if repo.WorkTree == "" {
		return PreReceiveHook
	}
	return PrePushHook
}

const (
	// marker tells this tool's lines from anyone else's.
	marker = "# Written by `claude-foundation hook install`; `hook uninstall` removes it."
	// gateFile lies beside a hook file and holds all that installing may change,
	// so the hook file is written once and is then the user's to edit.
	gateFile = "claude-foundation.sh"
	// gateLine is this tool's one line in a hook file.
	gateLine = `. "${0%/*}/` + gateFile + `" || exit ` + marker + "\n"
	shebang  = "#!/bin/sh\n"
)

// call is how a hook calls the tool.
type call struct {
	name Name
	// tool is the path of the binary.
	tool string
	// arguments are shell text, from "hook run" on.
	arguments string
}

func newCall(repo *git.Repo, arguments string) (call, error) {
	tool, err := os.Executable()
	return call{name: nameFor(repo), tool: filepath.ToSlash(tool), arguments: arguments}, err
}

func (o Options) arguments(name Name) string {
	words := []string{"hook", "run", string(name)}
	if o.Prove {
		words = append(words, "--prove")
	}
	for _, pattern := range o.Branches {
		words = append(words, "--branch", pattern)
	}
	return contracts.Quote(words...)
}

func (c call) hasOptions() bool { return c.arguments != Options{}.arguments(c.name) }

// argumentsIn finds a call's arguments in a script that this tool wrote, or is empty.
func argumentsIn(script string) string {
	match := regexp.MustCompile(`"\$tool" (hook run .*) -- "\$@"`).FindStringSubmatch(script)
	if match == nil {
		return ""
	}
	return match[1]
}

// function defines the shell function claude_foundation, which fails unless the tool allows the push.
// Like the other scripts, it needs no program but git, since an editor's PATH may have nothing on it.
func (c call) function() string {
	return fmt.Sprintf(`claude_foundation() (
	tool=%s
	[ -x "$tool" ] || tool=$(command -v claude-foundation) || {
		echo "claude-foundation cannot be found, so the push is refused" >&2
		echo "next: install it, and run: claude-foundation hook install" >&2
		exit 1
	}
	"$tool" %s -- "$@" && exit
	status=$?
	[ $status -eq 1 ] || echo "claude-foundation could not judge the push (exit $status), so it is refused" >&2
	exit $status
)`, contracts.Quote(c.tool), c.arguments)
}

// gateScript is the content of a [gateFile]. The shell text in find sets $hook to a hook that runs first.
func (c call) gateScript(find string) string {
	return fmt.Sprintf(`%[1]s
# Add lines of your own to %[2]s, not here: this file is written again.
%[3]s
%[4]s
refs=
while IFS= read -r line; do
	refs="${refs:+$refs
}$line"
done
replay_refs() { [ -z "$refs" ] || printf '%%s\n' "$refs"; }

if [ -x "$hook" ]; then
	replay_refs | "$hook" "$@" || exit
fi
# A git that runs hooks from its configuration has called the gate already.
# The git on PATH may not be what runs this file, as in an editor with a git library of its own.
case " $(printf '%%s ' $("${GIT_EXEC_PATH-}/git" hook list %[2]s 2>/dev/null))" in
*" %[5]s "*) ;;
*) replay_refs | claude_foundation "$@" || exit ;;
esac
# The hook's later lines get the input too.
[ -z "$refs" ] || exec <<END
$refs
END
`, marker, c.name, c.function(), find, configuredName)
}

// forwardScript hands on to the hook that the shell text in find sets $hook to.
func forwardScript(find string) string {
	return fmt.Sprintf("%s%s\n%s\n[ -x \"$hook\" ] || exit 0\nexec \"$hook\" \"$@\"\n", shebang, marker, find)
}

// inlineGate has the start of each line, in order, of a hook file that holds the whole
// gate and needs no [gateFile]. The first release wrote those.
var inlineGate = []string{
	"\n", `[ -x "$tool" ] ||`, "\techo \"claude-foundation cannot", "\techo \"next: install", "\texit 1\n", "}\n",
	"refs=\n", "while IFS= read -r line", "\trefs=\"$refs$line", "\"\n", "done\n",
	`if [ -x "$hook" ]`, "\tprintf %s \"$refs\" | \"$hook\"", "fi\n",
	`printf %s "$refs" | "$tool"`, "status=$?", "[ $status -le 1 ]", "exit $status",
}

// withGateLine turns a hook file that holds the whole gate into one with a [gateLine],
// and keeps the lines that were added to it. Any other file is returned as it is.
func withGateLine(script string) string {
	if !strings.Contains(script, "\n"+marker+"\n") || argumentsIn(script) == "" {
		return script
	}
	var kept strings.Builder
	expected := inlineGate
	for line := range strings.Lines(script) {
		switch {
		case line == marker+"\n", hasAnyPrefix(line, "tool=", "folder=$(git config", `hook="$0`, "hook=$folder/"):
		case len(expected) > 0 && strings.HasPrefix(line, expected[0]):
			if expected[0] == "refs=\n" {
				kept.WriteString(gateLine)
			}
			expected = expected[1:]
		default:
			kept.WriteString(line)
		}
	}
	if len(expected) > 0 {
		// The gate's own lines were edited, so none of them can be taken out safely.
		return script
	}
	return kept.String()
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

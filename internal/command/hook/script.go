package hook

import (
	"fmt"
	"path/filepath"

	"claude-foundation/contracts"
)

// Name is the name of one of git's hooks.
type Name string

// The hooks that the gate can be installed as.
const (
	PrePushHook    Name = "pre-push"
	PreReceiveHook Name = "pre-receive"
)

const (
	// marker tells this tool's hooks from anyone else's.
	marker = "# Written by `claude-foundation hook install`; `hook uninstall` removes it."
	// keptSuffix is added to the name of a hook that was there first.
	keptSuffix = ".before-claude-foundation"
)

func quote(words ...string) string { return contracts.Command{Argv: words}.String() }

func (o Options) arguments(name Name) string {
	words := []string{"hook", "run", string(name)}
	if o.Prove {
		words = append(words, "--prove")
	}
	for _, pattern := range o.Branches {
		words = append(words, "--branch", pattern)
	}
	return quote(words...)
}

// gateScript runs the earlier hook, which the shell text in find sets $hook to, and then the gate,
// each with the refs. It uses only builtins, since an editor's PATH may have nothing on it.
func gateScript(name Name, tool, find string, o Options) string {
	return fmt.Sprintf(`#!/bin/sh
%s
tool=%s
%s

[ -x "$tool" ] || tool=$(command -v claude-foundation) || {
	echo "claude-foundation cannot be found, so the push is refused" >&2
	echo "next: install it, and run: claude-foundation hook install" >&2
	exit 1
}
refs=
while IFS= read -r line; do
	refs="$refs$line
"
done
if [ -x "$hook" ]; then
	printf %%s "$refs" | "$hook" "$@" || exit
fi
printf %%s "$refs" | "$tool" %s -- "$@"
status=$?
[ $status -le 1 ] || echo "claude-foundation could not judge the push (exit $status), so it is refused" >&2
exit $status
`, marker, quote(filepath.ToSlash(tool)), find, o.arguments(name))
}

// forwardScript hands on to the hook that the shell text in find sets $hook to.
func forwardScript(find string) string {
	return fmt.Sprintf("#!/bin/sh\n%s\n%s\n[ -x \"$hook\" ] || exit 0\nexec \"$hook\" \"$@\"\n", marker, find)
}

// findTheirs looks for a hook in the folder that git would use but for [pointGit].
// Git puts itself on a hook's PATH.
func findTheirs(hook string) string {
	return fmt.Sprintf(`folder=$(git config --type=path --get %s '!%s') || folder=${0%%/*}/../../hooks
hook=$folder/%s`, hooksPathSetting, hooksFolder, quote(hook))
}

package hook

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
)

// ConfirmEmptyPush is for a pre-push hook that was given no refs. Git does that when it has nothing to push, but it
// looks the same when an earlier line, such as git lfs pre-push, has read them. So it refuses, unless the gate is
// also called from a place that is sure to get git's input, where any refs are judged.
func ConfirmEmptyPush(repo *git.Repo) error {
	files := callers(repo)
	calledByGit := os.Getenv("GIT_EXEC_PATH") != ""
	if slices.ContainsFunc(files, getsWholeInput) || calledByGit && runsConfigured(repo) {
		return nil
	}
	const cause = "the gate was given no refs: either there is nothing to push, or %s"
	if len(files) == 0 {
		return problem.Refusef(cause, "git's input was not handed on to it").WithNext("claude-foundation hook install")
	}
	next := "claude-foundation hook install"
	if isOwnFile(files[0]) {
		next += ", then move your lines below the gate's, where they get the refs too"
	}
	return problem.Refusef(cause, "an earlier line of "+files[0]+" has read them").WithNext("%s", next)
}

// getsWholeInput reports whether a file that calls the gate hands it all that git wrote.
func getsWholeInput(file string) bool {
	if slices.Contains([]string{".yml", ".yaml", ".json", ".jsonc", ".toml"}, filepath.Ext(file)) {
		return mentions(file, "use_stdin") // lefthook's setting; pre-commit passes on one ref only
	}
	return inputReachesGate(textOf(file))
}

// inputReachesGate reports whether no command of a shell script can read the input before the gate does.
// If the script feeds the gate itself, one must: that is the one that saved the input.
func inputReachesGate(script string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return false
	}
	// fed has the commands whose input is a pipe or a redirection, and not the script's.
	fed := map[syntax.Node]bool{}
	feed := func(statement *syntax.Stmt) {
		for node := range syntax.Preorder(statement) {
			fed[node] = true
		}
	}
	readers := 0
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			if strings.Contains(script[node.Pos().Offset():node.End().Offset()], "hook run pre-push") {
				return false // the order of the lines does not say when it is called
			}
		case *syntax.BinaryCmd:
			if node.Op == syntax.Pipe {
				feed(node.Y)
			}
		case *syntax.Stmt:
			if slices.ContainsFunc(node.Redirs, isInput) {
				feed(node)
			}
		case *syntax.CallExpr:
			if len(node.Args) == 0 {
				continue
			}
			command := script[node.Args[0].Pos().Offset():node.End().Offset()]
			switch {
			case strings.Contains(command, "hook run pre-push"), strings.HasPrefix(gateLine, command+" ||"):
				return fed[node] && readers == 1 || !fed[node] && readers == 0
			case !fed[node] && mayReadInput(command):
				readers++
			}
		}
	}
	return false
}

func isInput(r *syntax.Redirect) bool {
	return slices.Contains([]syntax.RedirOperator{syntax.RdrIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc}, r.Op)
}

// mayReadInput is true of all but the commands that are known to leave their input alone.
func mayReadInput(command string) bool {
	words := strings.Fields(command)
	switch words[0] {
	case ":", "[", "test", "true", "echo", "printf", "set", "unset", "cd", "dirname", "exit":
		return false
	case ".", "source":
		return !slices.Contains([]string{"husky.sh", "nvm.sh"}, path.Base(strings.Trim(words[len(words)-1], `"'`)))
	}
	return !hasAnyPrefix(command, "command -v ", "git config ", "git rev-parse ")
}

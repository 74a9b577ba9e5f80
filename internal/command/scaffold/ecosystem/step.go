package ecosystem

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// step is one command of an "a && b" chain. Only a simple command has words.
type step struct {
	// The step is before, words and after; before holds assignments, after redirections.
	before, after string
	// words are as written, with their quotes.
	words []string
}

func (s step) String() string { return s.before + strings.Join(s.words, " ") + s.after }

func steps(command string) []step {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil || len(file.Stmts) != 1 {
		return []step{{before: command}}
	}
	return flatten(command, file.Stmts[0])
}

func flatten(source string, stmt *syntax.Stmt) []step {
	between := func(from, to syntax.Pos) string { return source[from.Offset():to.Offset()] }
	if chain, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && chain.Op == syntax.AndStmt && !stmt.Background {
		return append(flatten(source, chain.X), flatten(source, chain.Y)...)
	}
	call, simple := stmt.Cmd.(*syntax.CallExpr)
	if !simple || len(call.Args) == 0 || len(stmt.Redirs) > 0 && !stmt.Redirs[0].Pos().After(call.Args[len(call.Args)-1].Pos()) {
		return []step{{before: between(stmt.Pos(), stmt.End())}}
	}
	s := step{before: between(stmt.Pos(), call.Args[0].Pos()), after: between(call.End(), stmt.End())}
	for _, word := range call.Args {
		s.words = append(s.words, between(word.Pos(), word.End()))
	}
	return []step{s}
}

// wrappers run the program that one of their arguments names.
var wrappers = []string{
	"env", "timeout", "cross-env", "dotenv", "npx", "pnpm", "yarn", "npm", "c8", "nyc", "node", "tsx", "ts-node",
	"python", "python3", "uv", "poetry", "coverage",
}

// calls finds a program, with its subcommand, among the words. It returns the
// position after them, or zero.
func (s step) calls(program string) int {
	wanted := strings.Fields(program)
	for i, word := range s.words {
		if word == "install" || word == "add" || i == 1 && !slices.Contains(wrappers, path.Base(s.words[0])) {
			break
		}
		// A wrapper's argument may also be a test file that is named after its runner.
		name := word
		if i == 0 || strings.Contains(word, "bin/") {
			name = strings.TrimSuffix(path.Base(word), ".js")
		}
		if end := i + len(wanted); name == wanted[0] && end <= len(s.words) && slices.Equal(s.words[i+1:end], wanted[1:]) {
			return end
		}
	}
	return 0
}

// without drops options, written "--name=value" or "--name value", and switches.
func (s step) without(from int, options, switches []string) step {
	kept := slices.Clone(s.words[:from])
	for i := from; i < len(s.words); i++ {
		name, _, joined := strings.Cut(s.words[i], "=")
		switch {
		case slices.Contains(options, name) && !joined:
			i++
		case !slices.Contains(options, name) && !slices.Contains(switches, name):
			kept = append(kept, s.words[i])
		}
	}
	s.words = kept
	return s
}

// scriptCall is a step that runs a script of package.json.
type scriptCall struct {
	// wrapper is the words before the package manager, as in "nyc npm test".
	wrapper       []string
	manager, name string
	arguments     []string
}

// script returns the zero call if the step runs none of the manifest's scripts.
func (s step) script(m manifest) scriptCall {
	at := cmp.Or(s.calls("npm"), s.calls("pnpm"), s.calls("yarn"))
	rest := slices.DeleteFunc(slices.Clone(s.words[at:]), func(word string) bool { return word == "--silent" || word == "-s" })
	if len(rest) > 1 && (rest[0] == "run" || rest[0] == "run-script") {
		rest = rest[1:]
	}
	if at == 0 || len(rest) == 0 || m.Scripts[rest[0]] == "" {
		return scriptCall{}
	}
	call := scriptCall{wrapper: s.words[:at-1], manager: s.words[at-1], name: rest[0], arguments: rest[1:]}
	if len(rest) > 1 && rest[1] == "--" {
		call.arguments = rest[2:]
	} else if call.manager == "npm" && slices.ContainsFunc(rest, func(word string) bool { return strings.HasPrefix(word, "-") }) {
		return scriptCall{} // these options are npm's own, and may choose another package
	}
	return call
}

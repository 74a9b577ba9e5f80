package providers

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"mvdan.cc/sh/v3/syntax"

	"claude-foundation/contracts"
)

// call is one use of a program in a command, or in a script that the command runs.
type call struct {
	// words start with the program's name, without its folder or a launcher such as npx.
	words []string
	// dir is the folder that it runs in, from the root.
	dir string
	// repeated is true in a loop or a function.
	repeated bool
}

func (c call) String() string { return label(strings.Join(c.words[:min(len(c.words), 3)], " ")) }

// callReader lists a command's calls in the order written, through shell scripts and the scripts of package.json.
type callReader struct {
	// root is nil if no file can be read; a script is then a call like any other.
	root  fs.FS
	calls []call
	// variables has the words of each assignment, since one may hold a runner's options.
	variables []string
	scripts   int
}

// maxScripts bounds the scripts that are followed, since they may call one another in a circle.
const maxScripts = 50

func callsIn(e contracts.Execution, root fs.FS) *callReader {
	r := &callReader{root: root}
	for _, value := range e.Env {
		r.variables = append(r.variables, strings.Fields(value)...)
	}
	slices.Sort(r.variables)
	start := call{words: e.Command.Argv, dir: path.Clean(e.Dir)}
	if e.Command.Shell == "" {
		r.follow(start)
	} else if !r.script(e.Command.Shell, start) {
		r.calls = append(r.calls, call{words: strings.Fields(e.Command.Shell)})
	}
	return r
}

// script adds the calls of a shell text, and reports whether it could.
func (r *callReader) script(text string, at call) bool {
	r.scripts++
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || r.scripts > maxScripts {
		return false
	}
	var loopEnd uint
	var visit func(syntax.Node) bool
	visit = func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell:
			outer := at.dir
			for _, statement := range node.Stmts {
				syntax.Walk(statement, visit)
			}
			at.dir = outer
			return false
		case *syntax.ForClause, *syntax.WhileClause, *syntax.FuncDecl:
			loopEnd = max(loopEnd, node.End().Offset())
		case *syntax.TestClause:
			r.calls = append(r.calls, call{words: []string{"test"}})
		case *syntax.Word:
			return false
		case *syntax.Assign:
			r.noteAssignment(unquoted(text, node))
		case *syntax.CallExpr:
			c := call{dir: at.dir, repeated: at.repeated || node.Pos().Offset() < loopEnd}
			for _, word := range node.Args {
				c.words = append(c.words, unquoted(text, word))
			}
			if len(c.words) == 2 && c.words[0] == "cd" {
				at.dir = path.Join(at.dir, c.words[1])
			}
			r.follow(c)
		}
		return true
	}
	syntax.Walk(file, visit)
	return true
}

// noteAssignment keeps the name and the words of the value of NAME=value.
func (r *callReader) noteAssignment(assignment string) {
	r.variables = append(r.variables, strings.Fields(strings.Replace(assignment, "=", " ", 1))...)
}

func (r *callReader) follow(c call) {
	c.words = r.withoutLauncher(c.words)
	if len(c.words) == 0 || r.shellScript(c) || r.packageScript(c) {
		return
	}
	program := path.Base(strings.ReplaceAll(c.words[0], `\`, "/"))
	for _, ending := range []string{".exe", ".cmd", ".bat"} {
		program = strings.TrimSuffix(program, ending)
	}
	c.words = slices.Concat([]string{program}, c.words[1:])
	r.calls = append(r.calls, c)
}

// launchers start the program that follows them, and do nothing after it.
var launchers = []string{
	"env", "cross-env", "exec", "npx", "bunx", "npm exec", "pnpm exec", "yarn exec", "bundle exec",
	"uv run", "poetry run", "pipenv run", "python -m", "python3 -m",
}

func (r *callReader) withoutLauncher(words []string) []string {
	for size := 1; size <= 2 && size < len(words); size++ {
		if !slices.Contains(launchers, path.Base(strings.Join(words[:size], " "))) {
			continue
		}
		rest := words[size:]
		for len(rest) > 1 && (strings.Contains(rest[0], "=") || hasAny(rest[:1], "--", "-y", "--yes")) {
			r.noteAssignment(rest[0])
			rest = rest[1:]
		}
		return r.withoutLauncher(rest)
	}
	return words
}

// shellScript follows `sh file`, `sh -c text` and `./file.sh`.
func (r *callReader) shellScript(c call) bool {
	words := c.words
	if program := path.Base(words[0]); program == "sh" || program == "bash" {
		words = words[1:]
		for len(words) > 1 && strings.HasPrefix(words[0], "-") {
			if strings.HasSuffix(words[0], "c") {
				return r.script(words[1], c)
			}
			words = words[1:]
		}
	} else if path.Ext(program) != ".sh" {
		return false
	}
	if len(words) == 0 {
		return false
	}
	text, found := r.read(c.dir, words[0])
	r.variables = append(r.variables, words[1:]...)
	return found && r.script(text, c)
}

// packageScript follows `npm test` and its like into the script, and those that run before and after it.
func (r *callReader) packageScript(c call) bool {
	manager, words := c.words[0], c.words[1:]
	if manager != "npm" && manager != "pnpm" && manager != "yarn" {
		return false
	}
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "-s" || word == "--silent" })
	if len(words) > 1 && (words[0] == "run" || words[0] == "run-script") {
		words = words[1:]
	}
	var manifest struct {
		Scripts map[string]string `json:"scripts"`
	}
	text, _ := r.read(c.dir, "package.json")
	if len(words) == 0 || json.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &manifest) != nil {
		return false
	}
	name, arguments := words[0], words[1:]
	if len(arguments) > 0 && arguments[0] == "--" {
		arguments = arguments[1:]
	} else if len(arguments) > 0 && manager == "npm" {
		return false // These are npm's own options, such as --workspaces.
	}
	script, found := manifest.Scripts[name]
	if !found {
		return false
	}
	return r.script(manifest.Scripts["pre"+name], c) &&
		r.script(script+" "+strings.Join(arguments, " "), c) &&
		r.script(manifest.Scripts["post"+name], c)
}

func (r *callReader) read(dir, name string) (text string, found bool) {
	if r.root == nil {
		return "", false
	}
	content, err := fs.ReadFile(r.root, path.Join(dir, name))
	return string(content), err == nil
}

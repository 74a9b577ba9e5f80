package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"claude-foundation/contracts"
)

// maxNesting bounds how many wrappers and quoted scripts are looked through.
const maxNesting = 32

// reader gathers the calls and words of one command.
type reader struct {
	variables map[string]string
	functions map[string]bool
	dir       string
	nesting   int

	calls []Call
	words []string
}

func read(c contracts.Command, variables map[string]string) *reader {
	r := &reader{variables: variables, functions: map[string]bool{}, dir: "."}
	if c.Shell != "" && len(c.Argv) == 0 {
		r.script(c.Shell)
		return r
	}
	for _, word := range c.Argv {
		r.noteWord(word)
	}
	r.program(c.Argv)
	return r
}

// script reads nothing from text that does not parse, as it would run nothing.
func (r *reader) script(text string) {
	if file, err := syntax.NewParser().Parse(strings.NewReader(text), ""); err == nil {
		syntax.Walk(file, r.visit)
	}
}

func (r *reader) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.FuncDecl:
		if node.Name != nil {
			r.functions[node.Name.Value] = true
		}
	case *syntax.Subshell:
		r.subshell(node.Stmts)
		return false
	case *syntax.CmdSubst:
		r.subshell(node.Stmts)
		return false
	case *syntax.Word:
		r.noteWord(r.literal(node.Parts, false))
	case *syntax.CallExpr:
		args := make([]string, len(node.Args))
		for i, word := range node.Args {
			args[i] = r.literal(word.Parts, false)
		}
		r.statement(args)
	}
	return true
}

func (r *reader) subshell(statements []*syntax.Stmt) {
	outer := r.dir
	for _, statement := range statements {
		syntax.Walk(statement, r.visit)
	}
	r.dir = outer
}

// statement reads a simple command, which may be a builtin or a function.
func (r *reader) statement(args []string) {
	if len(args) == 0 || r.functions[args[0]] {
		return
	}
	switch name, rest := args[0], args[1:]; {
	case name == "cd" && len(rest) == 1 && path.IsAbs(rest[0]):
		r.dir = rest[0]
	case name == "cd" && len(rest) == 1:
		r.dir = path.Join(r.dir, rest[0])
	case name == "exec":
		r.program(wrapper{valued: "-a"}.command(rest))
	case name == "command" && len(rest) > 0 && rest[0] != "-v" && rest[0] != "-V":
		r.statement(wrapper{}.command(rest))
	case name == "eval":
		r.nested(func() { r.script(strings.Join(rest, " ")) })
	case !interp.IsBuiltin(name):
		r.program(args)
	}
}

func (r *reader) program(args []string) {
	if len(args) == 0 || args[0] == "" {
		return
	}
	r.calls = append(r.calls, Call{Dir: r.dir, Args: args})
	name := path.Base(args[0])
	if w, ok := wrapperNamed(name); ok {
		r.nested(func() { r.program(w.command(args[1:])) })
	} else if IsShell(name) {
		r.nested(func() { r.script(inlineScript(args[1:])) })
	}
}

func (r *reader) nested(read func()) {
	if r.nesting == maxNesting {
		return
	}
	outer := r.dir
	r.nesting++
	read()
	r.nesting--
	r.dir = outer
}

// literal gives a word without its quoting, or "" if part of it is computed.
func (r *reader) literal(parts []syntax.WordPart, quoted bool) string {
	var word strings.Builder
	for _, part := range parts {
		var text string
		switch part := part.(type) {
		case *syntax.Lit:
			text = unescape(part.Value, quoted)
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
			continue
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				continue
			}
			text = r.literal(part.Parts, true)
		case *syntax.ParamExp:
			if isPlainReference(part) {
				text = r.variables[part.Param.Value]
			}
		}
		if text == "" {
			return ""
		}
		word.WriteString(text)
	}
	return word.String()
}

func isPlainReference(p *syntax.ParamExp) bool {
	return p.Param != nil && (p.Short || int(p.End().Offset()-p.Pos().Offset()) == len("${}")+len(p.Param.Value))
}

func unescape(text string, quoted bool) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

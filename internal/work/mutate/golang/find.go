// Package golang mutates Go. All mutants go into one build, by an overlay, and a variable turns one on.
//
// It reads syntax alone. The compiler says which mutants have no valid types, and those are left out.
package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"claude-foundation/internal/repo/diff"
	"claude-foundation/internal/work/mutate/mutant"
)

// source is a parsed file, and the mutants of its changed lines.
type source struct {
	path, text string
	// pkg is the import path of its package, once that is known.
	pkg     string
	lines   *token.File
	syntax  *ast.File
	mutants []*mutant.Mutant
	// within has the nodes around each mutant, from its declaration inwards.
	within map[*mutant.Mutant][]ast.Node
	// starts has the first byte of the first declaration of each name. Several may be named init, or have no name.
	starts map[string]int
}

// HasMutants reports whether the changed lines have any. A file that does not parse may.
func HasMutants(text string, changed diff.Ranges) bool {
	s, err := parse("", text, changed)
	return err != nil || len(s.mutants) > 0
}

func parse(path, text string, changed diff.Ranges) (*source, error) {
	files := token.NewFileSet()
	syntax, err := parser.ParseFile(files, path, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	s := &source{path: path, text: text, lines: files.File(syntax.Pos()), syntax: syntax}
	s.within = map[*mutant.Mutant][]ast.Node{}
	s.starts = map[string]int{}
	if ast.IsGenerated(syntax) {
		return s, nil
	}
	for _, declaration := range syntax.Decls {
		if _, seen := s.starts[s.nameOf(declaration)]; !seen {
			s.starts[s.nameOf(declaration)] = s.offset(declaration.Pos())
		}
		ast.PreorderStack(declaration, nil, func(node ast.Node, around []ast.Node) bool {
			if isLeftAlone(node, around) {
				return false
			}
			if _, body := innermostFunction(around); body != nil {
				s.mutate(node, around)
			}
			return true
		})
	}
	s.mutants = mutant.Choose(s.mutants, changed)
	return s, nil
}

func (s *source) offset(at token.Pos) int { return s.lines.Offset(at) }

func (s *source) line(at token.Pos) int { return s.lines.PositionFor(at, false).Line }

func (s *source) textOf(node ast.Node) string {
	return s.text[s.offset(node.Pos()):s.offset(node.End())]
}

// swaps has what each operator becomes.
var swaps = []struct {
	from, to token.Token
	operator string
}{
	{token.LSS, token.LEQ, mutant.Boundary}, {token.LEQ, token.LSS, mutant.Boundary},
	{token.GTR, token.GEQ, mutant.Boundary}, {token.GEQ, token.GTR, mutant.Boundary},
	{token.LSS, token.GEQ, mutant.Negation}, {token.LEQ, token.GTR, mutant.Negation},
	{token.GTR, token.LEQ, mutant.Negation}, {token.GEQ, token.LSS, mutant.Negation},
	{token.EQL, token.NEQ, mutant.Negation}, {token.NEQ, token.EQL, mutant.Negation},
	{token.LAND, token.LOR, mutant.Logic}, {token.LOR, token.LAND, mutant.Logic},
	{token.ADD, token.SUB, mutant.Arithmetic}, {token.SUB, token.ADD, mutant.Arithmetic},
	{token.MUL, token.QUO, mutant.Arithmetic}, {token.QUO, token.MUL, mutant.Arithmetic},
	{token.REM, token.MUL, mutant.Arithmetic},
	{token.INC, token.DEC, mutant.Arithmetic}, {token.DEC, token.INC, mutant.Arithmetic},
}

// mutate adds the mutants of one node.
func (s *source) mutate(node ast.Node, around []ast.Node) {
	add := func(operator string, start, end token.Pos, replacement string, within ...ast.Node) {
		m := &mutant.Mutant{
			Path: s.path, Source: s.text, Operator: operator, Start: s.offset(start), End: s.offset(end),
			Replacement: replacement, Line: s.line(start), LastLine: s.line(end),
			Function: s.nameOf(around[0]), FunctionStart: s.starts[s.nameOf(around[0])],
		}
		if hasFunction(node) {
			m.LastLine = m.Line // That one's lines have mutants of their own.
		}
		s.within[m] = slices.Concat(around, []ast.Node{node}, within)
		if canSwitch(s.within[m]) {
			s.mutants = append(s.mutants, m)
		}
	}
	swap := func(from token.Token, at token.Pos) {
		for _, row := range swaps {
			if row.from == from {
				add(row.operator, at, at+token.Pos(len(from.String())), row.to.String())
			}
		}
	}
	remove := func() {
		if isInList(node, around[len(around)-1]) {
			add(mutant.Removal, node.Pos(), node.End(), "")
		}
	}
	switch n := node.(type) {
	case *ast.BinaryExpr:
		if !joinsStrings(n) {
			swap(n.Op, n.OpPos)
		}
	case *ast.IncDecStmt:
		swap(n.Tok, n.TokPos)
	case *ast.IfStmt:
		if !isComparison(n.Cond) {
			add(mutant.Negation, n.Cond.Pos(), n.Cond.End(), s.negated(n.Cond), n.Cond)
		}
	case *ast.AssignStmt:
		if n.Tok != token.DEFINE && s.textOf(n.Lhs[0]) != "_" {
			remove()
		}
	case *ast.ExprStmt:
		// Without its panic, a function may lack a return.
		if call, is := n.X.(*ast.CallExpr); !is || s.textOf(call.Fun) != "panic" {
			remove()
		}
	case *ast.SendStmt:
		remove()
	case *ast.ReturnStmt:
		signature, _ := innermostFunction(around)
		if start, end, other := s.otherResult(n, signature); other != "" {
			add(mutant.Return, start, end, other)
		}
	}
}

func (s *source) nameOf(declaration ast.Node) string {
	function, is := declaration.(*ast.FuncDecl)
	switch {
	case !is:
		return ""
	case function.Recv.NumFields() > 0:
		return s.textOf(function.Recv.List[0].Type) + "." + function.Name.Name
	}
	return function.Name.Name
}

func (s *source) negated(condition ast.Expr) string {
	switch c := condition.(type) {
	case *ast.UnaryExpr:
		if c.Op == token.NOT {
			return s.textOf(c.X)
		}
	case *ast.BinaryExpr:
		return "!(" + s.textOf(c) + ")"
	}
	return "!" + s.textOf(condition)
}

// otherResult changes one returned value: an error if there is one, or else the first that is not zero.
func (s *source) otherResult(statement *ast.ReturnStmt, signature *ast.FuncType) (start, end token.Pos, other string) {
	results := statement.Results
	if len(results) == 0 || signature.Results == nil {
		return 0, 0, ""
	}
	var types, zeros []string
	for _, field := range signature.Results.List {
		for range max(len(field.Names), 1) {
			types = append(types, s.textOf(field.Type))
			zeros = append(zeros, s.zeroOf(field.Type))
		}
	}
	last := len(results) - 1
	switch {
	case len(results) != len(types):
		return results[0].Pos(), results[last].End(), strings.Join(zeros, ", ")
	case types[last] == "error" && s.textOf(results[last]) != "nil":
		return results[last].Pos(), results[last].End(), "nil"
	case types[last] == "bool":
		return results[last].Pos(), results[last].End(), s.negated(results[last])
	}
	for i, result := range results {
		if !s.isZero(result) {
			return result.Pos(), result.End(), zeros[i]
		}
	}
	if zeros[0] == "0" && len(results) == 1 {
		return results[0].Pos(), results[0].End(), "1"
	}
	return 0, 0, ""
}

func (s *source) zeroOf(kind ast.Expr) string {
	name := s.textOf(kind)
	startsWith := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	switch strings.TrimRight(name, "123468") {
	case "int", "uint", "float", "byte", "rune":
		return "0"
	case "string":
		return `""`
	case "bool":
		return "false"
	case "error", "any":
		return "nil"
	}
	if slices.ContainsFunc([]string{"*", "[]", "map[", "func(", "chan ", "<-", "interface{"}, startsWith) {
		return "nil"
	}
	return "*new(" + name + ")"
}

func (s *source) isZero(value ast.Expr) bool {
	if literal, is := value.(*ast.CompositeLit); is {
		return len(literal.Elts) == 0
	}
	return slices.Contains([]string{"nil", "0", "0.0", `""`, "false"}, s.textOf(value))
}

package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
)

// OnlyAddsTests reports whether a test file keeps all that it had, and gains nothing that is seen to reach
// its package's other tests. Before is empty for a new file.
func OnlyAddsTests(before, after []byte) bool {
	is, ok := readParts(after)
	if !ok {
		return len(before) == 0 // It may be a fixture. If it is a test, the proof fails.
	}
	was, ok := readParts(before)
	isDropped := func(spec string) bool { return !slices.Contains(is.imports, spec) }
	if len(before) > 0 && (!ok || was.head != is.head || slices.ContainsFunc(was.imports, isDropped)) {
		return false
	}
	left := was.declarations
	for _, declared := range is.declarations {
		if len(left) > 0 && left[0].text == declared.text {
			left = left[1:]
		} else if reachesOtherTests(declared.Decl) {
			return false
		}
	}
	return len(left) == 0
}

// fileParts has the text of each part of a file.
type fileParts struct {
	// head runs to the end of the package's name, and so has the build constraints.
	head         string
	imports      []string
	declarations []writtenDeclaration
}

type writtenDeclaration struct {
	ast.Decl
	text string
}

func readParts(text []byte) (file fileParts, ok bool) {
	syntax, err := parser.ParseFile(token.NewFileSet(), "", text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return file, false
	}
	between := func(from, to token.Pos) string { return string(text[from-syntax.FileStart : to-syntax.FileStart]) }
	file.head = between(syntax.FileStart, syntax.Name.End())
	for _, spec := range syntax.Imports {
		file.imports = append(file.imports, between(spec.Pos(), spec.End()))
	}
	for _, declared := range syntax.Decls {
		start := declared.Pos()
		general, isGeneral := declared.(*ast.GenDecl)
		if isGeneral && general.Tok == token.IMPORT {
			continue
		}
		if isGeneral && general.Doc != nil {
			start = general.Doc.Pos() // It may say what a variable embeds.
		}
		file.declarations = append(file.declarations, writtenDeclaration{declared, between(start, declared.End())})
	}
	return file, true
}

// reachesOtherTests is true for what runs before all tests, or sets what outlasts it.
func reachesOtherTests(declared ast.Decl) bool {
	if fn, is := declared.(*ast.FuncDecl); is && fn.Recv == nil && isAmong(fn.Name.Name, "init TestMain") {
		return true
	}
	own := map[string]bool{"_": true}
	var assigned []ast.Expr
	for node := range ast.Preorder(declared) {
		switch n := node.(type) {
		case *ast.AssignStmt:
			assigned = append(assigned, n.Lhs...)
		case *ast.IncDecStmt:
			assigned = append(assigned, n.X)
		case *ast.SelectorExpr:
			if rootOf(n) == "os" && isAmong(n.Sel.Name, "Setenv Unsetenv Clearenv Chdir Exit") {
				return true
			}
		}
		for _, name := range namesDeclaredBy(node) {
			own[name] = true
		}
	}
	return slices.ContainsFunc(assigned, func(target ast.Expr) bool { return !own[rootOf(target)] })
}

func namesDeclaredBy(node ast.Node) (names []string) {
	var declared []*ast.Ident
	var defined []ast.Expr
	switch n := node.(type) {
	case *ast.Field:
		declared = n.Names
	case *ast.ValueSpec:
		declared = n.Names
	case *ast.AssignStmt:
		if n.Tok == token.DEFINE {
			defined = n.Lhs
		}
	case *ast.RangeStmt:
		if n.Tok == token.DEFINE {
			defined = []ast.Expr{n.Key, n.Value}
		}
	}
	for _, name := range declared {
		names = append(names, name.Name)
	}
	for _, name := range defined {
		names = append(names, rootOf(name))
	}
	return names
}

// rootOf is the name that an expression such as a.b[c].d starts with.
func rootOf(expression ast.Expr) string {
	if expression == nil {
		return "_"
	}
	for node := range ast.Preorder(expression) {
		if name, is := node.(*ast.Ident); is {
			return name.Name
		}
	}
	return ""
}

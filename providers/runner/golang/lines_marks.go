package golang

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"

	"claude-foundation/providers/runner"
)

// changedCode is the declarations of a file that have statements and watched lines.
type changedCode struct {
	declarations []declaration
	// owners has, for each of their lines, the first line of the statement that it is part of.
	owners map[int]int
}

type declaration struct {
	first, last int
	// id digests its file's name and its text. Body is as [Function.Body], if it is a function.
	id, body string
}

// marker collects the text to insert into one file.
type marker struct {
	changedCode
	lines *token.File
	// start is the index of the file's line 0 in its package's array.
	start      int
	insertions []insertion
}

type insertion struct {
	at   token.Pos
	text string
}

// markLines gives the compiled text with a call before each statement of the changed declarations. That text is
// the file's own, or has line directives that lead back to it. The result is zero if the file cannot be marked.
func markLines(p *Listed, name string, own, compiled []byte, marks runner.Marks, start int) (changedCode, []byte) {
	path := filepath.Join(p.Dir, name)
	for _, directive := range []string{"//line ", "/*line ", "//go:nosplit"} {
		if bytes.Contains(own, []byte(directive)) {
			return changedCode{}, nil
		}
	}
	if bytes.Equal(own, compiled) {
		compiled = fmt.Appendf(nil, "//line %s:1:1\n%s", path, bytes.TrimPrefix(own, []byte("\ufeff")))
	}
	files := token.NewFileSet()
	syntax, err := parser.ParseFile(files, path, compiled, parser.SkipObjectResolution)
	ownSyntax, ownErr := parser.ParseFile(files, path, own, parser.SkipObjectResolution)
	if err != nil || ownErr != nil || len(syntax.Decls) != len(ownSyntax.Decls) {
		return changedCode{}, nil // The compiler will say why.
	}
	textOf := func(n ast.Node) string { return string(own[n.Pos()-ownSyntax.FileStart : n.End()-ownSyntax.FileStart]) }
	m := marker{changedCode: changedCode{owners: map[int]int{}}, lines: files.File(syntax.Pos()), start: start}
	for i, declared := range syntax.Decls {
		d := declaration{first: m.line(declared.Pos()), last: m.line(declared.End())}
		if d.first > len(marks) || !marks[d.first-1:min(d.last, len(marks))].Has(runner.NotLoaded) {
			continue
		}
		before := len(m.insertions)
		ast.Inspect(declared, m.visit)
		if len(m.insertions) == before {
			continue
		}
		d.id = digest(p.ImportPath, name, textOf(ownSyntax.Decls[i]))
		if function, is := ownSyntax.Decls[i].(*ast.FuncDecl); is {
			d.body = digest(textOf(function.Body))
		}
		m.declarations = append(m.declarations, d)
	}
	return m.changedCode, m.apply(compiled)
}

func (m *marker) line(position token.Pos) int { return m.lines.Position(position).Line }

// visit meets a statement before those inside it, which then take their own lines from it.
func (m *marker) visit(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.FuncDecl:
		if n.Body != nil {
			m.mark(n.Body.Lbrace+1, n.Pos(), n.Body.Lbrace)
		}
	case *ast.BlockStmt:
		m.markEach(n.List)
	case *ast.CaseClause:
		m.mark(n.Colon+1, n.Pos(), n.Colon)
		m.markEach(n.Body)
	case *ast.CommClause:
		m.mark(n.Colon+1, n.Pos(), n.Colon)
		m.markEach(n.Body)
	case *ast.IfStmt:
		if next, isElseIf := n.Else.(*ast.IfStmt); isElseIf {
			m.insertions = append(m.insertions, insertion{next.Pos(), "{"}, insertion{next.End(), "}"})
			m.mark(next.Pos(), next.Pos(), next.End())
		}
	}
	return true
}

func (m *marker) markEach(statements []ast.Stmt) {
	for _, statement := range statements {
		switch s := statement.(type) {
		case *ast.CaseClause, *ast.CommClause, *ast.EmptyStmt:
		case *ast.LabeledStmt:
			m.markLabeled(s)
		default:
			m.mark(s.Pos(), s.Pos(), s.End())
		}
	}
}

// markLabeled leaves out the head of a loop or a switch: a label must stay on it, and a goto may skip what is before.
func (m *marker) markLabeled(s *ast.LabeledStmt) {
	for line := m.line(s.Pos()); line <= m.line(s.End()); line++ {
		delete(m.owners, line)
	}
	switch s.Stmt.(type) {
	case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
	default:
		m.markEach([]ast.Stmt{s.Stmt})
	}
}

// mark inserts a call that stands for the lines from first to last.
func (m *marker) mark(at, first, last token.Pos) {
	for line := m.line(first); line <= m.line(last); line++ {
		m.owners[line] = m.line(first)
	}
	m.insertions = append(m.insertions, insertion{at, fmt.Sprintf("_foundationRan(%d);", m.start+m.line(first))})
}

// apply follows each insertion with a directive that keeps the columns in what the compiler and vet report.
func (m *marker) apply(text []byte) (marked []byte) {
	slices.SortStableFunc(m.insertions, func(a, b insertion) int { return cmp.Compare(a.at, b.at) })
	end := 0
	for _, inserted := range m.insertions {
		offset, place := m.lines.Offset(inserted.at), m.lines.Position(inserted.at)
		marked = append(marked, text[end:offset]...)
		marked = fmt.Appendf(marked, "%s/*line :%d:%d*/", inserted.text, place.Line, place.Column)
		end = offset
	}
	return append(marked, text[end:]...)
}

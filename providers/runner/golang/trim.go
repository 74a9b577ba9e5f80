package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Rejection is a line of a test file that keeps the other tests of its package from running.
type Rejection struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message,omitempty"`
}

var compilerError = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:vet: )?(\S.*?_test\.go):(\d+):\d+: (.*)$`)
})

// Rejections reads the errors in test files from the output of a build that started in a folder.
func Rejections(output, dir string) (all []Rejection) {
	for _, match := range compilerError().FindAllStringSubmatch(output, -1) {
		line, _ := strconv.Atoi(match[2]) // It is digits.
		all = append(all, Rejection{path.Join(dir, strings.ReplaceAll(match[1], `\`, "/")), line, match[3]})
	}
	return all
}

// Trim takes the rejected declarations out of a package's test files, with those that use them,
// and returns the files that differ. What is left keeps its line numbers. Of TestMain and of
// an init it takes out only statements, since the other tests may need the rest.
func Trim(files map[string][]byte, rejections []Rejection) map[string][]byte {
	t := trimmer{positions: token.NewFileSet(), dropped: map[ast.Node]bool{}, gone: map[string]bool{}}
	for name, text := range files {
		if parsed, err := parser.ParseFile(t.positions, name, text, 0); err == nil {
			t.files = append(t.files, &testFile{name, text, parsed, map[*ast.ImportSpec]bool{}})
		}
	}
	for _, file := range t.files {
		for _, rejection := range rejections {
			if rejection.File == file.name {
				t.reject(file, rejection)
			}
		}
	}
	// The compiler stops at ten errors, so the other uses of a missing name are looked for here.
	for before := -1; before < len(t.dropped); {
		before = len(t.dropped)
		t.dropUsers()
	}
	trimmed := map[string][]byte{}
	for _, file := range t.files {
		if text := t.rewrite(file); !slices.Equal(text, file.text) {
			trimmed[file.name] = text
		}
	}
	return trimmed
}

type testFile struct {
	name   string
	text   []byte
	parsed *ast.File
	unused map[*ast.ImportSpec]bool
}

type trimmer struct {
	positions *token.FileSet
	files     []*testFile
	dropped   map[ast.Node]bool
	// gone are the names that nothing declares, as "name" or "package.Name".
	gone map[string]bool
}

func (t *trimmer) reject(file *testFile, r Rejection) {
	holds := func(n ast.Node) bool {
		return t.positions.PositionFor(n.Pos(), false).Line <= r.Line && r.Line <= t.positions.PositionFor(n.End(), false).Line
	}
	for _, spec := range file.parsed.Imports {
		switch {
		case !holds(spec):
			continue
		case strings.HasSuffix(r.Message, "and not used"):
			file.unused[spec] = true
		default:
			t.dropped[spec] = true
			t.gone[importName(spec)] = true
		}
		return
	}
	if rest, undefined := strings.CutPrefix(r.Message, "undefined: "); undefined {
		name, _, _ := strings.Cut(rest, " ")
		t.gone[name] = true
	}
	for _, declaration := range file.declarations() {
		if _, areParameters := declaration.(*ast.FieldList); holds(declaration) && !areParameters {
			t.drop(declaration)
		}
	}
}

// declarations lists what can be dropped: all but the imports, with statements in place of TestMain and an init.
func (f *testFile) declarations() (all []ast.Node) {
	for _, declaration := range f.parsed.Decls {
		if general, is := declaration.(*ast.GenDecl); is && general.Tok == token.IMPORT {
			continue
		}
		setup, is := declaration.(*ast.FuncDecl)
		if !is || setup.Recv != nil || setup.Body == nil || setup.Name.Name != "TestMain" && setup.Name.Name != "init" {
			all = append(all, declaration)
			continue
		}
		all = append(all, setup.Type.Params) // They use an import.
		for _, statement := range setup.Body.List {
			all = append(all, statement)
		}
	}
	return all
}

func (t *trimmer) drop(declaration ast.Node) {
	t.dropped[declaration] = true
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		if d.Recv == nil {
			t.gone[d.Name.Name] = true
		}
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch s := spec.(type) {
			case *ast.TypeSpec:
				t.gone[s.Name.Name] = true
			case *ast.ValueSpec:
				for _, name := range s.Names {
					t.gone[name.Name] = name.Name != "_"
				}
			}
		}
	}
}

func (t *trimmer) dropUsers() {
	isGone := func(name string) bool { return t.gone[name] }
	for _, file := range t.files {
		for _, declaration := range file.declarations() {
			if !t.dropped[declaration] && slices.ContainsFunc(file.uses(declaration), isGone) {
				t.drop(declaration)
			}
		}
	}
}

// uses lists the names that a declaration takes from its package and its imports.
func (f *testFile) uses(declaration ast.Node) (names []string) {
	ownNames := map[*ast.Ident]bool{}
	ast.Inspect(declaration, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			ownNames[n.Name] = true
		case *ast.KeyValueExpr:
			if field, is := n.Key.(*ast.Ident); is {
				ownNames[field] = true
			}
		case *ast.SelectorExpr:
			ownNames[n.Sel] = true
			if owner, is := n.X.(*ast.Ident); is && !f.isLocal(owner) {
				names = append(names, owner.Name+"."+n.Sel.Name)
			}
		case *ast.Ident:
			if !ownNames[n] && !f.isLocal(n) {
				names = append(names, n.Name)
			}
		}
		return true
	})
	return names
}

// isLocal goes by the parser's own resolution, which needs no types and is right about local names.
func (f *testFile) isLocal(name *ast.Ident) bool {
	return name.Obj != nil && name.Obj != f.parsed.Scope.Lookup(name.Name)
}

// rewrite blanks what is dropped, and the imports that only it used.
func (t *trimmer) rewrite(file *testFile) []byte {
	used := map[bool]map[string]bool{false: {}, true: {}}
	var text []byte
	copied := 0
	replace := func(n ast.Node, with string) {
		start, end := t.positions.Position(n.Pos()).Offset, t.positions.Position(n.End()).Offset
		lineBreaks := strings.Repeat("\n", strings.Count(string(file.text[start:end]), "\n"))
		text = slices.Concat(text, file.text[copied:start], []byte(with+lineBreaks))
		copied = end
	}
	for _, declaration := range file.declarations() {
		for _, name := range file.uses(declaration) {
			used[t.dropped[declaration]][name] = true
		}
	}
	for _, spec := range file.parsed.Imports {
		name := importName(spec)
		if t.dropped[spec] {
			replace(spec, `_ "testing"`)
		} else if file.unused[spec] || used[true][name] && !used[false][name] {
			replace(spec, "_ "+spec.Path.Value)
		}
	}
	for _, declaration := range file.declarations() {
		if t.dropped[declaration] {
			replace(declaration, "")
		}
	}
	return append(text, file.text[copied:]...)
}

// importName guesses a package's name from its path. If it is wrong, the next build says so.
func importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	return path.Base(strings.Trim(spec.Path.Value, "\"`"))
}

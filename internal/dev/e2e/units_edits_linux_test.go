//go:build runners

package e2e

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"golang.org/x/mod/modfile"
)

// fileChange is what becomes of one file. With no mode, it is removed.
type fileChange struct {
	name, text string
	mode       os.FileMode
}

func applyAll(changes []fileChange, clones ...sandbox) {
	for _, clone := range clones {
		for _, change := range changes {
			if change.mode == 0 {
				require.NoError(clone.t, os.Remove(clone.path(change.name)))
				continue
			}
			clone.write(change.name, change.text)
			require.NoError(clone.t, os.Chmod(clone.path(change.name), change.mode))
		}
	}
}

// editKinds make an edit to any Go module, or none if the file that they draw does not suit them.
var editKinds = []struct {
	name string
	make func(editor) []fileChange
}{
	{"a body that does the same", func(e editor) []fileChange { return e.inBody(fmt.Sprintf("_ = %d;", e.Uint32()>>1)) }},
	{"a body that panics", func(e editor) []fileChange { return e.inBody(`if true { panic("edited") };`) }},
	{"a body that is longer", func(e editor) []fileChange { return e.inBody("\n\n") }},
	{"a body that is not inlined", func(e editor) []fileChange { return e.inBody("defer func() {}();") }},
	{"a body that does not compile", func(e editor) []fileChange { return e.inBody("undeclared();") }},
	{"a body that fails vet", func(e editor) []fileChange { return e.inBody("{ var n int; _ = n == 1 || n == 1 };") }},
	{"a body that names a variable", editor.nameVariable},
	{"an operator", editor.operator},
	{"a number", func(e editor) []fileChange { return e.literal(token.INT, "%s + 1") }},
	{"a string or a tag", func(e editor) []fileChange { return e.literal(token.STRING, "`json:\"x\"`%.0s") }},
	{"a method", editor.method},
	{"a field", editor.field},
	{"an import", editor.addImport},
	{"a new package", func(e editor) []fileChange {
		text := "package added\n\nimport \"testing\"\n\nfunc TestAdded(t *testing.T) { t.Fail() }\n"
		return e.beside(isEditable, drawOne(e, []string{"added", "_added", "testdata"})+"/added_test.go", text)
	}},
	{"a new module", func(e editor) []fileChange { return e.beside(isNested, "go.mod", "module added\n") }},
	{"a build tag", func(e editor) []fileChange { return e.rewrite(isGo, "//go:build never\n\n%s") }},
	{"data", func(e editor) []fileChange { return e.rewrite(isData, "%sx\n") }},
	{"a new data file", func(e editor) []fileChange { return e.beside(isData, "added.txt", "x\n") }},
	{"a new init", func(e editor) []fileChange { return e.newGo("added.go", `func init() { panic("added") }`) }},
	{"a new function", func(e editor) []fileChange { return e.newGo("more.go", "func addedFunction() {}") }},
	{"a new test", func(e editor) []fileChange {
		return e.newGo("added_test.go", "import \"testing\"\n\nfunc TestAdded(*testing.T) {}")
	}},
	{"a file deleted", func(e editor) []fileChange { return []fileChange{{name: e.pick(isEditable)}} }},
	{"a file renamed", editor.rename},
	{"a mode", func(e editor) []fileChange {
		name := e.pick(isEditable)
		return []fileChange{{name, e.clone.read(name), 0o755}}
	}},
	{"the language version", func(e editor) []fileChange {
		text := regexp.MustCompile(`(?m)^go 1\..*`).ReplaceAllString(e.clone.read("go.mod"), fmt.Sprint("go 1.", 21+e.IntN(4)))
		return []fileChange{{"go.mod", text, 0o644}}
	}},
}

type editor struct {
	*rand.Rand
	clone sandbox
	files []string
}

func isEditable(name string) bool {
	return !slices.Contains([]string{"evidence.yaml", "execution.yaml", "go.mod", "go.sum", "suite.sh", "app.txt"}, name)
}

func isGo(name string) bool     { return strings.HasSuffix(name, ".go") }
func isSource(name string) bool { return isGo(name) && !strings.HasSuffix(name, "_test.go") }
func isData(name string) bool   { return isEditable(name) && !isGo(name) }

func isNested(name string) bool { return isEditable(name) && strings.Contains(name, "/") }

func (e editor) pick(suits func(name string) bool) string {
	return drawOne(e, slices.DeleteFunc(slices.Clone(e.files), func(name string) bool {
		_, err := os.Stat(e.clone.path(name))
		return err != nil || !suits(name)
	}))
}

func drawOne[T any](e editor, all []T) (one T) {
	if len(all) > 0 {
		one = all[e.IntN(len(all))]
	}
	return one
}

func (e editor) rewrite(suits func(string) bool, format string) []fileChange {
	if name := e.pick(suits); name != "" {
		return []fileChange{{name, fmt.Sprintf(format, e.clone.read(name)), 0o644}}
	}
	return nil
}

func (e editor) beside(suits func(string) bool, name, text string) []fileChange {
	return []fileChange{{path.Join(path.Dir(e.pick(suits)), name), text, 0o644}}
}

func (e editor) rename() []fileChange {
	name := e.pick(isEditable)
	return []fileChange{{name: name}, {path.Join(path.Dir(name), "z"+path.Base(name)), e.clone.read(name), 0o644}}
}

// goFile is a source that is being edited. Its positions are offsets plus one.
type goFile struct {
	name, text string
	*ast.File
}

func (e editor) source() goFile {
	f := goFile{name: e.pick(isSource)}
	f.text = e.clone.read(f.name)
	f.File, _ = parser.ParseFile(token.NewFileSet(), f.name, f.text, 0) // It gives as much as it can read.
	return f
}

func (f goFile) replace(from, to token.Pos, text string) []fileChange {
	return []fileChange{{f.name, f.text[:from-1] + text + f.text[to-1:], 0o644}}
}

// drawNode picks one of a file's nodes of some type that suits, and hands it to edit.
func drawNode[N ast.Node](e editor, f goFile, suits func(N) bool, edit func(N) []fileChange) []fileChange {
	var found []N
	for node := range ast.Preorder(f.File) {
		if n, is := node.(N); is && suits(n) {
			found = append(found, n)
		}
	}
	if len(found) == 0 {
		return nil
	}
	return edit(drawOne(e, found))
}

func (e editor) inBody(statement string) []fileChange { return e.inBodyOf(e.source(), statement) }

func (e editor) inBodyOf(f goFile, statement string) []fileChange {
	hasBody := func(fn *ast.FuncDecl) bool { return fn.Body != nil }
	return drawNode(e, f, hasBody, func(fn *ast.FuncDecl) []fileChange {
		return f.replace(fn.Body.Lbrace+1, fn.Body.Lbrace+1, statement)
	})
}

// nameVariable may change the order in which a package's variables get their values.
func (e editor) nameVariable() []fileChange {
	f := e.source()
	hasValue := func(spec *ast.ValueSpec) bool { return len(spec.Values) > 0 }
	return drawNode(e, f, hasValue, func(spec *ast.ValueSpec) []fileChange { return e.inBodyOf(f, "_ = "+spec.Names[0].Name+";") })
}

func (e editor) operator() []fileChange {
	opposite := map[token.Token]string{token.ADD: "-", token.SUB: "+", token.LSS: ">=", token.GTR: "<=", token.EQL: "!=", token.NEQ: "=="}
	f := e.source()
	hasOpposite := func(n *ast.BinaryExpr) bool { return opposite[n.Op] != "" }
	return drawNode(e, f, hasOpposite, func(n *ast.BinaryExpr) []fileChange {
		return f.replace(n.OpPos, n.OpPos+token.Pos(len(n.Op.String())), opposite[n.Op])
	})
}

func (e editor) literal(kind token.Token, format string) []fileChange {
	f := e.source()
	suits := func(n *ast.BasicLit) bool {
		return n.Kind == kind && !slices.ContainsFunc(f.Imports, func(spec *ast.ImportSpec) bool { return spec.Path == n })
	}
	return drawNode(e, f, suits, func(n *ast.BasicLit) []fileChange { return f.replace(n.Pos(), n.End(), fmt.Sprintf(format, n.Value)) })
}

// method adds one that fmt finds by reflection.
func (e editor) method() []fileChange {
	f := e.source()
	return drawNode(e, f, func(*ast.TypeSpec) bool { return true }, func(n *ast.TypeSpec) []fileChange {
		return []fileChange{{f.name, f.text + "\nfunc (" + n.Name.Name + ") String() string { return \"edited\" }\n", 0o644}}
	})
}

func (e editor) field() []fileChange {
	f := e.source()
	return drawNode(e, f, func(*ast.StructType) bool { return true }, func(n *ast.StructType) []fileChange {
		return f.replace(n.Fields.Opening+1, n.Fields.Opening+1, "Added int;")
	})
}

// addImport imports another of the module's packages, which may close a cycle.
func (e editor) addImport() []fileChange {
	f := e.source()
	imported := path.Join(modfile.ModulePath([]byte(e.clone.read("go.mod"))), path.Dir(e.pick(isSource)))
	return f.replace(f.Name.End(), f.Name.End(), fmt.Sprintf("; import _ %q", imported))
}

func (e editor) newGo(name, declarations string) []fileChange {
	f := e.source()
	return []fileChange{{path.Join(path.Dir(f.name), name), "package " + f.Name.Name + "\n\n" + declarations + "\n", 0o644}}
}

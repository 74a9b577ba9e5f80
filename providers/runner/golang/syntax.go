package golang

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"slices"
)

// Code that uses one of these names can tell how other code was compiled or laid out, without entering it.
var (
	allocationNames = []string{
		"AllocsPerRun", "ReadMemStats", "AllocsPerOp", "AllocedBytesPerOp", "MemAllocs", "MemProfile",
	}
	// lineNames count only as members of linePackages.
	lineNames = map[string]Lines{
		"Caller": EnteredLines, "Callers": EnteredLines, "Stack": EnteredLines, "PrintStack": EnteredLines,
		"Lshortfile": EnteredLines, "Llongfile": EnteredLines,
		"CallersFrames": AllLines, "Lookup": AllLines,
	}
	// lineMembers count on any value: an option of log/slog, and a method of runtime.Func.
	lineMembers  = map[string]Lines{"AddSource": EnteredLines, "FileLine": AllLines}
	linePackages = []string{"runtime", "debug", "log", "pprof"}
	lineImports  = []string{`"runtime"`, `"runtime/debug"`, `"log"`, `"runtime/pprof"`}
)

// Lines says which line numbers a piece of code can learn.
type Lines int

// Each includes those before it.
const (
	NoLines Lines = iota
	// EnteredLines are those on a stack, and so in functions that were entered.
	EnteredLines
	// AllLines are those of any function, such as one that is given as a value.
	AllLines
)

// sourceFile is a parsed Go file.
type sourceFile struct {
	name  string
	text  []byte
	lines *token.File
	// functions are those with a body, in order.
	functions []function
	// outside is what the file has besides them.
	outside uses
	// variables are the declarations of its variables, and inVariables is what those mention.
	variables   []*ast.GenDecl
	inVariables uses
	// declared has the names that it gives the package, and receivers the types that it gives methods.
	declared, receivers []string
}

// function is one that is declared with a body.
type function struct {
	*ast.FuncDecl
	uses
}

// uses is what a piece of code mentions.
type uses struct {
	names map[string]bool
	// measures is true if it counts allocations.
	measures bool
	reads    Lines
	// mayBePrintf is true if it declares a function that vet may take for one like Printf.
	mayBePrintf bool
	// printfInterface is true if it declares an interface with such a method. Any body can then change what vet knows.
	printfInterface bool
}

func parseFile(name string, text []byte) (*sourceFile, error) {
	files := token.NewFileSet()
	syntax, err := parser.ParseFile(files, name, text, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	f := &sourceFile{name: name, text: text, lines: files.File(syntax.Pos()), outside: newUses(), inVariables: newUses()}
	for _, declaration := range syntax.Decls {
		f.noteNames(declaration)
		if declared, is := declaration.(*ast.FuncDecl); is && declared.Body != nil {
			used := newUses()
			ast.Inspect(declared, used.note)
			if declared.Recv == nil && slices.Contains(allocationNames, declared.Name.Name) {
				used.measures = false // It wraps the function of that name, which those who call it use themselves.
			}
			f.functions = append(f.functions, function{declared, used})
			continue
		}
		ast.Inspect(declaration, f.outside.note)
		if declared, is := declaration.(*ast.GenDecl); is && declared.Tok == token.VAR {
			f.variables = append(f.variables, declared)
			ast.Inspect(declared, f.inVariables.note)
		}
	}
	return f, nil
}

func (f *sourceFile) noteNames(declaration ast.Decl) {
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		if d.Recv == nil {
			f.declared = append(f.declared, d.Name.Name)
			return
		}
		mentioned := newUses()
		for _, receiver := range d.Recv.List {
			ast.Inspect(receiver.Type, mentioned.note)
		}
		f.receivers = slices.AppendSeq(f.receivers, maps.Keys(mentioned.names))
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch s := spec.(type) {
			case *ast.TypeSpec:
				f.declared = append(f.declared, s.Name.Name)
			case *ast.ValueSpec:
				for _, name := range s.Names {
					f.declared = append(f.declared, name.Name)
				}
			}
		}
	}
}

const predeclared = plainTypes + " any comparable complex64 complex128 true false iota nil " +
	"append cap clear close complex copy delete imag len make max min new panic print println real recover"

// altersMeaning reports whether a package's own tests can change what its sources
// mean: by taking a name such as max, or by giving one of its types a method.
func altersMeaning(tests []*sourceFile) bool {
	var declared, receivers []string
	for _, f := range tests {
		declared = append(declared, f.declared...)
		receivers = append(receivers, f.receivers...)
	}
	isPredeclared := func(name string) bool { return isAmong(name, predeclared) }
	isOfSources := func(name string) bool { return !slices.Contains(declared, name) }
	return slices.ContainsFunc(declared, isPredeclared) || slices.ContainsFunc(receivers, isOfSources)
}

func newUses() uses { return uses{names: map[string]bool{}} }

func (u *uses) note(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.Ident:
		u.names[n.Name] = true
		u.measures = u.measures || slices.Contains(allocationNames, n.Name)
		u.reads = max(u.reads, lineMembers[n.Name])
	case *ast.SelectorExpr:
		owner, is := n.X.(*ast.Ident)
		if is && slices.Contains(linePackages, owner.Name) {
			u.reads = max(u.reads, lineNames[n.Sel.Name])
		}
	case *ast.ImportSpec:
		u.measures = u.measures || n.Path.Value == `"runtime/metrics"`
		isRenamed := n.Name != nil && n.Name.Name != "_"
		if isRenamed && slices.Contains(lineImports, n.Path.Value) {
			u.reads = AllLines
		}
	case *ast.ValueSpec:
		return !isSameNameAlias(n) // Those who call it use the name themselves.
	case *ast.FuncDecl:
		u.mayBePrintf = u.mayBePrintf || mayBeAny(variadicType(n.Type))
	case *ast.FuncLit:
		u.mayBePrintf = u.mayBePrintf || mayBeAny(variadicType(n.Type))
	case *ast.InterfaceType:
		for _, method := range n.Methods.List {
			signature, is := method.Type.(*ast.FuncType)
			u.printfInterface = u.printfInterface || is && isAny(variadicType(signature))
		}
	}
	return true
}

// isSameNameAlias is true for a declaration such as AllocsPerRun = testing.AllocsPerRun.
func isSameNameAlias(spec *ast.ValueSpec) bool {
	if len(spec.Names) != 1 || len(spec.Values) != 1 {
		return false
	}
	value, is := spec.Values[0].(*ast.SelectorExpr)
	return is && value.Sel.Name == spec.Names[0].Name && slices.Contains(allocationNames, value.Sel.Name)
}

// variadicType is T for a function whose last parameter is ...T, and otherwise nil.
func variadicType(signature *ast.FuncType) ast.Expr {
	if parameters := signature.Params.List; len(parameters) > 0 {
		if dots, is := parameters[len(parameters)-1].Type.(*ast.Ellipsis); is {
			return ast.Unparen(dots.Elt)
		}
	}
	return nil
}

func isAny(kind ast.Expr) bool {
	_, isInterface := kind.(*ast.InterfaceType)
	name, isName := kind.(*ast.Ident)
	return isInterface || isName && name.Name == "any"
}

// mayBeAny is also true for a declared type, which may be an alias.
func mayBeAny(kind ast.Expr) bool {
	switch k := kind.(type) {
	case *ast.Ident:
		return !isAmong(k.Name, plainTypes)
	case *ast.InterfaceType, *ast.SelectorExpr:
		return true
	}
	return false
}

const plainTypes = "bool byte error float32 float64 int int8 int16 int32 int64 rune string " +
	"uint uint8 uint16 uint32 uint64 uintptr"

func (f *sourceFile) offset(position token.Pos) int { return f.lines.Offset(position) }

func (f *sourceFile) line(position token.Pos) int { return f.lines.PositionFor(position, false).Line }

func (f *sourceFile) body(fn function) []byte {
	return f.text[f.offset(fn.Body.Lbrace):f.offset(fn.Body.End())]
}

// actsWithoutRunning reports whether a function's body can matter to a test that never enters it.
func (f *sourceFile) actsWithoutRunning(fn function) bool {
	return fn.mayBePrintf || bytes.Contains(f.body(fn), []byte("//go:"))
}

// reachedByInitialisers names the functions that the initial values of a package's variables may refer to,
// directly or not. What their bodies mention decides the order in which the variables get those values.
func reachedByInitialisers(files []*sourceFile) map[string]bool {
	byName := map[string][]function{}
	for _, f := range files {
		for _, fn := range f.functions {
			byName[fn.Name.Name] = append(byName[fn.Name.Name], fn)
		}
	}
	reached := map[string]bool{}
	var reach func(names map[string]bool)
	reach = func(names map[string]bool) {
		for name := range names {
			if reached[name] {
				continue
			}
			reached[name] = true
			for _, fn := range byName[name] {
				reach(fn.names)
			}
		}
	}
	for _, f := range files {
		reach(f.inVariables.names)
	}
	return reached
}

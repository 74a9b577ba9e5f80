package golang

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
)

// Outline is what a local package's files hold, as far as binding tests to them needs. Its strings are digests.
type Outline struct {
	// Source covers all that is compiled or embedded, and go.mod. Tests covers the same for its
	// tests, and Ignored the files that build constraints leave out, which vet still reads.
	Source, Tests, Ignored string
	// Unbounded says why its build may read other files too.
	Unbounded string

	// Measures is true if it counts allocations, and TestsMeasure if its tests do.
	Measures, TestsMeasure bool
	// Reads is what it asks for outside any of Functions, and TestsRead what its tests do.
	Reads, TestsRead Lines

	// Shape is Source without the bodies of Functions. It is empty if the package is bound whole.
	Shape     string
	Functions []Function
	// VariableLines covers the lines on which its variables are declared.
	VariableLines string
	// StandsWithoutTests is true if its sources mean the same with its tests as without.
	StandsWithoutTests bool
}

// Function is one whose body binds only the tests that enter it.
type Function struct {
	Name, Body string
	Line       int
	Reads      Lines `json:",omitzero"`
	// BindsOwnTests is true if the variables of the package's own tests refer to it.
	BindsOwnTests bool `json:",omitzero"`
}

// Files lists the absolute paths of all that a package's outline is made from.
func (p *Listed) Files() []string {
	var paths []string
	for _, name := range slices.Concat(p.sourceFiles(), p.testFiles(), p.ignoredFiles()) {
		paths = append(paths, Within(p.Dir, name))
	}
	return paths
}

func (p *Listed) sourceFiles() []string {
	names := slices.Concat(p.GoFiles, p.CgoFiles, p.SFiles, p.HFiles, p.SysoFiles, p.EmbedFiles)
	if p.Module != nil && p.Module.GoMod != "" && p.Module.Dir != "" {
		names = append(names, p.Module.GoMod)
	}
	return names
}

func (p *Listed) testFiles() []string {
	if len(p.Match) == 0 {
		return nil
	}
	return slices.Concat(p.testSources(), p.TestEmbedFiles, p.XTestEmbedFiles)
}

func (p *Listed) testSources() []string {
	if len(p.Match) == 0 {
		return nil
	}
	return slices.Concat(p.TestGoFiles, p.XTestGoFiles)
}

func (p *Listed) ignoredFiles() []string {
	if len(p.Match) == 0 {
		return nil
	}
	return slices.Concat(p.IgnoredGoFiles, p.IgnoredOtherFiles)
}

// MayRecord reports whether a package's functions can be told apart. Go builds a package that the
// call does not name only for those that import it, so any edit to it must run them.
func (l List) MayRecord(p *Listed) bool {
	onlyGo := len(p.CgoFiles)+len(p.SFiles)+len(p.SysoFiles)+len(p.SwigFiles)+len(p.SwigCXXFiles) == 0
	// The added variables must be initialised before all others, so their file must come first.
	comesBefore := func(name string) bool { return name <= recorderFile }
	isFirst := !slices.ContainsFunc(slices.Concat(p.GoFiles, p.TestGoFiles, p.IgnoredGoFiles), comesBefore)
	return len(p.Match) > 0 && len(p.GoFiles) > 0 && onlyGo && isFirst && !l.embeddedGo[p.Dir]
}

// NewOutline makes a package's outline from the content of its [Listed.Files], by their paths.
// If record is true, it also gives the files that make the package record the functions entered, by their names.
func NewOutline(p *Listed, content map[string][]byte, record bool) (o Outline, recording map[string][]byte) {
	read := func(name string) []byte { return content[Within(p.Dir, name)] }
	o = Outline{
		Source: digestFiles(p.sourceFiles(), read), Tests: digestFiles(p.testFiles(), read),
		Ignored: digestFiles(p.ignoredFiles(), read), Unbounded: whyUnbounded(p, read),
	}
	sources, ok := parseFiles(p.GoFiles, read)
	tests, testsOK := parseFiles(p.testSources(), read)
	o.Measures, o.Reads = anyUse(sources)
	o.TestsMeasure, o.TestsRead = anyUse(tests)
	hasPrintfInterface := func(f *sourceFile) bool {
		declaresOne := func(fn function) bool { return fn.printfInterface }
		return f.outside.printfInterface || slices.ContainsFunc(f.functions, declaresOne)
	}
	// With these directives, any body can keep a binary from linking.
	directsLinker := func(f *sourceFile) bool {
		return bytes.Contains(f.text, []byte("//go:linkname")) || bytes.Contains(f.text, []byte("//go:nosplit"))
	}
	isBoundWhole := slices.ContainsFunc(sources, hasPrintfInterface) || slices.ContainsFunc(sources, directsLinker)
	if !record || !ok || !testsOK || isBoundWhole {
		return o, nil
	}
	return o, o.split(p, sources, tests, read)
}

// split fills in the shape and the functions, and gives the files that record them.
func (o *Outline) split(p *Listed, sources, tests []*sourceFile, read func(string) []byte) map[string][]byte {
	inPackage := slices.DeleteFunc(tests, func(f *sourceFile) bool { return !slices.Contains(p.TestGoFiles, f.name) })
	reached, reachedByTests := reachedByInitialisers(sources), reachedByInitialisers(slices.Concat(sources, inPackage))
	recording, shapes := map[string][]byte{}, map[string][]byte{}
	var variableLines []int
	o.Reads = NoLines
	for _, f := range sources {
		o.Reads = max(o.Reads, f.outside.reads)
		first := len(o.Functions)
		var recorded []function
		hasOwnLines := bytes.Contains(f.text, []byte("//line ")) || bytes.Contains(f.text, []byte("/*line "))
		for _, fn := range f.functions {
			if hasOwnLines || reached[fn.Name.Name] || f.actsWithoutRunning(fn) {
				o.Reads = max(o.Reads, fn.reads)
				variableLines = append(variableLines, f.line(fn.Pos()))
				continue
			}
			recorded = append(recorded, fn)
			o.Functions = append(o.Functions, Function{
				Name: fn.Name.Name, Body: digest(string(f.body(fn))), Line: f.line(fn.Body.Lbrace),
				Reads: fn.reads, BindsOwnTests: reachedByTests[fn.Name.Name],
			})
		}
		for _, declaration := range f.variables {
			variableLines = append(variableLines, f.line(declaration.Pos()))
		}
		shapes[f.name] = f.withoutBodies(recorded)
		if len(recorded) > 0 {
			recording[f.name] = f.recording(p.Dir, recorded, first)
		}
	}
	if len(o.Functions) == 0 {
		return nil
	}
	o.StandsWithoutTests = !altersMeaning(inPackage)
	o.VariableLines = digest(fmt.Sprint(variableLines))
	// A body decides whether another is recorded, so the shape holds the bodies of those that are not.
	o.Shape = digestFiles(p.sourceFiles(), func(name string) []byte {
		if shape, is := shapes[name]; is {
			return shape
		}
		return read(name)
	})
	recording[recorderFile] = recorderSource(p, len(o.Functions))
	return recording
}

func (f *sourceFile) withoutBodies(functions []function) []byte {
	var shape []byte
	end := 0
	for _, fn := range functions {
		shape = append(append(shape, f.text[end:f.offset(fn.Body.Lbrace)]...), 0)
		end = f.offset(fn.Body.End())
	}
	return append(shape, f.text[end:]...)
}

func parseFiles(names []string, read func(string) []byte) (files []*sourceFile, ok bool) {
	ok = true
	for _, name := range names {
		if f, err := parseFile(name, read(name)); err == nil {
			files = append(files, f)
		} else {
			ok = false // The compiler will say why.
		}
	}
	return files, ok
}

func anyUse(files []*sourceFile) (measures bool, reads Lines) {
	for _, f := range files {
		measures, reads = measures || f.outside.measures, max(reads, f.outside.reads)
		for _, fn := range f.functions {
			measures, reads = measures || fn.measures, max(reads, fn.reads)
		}
	}
	return measures, reads
}

func digestFiles(names []string, read func(string) []byte) string {
	sum := sha256.New()
	for _, name := range names {
		text := read(name)
		if filepath.IsAbs(name) {
			name = filepath.Base(name) // go.mod
		}
		fmt.Fprintf(sum, "%q %d\n", name, len(text))
		sum.Write(text)
	}
	return shortSum(sum.Sum(nil))
}

var includeLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`#\s*include\s*"([^"]*)"`) })

const assemblerHeaders = "textflag.h funcdata.h go_asm.h asm_amd64.h asm_ppc64x.h"

func whyUnbounded(p *Listed, read func(string) []byte) string {
	if len(p.CgoFiles)+len(p.SwigFiles)+len(p.SwigCXXFiles) > 0 {
		return p.ImportPath + " uses cgo, whose compiler may read any file"
	}
	for _, name := range slices.Concat(p.SFiles, p.HFiles) {
		for _, match := range includeLine().FindAllSubmatch(read(name), -1) {
			if header := string(match[1]); !isAmong(header, assemblerHeaders) && !slices.Contains(p.HFiles, header) {
				return p.ImportPath + " includes " + header + " in its assembly"
			}
		}
	}
	return ""
}

package golang

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const listedFields = "ImportPath,Name,Dir,Standard,Module,Match,ForTest,Imports,DefaultGODEBUG," +
	"GoFiles,CgoFiles,SFiles,HFiles,SysoFiles,SwigFiles,SwigCXXFiles,EmbedFiles,IgnoredGoFiles,IgnoredOtherFiles," +
	"TestGoFiles,XTestGoFiles,TestEmbedFiles,XTestEmbedFiles,EmbedPatterns,TestEmbedPatterns,XTestEmbedPatterns"

// Listed is a package as go list describes it.
type Listed struct {
	ImportPath, Name, Dir string
	Standard              bool
	Module                *Module
	// Match has the call's patterns that name it.
	Match          []string
	ForTest        string
	Imports        []string
	DefaultGODEBUG string

	GoFiles, CgoFiles, SFiles, HFiles, SysoFiles, SwigFiles, SwigCXXFiles, EmbedFiles []string
	IgnoredGoFiles, IgnoredOtherFiles                                                 []string
	TestGoFiles, XTestGoFiles, TestEmbedFiles, XTestEmbedFiles                        []string
	EmbedPatterns, TestEmbedPatterns, XTestEmbedPatterns                              []string
}

// Module is the one that a listed package is in.
type Module struct {
	Path, Version, Dir, GoMod, GoVersion string
	Replace                              *Module
}

// fetched is the version of a package in the module cache, where nothing changes. It is empty for any other.
func (p *Listed) fetched() string {
	if p.Module == nil || p.Module.Dir == "" {
		return "" // A vendored module has no folder of its own.
	}
	if module := cmp.Or(p.Module.Replace, p.Module); module.Version != "" {
		return module.Path + "@" + module.Version
	}
	return ""
}

// sortKey orders the packages of one pattern. Go walks the folders for a pattern that is a path.
func (p *Listed) sortKey() string {
	if strings.HasPrefix(p.Match[0], ".") {
		return strings.ReplaceAll(p.ImportPath, "/", "\x00")
	}
	return p.ImportPath
}

func (p *Listed) isLocal() bool { return !p.Standard && p.fetched() == "" }

func (p *Listed) hasTests() bool { return len(p.TestGoFiles)+len(p.XTestGoFiles) > 0 }

// List is all the packages that a call builds.
type List struct {
	// byPath has the variants that are built for a test too.
	byPath map[string]*Listed
	// Named are those that the call names, in the order in which go would test them.
	Named []*Listed
	// Local are those whose sources can be edited.
	Local []*Listed
	// embeddedGo has the folders of Go files that are embedded, and so must stay as they are.
	embeddedGo map[string]bool
}

// ReadPackages reads the output of go list with [Test.ListArgs].
// Of the standard library, it keeps only what the call names.
func ReadPackages(output []byte) (packages []*Listed, _ error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(output))
	for {
		p := &Listed{}
		err := json.UnmarshalDecode(decoder, p)
		switch {
		case errors.Is(err, io.EOF):
			return packages, nil
		case err != nil:
			return nil, err
		case !p.Standard || len(p.Match) > 0 || strings.HasSuffix(p.ImportPath, ".test"):
			packages = append(packages, p)
		}
	}
}

// NewList is the list of a call's packages.
func NewList(packages []*Listed, t Test) (List, error) {
	list := List{byPath: map[string]*Listed{}, embeddedGo: map[string]bool{}}
	for _, p := range packages {
		list.byPath[p.ImportPath] = p
	}
	err := list.sort(t)
	return list, err
}

// sort fills in Named and Local.
func (l *List) sort(t Test) error {
	// A package that only a test imports may be listed only as it is built for that test.
	for name, p := range maps.Clone(l.byPath) {
		path, _, _ := strings.Cut(name, " ")
		if l.byPath[path] == nil && path != p.ForTest+"_test" {
			plain := *p
			plain.ImportPath, plain.ForTest = path, ""
			l.byPath[path] = &plain
		}
	}
	for _, p := range l.byPath {
		isTestMain := p.Name == "main" && strings.HasSuffix(p.ImportPath, ".test") && len(p.Match) == 0
		if p.ForTest != "" || isTestMain {
			continue
		}
		if len(p.Match) > 0 {
			l.Named = append(l.Named, p)
		}
		if p.isLocal() {
			l.Local = append(l.Local, p)
		}
		for _, name := range slices.Concat(p.EmbedFiles, p.TestEmbedFiles, p.XTestEmbedFiles) {
			if strings.HasSuffix(name, ".go") {
				l.embeddedGo[filepath.Dir(filepath.Join(p.Dir, name))] = true
			}
		}
	}
	slices.SortFunc(l.Named, func(a, b *Listed) int {
		byPattern := slices.Index(t.Packages, a.Match[0]) - slices.Index(t.Packages, b.Match[0])
		return cmp.Or(byPattern, strings.Compare(a.sortKey(), b.sortKey()))
	})
	lacksMain := func(p *Listed) bool { return p.hasTests() && l.testMain(p) == nil }
	if len(l.Named) == 0 || slices.ContainsFunc(l.Named, lacksMain) {
		return errors.New("go list did not name the tests")
	}
	return nil
}

// linkedWith lists the packages that one is built from, with its tests and itself, in order of their paths.
func (l List) linkedWith(tested *Listed) []*Listed {
	linked := map[string]*Listed{tested.ImportPath: tested}
	seen := map[string]bool{}
	var visit func(imports []string)
	visit = func(imports []string) {
		for _, name := range imports {
			p := l.byPath[name]
			if p == nil || p.Standard || seen[name] {
				continue
			}
			seen[name] = true
			path, _, _ := strings.Cut(name, " ")
			if plain := l.byPath[path]; plain != nil {
				linked[path] = plain
			}
			visit(p.Imports)
		}
	}
	visit(cmp.Or(l.testMain(tested), tested).Imports)
	byPath := func(a, b *Listed) int { return strings.Compare(a.ImportPath, b.ImportPath) }
	return slices.SortedFunc(maps.Values(linked), byPath)
}

func (l List) testMain(tested *Listed) *Listed { return l.byPath[tested.ImportPath+".test"] }

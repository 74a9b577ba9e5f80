package golang

import (
	"bytes"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Layout is all that go list reads for a call. While that is the same, its last answer still holds.
type Layout struct {
	// Folders has the names in each folder, with their types.
	Folders map[string]string
	// Files count by their [Header].
	Files []string
}

// sourceEndings are those of the files that go considers for a package.
const sourceEndings = ".go .c .cc .cpp .cxx .m .h .hh .hpp .hxx .f .F .for .f90 .s .S .sx .swig .swigcxx .syso"

// ReadLayout reads that of a list, which was made for a call in a folder. It is not known for a
// call that names packages by import path, or that may use more than one module on this disk.
func ReadLayout(list List, t Test, toolchain Toolchain, dir string) (layout Layout, known bool) {
	isImportPath := func(pattern string) bool { return !modfile.IsDirectoryPath(pattern) }
	if t.hasAny("modfile") || slices.ContainsFunc(t.Packages, isImportPath) || !toolchain.hasOneModule() {
		return layout, false
	}
	root := filepath.Dir(toolchain.GOMOD)
	layout = Layout{Folders: map[string]string{}}
	for _, name := range []string{"go.mod", "go.sum", "vendor/modules.txt"} {
		layout.Files = append(layout.Files, filepath.Join(root, name))
	}
	for _, pattern := range t.Packages {
		if start, _, isWild := strings.Cut(pattern, "..."); isWild {
			top, _ := filepath.Split(start)
			layout.addPackagesBelow(Within(dir, top), root)
		}
	}
	for _, p := range list.Local {
		layout.addPackage(p.Dir)
		layout.addEmbedded(p)
		// A go.mod on the way would take the package out of the module.
		for above := filepath.Dir(p.Dir); len(above) > len(root); above = filepath.Dir(above) {
			layout.Files = append(layout.Files, filepath.Join(above, "go.mod"))
		}
	}
	slices.Sort(layout.Files)
	layout.Files = slices.Compact(layout.Files)
	return layout, true
}

// hasOneModule is false with a workspace, or if go.mod replaces a module by a folder or hides a folder.
func (c Toolchain) hasOneModule() bool {
	text, _ := os.ReadFile(c.GOMOD) // Without it there is no module.
	module, err := modfile.Parse(c.GOMOD, text, nil)
	if err != nil || module.Module == nil || c.GOWORK != "" && c.GOWORK != "off" {
		return false
	}
	isFolder := func(r *modfile.Replace) bool { return r.New.Version == "" }
	return len(module.Ignore) == 0 && !slices.ContainsFunc(module.Replace, isFolder)
}

func (l *Layout) addFolder(folder string) []fs.DirEntry {
	entries, err := os.ReadDir(folder)
	var names strings.Builder
	fmt.Fprintln(&names, err)
	for _, entry := range entries {
		fmt.Fprintf(&names, "%q %v\n", entry.Name(), entry.Type())
	}
	l.Folders[folder] = names.String()
	return entries
}

func (l *Layout) addPackage(folder string) []fs.DirEntry {
	entries := l.addFolder(folder)
	for _, entry := range entries {
		if !entry.IsDir() && !isHidden(entry.Name()) && isAmong(filepath.Ext(entry.Name()), sourceEndings) {
			l.Files = append(l.Files, filepath.Join(folder, entry.Name()))
		}
	}
	return entries
}

func isHidden(name string) bool { return name[0] == '.' || name[0] == '_' }

// addPackagesBelow goes where the pattern "..." does.
func (l *Layout) addPackagesBelow(folder, root string) {
	if len(folder) > len(root) {
		nested := filepath.Join(folder, "go.mod")
		l.Files = append(l.Files, nested)
		if _, err := os.Stat(nested); err == nil {
			return
		}
	}
	for _, entry := range l.addPackage(folder) {
		switch name := entry.Name(); {
		case !entry.IsDir() || isHidden(name) || name == "testdata":
		case name == "vendor":
			l.addPackage(filepath.Join(folder, name))
		default:
			l.addPackagesBelow(filepath.Join(folder, name), root)
		}
	}
}

// addEmbedded adds the folders that a package's embed patterns can match in.
func (l *Layout) addEmbedded(p *Listed) {
	for _, pattern := range slices.Concat(p.EmbedPatterns, p.TestEmbedPatterns, p.XTestEmbedPatterns) {
		first, _, _ := strings.Cut(strings.TrimPrefix(pattern, "all:"), "/")
		matches, _ := fs.Glob(os.DirFS(p.Dir), first) // Go has accepted the pattern.
		for _, match := range matches {
			l.addFoldersBelow(filepath.Join(p.Dir, match))
		}
	}
}

func (l *Layout) addFoldersBelow(folder string) {
	for _, entry := range l.addFolder(folder) {
		if entry.IsDir() {
			l.addFoldersBelow(filepath.Join(folder, entry.Name()))
		}
	}
}

// Header digests what go list takes from a file. Of Go source that is its start, up to
// the last import, and its embed patterns.
func Header(name string, text []byte) string {
	if filepath.Ext(name) != ".go" {
		return digest(string(text))
	}
	files := token.NewFileSet()
	syntax, err := parser.ParseFile(files, name, text, parser.ImportsOnly|parser.SkipObjectResolution)
	if err != nil {
		return digest(string(text))
	}
	end := files.File(syntax.Pos()).Offset(syntax.End())
	parts := []string{string(text[:end])}
	if rest := text[end:]; bytes.Contains(rest, []byte("go:embed")) {
		parts = append(parts, embedLines(rest)...)
	}
	return digest(parts...)
}

// embedLines are the comments that give embed patterns. The same words in a string or in another comment give none.
func embedLines(text []byte) (lines []string) {
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(text)), text, nil, scanner.ScanComments)
	for {
		_, kind, literal := tokens.Scan()
		switch {
		case kind == token.EOF:
			return lines
		case kind == token.COMMENT && strings.HasPrefix(literal, "//go:embed"):
			lines = append(lines, literal)
		}
	}
}

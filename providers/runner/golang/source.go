package golang

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
)

// Sources finds packages and their tests on disk. It reads go.mod and go.work, since go list would cost more.
type Sources struct {
	// modules has the folder of each module, by its path.
	modules map[string]string
	tests   map[string]map[string]Place
}

// Place is where a test function is declared.
type Place struct {
	File string
	Line int
}

// NewSources is for a go command that works in an absolute folder.
func NewSources(dir string) *Sources {
	s := &Sources{modules: map[string]string{}, tests: map[string]map[string]Place{}}
	if file, text := nearest(dir, "go.work"); file != "" {
		if work, err := modfile.ParseWork(file, text, nil); err == nil {
			for _, use := range work.Use {
				s.addModule(Within(filepath.Dir(file), use.Path))
			}
		}
	}
	s.addModule(dir)
	return s
}

// Within resolves a path, which may be absolute, against a folder.
func Within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func (s *Sources) addModule(dir string) {
	if file, text := nearest(dir, "go.mod"); file != "" {
		s.modules[modfile.ModulePath(text)] = filepath.Dir(file)
	}
}

func nearest(dir, name string) (file string, text []byte) {
	for ; ; dir = filepath.Dir(dir) {
		if text, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name), text
		}
		if dir == filepath.Dir(dir) {
			return "", nil
		}
	}
}

// Folder is where a package is, or "" if it is in none of the main modules.
func (s *Sources) Folder(importPath string) string {
	for end := len(importPath); end > 0; end = strings.LastIndexByte(importPath[:end], '/') {
		if dir, known := s.modules[importPath[:end]]; known {
			return filepath.Join(dir, importPath[end:])
		}
	}
	return ""
}

var testFunction = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^func ((?:Test|Fuzz|Example)(?:[^\p{Ll}(][\pL\pN_]*)?)\((?:\w*\s*\*[\w.]*[TF])?\)`)
})

// Tests has the place of each test, example and fuzz test of a package.
func (s *Sources) Tests(importPath string) map[string]Place {
	if places, known := s.tests[importPath]; known {
		return places
	}
	places := map[string]Place{}
	s.tests[importPath] = places
	folder := s.Folder(importPath)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), "_test.go") {
			addTests(places, filepath.Join(folder, entry.Name()))
		}
	}
	return places
}

func addTests(places map[string]Place, file string) {
	text, _ := os.ReadFile(file)
	number := 0
	for line := range strings.Lines(string(text)) {
		number++
		if !strings.HasPrefix(line, "func ") {
			continue
		}
		if match := testFunction().FindStringSubmatch(line); match != nil {
			places[match[1]] = Place{file, number}
		}
	}
}

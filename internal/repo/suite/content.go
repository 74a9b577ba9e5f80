package suite

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"claude-foundation/contracts"
)

// declarations match the line that declares a test.
var declarations = sync.OnceValue(func() map[Kind]*regexp.Regexp {
	return map[Kind]*regexp.Regexp{
		Go:     regexp.MustCompile(`(?m)^func (Test|Fuzz)\w*\(\w* ?\*\w+\.[TF]\)`),
		Node:   regexp.MustCompile(`(?m)['"]node:test['"]|^\s*(await )?(test|it|describe)(\.\w+)*\(`),
		Python: regexp.MustCompile(`(?m)^\s*(async )?def test`),
		Cargo:  regexp.MustCompile(`(?m)^\s*#\[(\w+::)?test[\](]`),
	}
})

// HoldsTests reports whether a file declares a test that the plain test command would run.
func HoldsTests(files fs.FS, kind Kind, name string) bool {
	text := Text(files, name)
	if kind == Go && isConstrained(name, text) {
		return false
	}
	return declarations()[kind].MatchString(text)
}

// goPlatforms are the values of GOOS and GOARCH that a file's name may end in.
const goPlatforms = `aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1
	windows zos 386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm`

func isConstrained(name, source string) bool {
	words := strings.Split(strings.TrimSuffix(path.Base(name), "_test.go"), "_")
	if len(words) > 1 && slices.Contains(strings.Fields(goPlatforms), words[len(words)-1]) {
		return true
	}
	header, _, _ := strings.Cut("\n"+source, "\npackage ")
	return strings.Contains(header, "\n//go:build ") || strings.Contains(header, "\n// +build ")
}

// Text is a file's content, or empty if it is absent or not text.
func Text(files fs.FS, name string) string {
	raw, _ := fs.ReadFile(files, name)
	text, _ := contracts.Text(raw)
	return text
}

package golang

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAHeaderIsWhatGoListReads(t *testing.T) {
	const source = "//go:build linux\n\npackage p\n\nimport \"embed\"\n\n//go:embed a.txt\nvar files embed.FS\n\nfunc F() string { return `\n// b\n` }\n"
	for _, row := range []struct {
		name, old, edited string
		counts            bool
	}{
		{"a constraint", "linux", "never", true},
		{"the name", "package p", "package q", true},
		{"an import", `"embed"`, "\"embed\"\nimport \"os\"", true},
		{"a pattern", "a.txt", "b.txt", true},
		{"a pattern that is hidden", "//go:embed a.txt", "/*\n//go:embed a.txt\n*/", true},
		{"a broken start", "package p", "packag p", true},
		{"a body", "return", "print(); return", false},
		{"a declaration", "func F", "const C = 1\nfunc F", false},
		{"a pattern in a string", "// b", "//go:embed b", false},
	} {
		edited := strings.Replace(source, row.old, row.edited, 1)
		assert.Equal(t, row.counts, Header("p.go", []byte(source)) != Header("p.go", []byte(edited)), row.name)
	}
}

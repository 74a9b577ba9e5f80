package providers

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"claude-foundation/providers/report"
)

// failingDeclaration finds the title of a JavaScript test that is declared to fail: by Jest's
// test.failing, Vitest's test.fails or fails option, or Node's expectFailure.
var failingDeclaration = sync.OnceValue(func() *regexp.Regexp {
	const (
		start = `(?m)^[ \t]*(?:test|it)(?:\.\w+)*`
		title = `\(\s*(?:'([^'\n]*)'|"([^"\n]*)"|` + "`([^`\n]*)`)"
	)
	return regexp.MustCompile(start + `\.(?:failing|fails|expectFailure)(?:\.\w+)*` + title + `|` +
		start + title + `\s*,\s*\{[^{}]*\b(?:fails|expectFailure)\s*:\s*(?:true|['"/{])`)
})

// expectedFailures finds the tests that are expected to fail in their source, since
// CTRF, Vitest's reports and Node's JUnit write them as plain passes.
type expectedFailures struct {
	root fs.FS
	dir  string
	// titles has those of each file that was looked at.
	titles map[string][]string
}

func (e *expectedFailures) mark(c report.Case) report.Case {
	file := cmp.Or(c.Place.Path, c.Scope)
	if e.root == nil || c.Outcome != report.Passed || len(c.Path) == 0 || !isScript(file) {
		return c
	}
	titles, known := e.titles[file]
	if !known {
		for _, match := range failingDeclaration().FindAllStringSubmatch(e.source(file), -1) {
			titles = append(titles, strings.Join(match[1:], ""))
		}
		e.titles[file] = titles
	}
	if slices.Contains(titles, c.Path[len(c.Path)-1]) {
		c.Outcome, c.Message = report.Skipped, "expected to fail"
	}
	return c
}

func isScript(file string) bool {
	return slices.Contains([]string{".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx", ".cts", ".mts"}, path.Ext(file))
}

// source reads the file at the longest ending of a path, since reports give absolute paths as well as relative ones.
func (e *expectedFailures) source(file string) string {
	file = strings.ReplaceAll(file, `\`, "/")
	for file != "" {
		for _, name := range []string{path.Join(e.dir, file), file} {
			if text, err := fs.ReadFile(e.root, name); err == nil {
				return string(text)
			}
		}
		_, file, _ = strings.Cut(file, "/")
	}
	return ""
}

package golang

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Printer takes the output of go test -json, and prints what the call would have
// printed without that flag. It also notes how each package ended.
type Printer struct {
	test           Test
	stdout, stderr io.Writer
	// partial is the start of a line that has not ended yet.
	partial  []byte
	packages map[string]*Package
	// order has the packages as they started. Those before printed have been printed whole.
	order   []*Package
	printed int
}

// Package is one package of a call.
type Package struct {
	ImportPath string
	// Passed is go's own verdict.
	Passed bool
	// Finished is true if the test binary said that it had run all its tests.
	Finished bool
	// Ran is true if it started a test.
	Ran bool

	ended bool
	// text is what is still to be printed, and last is the package's last line.
	text bytes.Buffer
	last string
	// open has the tests that have started and not ended.
	open map[string]*openTest
	// named is the test that verbose output named last.
	named string
}

// openTest holds what the testing package prints only once a test has ended.
type openTest struct {
	result string
	body   strings.Builder
	// inLog is true after a line of t.Log, and unended in the middle of one.
	inLog, unended bool
}

// event is a line of go test -json; see go doc test2json.
type event struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string
	Elapsed                       float64
}

// NewPrinter prints for one call.
func NewPrinter(test Test, stdout, stderr io.Writer) *Printer {
	return &Printer{test: test, stdout: stdout, stderr: stderr, packages: map[string]*Package{}}
}

// Expect gives the order in which to print packages that may start in another.
func (p *Printer) Expect(importPaths []string) {
	for _, importPath := range importPaths {
		p.packageOf(importPath)
	}
}

func (p *Printer) packageOf(importPath string) *Package {
	if p.packages[importPath] == nil {
		p.packages[importPath] = &Package{ImportPath: importPath, open: map[string]*openTest{}}
		p.order = append(p.order, p.packages[importPath])
	}
	return p.packages[importPath]
}

// Write never fails: the tests' results count even if nobody reads their output.
func (p *Printer) Write(data []byte) (int, error) {
	if p.test.Has("json") {
		_, _ = p.stdout.Write(data)
	}
	for line := range bytes.Lines(data) {
		p.partial = append(p.partial, line...)
		if line[len(line)-1] == '\n' {
			p.line(p.partial)
			p.partial = p.partial[:0]
		}
	}
	p.printReady()
	return len(data), nil
}

// Close prints the rest, given whether go failed, and returns the packages.
func (p *Printer) Close(failed bool) []*Package {
	p.line(p.partial)
	for _, pkg := range p.order {
		pkg.ended = true
	}
	p.printReady()
	if failed && len(p.test.Packages) > 0 && len(p.order) > 0 {
		p.print(p.stdout, "FAIL\n")
	}
	return p.order
}

func (p *Printer) print(to io.Writer, text string) {
	if text != "" && !p.test.Has("json") {
		_, _ = io.WriteString(to, text)
	}
}

// printReady prints the packages in order. One's output is held until it is known whether to show it.
func (p *Printer) printReady() {
	for _, pkg := range p.order[p.printed:] {
		if pkg.ended || p.showsPasses() {
			p.print(p.stdout, pkg.text.String())
			pkg.text = bytes.Buffer{}
		}
		if !pkg.ended {
			return
		}
		p.printed++
	}
}

func (p *Printer) showsPasses() bool { return p.test.showsPasses() }

func (t Test) showsPasses() bool { return t.Has("v") || len(t.Packages) == 0 }

func (p *Printer) line(line []byte) {
	var e event
	if json.Unmarshal(line, &e, jsontext.AllowInvalidUTF8(true)) != nil || e.Action == "" {
		p.print(p.stdout, string(line))
		return
	}
	if strings.HasPrefix(e.Action, "build-") {
		p.print(p.stderr, e.Output)
		return
	}
	pkg := p.packageOf(e.Package)
	switch {
	case e.Action == "run":
		pkg.Ran = true
		pkg.open[e.Test] = &openTest{}
	case e.Action == "output":
		pkg.output(e, p.test.Has("v"))
	case e.Action != "pass" && e.Action != "fail" && e.Action != "skip":
	case e.Test == "" || strings.HasPrefix(pkg.last, "ok  \t"+e.Package+"\t"): // as when a test ends the process
		pkg.end(e.Action != "fail", p.showsPasses())
	default:
		pkg.endTest(e.Test, e.Action == "fail" || p.test.Has("v"))
	}
}

var logLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^    [^ ].*?\.\w+:\d+: `) })

func (pkg *Package) output(e event, verbose bool) {
	pkg.last = e.Output
	pkg.Finished = pkg.Finished || e.Test == "" && e.Output == "PASS\n"
	test := pkg.open[e.Test]
	if test == nil {
		pkg.text.WriteString(e.Output)
		return
	}
	test.inLog = test.unended || logLine().MatchString(e.Output) || test.inLog && strings.HasPrefix(e.Output, "        ")
	test.unended = test.inLog && !strings.HasSuffix(e.Output, "\n")
	switch {
	case strings.HasPrefix(e.Output, "=== ") && strings.HasSuffix(e.Output, " "+e.Test+"\n"):
		if verbose {
			pkg.named = e.Test
			pkg.text.WriteString(e.Output)
		}
	case strings.HasPrefix(strings.TrimLeft(e.Output, " "), "--- ") && strings.Contains(e.Output, ": "+e.Test+" ("):
		test.result = strings.TrimLeft(e.Output, " ")
	case test.result != "", test.inLog && !verbose:
		test.body.WriteString(e.Output)
	case test.inLog && pkg.named != e.Test:
		pkg.named = e.Test
		pkg.text.WriteString("=== NAME  " + e.Test + "\n" + e.Output)
	default:
		pkg.text.WriteString(e.Output)
	}
}

// endTest hands a test's result and log to its parent, indented, or prints them if it has none.
func (pkg *Package) endTest(name string, show bool) {
	test := pkg.open[name]
	delete(pkg.open, name)
	if test == nil || !show {
		return
	}
	text := test.result + test.body.String()
	for end := strings.LastIndexByte(name, '/'); end > 0; end = strings.LastIndexByte(name[:end], '/') {
		if parent := pkg.open[name[:end]]; parent != nil {
			for line := range strings.Lines(text) {
				parent.body.WriteString("    " + line)
			}
			return
		}
	}
	pkg.named = name
	pkg.text.WriteString(text)
}

func (pkg *Package) end(passed, showsPasses bool) {
	pkg.ended, pkg.Passed, pkg.open = true, passed, map[string]*openTest{}
	if passed && !showsPasses {
		pkg.text.Reset()
		pkg.text.WriteString(pkg.last)
	}
}

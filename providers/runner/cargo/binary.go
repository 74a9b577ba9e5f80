package cargo

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"claude-foundation/providers/report"
	"claude-foundation/providers/runner"
)

// Binary is one test binary, or the doctests of one package.
type Binary struct {
	Package string
	// Target is the binary's name without its hash, and empty for doctests.
	Target string
	// Dir is the package's folder.
	Dir string
	// Rerun is the start of a command that builds the tests.
	Rerun []string

	read  report.Report
	cases []report.Case
	// harness is true if the output is that of Rust's test harness.
	harness bool
}

var hashedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.+)-[0-9a-f]{16}(?:\.\w+)?$`) })

// TargetOf names the test target that a binary was built from. It is empty for what cargo run starts, and for a doctest.
func TargetOf(path string) string {
	if match := hashedName().FindStringSubmatch(filepath.Base(path)); match != nil {
		return match[1]
	}
	return ""
}

// Read follows the binary's stdout to its end.
func (b *Binary) Read(stdout io.Reader) {
	b.read.OnCase = func(c report.Case) { b.cases = append(b.cases, c) }
	if err := b.read.ReadCargo(stdout); err != nil {
		b.read.Incomplete = "the output of a test binary " + err.Error()
	}
	b.harness = b.read.Incomplete != report.NoCargoBinary
}

// LacksNames is true if the harness counted tests that it did not name, as with --quiet.
func (b *Binary) LacksNames() bool {
	return b.read.Unnamed != report.Totals{} && b.read.Incomplete == ""
}

// Name gives names to those tests, from the output of --list and of --list --ignored.
// It changes nothing unless they account for every test.
func (b *Binary) Name(listed, ignored string) {
	named := map[string]bool{}
	for _, c := range b.cases {
		named[c.Name] = true
	}
	isIgnored := map[string]bool{}
	for _, name := range namesIn(ignored) {
		isIgnored[name] = b.read.Unnamed.Skipped > 0
	}
	var added []report.Case
	var totals report.Totals
	for _, name := range namesIn(listed) {
		c := report.Case{Path: strings.Split(name, "::"), Name: name, Outcome: report.Passed}
		switch {
		case named[name]:
			continue
		case isIgnored[name]:
			c.Outcome = report.Skipped
			totals.Skipped++
		default:
			totals.Passed++
		}
		added = append(added, c)
	}
	if totals == b.read.Unnamed {
		b.cases, b.read.Unnamed = append(b.cases, added...), report.Totals{}
	}
}

func namesIn(list string) (names []string) {
	for line := range strings.Lines(list) {
		if name, is := strings.CutSuffix(strings.TrimSpace(line), ": test"); is {
			names = append(names, name)
		}
	}
	return names
}

// Events are the binary's results, once it has exited.
func (b *Binary) Events(exit int) []runner.Event {
	events := []runner.Event{{Kind: runner.Reached, File: b.Package, Source: b.Dir}}
	source, selector := b.source()
	if !b.harness {
		return append(events, b.whole(exit, source, selector))
	}
	failed := b.read.Unnamed.Failed > 0
	for _, c := range b.cases {
		event := c.Event()
		event.File, event.Source = b.scope(), source
		if c.Outcome == report.Failed {
			failed = true
			event.Rerun = runner.Command(slices.Concat(b.Rerun, selector, b.filter(c.Name))...)
		}
		events = append(events, event)
	}
	if exit != 0 && !failed {
		events = append(events, runner.Event{Kind: runner.Problem, Name: fmt.Sprintf("%s exited with %d", b.scope(), exit)})
	}
	return append(events, b.read.Events()...)
}

// whole is the result of a target with harness = false: one test, which its exit code decides.
func (b *Binary) whole(exit int, source string, selector []string) runner.Event {
	event := runner.Event{Kind: runner.Test, File: b.Package, Source: source, Path: []string{b.Target}, Outcome: runner.Passed}
	if exit != 0 {
		event.Outcome, event.Message = runner.Failed, fmt.Sprintf("exited with %d", exit)
		event.Rerun = runner.Command(slices.Concat(b.Rerun, selector)...)
	}
	if b.Target == "" { // rustdoc, which may have failed before any test
		return runner.Event{Kind: runner.Problem, Name: "the doctests of " + b.Package + " did not run", Rerun: event.Rerun}
	}
	return event
}

// Label names the binary for people.
func (b *Binary) Label() string {
	if b.Target == "" {
		return "the doctests of " + b.Package
	}
	return b.scope()
}

func (b *Binary) scope() string { return strings.TrimSuffix(b.Package+"/"+b.Target, "/") }

// source gives the file of an integration test in its usual place, and the options that select the binary.
func (b *Binary) source() (file string, selector []string) {
	selector = []string{"-p", b.Package}
	if b.Target == "" {
		return "", append(selector, "--doc")
	}
	entries, _ := os.ReadDir(filepath.Join(b.Dir, "tests"))
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".rs")
		// A library's binary has its package's name, which a file in tests may have too.
		if underscored(name) != b.Target || underscored(b.Package) == b.Target {
			continue
		}
		file = filepath.Join(b.Dir, "tests", entry.Name())
		if entry.IsDir() {
			file = filepath.Join(file, "main.rs")
		}
		if _, err := os.Stat(file); err == nil {
			return file, append(selector, "--test", name)
		}
	}
	return "", selector
}

func underscored(name string) string { return strings.ReplaceAll(name, "-", "_") }

// filter selects one test. Rustdoc splits a filter at spaces, so a doctest is selected by its item, or else its file.
func (b *Binary) filter(name string) []string {
	if b.Target != "" {
		return []string{"--", "--exact", name}
	}
	words := strings.Fields(name) // src/lib.rs - item (line 3)
	if len(words) > 4 {
		return words[2:3]
	}
	return words[:min(1, len(words))]
}

// Options spells options for the test harness, which rustdoc has to be told to pass on.
func (b *Binary) Options(options ...string) []string {
	if b.Target == "" {
		return []string{"--test-args", strings.Join(options, " ")}
	}
	return options
}

// WithOwnRuntool takes this program out of rustdoc's arguments, where Cargo has named it as the
// runner of each doctest, with its target as an argument. The project's own runner takes its place.
func WithOwnRuntool(args []string, runners map[string][]string) []string {
	at := slices.IndexFunc(args, func(option string) bool { return option == "--test-runtool" || option == "--runtool" })
	if at < 0 || at+3 >= len(args) {
		return args
	}
	words, isOurs := runners[args[at+3]]
	if !isOurs {
		return args
	}
	var own []string
	option := args[at]
	for _, word := range words {
		own = append(own, option, word)
		option = args[at+2]
	}
	return slices.Concat(args[:at], own, args[at+4:])
}

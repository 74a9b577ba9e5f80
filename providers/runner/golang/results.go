package golang

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"claude-foundation/providers/report"
	"claude-foundation/providers/runner"
)

// Results turns one call of go test into events.
type Results struct {
	Test    Test
	Sources *Sources
	Emit    func(runner.Event)
	// Call is the call's digest, for the names of its units.
	Call string

	failed bool
}

// Read follows the output of go test -json to its end.
func (r *Results) Read(stream io.Reader) {
	read := report.Report{OnCase: r.add}
	if err := read.ReadGoTest(stream); err != nil {
		read.Incomplete = "the output of go test " + err.Error()
	}
	for _, event := range read.Events() {
		// A package that fails outside any test names the problem. One that does not build has not run.
		if event.Kind == runner.Problem && !strings.Contains(event.Name, " ") {
			event.Unit = UnitName(r.Call, event.Name)
		}
		r.failed = r.failed || event.Kind == runner.Problem
		r.Emit(event)
	}
}

func (r *Results) add(c report.Case) {
	event := c.Event()
	event.Unit = UnitName(r.Call, c.Scope)
	place := r.Sources.Tests(c.Scope)[c.Path[0]]
	event.Source, event.Line = place.File, place.Line
	if c.Outcome < report.Skipped {
		r.failed = true
		event.Rerun = r.Test.Rerun(c.Scope, c.Path)
	}
	r.Emit(event)
}

// End adds what only the packages' ends and go's exit code show. Stderr is the start of what go printed there.
func (r *Results) End(packages []*Package, exit int, stderr string) {
	for _, pkg := range packages {
		r.endPackage(pkg)
	}
	switch {
	case exit != 0 && !r.failed:
		r.Emit(runner.Event{Kind: runner.Problem, Name: fmt.Sprintf("go test exited with %d", exit), Message: stderr})
	case exit != 0 && r.Test.Has("failfast"):
		r.Emit(runner.Event{Kind: runner.Incomplete, Why: "go test stopped at its first failure", Next: "take -failfast off go test"})
	}
	r.Emit(runner.Event{Kind: runner.End})
}

func (r *Results) endPackage(pkg *Package) {
	endedEarly := pkg.Passed && !pkg.Finished && strings.HasPrefix(pkg.last, "ok ")
	if endedEarly && !pkg.Ran {
		r.skipAll(pkg.ImportPath)
		return
	}
	unit := UnitName(r.Call, pkg.ImportPath)
	if endedEarly {
		why := "the test binary of " + pkg.ImportPath + " exited before its last test"
		r.Emit(runner.Event{Kind: runner.Incomplete, Unit: unit, Why: why})
	}
	if !pkg.Ran && !pkg.Finished {
		unit = "" // It has no tests, or was not built.
	}
	folder := r.Sources.Folder(pkg.ImportPath)
	r.Emit(runner.Event{Kind: runner.Reached, Unit: unit, File: pkg.ImportPath, Source: folder})
}

// skipAll is for a package whose TestMain ran nothing, as many do where a service
// is absent. Its tests count as skipped, and the package as not reached.
func (r *Results) skipAll(importPath string) {
	names := slices.Sorted(maps.Keys(r.Sources.Tests(importPath)))
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "Example") })
	for _, name := range names {
		r.Emit(runner.Event{
			Kind: runner.Test, File: importPath, Path: []string{name}, Outcome: runner.Skipped,
			Unit: UnitName(r.Call, importPath), Message: "the TestMain of " + importPath + " ran no test",
		})
	}
}

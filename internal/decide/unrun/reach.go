package unrun

import (
	"path"
	"slices"
	"strings"

	"claude-foundation/internal/repo/footprint"
	"claude-foundation/internal/repo/suite"
	"claude-foundation/internal/sorted"
	"claude-foundation/providers"
)

// Run is what one run is known to have reached.
type Run struct {
	// Dir is the folder that its command ran in.
	Dir     string
	Reached providers.Reach
	// Footprint is asked for only where the runners leave a doubt.
	Footprint func() footprint.Footprint
}

// kinds gives the ecosystem of each runner that is met.
var kinds = map[string]suite.Kind{
	"go": suite.Go, "pytest": suite.Python, "cargo": suite.Cargo,
	"node": suite.Node, "jest": suite.Node, "vitest": suite.Node, "mocha": suite.Node,
}

type folder struct {
	kind suite.Kind
	dir  string
}

// reach says which suites the runs reached.
type reach struct {
	Facts
	// named is true for each suite in which a runner or a report named a test, and false for the others.
	named map[folder]bool
}

func newReach(f Facts, suites []*suite.Suite) reach {
	r := reach{f, make(map[folder]bool, len(suites))}
	for _, s := range suites {
		r.named[folder{s.Kind, s.Dir}] = false
	}
	for _, run := range f.Runs {
		for runner, dirs := range run.Reached {
			for _, kind := range suite.Kinds {
				if kinds[runner] == kind || runner == providers.ByReport {
					r.mark(kind, dirs)
				}
			}
		}
	}
	return r
}

// mark finds the suite that holds each folder. A Go package holds no folder but its own.
func (r reach) mark(kind suite.Kind, dirs []string) {
	for _, dir := range dirs {
		_, isSuite := r.named[folder{kind, dir}]
		for !isSuite && kind != suite.Go && dir != path.Dir(dir) {
			dir = path.Dir(dir)
			_, isSuite = r.named[folder{kind, dir}]
		}
		if isSuite {
			r.named[folder{kind, dir}] = true
		}
	}
}

// covers reports whether a run reached the suite, or may have.
func (r reach) covers(s *suite.Suite) bool {
	return r.named[folder{s.Kind, s.Dir}] ||
		slices.ContainsFunc(r.Runs, func(run Run) bool { return r.mayHaveRun(run, s) })
}

// mayHaveRun is for a suite in which the run named no test. A runner that is not met could still have run it.
func (r reach) mayHaveRun(run Run, s *suite.Suite) bool {
	metAny, metItsKind := false, false
	for runner := range run.Reached {
		metAny = metAny || runner != providers.ByReport
		metItsKind = metItsKind || kinds[runner] == s.Kind
	}
	wouldBeMet := r.wouldBeMet(s)
	if metItsKind && (wouldBeMet || s.Kind == suite.Python) {
		return false
	}
	if read := run.Footprint(); read.Whole == "" {
		return slices.ContainsFunc(s.Files, func(name string) bool { return sorted.Has(read.Files, name) })
	}
	if metAny && wouldBeMet {
		return false
	}
	return suite.Within(s.Dir, run.Dir) || suite.Within(run.Dir, s.Dir)
}

// wouldBeMet reports whether the suite's own runner is one that is met.
func (r reach) wouldBeMet(s *suite.Suite) bool {
	switch s.Kind {
	case suite.Go, suite.Cargo:
		return true
	case suite.Node:
		manifest, _ := suite.ReadPackage(r.Subject, s.Dir)
		words := strings.Fields(manifest.Scripts["test"])
		isRunner := func(word string) bool { return slices.Contains([]string{"jest", "vitest", "mocha", "--test"}, word) }
		return slices.ContainsFunc(words, isRunner)
	}
	return false
}

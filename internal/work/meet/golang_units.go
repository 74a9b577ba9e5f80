package meet

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/go-json-experiment/json"

	"claude-foundation/internal/files/cachefile"
	"claude-foundation/providers/runner"
	"claude-foundation/providers/runner/golang"
)

// goPlan is one call of go test, split into its packages.
type goPlan struct {
	call runner.Call
	test golang.Test
	// digest identifies the call. Cache is its own folder for all runs, and scratch for this one.
	digest, cache, scratch string

	list     golang.List
	outlines map[*golang.Listed]outlined
	// units are in the order to run them in.
	units []*goUnit
	// unchecked are the packages with no tests that go has to compile and vet. It has done so for checked.
	unchecked, checked []golang.Untested
	// lines is nil unless the watch has Go files, and the call can watch them.
	watch    runner.Watch
	lines    *goLines
	canWatch bool
}

// goUnit is a package with tests, and what is to become of it.
type goUnit struct {
	*golang.Unit
	name string
	// reuse is nil if it has to run. Why then says what changed, if a pass was on offer.
	reuse *golang.Reuse
	why   string
	// passedLast is false for a unit that is new, or failed when it last ran.
	passedLast bool
	// record is the file in which it records the functions entered, if it does.
	record string
	// lines is what it did with the changed declarations, once it has run.
	lines map[string]runner.Marks
}

// isBuilt is false for a unit that go need not even compile.
func (u *goUnit) isBuilt() bool { return u.reuse == nil || u.reuse.Unchecked }

var errWhole = errors.New("the call has to run whole")

// splitGo gives the calls that are left of the user's.
// On any error that one runs as it is, and go itself says what is wrong.
func splitGo(
	call runner.Call, test golang.Test, digest, folder string, offer runner.Offer,
) (*goPlan, []golang.Test, error) {
	plan, err := planGo(call, test, digest, folder, offer)
	if err != nil {
		return nil, nil, err
	}
	calls, err := plan.calls()
	return plan, calls, err
}

// planGo decides which packages of a call have to run.
func planGo(call runner.Call, test golang.Test, digest, folder string, offer runner.Offer) (*goPlan, error) {
	p := &goPlan{call: call, test: test, digest: digest, cache: filepath.Join(offer.Cache, "go", digest)}
	p.watch = runner.ReadWatch(folder)
	toolchain, err := p.askToolchain()
	if err != nil {
		return nil, err
	}
	// The flags of go env -w are not in the environment.
	withAllFlags := golang.ParseTest(slices.Concat(test.Before, test.After), toolchain.GOFLAGS)
	if !withAllFlags.CanSplit() || !toolchain.RunsHere() {
		return nil, errWhole
	}
	p.canWatch = withAllFlags.CanWatch(toolchain)
	if p.list, err = p.listPackages(withAllFlags, toolchain); err != nil {
		return nil, err
	}
	if p.outlines, err = outlineAll(p.list, p.cache, withAllFlags.CanRecord(toolchain)); err != nil {
		return nil, err
	}
	outlines := map[*golang.Listed]golang.Outline{}
	for listed, kept := range p.outlines {
		outlines[listed] = kept.Outline
	}
	turn := map[string]int{}
	for i, known := range offer.Units {
		turn[known.Name] = i + 1
	}
	for _, unit := range p.list.Units(withAllFlags, toolchain, outlines) {
		u := &goUnit{Unit: unit, name: golang.UnitName(digest, unit.ImportPath)}
		if turn[u.name] > 0 {
			known := offer.Units[turn[u.name]-1]
			u.reuse, u.why = unit.Reuse(known.Passes)
			u.passedLast = !known.Failed
		}
		p.units = append(p.units, u)
	}
	slices.SortStableFunc(p.units, func(a, b *goUnit) int { return cmp.Compare(turn[a.name], turn[b.name]) })
	if !withAllFlags.IsSerial() {
		p.units = withSlowestEarly(p.units, runtime.GOMAXPROCS(0)/2)
	}
	for _, untested := range p.list.Untested(withAllFlags, toolchain, outlines) {
		last := string(cachefile.Read(p.checkedPath(untested)))
		if len(offer.Units) > 0 && last != "" && last == untested.Checked {
			p.checked = append(p.checked, untested)
		} else {
			p.unchecked = append(p.unchecked, untested)
		}
	}
	p.scratch, err = os.MkdirTemp(folder, "go-")
	return p, err
}

// withSlowestEarly takes units in the offer's order, and moves the slowest few that have to run ahead of the quickest.
// Started last, a slow one would run on alone while the other processors idle.
func withSlowestEarly(units []*goUnit, count int) []*goUnit {
	var first, due, reused []*goUnit
	for _, u := range units {
		switch {
		case u.reuse != nil:
			reused = append(reused, u)
		case u.passedLast:
			due = append(due, u)
		default:
			first = append(first, u)
		}
	}
	quick := max(0, len(due)-count)
	return slices.Concat(first, due[quick:], due[:quick], reused)
}

// checkedPath is the file that says with what a package that has no tests last compiled and passed vet.
func (p *goPlan) checkedPath(untested golang.Untested) string {
	return filepath.Join(packageFolder(p.cache, untested.Listed), "checked")
}

// calls are what is left to do of the user's call: one for the packages that record the functions
// entered, and one for those that must be built from the sources as they are.
func (p *goPlan) calls() (calls []golang.Test, err error) {
	execFlag, err := p.writeBinaries()
	if err != nil {
		return nil, err
	}
	overlay, err := p.writeOverlay()
	if err != nil {
		return nil, err
	}
	var recording, exact []string
	for _, u := range p.units {
		switch {
		case !u.isBuilt():
		case overlay == "" || u.MustBeExact():
			exact = append(exact, u.ImportPath)
		default:
			recording = append(recording, u.ImportPath)
		}
	}
	var untested []string
	for _, u := range p.unchecked {
		untested = append(untested, u.ImportPath)
	}
	if overlay == "" || len(recording) == 0 && len(exact) > 0 {
		exact = append(exact, untested...)
	} else {
		recording = append(recording, untested...)
	}
	if len(recording) > 0 {
		calls = append(calls, p.test.Only(recording, execFlag, "-overlay="+overlay))
	}
	if len(exact) > 0 {
		calls = append(calls, p.test.Only(exact, execFlag))
	}
	return calls, nil
}

// writeOverlay gives the path of the file for go's -overlay flag, or "" if nothing records.
func (p *goPlan) writeOverlay() (string, error) {
	replaced := map[string]string{}
	for listed, kept := range p.outlines {
		for name := range kept.Recording {
			replaced[filepath.Join(listed.Dir, name)] = filepath.Join(kept.folder, name)
		}
	}
	if err := p.watchLines(replaced); err != nil || len(replaced) == 0 {
		return "", err
	}
	for i, u := range p.units {
		if !u.isBuilt() || !u.Records() {
			continue
		}
		if u.reuse != nil && u.CanCheckWithoutTests() {
			// Go then compiles and vets the package, and links nothing.
			for _, name := range slices.Concat(u.TestGoFiles, u.XTestGoFiles) {
				replaced[filepath.Join(u.Dir, name)] = ""
			}
			continue
		}
		path, content := u.Mapper()
		replaced[path] = filepath.Join(p.scratch, fmt.Sprintf("%d_test.go", i))
		if err := os.WriteFile(replaced[path], content, 0o600); err != nil {
			return "", err
		}
	}
	path := filepath.Join(p.scratch, "overlay.json")
	return path, writeJSON(path, struct{ Replace map[string]string }{replaced})
}

func writeJSON(path string, value any) error {
	encoded, err := json.Marshal(value)
	return cmp.Or(err, os.WriteFile(path, encoded, 0o600))
}

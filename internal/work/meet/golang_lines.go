package meet

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"claude-foundation/providers/runner"
	"claude-foundation/providers/runner/golang"
)

// goLines is how one call of go test finds out which of the watched lines its tests run.
type goLines struct {
	*golang.Watched
	// records has the file in which each unit records them.
	records map[*golang.Unit]string
}

var notWatched = runner.Event{Kind: runner.Lines, Why: "go test cannot record them"}

func watchesGo(watch runner.Watch) bool {
	isGo := func(file string) bool { return filepath.Ext(file) == ".go" }
	return slices.ContainsFunc(slices.Collect(maps.Keys(watch.Files)), isGo)
}

// watchLines adds to an overlay what makes the units that are to run record the watched lines.
func (p *goPlan) watchLines(replaced map[string]string) error {
	if !watchesGo(p.watch) || !p.canWatch {
		return nil
	}
	// What cannot be read is not marked, and go says why.
	readOwn := func(path string) []byte { text, _ := os.ReadFile(path); return text }
	read := func(path string) []byte { return readOwn(cmp.Or(replaced[path], path)) }
	resolve := func(folder string) string { resolved, _ := filepath.EvalSymlinks(folder); return resolved }
	p.lines = &goLines{p.list.Watch(p.watch, resolve, read, readOwn), map[*golang.Unit]string{}}
	for _, u := range p.units {
		if u.reuse != nil || !p.lines.Concerns(u.Unit) || !u.CanRecordLines() {
			continue
		}
		// The path is compiled in, so it is the same on every run, or go's build cache would miss.
		name := fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, p.digest, p.test.Packages, u.Dir)))
		record := filepath.Join(p.call.Home, "lines", name)
		if err := ensureFile(record, make([]byte, p.lines.RecordSize(u.Unit))); err != nil {
			return err
		}
		p.lines.records[u.Unit] = record
		path, content := p.lines.Mapper(u.Unit, record)
		p.lines.Overlay[path] = content
	}
	for path, content := range p.lines.Overlay {
		replaced[path] = filepath.Join(p.scratch, fmt.Sprintf("%.8x-%s", sha256.Sum256([]byte(path)), filepath.Base(path)))
		if err := os.WriteFile(replaced[path], content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// take gives the lines of a unit that has run, for its note, and removes its record.
func (l *goLines) take(u *golang.Unit) map[string]runner.Marks {
	if l == nil {
		return nil
	}
	record, _ := os.ReadFile(l.records[u]) // With none, its lines are unknown.
	_ = os.Remove(l.records[u])
	return l.Lines(u, record)
}

// lineEvents is called once the units have run, and each has its lines.
func (p *goPlan) lineEvents() []runner.Event {
	if !watchesGo(p.watch) {
		return nil
	}
	if p.lines == nil {
		return []runner.Event{notWatched}
	}
	notes := map[*golang.Unit]golang.Note{}
	for _, u := range p.units {
		notes[u.Unit] = golang.Note{Lines: u.lines}
		if u.reuse != nil {
			notes[u.Unit] = u.reuse.Note
		}
	}
	return p.lines.Events(notes)
}

// watchWhole is for a call that is not split into units. It gives the call to make, and what to tell after it.
func watchWhole(call runner.Call, test golang.Test, digest, folder string) (golang.Test, func() []runner.Event) {
	p := &goPlan{call: call, test: test, digest: digest, watch: runner.ReadWatch(folder)}
	if !watchesGo(p.watch) {
		return test, func() []runner.Event { return nil }
	}
	overlay, err := p.planWhole(folder)
	if err != nil {
		return test, func() []runner.Event { return []runner.Event{notWatched} }
	}
	return test.Only(test.Packages, "-overlay="+overlay), func() []runner.Event {
		for _, u := range p.units {
			u.lines = p.lines.take(u.Unit)
		}
		if slices.ContainsFunc(p.units, startsPrograms) {
			return append(p.lineEvents(), notWatched)
		}
		return p.lineEvents()
	}
}

// planWhole writes the overlay of such a call.
func (p *goPlan) planWhole(folder string) (overlay string, err error) {
	if p.scratch, err = os.MkdirTemp(folder, "go-"); err != nil {
		return "", err
	}
	p.cache = p.scratch
	toolchain, err := p.askToolchain()
	withAllFlags := golang.ParseTest(slices.Concat(p.test.Before, p.test.After), toolchain.GOFLAGS)
	p.canWatch = withAllFlags.CanWatch(toolchain)
	if err != nil || !p.canWatch {
		return "", errWhole
	}
	if p.list, err = p.listPackages(withAllFlags, toolchain); err != nil {
		return "", err
	}
	kept, err := outlineAll(p.list, p.cache, false)
	if err != nil {
		return "", err
	}
	outlines := map[*golang.Listed]golang.Outline{}
	for listed := range kept {
		outlines[listed] = kept[listed].Outline
	}
	for _, unit := range p.list.Units(withAllFlags, toolchain, outlines) {
		p.units = append(p.units, &goUnit{Unit: unit})
	}
	replaced := map[string]string{}
	if err := p.watchLines(replaced); err != nil {
		return "", err
	}
	// One overlay serves all the packages, so it must do no harm to any.
	if slices.ContainsFunc(p.units, func(u *goUnit) bool { return p.lines.Concerns(u.Unit) && u.MustBeExact() }) {
		return "", errWhole
	}
	overlay = filepath.Join(p.scratch, "overlay.json")
	return overlay, writeJSON(overlay, struct{ Replace map[string]string }{replaced})
}

// startsPrograms reports whether a unit's tests may build and run the module. With units, the observer tells.
func startsPrograms(u *goUnit) bool {
	return slices.ContainsFunc(slices.Concat(u.TestGoFiles, u.XTestGoFiles), func(name string) bool {
		text, _ := os.ReadFile(filepath.Join(u.Dir, name)) // Go has just compiled it.
		return bytes.Contains(text, []byte(`"os/exec"`))
	})
}

package run

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/repo/footprint"
	"claude-foundation/internal/sorted"
	"claude-foundation/internal/work/lines"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
	"claude-foundation/providers/report"
	met "claude-foundation/providers/runner"
)

// watchLines asks the runners of a command that runs tests about the changed lines.
func (r *runner) watchLines(c *command, job *plan.Job, folder string) (err error) {
	if !plan.RunsTests(job.Provider) {
		return nil
	}
	if c.watched, err = lines.Changed(r.Plan); err != nil || len(c.watched) == 0 {
		return err
	}
	watch := met.Watch{Root: newRootPaths(c.dir.path).real, Files: map[string]met.Marks{}}
	for _, file := range c.watched {
		watch.Files[filepath.Join(watch.Root, file.Path)] = file.Marks
	}
	return os.WriteFile(filepath.Join(folder, met.WatchFile), receipt.Encode(watch), 0o600)
}

// reportedLines is what the runners said of the watched lines, for one unit or outside all units.
type reportedLines struct {
	files map[string][]met.Marks
	// complete is true if no other watched file was loaded, and doubted if code ran unmeasured.
	complete, doubted bool
}

// readLines collects those events by unit.
func (c *command) readLines(files []providers.File) {
	c.lines = map[string]*reportedLines{}
	if len(c.watched) == 0 {
		return
	}
	paths := newRootPaths(c.dir.path)
	for _, file := range files {
		// A file that cannot be read to its end is reported when its tests are read.
		_ = eachEvent(file, `"`+string(met.Lines)+`"`, func(event met.Event, _ []byte) {
			if event.Kind != met.Lines {
				return
			}
			if c.lines[event.Unit] == nil {
				c.lines[event.Unit] = &reportedLines{files: map[string][]met.Marks{}}
			}
			said := c.lines[event.Unit]
			said.complete = said.complete || event.File == ""
			said.doubted = said.doubted || event.Why != ""
			for _, path := range paths.relative([]string{event.File}) {
				said.files[path] = append(said.files[path], event.Marks)
			}
		})
	}
}

// marksOf is what was said of one file. Without a word on it, the file matters only if it was used.
func (said *reportedLines) marksOf(file lines.File, isUsed bool) (marks met.Marks, matters bool) {
	said = cmp.Or(said, &reportedLines{})
	marks = file.Marks
	if all := said.files[file.Path]; len(all) > 0 {
		marks = marks.Merge(all)
	} else if !isUsed {
		return "", false
	} else if !said.complete {
		marks = marks.InDoubt()
	}
	if said.doubted {
		marks = marks.InDoubt()
	}
	return marks, true
}

// noteLines stores, for each watched file, what the fresh and the reused units did with its lines.
func (a *attempt) noteLines() {
	if len(a.commands) == 0 {
		return
	}
	c := a.commands[len(a.commands)-1]
	if len(c.watched) == 0 {
		return
	}
	covered := c.readCoverage(a.job.Provider)
	inherited := footprint.Union(a.inherited()...).Files
	a.seen.Lines = map[string]receipt.Lines{}
	for _, file := range c.watched {
		marks := c.marksOf(file, sorted.Has(inherited, file.Path))
		// A report is taken where the runners themselves could not tell.
		if reported, has := covered[file.Path]; has {
			measured := cmp.Or(marks, file.Marks.InDoubt())
			marks = file.Marks.Map(func(line int) met.Mark {
				if measured.At(line) == met.Unknown {
					return reported.At(line)
				}
				return measured.At(line)
			})
		}
		if marks != "" {
			a.seen.Lines[file.Path] = receipt.Lines{Content: file.Content, Marks: marks}
		}
	}
}

// marksOf merges what all the units did with a file, and leaves each fresh one's part with it.
// A file is built if setup or a dependency read it. The marks are empty if no test had to do with it.
func (c *command) marksOf(file lines.File, isBuilt bool) met.Marks {
	// What is read outside the units may reach any of them, as a copy or through a fork.
	isRead, isShared := true, true
	if c.trace != nil {
		outside := cmp.Or(c.trace.Outside, c.trace)
		isRead = isBuilt || sorted.Has(outside.Read, file.Path)
		isShared = isRead || sorted.Has(outside.Asked, file.Path)
	}
	isMeasured := slices.ContainsFunc(c.seen.Runners, func(r report.Runner) bool { return file.IsMeasuredBy(r.Name) })
	// Go's wrapper answers for all its units at once, outside them.
	isGo := file.IsMeasuredBy("go")
	reachesUnits := isMeasured && !isGo
	var all []met.Marks
	if said := c.lines[""]; said != nil {
		if marks, matters := said.marksOf(file, isMeasured && (isShared || isGo)); matters {
			all = append(all, marks)
		}
	}
	for _, unit := range c.units {
		if pass, isReused := c.offer.pass(unit.end); isReused {
			uses := func(i int) bool { return sorted.Has(c.offer.footprints[pass.Footprints[i]].Paths.Files, file.Path) }
			if uses(0) || uses(1) && (reachesUnits || pass.Lines[file.Path] != "") {
				all = append(all, pass.Lines[file.Path])
			}
			continue
		}
		isUsed := isShared && reachesUnits || c.unitUses(unit, file.Path)
		marks, matters := c.lines[unit.name].marksOf(file, isUsed)
		if isRead && isMeasured && (!matters || marks.Has(met.NotLoaded)) && c.usesBuilt(unit, file) {
			marks, matters = file.Marks.InDoubt(), true
		}
		if matters {
			unit.lines[file.Path] = marks
			all = append(all, marks)
		}
	}
	if len(all) == 0 && !isMeasured {
		return ""
	}
	if len(all) == 0 {
		all = append(all, file.Marks)
	}
	marks := file.Marks.Merge(all)
	// No test loaded the file, but one may have loaded what was built from it.
	if marks.Has(met.NotLoaded) && isRead && !isGo {
		return marks.InDoubt()
	}
	return marks
}

func (c *command) unitUses(unit *reportedUnit, file string) bool {
	if c.trace == nil || c.trace.Units[unit.name] == nil {
		return false
	}
	own := c.trace.Units[unit.name]
	isFile := func(read string) bool { return strings.HasSuffix(read, "/"+file) }
	return sorted.Has(own.Read, file) || sorted.Has(own.Asked, file) || slices.ContainsFunc(unit.end.Reads, isFile)
}

// usesBuilt reports whether a unit used something that may have been built from a
// file, and that tells nothing of its lines: a Go program, or a script with no source map.
func (c *command) usesBuilt(unit *reportedUnit, from lines.File) bool {
	if c.trace == nil || c.trace.Units[unit.name] == nil {
		return false
	}
	read := slices.Concat(c.trace.Units[unit.name].Read, newRootPaths(c.dir.path).relative(unit.end.Reads))
	return slices.ContainsFunc(read, func(file string) bool {
		isScript := slices.Contains([]string{".js", ".cjs", ".mjs"}, filepath.Ext(file))
		fits := from.IsMeasuredBy("go") && filepath.Ext(file) == "" || from.IsMeasuredBy("node") && isScript
		if !fits || strings.Contains(file, "node_modules/") {
			return false
		}
		_, isSource, _ := c.dir.tree.Lookup(file)
		return !isSource && isRegular(filepath.Join(c.dir.path, file))
	})
}

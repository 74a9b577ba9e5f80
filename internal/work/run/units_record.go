package run

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/host/observe"
	"claude-foundation/internal/repo/footprint"
	"claude-foundation/internal/work/setup"
	"claude-foundation/providers/report"
)

// A run's reasons are bounded, and so are the units that each names.
const (
	reasonsListed = 5
	unitsListed   = 3
)

const failedLast = "it failed last time"

// reusedFootprints are those of the units that a command took over.
func (c *command) reusedFootprints() (all []footprint.Footprint) {
	added := map[receipt.Digest]bool{}
	for _, unit := range c.units {
		pass, _ := c.offer.pass(unit.end)
		for _, id := range pass.Footprints {
			if !added[id] {
				added[id] = true
				all = append(all, c.offer.footprints[id].Paths)
			}
		}
	}
	return all
}

// lastExitCode is the highest that is not a signal's.
const lastExitCode = 128

// failedUnexplained is true if any unit that ran may be why the command failed, as one that makes it crash at its exit.
func (c *command) failedUnexplained() bool {
	hasFailed := func(unit *reportedUnit) bool { return unit.failed }
	isExplained := slices.ContainsFunc(c.units, hasFailed) ||
		slices.ContainsFunc(c.seen.Report.Problems, report.Problem.IsUnbuilt)
	return c.seen.Exit > lastExitCode || c.seen.Exit != 0 && !isExplained
}

// failedUnits names the units that failed, or may have, in any of the attempt's commands.
func (a *attempt) failedUnits() (names []string) {
	for _, c := range a.commands {
		if c.seen.Aborted != "" && c.offer != nil {
			return []string{receipt.AnyUnit}
		}
		isUnexplained := c.failedUnexplained()
		for _, unit := range c.units {
			if unit.failed || isUnexplained && !unit.isReused() {
				names = append(names, unit.name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// unitRecorder makes the stored form of one command's units.
type unitRecorder struct {
	*attempt
	command *command
	paths   rootPaths
	ranAt   time.Time
	// whyNone says why no unit can be reused. If it is empty, common is what binds them all.
	whyNone string
	common  footprint.Footprint
	written []string
	built   map[string]string
	// isUnexplained is as [command.failedUnexplained] says.
	isUnexplained bool

	units receipt.Units
	// commonID is set once common is among the units' footprints.
	commonID receipt.Digest
}

// recordUnits adds the units of the attempt's last command to its run, and gives the file of that part, if it has one.
func (a *attempt) recordUnits(run *receipt.Run) (file []byte, err error) {
	run.FailedUnits = a.failedUnits()
	if len(a.commands) == 0 {
		return nil, nil
	}
	c := a.commands[len(a.commands)-1]
	r := unitRecorder{attempt: a, command: c, paths: newRootPaths(c.dir.path), ranAt: run.StartedAt}
	r.isUnexplained = c.failedUnexplained()
	r.units.Footprints = map[receipt.Digest]receipt.Held{}
	if err := r.findCommon(); err != nil {
		return nil, err
	}
	var counts receipt.UnitCounts
	for _, reported := range c.units {
		unit, err := r.record(reported)
		if err != nil {
			return nil, err
		}
		r.units.List = append(r.units.List, unit)
		if !reported.isReused() {
			countRan(&counts, unit.Label, c.offer.whyRan(reported))
			continue
		}
		counts.Reused++
		if unit.RanAt.Before(cmp.Or(run.OldestUnit, run.StartedAt)) {
			run.OldestUnit = unit.RanAt
		}
	}
	if c.offer == nil || !slices.ContainsFunc(c.units, func(unit *reportedUnit) bool { return unit.ends > 0 }) {
		return nil, nil
	}
	c.offer.dropOutputs(r.units.List)
	run.UnitCounts = &counts
	run.Units, file = receipt.NewPart(receipt.Encode(r.units))
	return file, nil
}

// findCommon works out what binds every unit: all that the command did outside them, its setup and its dependencies.
func (r *unitRecorder) findCommon() (err error) {
	c := r.command
	switch {
	case c.offer == nil || len(r.seen.Steps) != 1:
		r.whyNone = "its provider runs whole"
	case len(r.seen.Edited)+len(r.seen.Rewritten) > 0:
		r.whyNone = "files changed while it last ran"
	case len(r.seen.Undeclared) > 0:
		r.whyNone = "it read another provider's local input"
	default:
		r.whyNone = c.whyNoUnits()
	}
	if r.whyNone != "" || c.trace.Outside == nil {
		return nil
	}
	outside, err := r.footprintOf(*c.trace.Outside)
	if err != nil {
		return err
	}
	outside.Whole = cmp.Or(outside.Whole, r.readOthersOutput(c))
	if r.common, err = footprint.Union(append(r.inherited(), outside)...).In(r.Plan.Tree); err != nil {
		return err
	}
	r.whyNone = r.common.Whole
	r.written, err = r.unitWrites(c)
	return err
}

// footprintOf is that of a part of the command, with what made the kept files that it read.
func (r *unitRecorder) footprintOf(trace observe.Trace) (footprint.Footprint, error) {
	paths, err := footprint.Of(trace, r.Plan.Tree)
	if err != nil {
		return paths, err
	}
	trace.Written = nil // The whole command's writes have been noted.
	return setup.NoteRun(r.dir.checkout, paths, &trace).In(r.Plan.Tree)
}

func (r *unitRecorder) record(reported *reportedUnit) (receipt.Unit, error) {
	o, end := r.command.offer, reported.end
	note := []byte(r.paths.remove(string(end.Note)))
	if pass, offered := o.pass(end); offered && !reported.failed {
		for _, id := range pass.Footprints {
			r.units.Footprints[id] = o.footprints[id]
		}
		if len(note) > 0 && len(r.seen.Edited) == 0 {
			pass.Note = note
		}
		return pass, nil
	}
	unit := receipt.Unit{Name: reported.name, Label: reported.label(), RanAt: r.ranAt, Ms: end.Ms}
	footprints, whyUnfit, err := r.footprintsOf(reported)
	unit.Footprints, unit.MustRun = footprints, whyUnfit
	switch {
	case reported.failed:
		unit.MustRun, unit.Failure = failedLast, reported.failure
	case whyUnfit == "":
		unit.SetEvents(strings.ToValidUTF8(r.paths.remove(string(reported.events)), "\uFFFD"))
		unit.Note, unit.Output = note, o.keepOutput(end.Output)
		unit.Lines, unit.Built = reported.lines, reported.built
		trace := r.command.trace.Units[unit.Name]
		unit.RanItself, unit.Left, unit.Clears = trace.RanItself, trace.Left, o.failuresOf(unit.Name)
	}
	return unit, err
}

// footprintsOf keeps all that a unit which ran depended on, or says why that is not known.
func (r *unitRecorder) footprintsOf(reported *reportedUnit) (ids []receipt.Digest, whyUnfit string, err error) {
	if whyUnfit = r.whyUnfit(reported); whyUnfit != "" {
		return nil, whyUnfit, nil
	}
	trace := *r.command.trace.Units[reported.name]
	trace.Read = slices.Concat(trace.Read, r.paths.relative(reported.end.Reads))
	if reported.end.ChecksBuilt {
		reported.built = r.takeBuilt(&trace)
	}
	own, err := r.footprintOf(trace)
	if file := firstUsed(own, r.written); file != "" {
		whyUnfit = "it uses " + file + ", which another test writes"
	}
	if whyUnfit = cmp.Or(own.Whole, whyUnfit); whyUnfit != "" || err != nil {
		return nil, whyUnfit, err
	}
	if r.commonID == "" {
		if r.commonID, err = r.keep(r.common); err != nil {
			return nil, "", err
		}
	}
	ownID, err := r.keep(own)
	return []receipt.Digest{ownID, r.commonID}, "", err
}

// whyUnfit says why a unit that ran cannot be reused, whatever its footprint, or is empty.
func (r *unitRecorder) whyUnfit(unit *reportedUnit) string {
	switch {
	case unit.end.MustRun != "":
		return unit.end.MustRun
	case unit.failed && unit.end.ChecksBuilt:
		return failedLast // Whether an edit has reached it is not known before the build.
	case unit.ends == 0 || unit.isReused():
		return "it did not run to its end last time"
	case unit.ends > 1:
		return "the command runs it more than once"
	case len(unit.events) > largestUnit:
		return "it has too many tests to keep"
	case r.whyNone != "":
		return r.whyNone
	case !unit.failed && r.isUnexplained:
		return "the command failed last time, outside its tests"
	}
	return r.command.whyTied(unit.name)
}

// keep adds a footprint, with its state on the subject.
func (r *unitRecorder) keep(paths footprint.Footprint) (receipt.Digest, error) {
	state, err := paths.State(r.Plan.Tree)
	held := receipt.Held{Paths: paths, State: state}
	id := receipt.Digest(receipt.KeyPart(receipt.Sum("held/1", held)))
	r.units.Footprints[id] = held
	return id, err
}

// whyRan is empty if no unit was known, so that all had to run.
func (o *offer) whyRan(unit *reportedUnit) string {
	if o == nil || len(o.known) == 0 {
		return ""
	}
	known := o.known[unit.name]
	switch {
	case known == nil:
		return "it has no earlier result"
	case len(known.passes) == 0:
		return known.whyNot
	}
	return cmp.Or(unit.end.Why, known.whyNot, "its runner did not reuse it")
}

func countRan(counts *receipt.UnitCounts, label, why string) {
	counts.Ran++
	i := slices.IndexFunc(counts.Why, func(r receipt.UnitReason) bool { return r.Reason == why })
	if why == "" || i < 0 && len(counts.Why) == reasonsListed {
		return
	}
	if i < 0 {
		i = len(counts.Why)
		counts.Why = append(counts.Why, receipt.UnitReason{Reason: why})
	}
	reason := &counts.Why[i]
	reason.Count++
	if len(reason.Units) < unitsListed {
		reason.Units = append(reason.Units, label)
	}
}

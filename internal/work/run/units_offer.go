package run

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/lookup"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/repo/tree"
	met "claude-foundation/providers/runner"
)

// Besides the runs of this clone's branches, of its last commit and of the base, the newest ones are looked
// at: until this many have passed, or this many have been taken.
const (
	newestPassing = 2
	newestRuns    = 8
)

// offer is what earlier runs have shown of a job's units. A nil one asks for no units at all.
type offer struct {
	known map[string]*knownUnit
	// passes are the results that may be taken over, by the id that the runner is given.
	passes     map[string]receipt.Unit
	footprints map[receipt.Digest]receipt.Held
	// failures has the short ids of the runs in which each unit failed.
	failures map[string][]string
	// outputFolder holds what units printed. Outputs has the digests of those of the known units.
	outputFolder string
	outputs      map[receipt.Digest]bool
}

// knownUnit is a unit that has run before.
type knownUnit struct {
	ms     float64
	failed bool
	// passes has the ids of its results that hold on these files. If there are none, whyNot says why.
	passes []string
	whyNot string
	// untouchedFailure names what failed last time, if nothing that the unit uses has changed since.
	untouchedFailure string
}

// withoutPasses is the offer for a run in which every unit must run.
func (o *offer) withoutPasses() *offer {
	if o == nil {
		return nil
	}
	return &offer{failures: o.failures, outputFolder: o.outputFolder, outputs: o.outputs}
}

// hasUnits reports whether the job's units can be kept, and so be reused.
func (a *attempt) hasUnits() bool {
	p := a.job.Provider
	needsEveryTest := p.Observe || p.Archive != "" || len(p.Artifacts) > 0
	return runtime.GOOS == "linux" && a.whyWhole() == "" && !needsEveryTest && a.tracesWell(a.job, a.dir)
}

// offerUnits gathers the results of units that hold on the subject.
func (a *attempt) offerUnits() (*offer, error) {
	if !a.hasUnits() {
		return nil, nil
	}
	found, err := a.runsWithUnits()
	if err != nil {
		return nil, err
	}
	o := &offer{
		known: map[string]*knownUnit{}, passes: map[string]receipt.Unit{},
		footprints: map[receipt.Digest]receipt.Held{}, failures: a.unitFailures(found.Evidence),
		outputFolder: a.outputFolder(), outputs: map[receipt.Digest]bool{},
	}
	// Of a failure on these files that was not split into units, any unit may be the cause.
	failedWhole := func(v trust.Verified) bool { return !v.Run().Passed && v.Run().UnitCounts == nil }
	if a.Force || a.task.Whole || a.job.Provider.MaxAge > 0 || slices.ContainsFunc(a.earlier.alike, failedWhole) {
		return o.withoutPasses(), nil
	}
	holds := map[receipt.Digest]bool{}
	for _, run := range a.runsToReuse(found.Verified) {
		units, err := a.Finder.Units(run)
		if err != nil {
			continue // Its units then only run again.
		}
		for id, held := range units.Footprints {
			if _, checked := holds[id]; !checked {
				state, err := held.Paths.State(a.Plan.Tree)
				holds[id], o.footprints[id] = err == nil && state == held.State, held
			}
		}
		o.add(units.List, holds, a.changesSince(run))
	}
	return o, nil
}

// runsWithUnits finds all the runs of the job's execution. If its last one passed and
// had no units, it starts no runner that has any, and reading them would only cost time.
func (a *attempt) runsWithUnits() (lookup.Found, error) {
	if len(a.job.Mutated) > 0 {
		return a.runsOfOtherLines()
	}
	if last := a.Store.History(a.job.Label()); last.Key != "" && strings.HasPrefix(string(last.Key), string(a.job.Key)) {
		sealed, err := trust.Unseal(a.Store.Records().Get(last.Key, last.ID))
		if err == nil && sealed.Run != nil && sealed.Run.Passed && sealed.Run.UnitCounts == nil {
			return lookup.Found{}, nil
		}
	}
	return a.Finder.AllRuns(a.Plan.Query(a.job))
}

// unitFailures lists the runs in which each unit failed. A damaged record may have been the failure of any.
func (a *attempt) unitFailures(all trust.Evidence) map[string][]string {
	failures := map[string][]string{}
	for _, v := range all.Intact() {
		if len(v.Run().FailedUnits) == 0 || !a.inThisEnvironment(v.Run()) {
			continue
		}
		for _, name := range v.Run().FailedUnits {
			failures[name] = append(failures[name], v.ID().Short())
		}
	}
	for _, rejected := range all.Rejected {
		if rejected.Damaged {
			failures[receipt.AnyUnit] = append(failures[receipt.AnyUnit], rejected.ID.Short())
		}
	}
	return failures
}

func (o *offer) failuresOf(name string) []string {
	return slices.Concat(o.failures[name], o.failures[receipt.AnyUnit])
}

func (a *attempt) inThisEnvironment(run *receipt.Run) bool {
	return len(environment.Diff(run.Environment, a.earlier.environment)) == 0
}

// runsToReuse picks the runs that are most likely to hold useful units, newest first. The last one on a
// subject leads, since a later one on the base would give reasons that are no edit of the user's.
func (a *attempt) runsToReuse(all []trust.Verified) []*receipt.Run {
	var near []receipt.ID
	history := a.Store.History(a.job.Label())
	for _, pointer := range history.All() {
		near = append(near, pointer.ID)
	}
	near = slices.Concat(near, a.runsOn(a.Head), a.runsOn(a.Base))
	slices.SortFunc(all, func(x, y trust.Verified) int { return y.Run().StartedAt.Compare(x.Run().StartedAt) })
	if last := slices.IndexFunc(all, func(v trust.Verified) bool { return v.ID() == history.ID }); last > 0 {
		all = slices.Concat(all[last:last+1], all[:last], all[last+1:])
	}
	var runs []*receipt.Run
	passing := 0
	for _, v := range all {
		run := v.Run()
		isNew := passing < newestPassing && len(runs) < newestRuns
		if run.Units.IsZero() || !isNew && !slices.Contains(near, v.ID()) || !a.inThisEnvironment(run) {
			continue
		}
		runs = append(runs, run)
		if run.Passed {
			passing++
		}
	}
	return runs
}

// runsOn names the job's runs that count for a commit. It passes over errors: more units then run.
func (a *attempt) runsOn(commit string) []receipt.ID {
	if commit == "" {
		return nil
	}
	files, err := a.Trees.Commit(commit)
	if err != nil {
		return nil
	}
	query, err := a.Plan.QueryOn(a.job, files)
	if err != nil {
		return nil
	}
	found, _ := a.Finder.Runs(query)
	return found.IDs()
}

// changesSince returns a function that lists how the subject differs from a run's files, if they are still known.
func (a *attempt) changesSince(run *receipt.Run) func() ([]tree.Change, error) {
	return sync.OnceValues(func() ([]tree.Change, error) {
		before, err := a.Trees.Recall(run.Tree)
		if err != nil {
			return nil, err
		}
		return tree.Diff(before, a.Plan.Tree)
	})
}

// add takes in the units of one run, which is older than those before it.
func (o *offer) add(units []receipt.Unit, holds map[receipt.Digest]bool, changes func() ([]tree.Change, error)) {
	for _, unit := range units {
		o.outputs[unit.Output] = true
		known := o.known[unit.Name]
		isNewest := known == nil
		if isNewest {
			known = &knownUnit{ms: unit.Ms}
			o.known[unit.Name] = known
		}
		isUncleared := func(failure string) bool { return !slices.Contains(unit.Clears, failure) }
		isSame := func(id string) bool { return o.passes[id].RanAt.Equal(unit.RanAt) }
		isOutdated := slices.ContainsFunc(unit.Footprints, func(id receipt.Digest) bool { return !holds[id] })
		if isNewest && unit.MustRun == failedLast {
			known.failed = true
			if len(unit.Footprints) > 0 && !isOutdated && onlyEdits(changes()) {
				known.untouchedFailure = strings.TrimPrefix(unit.Failure+" in "+unit.Label, " in ")
			}
		}
		switch {
		case unit.MustRun != "":
			known.whyNot = cmp.Or(known.whyNot, unit.MustRun)
		case slices.ContainsFunc(o.failuresOf(unit.Name), isUncleared):
			known.whyNot = cmp.Or(known.whyNot, "it has failed since its last pass on these files")
		case isOutdated:
			if known.whyNot == "" {
				changed, _ := changes() // They only word a reason.
				known.whyNot = o.whatChanged(unit, changed)
			}
		case slices.ContainsFunc(known.passes, isSame):
		case unit.Output != "" && o.readOutput(unit) == nil:
			known.whyNot = cmp.Or(known.whyNot, "this clone does not have what it printed")
		default:
			id := strconv.Itoa(len(o.passes))
			o.passes[id] = unit
			known.passes = append(known.passes, id)
		}
	}
}

// onlyEdits is true if no file has come or gone. A new one may be compiled into any unit.
func onlyEdits(changes []tree.Change, unknown error) bool {
	comesOrGoes := func(change tree.Change) bool { return change.Kind == tree.Added || change.Kind == tree.Deleted }
	return unknown == nil && !slices.ContainsFunc(changes, comesOrGoes)
}

// untouchedFailures are those that the edits since the last run cannot have mended.
func (o *offer) untouchedFailures() (names []string) {
	if o == nil {
		return nil
	}
	for _, known := range o.known {
		if known.untouchedFailure != "" {
			names = append(names, known.untouchedFailure)
		}
	}
	slices.Sort(names)
	return names
}

func (o *offer) whatChanged(unit receipt.Unit, changes []tree.Change) string {
	var files []string
	for _, change := range changes {
		notices := func(id receipt.Digest) bool { return o.footprints[id].Paths.Notices(change) }
		if slices.ContainsFunc(unit.Footprints, notices) {
			files = append(files, change.Path)
		}
	}
	return cmp.Or(gate.Few(files, 1), "a file that it used") + " changed"
}

// write puts the offer where a command's runners look for it.
func (o *offer) write(folder string, dir *workdir) error {
	if o == nil {
		return nil
	}
	paths := newRootPaths(dir.path)
	told := met.Offer{Root: paths.real, Cache: filepath.Join(dir.checkout.StateDir(), "units"), Units: []met.Known{}}
	for name, known := range o.known {
		unit := met.Known{Name: name, Failed: known.failed}
		for _, id := range known.passes {
			pass := o.passes[id]
			note := []byte(paths.restore(string(pass.Note)))
			unit.Passes = append(unit.Passes, met.Pass{
				ID: id, Note: note, Output: o.readOutput(pass), RanItself: pass.RanItself, Built: pass.Built,
			})
		}
		told.Units = append(told.Units, unit)
	}
	slices.SortFunc(told.Units, func(x, y met.Known) int {
		return cmp.Or(cmp.Compare(o.known[x.Name].turn(), o.known[y.Name].turn()), cmp.Compare(x.Name, y.Name))
	})
	return os.WriteFile(filepath.Join(folder, met.OfferFile), receipt.Encode(told), 0o600)
}

// turn is lower for a unit that should run sooner.
func (k *knownUnit) turn() float64 {
	if k.failed {
		return -1
	}
	return k.ms
}

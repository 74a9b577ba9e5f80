package run

import (
	"context"
	"maps"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/host/service"
	"claude-foundation/internal/repo/checkout"
	"claude-foundation/internal/repo/footprint"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/sorted"
	"claude-foundation/internal/work/plan"
)

// checkUnchanged notes all that keeps the attempt from being a run of the subject's files.
// work is the work tree from before the run, if that was known to matter.
func (a *attempt) checkUnchanged(ctx context.Context, run *receipt.Run, paths footprint.Footprint, work *tree.Snapshot) error {
	if a.seen.NotStarted != "" {
		return nil
	}
	changes, err := a.changes(paths, work)
	if err != nil {
		return err
	}
	a.sortChanges(changes, paths)
	a.seen.Undeclared = a.undeclaredInputs()
	if err := a.checkWorkTreeUse(work); err != nil {
		return err
	}
	moved, err := a.Plan.MovedRepositories(a.job)
	a.seen.Edited = append(a.seen.Edited, moved...)
	if err != nil || !hasLocalInputs(a.job) {
		return err
	}
	now, err := a.Host.Describe(ctx, a.Plan.Environment(a.job))
	if !maps.Equal(run.Environment.LocalInputs, now.LocalInputs) {
		a.seen.Edited = append(a.seen.Edited, "a local input")
	}
	return err
}

// changes is what has happened to the files that the run may have depended on.
func (a *attempt) changes(paths footprint.Footprint, work *tree.Snapshot) (changes checkout.Changes, err error) {
	switch {
	case !a.dir.isCheckout():
		return a.workTreeChanges(work)
	case paths.Whole == "":
		changes, err = a.dir.checkout.ChangesAt(paths.Files)
	default:
		changes, err = a.dir.walk()
	}
	// A new file in a checkout is gone before the next proof, and so does no harm.
	touched := slices.DeleteFunc(slices.Clone(changes.Touched), a.isStillSame)
	return checkout.Changes{Edited: changes.Edited, Touched: touched}, err
}

// isStillSame is true for a file that was touched, and that held the same all through the run:
// setup wrote it before, or a command was seen only to set its times.
func (a *attempt) isStillSame(file string) bool {
	dated := func(c *command) bool { return c.trace != nil && sorted.Has(c.trace.Dated, file) }
	bySetup := a.dir.setups[a.job.Content.Setup.String()].touched
	return slices.Contains(bySetup, file) || slices.ContainsFunc(a.commands, dated)
}

// workTreeChanges compares the work tree with the subject, and with an earlier snapshot if there is one.
func (a *attempt) workTreeChanges(before *tree.Snapshot) (changes checkout.Changes, err error) {
	now, err := a.snapshots.take(a.Trees.Work)
	if err != nil {
		return changes, err
	}
	differences, err := tree.Diff(a.Plan.Tree, now.Tree)
	for _, difference := range differences {
		switch {
		case difference.Kind != tree.Added:
			changes.Edited = append(changes.Edited, difference.Path)
		case !a.Plan.IsOutput(difference.Path):
			changes.Added = append(changes.Added, difference.Path)
		}
	}
	if before != nil {
		changes.Touched = now.TouchedSince(before)
	}
	return changes, err
}

// sortChanges keeps the changes that the run is bound to.
func (a *attempt) sortChanges(changes checkout.Changes, paths footprint.Footprint) {
	bound := func(file string) bool { return a.job.Notices(paths, tree.Change{Path: file}) }
	for _, file := range slices.Concat(changes.Edited, changes.Touched) {
		if bound(file) && !a.Plan.IsOutput(file) {
			a.seen.Edited = append(a.seen.Edited, file)
		}
	}
	a.seen.Edited = contracts.Distinct(a.seen.Edited)
	for _, file := range changes.Edited {
		if bound(file) && a.Plan.IsOutput(file) {
			a.seen.Rewritten = append(a.seen.Rewritten, file)
		}
	}
	for _, file := range changes.Added {
		if bound(file) {
			a.seen.Left = append(a.seen.Left, file)
		}
	}
}

// undeclaredInputs are the ignored files that the commands read, and that were in the checkout only for other providers.
func (a *attempt) undeclaredInputs() (files []string) {
	lineage := append(a.job.Ancestors(), a.job)
	for _, c := range a.commands {
		if c.trace == nil {
			continue
		}
		for _, file := range c.trace.Read {
			owners := c.dir.copiedFor[file]
			owns := func(job *plan.Job) bool { return slices.Contains(owners, job.Provider) }
			if len(owners) > 0 && !slices.ContainsFunc(lineage, owns) {
				files = append(files, file)
			}
		}
	}
	return contracts.Distinct(files)
}

// externalService names one of the job's services that the user has started, or is empty.
func (a *attempt) externalService() string {
	for _, s := range service.Of(a.job.Provider) {
		if s.External && a.Repo.WorkTree != "" {
			return s.Name
		}
	}
	return ""
}

// workTreeBefore is the work tree just before a run that is known to use it. For any
// other run it is the planned one, and so nil if the subject is a commit.
func (a *attempt) workTreeBefore() (*tree.Snapshot, error) {
	if a.job.InWorkTree || a.externalService() != "" {
		return a.snapshots.take(a.Trees.Work)
	}
	return a.Work, nil
}

// checkWorkTreeUse lets a run in a checkout use the work tree only while that holds the subject.
// A server that the user started may be serving it, and an editable install may import from it.
func (a *attempt) checkWorkTreeUse(before *tree.Snapshot) error {
	var use string
	switch strayed := a.strayedSources(); {
	case !a.dir.isCheckout():
		return nil
	case len(strayed) > 0:
		use = "it read " + gate.Few(strayed, 3) + " in the work tree, and not in its checkout"
	case a.externalService() != "":
		use = "the external service " + a.externalService() + " may serve the work tree"
	default:
		return nil
	}
	changes, err := a.workTreeChanges(before)
	differs := func(file string) bool { return a.job.WholeBinds(file) && !a.Plan.IsOutput(file) }
	if slices.ContainsFunc(slices.Concat(changes.Edited, changes.Touched, changes.Added), differs) {
		a.seen.WorkTreeUse = use
	}
	return err
}
